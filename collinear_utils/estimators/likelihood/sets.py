"""Training sets of one table, each with its own standardisation and its own working problems.

Near a fit, half the mean deviance is |u - Zb|^2 / 2 plus a constant, once the intercept is solved
for. That is a `Decomposition`, so the estimators take it as they take least squares. Its columns
keep the scale of the plain rows: scaling them by the working weights would change the penalty.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.estimators.likelihood.maximum import EXACT, Maximum, firth, maximise
from collinear_utils.estimators.likelihood.newton import Rows
from collinear_utils.lazy import lazy
from collinear_utils.linalg.basis import in_basis, to_slopes
from collinear_utils.linalg.compiled import dot, kernel
from collinear_utils.linalg.decomposition import Decomposition

DAMPING = 1e-12  # keeps a Hessian invertible; it can slow a step, but moves no optimum


@kernel
def _solved(lower: Floats, sides: Floats) -> Floats:
    """(sets, k) each x with Lx = its side. SciPy would take one at a time, and hold the lock."""
    solutions = np.empty(sides.shape)
    for own in range(len(sides)):
        factor, x = lower[own % len(lower)], solutions[own]
        for i in range(len(x)):
            x[i] = (sides[own, i] - dot(factor[i], x, i)) / factor[i, i]
    return solutions


@dataclass(frozen=True)
class Curvature:
    """Hessians L L', one for each set or one for all."""

    lower: Floats  # (sets or 1, k, k)

    @classmethod
    def of(cls, hessians: Floats) -> Self:
        size = np.trace(hessians, axis1=1, axis2=2)[:, None, None] + DAMPING
        return cls(np.linalg.cholesky(hessians + DAMPING * size * np.eye(hessians.shape[1])))

    def of_sets(self, own: Ints) -> Self:
        whole = len(self.lower) in (1, len(own))
        return self if whole else type(self)(self.lower[own])

    def target(self, coordinates: Floats, gradients: Floats) -> Floats:
        """(sets, k) t such that the loss is about |t - L'c|^2 / 2 near these coordinates."""
        return np.asarray(
            (coordinates[:, None] @ self.lower)[:, 0] + _solved(self.lower, gradients)
        )

    def with_intercept(self, rest: Floats, target: Floats) -> Floats:
        """(sets, k) coordinates, the first of which is best for the `rest`."""
        first = target[:, 0] - (self.lower[:, 1:, 0] * rest).sum(axis=1)
        return np.column_stack([first / self.lower[:, 0, 0], rest])

    def lengths(self, steps: Floats) -> Floats:
        return np.asarray(np.sqrt(((steps[:, None] @ self.lower) ** 2).sum(axis=(1, 2))))


@dataclass(frozen=True)
class Sets:
    rows: Rows
    whole: Decomposition  # of the table whose basis the rows are in
    plain: Decomposition  # of each set, as for least squares
    weights: Floats  # (sets, n) zero for a row that a set lacks

    def __len__(self) -> int:
        return len(self.weights)

    @lazy
    def shares(self) -> Floats:
        return np.asarray(self.weights / self.weights.sum(axis=1, keepdims=True))

    @lazy
    def loadings(self) -> Floats:
        """(p, k - 1) takes slopes on the whole table's scale to coordinates."""
        return in_basis(self.whole, self.whole.spectrum.singular[0])[1:].T.copy()

    @lazy
    def units(self) -> Floats:
        """(sets, p) takes each set's standardised slopes to the whole table's scale."""
        return np.asarray(self.whole.scale[:, :-1] * self.plain.inverse_scale)

    @lazy
    def null(self) -> Floats:
        """(sets, k) coordinates with no slopes."""
        rows, coordinates = self.rows, np.zeros((len(self), self.rows.scores.shape[1]))
        offset = np.zeros(len(rows.y)) if rows.offset is None else rows.offset
        coordinates[:, 0] = rows.family.level(rows.y, offset, self.weights)
        return coordinates

    def levels(self, slopes: Floats, coordinates: Floats) -> Floats:
        """(sets,) each fit's linear predictor at its own set's means."""
        apart = (self.plain.offset - self.whole.offset)[:, :-1] * self.plain.inverse_scale
        return np.asarray(coordinates[:, 0] + (apart * slopes).sum(axis=1))

    def coordinates(self, slopes: Floats, levels: Floats) -> Floats:
        """(sets, k) the reverse of `levels`."""
        coordinates = np.column_stack([0 * levels, (slopes * self.units) @ self.loadings])
        coordinates[:, 0] = levels - self.levels(slopes, coordinates)
        return coordinates

    def columns(self, curvature: Curvature, units: Floats) -> Floats:
        """(sets, p, k - 1) the working problems' Z."""
        return np.asarray(self.loadings @ curvature.lower[:, 1:, 1:] * units[..., None])

    def working(self, coordinates: Floats, units: Floats, own: Any = slice(None)) -> Decomposition:
        """The problems at these fits, for the `own` sets. Their error is the dispersion."""
        rows, shares, plain = self.rows, self.shares[own], self.plain.subset(own)
        curvature = Curvature.of(rows.hessians(coordinates, shares))
        target = curvature.target(coordinates, rows.gradients(coordinates, shares))
        dispersion = np.ones(len(shares))
        if not rows.family.known_dispersion:
            mean = rows.family.mean(rows.eta(coordinates))
            pearson = (rows.y - mean) ** 2 / np.maximum(rows.family.variance(mean), 1e-12)
            dispersion = (shares * pearson).sum(axis=1)
        return replace(
            plain,
            z=np.pad(self.columns(curvature, units), ((0, 0), (0, 0), (0, 1))),
            u=np.column_stack([target[:, 1:], np.sqrt(dispersion)]),
            scale=np.column_stack([plain.scale[:, :-1], np.ones(len(shares))]),
        )

    def restricted(self, own: int, columns: Flags) -> tuple[Rows, Floats, Floats]:
        """One set's rows in a basis of its own for some columns; and what takes that basis'
        coordinates to the set's slopes (p, r) and to the table's coordinates (k, r)."""
        slopes = to_slopes(self.plain.subset([own]).keeping(columns)) * columns[:, None]
        basis = np.vstack(
            [np.eye(1, slopes.shape[1]), (self.loadings.T * self.units[own]) @ slopes]
        )
        rows, used = self.rows, self.weights[own] > 0
        offset = None if rows.offset is None else rows.offset[used]
        return Rows(rows.family, rows.scores[used] @ basis, rows.y[used], offset), slopes, basis

    def maximum(
        self, own: int, columns: Flags, whole: Maximum | None = None, tolerance: float = EXACT
    ) -> tuple[Floats, Maximum]:
        """One set's unpenalised slopes on some columns, the shortest if there are many, and the
        fit in the table's coordinates. `whole` is that of all the rows on the same columns."""
        rows, slopes, basis = self.restricted(own, columns)
        used = self.weights[own] > 0
        if whole and whole.separated is not None and whole.separated[used].any():
            found = firth(rows, self.weights[own][used], tolerance)  # the same direction separates
        else:
            start = np.linalg.lstsq(basis, whole.coordinates if whole else self.null[own])[0]
            found = maximise(rows, self.weights[own][used], start, tolerance)
        return slopes @ found.coordinates, replace(found, coordinates=basis @ found.coordinates)
