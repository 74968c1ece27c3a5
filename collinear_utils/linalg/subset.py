"""Least squares on a changing subset of columns, by orthogonal updates."""

import numpy as np
from scipy.linalg import blas, lapack

from collinear_utils.arrays import Floats, Ints
from collinear_utils.linalg.decomposition import reciprocal


class Subset:
    """Regresses `target` (m,) on chosen rows of `z` (p, m), whose rounding error is `noise` (p,).

    All columns are kept rotated so that the chosen ones form a triangle in the leading
    coordinates. The trailing coordinates then hold every column's residual.
    """

    def __init__(self, z: Floats, target: Floats, noise: Floats) -> None:
        self._columns = np.asfortranarray(np.vstack([z, target]))
        # A residual inherits the rounding error of every column that it was regressed on.
        self._floor = float(np.linalg.norm(noise))
        self.chosen: list[int] = []
        self._root = np.empty((0, 0))  # the triangle's inverse, as far as it is known

    @property
    def _residuals(self) -> Floats:
        return self._columns[:, len(self.chosen) :]

    @property
    def error(self) -> float:
        """The squared length of the target's residual."""
        residual = self._residuals[-1]
        return float(residual @ residual)

    def gains(self) -> Floats:
        """(p,) how much adding each column lowers the error; -1 if it adds no new direction."""
        residuals = self._residuals
        squares = np.einsum("jm,jm->j", residuals[:-1], residuals[:-1])
        gains = (residuals[:-1] @ residuals[-1]) ** 2 * reciprocal(squares)
        return np.where(squares > self._floor**2, gains, -1.0)

    def joint_gain(self, columns: Ints) -> tuple[float, int]:
        """How much adding these columns together lowers the error, and the rank they add."""
        _, singular, directions = np.linalg.svd(self._residuals[columns], full_matrices=False)
        projection = directions[singular > self._floor] @ self._residuals[-1]
        return float(projection @ projection), len(projection)

    def add(self, column: int) -> bool:
        """Choose a column, unless it lies in the span of those already chosen."""
        residuals = self._residuals
        mirror = residuals[column].copy()
        length = float(np.sqrt(mirror @ mirror))
        if length <= self._floor:
            return False
        mirror[0] += np.copysign(length, mirror[0])
        blas.dger(-2 / (mirror @ mirror), residuals @ mirror, mirror, a=residuals, overwrite_a=True)
        residuals[column, 1:] = 0.0
        self.chosen.append(int(column))
        return True

    def remove(self, column: int) -> None:
        slot = self.chosen.index(column)
        tail = self._columns[:, slot : len(self.chosen)]
        del self.chosen[slot]
        self._root = self._root[:slot, :slot]
        if slot < len(self.chosen):
            tail[:] = tail @ np.linalg.qr(tail[self.chosen[slot:]].T, mode="complete")[0]

    def solution(self) -> tuple[Floats, Floats]:
        """The chosen columns' slopes, and W with W W' the inverse of their Gram matrix."""
        size = len(self.chosen)
        known, root = len(self._root), self._root
        if known < size:
            new = self._columns[self.chosen[known:], :size].T
            root = np.zeros((size, size))
            root[:known, :known] = self._root
            root[known:, known:] = np.triu(lapack.dtrtri(new[known:])[0])
            root[:known, known:] = -self._root @ new[:known] @ root[known:, known:]
            self._root = root
        return root @ self._columns[-1, :size], root

    def losses(self) -> Floats:
        """How much removing each chosen column raises the error."""
        slopes, root = self.solution()
        return np.asarray(slopes**2 / np.einsum("ij,ij->i", root, root))

    def joint_loss(self, slots: Ints) -> float:
        slopes, root = self.solution()
        whitened = np.linalg.lstsq(root[slots], slopes[slots])[0]
        return float(whitened @ whitened)
