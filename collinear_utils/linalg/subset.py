"""Least squares on a changing subset of columns, by orthogonal updates.

All columns are kept rotated so that the chosen ones form a triangle in the leading coordinates.
The trailing coordinates then hold every column's residual. The last column is the target.
"""

from math import copysign, sqrt

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.linalg.compiled import add_multiple, copy_scaled, dot, kernel, step


class Subset:
    """Regresses `target` (m,) on chosen rows of `z` (p, m), with rounding errors `noise` (p,)."""

    def __init__(self, z: Floats, target: Floats, noise: Floats) -> None:
        self.columns = np.empty((len(z) + 1, len(target)))
        self.columns[:-1], self.columns[-1] = z, target
        # A residual inherits the rounding error of every column that it was regressed on.
        self.floor = sqrt(noise @ noise)
        self.slots, self.size = np.empty(min(z.shape), np.int64), 0
        self.root = np.zeros((len(self.slots), len(self.slots)))  # the triangle's inverse

    @property
    def chosen(self) -> Ints:
        return self.slots[: self.size].copy()

    @property
    def error(self) -> float:
        """The squared length of the target's residual."""
        residual = self.columns[-1, self.size :]
        return float(residual @ residual)

    def add(self, column: int) -> bool:
        """Choose a column, unless it lies in the span of those already chosen."""
        added = add_column(self.columns, self.root, self.slots, self.size, self.floor, column)
        self.size += added
        return added

    def remove(self, column: int) -> None:
        slot = self.chosen.tolist().index(column)
        remove_slot(self.columns, self.root, self.slots, self.size, slot)
        self.size -= 1

    def solution(self) -> tuple[Floats, Floats]:
        """The chosen columns' slopes, and W with W W' the inverse of their Gram matrix."""
        root = self.root[: self.size, : self.size]
        return root @ self.columns[-1, : self.size], root

    def gains(self, widths: Ints) -> tuple[Floats, Ints]:
        """For each run of adjacent columns, how much adding it lowers the error, and the rank that
        it adds."""
        rows, target = np.arange(len(self.columns) - 1), self.columns[-1]
        return _projections(self.columns, rows, widths, target, self.size, self.floor)

    def losses(self, owners: Ints, count: int) -> tuple[Floats, Ints]:
        """For each of `count` owners of the chosen columns, how much removing its own raises the
        error, and how many they are."""
        rows, widths = owners.argsort(kind="stable"), np.bincount(owners, minlength=count)
        return _projections(self.root, rows, widths, self.columns[-1, : self.size], 0, 0.0)


@kernel
def add_column(
    columns: Floats, root: Floats, slots: Ints, size: int, floor: float, column: int
) -> bool:
    mirror = columns[column, size:]
    rest = len(mirror)
    length = sqrt(dot(mirror, mirror, rest))
    if length <= floor:
        return False
    diagonal = -copysign(length, mirror[0])
    mirror[0] -= diagonal
    scale = 1.0 / (diagonal * mirror[0])
    for j in range(len(columns)):
        residual = columns[j, size:]
        weight = dot(mirror, residual, rest) * scale
        if weight != 0 and j != column:
            add_multiple(residual, weight, mirror, rest)
    for i in range(rest):
        mirror[i] = 0.0
    mirror[0], slots[size] = diagonal, column
    _extend_root(root, columns[column], size)
    return True


@kernel
def remove_slot(columns: Floats, root: Floats, slots: Ints, size: int, slot: int) -> None:
    for i in range(slot, size - 1):
        slots[i] = slots[i + 1]
        moved = columns[slots[i]]
        length = sqrt(moved[i] ** 2 + moved[i + 1] ** 2)
        cosine, sine = moved[i] / length, moved[i + 1] / length
        for j in range(len(columns)):
            a, b = columns[j, i], columns[j, i + 1]
            columns[j, i], columns[j, i + 1] = cosine * a + sine * b, cosine * b - sine * a
        moved[i + 1] = 0.0
        # Rotating the old inverse would keep the error of a near dependency that has just left.
        _extend_root(root, moved, i)


@step
def _extend_root(root: Floats, column: Floats, slot: int) -> None:
    for i in range(slot):
        root[i, slot] = -dot(root[i, i:], column[i:], slot - i) / column[slot]
    root[slot, slot] = 1.0 / column[slot]


@kernel
def _projections(
    vectors: Floats, rows: Ints, widths: Ints, target: Floats, start: int, floor: float
) -> tuple[Floats, Ints]:
    """The target's squared length in the span of each run of `rows`, and that span's rank. Only
    the coordinates from `start` on count."""
    target = target[start:]
    length, widest, first = len(target), 0, 0
    for width in widths:
        widest = max(widest, width)
    basis = np.empty((widest, length))
    squares, ranks = np.empty(len(widths)), np.empty(len(widths), np.int64)
    for run in range(len(widths)):
        total, rank = 0.0, 0
        for row in rows[first : first + widths[run]]:
            new = basis[rank]
            copy_scaled(new, 1.0, vectors[row, start:], length)
            for i in range(rank):
                add_multiple(new, -dot(new, basis[i], length), basis[i], length)
            norm = sqrt(dot(new, new, length))
            if norm > floor:
                copy_scaled(new, 1.0 / norm, new, length)
                total += dot(new, target, length) ** 2
                rank += 1
        squares[run], ranks[run] = total, rank
        first += widths[run]
    return squares, ranks
