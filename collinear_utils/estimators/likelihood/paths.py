"""Ridge and the lassos for a likelihood, by Newton steps that each solve the working problem.

Along a path, a fit starts from the extrapolation of those before it, so one pass over the rows is
usually enough. That pass serves every fold at once. Hessians are kept until the fits have moved on,
and folds that are alike share one. A set that this does not bring home takes safeguarded steps,
each with a new Hessian.
"""

from dataclasses import dataclass

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.errors import InputError
from collinear_utils.estimators.base import Grid, PenalisedEstimator
from collinear_utils.estimators.likelihood.sets import Curvature, Sets
from collinear_utils.lazy import lazy

MOST_STEPS = 200
KEPT_STEPS = 3
MOST_MISSES = 3  # in a row; a path's first steps are its longest, and have nothing to extrapolate
STALE = 0.15  # the root mean square move of the linear predictor that outdates a Hessian
ROWS_TO_SHARE = 5  # informative ones, for each column
# The longest last step, in the Hessian's norm and in units of the noise. What it leaves is a small
# part of that. Folds need only be well within the standard error of a fit, which is sqrt(k / n).
EXACT = 1e-8
ROUGH = 0.02
ROUGHEST = 2e-3


@dataclass(frozen=True)
class Path:
    sets: Sets
    estimator: PenalisedEstimator
    units: Floats  # (sets, p) takes the penalised slopes to the whole table's scale
    exact: bool
    informative_rows: float

    @lazy
    def _tolerance(self) -> float:
        sets, rows = self.sets, self.sets.rows
        null = rows.family.mean(rows.eta(sets.null[:1]))[0]
        scale = sets.whole.scale[0, -1] ** 2
        unexplained = max(sets.whole.spectrum.unexplained[0], 1e-3 * scale)
        noise = np.sqrt(unexplained / (sets.shares[0] @ rows.family.variance(null)))
        rough = min(ROUGH * np.sqrt(rows.scores.shape[1] / len(rows.y)), ROUGHEST)
        return float(noise * (EXACT if self.exact else rough))

    def follow(self, grid: Grid, near: Floats | None = None) -> tuple[Floats, Floats]:
        """(sets, p, points) penalised slopes and (sets, k, points) coordinates."""
        sets, (l1, l2) = self.sets, self.estimator.strengths(grid)
        found: list[Floats] = []
        slopes, solved = np.zeros(self.units.shape), []
        everyone, anchor, kept, misses = np.arange(len(sets)), None, None, 0
        alike = self.informative_rows >= ROWS_TO_SHARE * sets.null.shape[1]
        for t in range(l1.shape[1]):
            point, left = (l1[:, t : t + 1], l2[:, t : t + 1]), everyone
            start = _extrapolated(found, grid["penalty"][0, : t + 1]) if found else near
            start = sets.null if start is None else start
            coordinates, slopes = start.copy(), slopes.copy()
            if found and not self.exact and misses < MOST_MISSES:
                centre = start.mean(axis=0, keepdims=True)
                if kept is None or misses or np.linalg.norm(centre - anchor) > STALE:
                    shares = sets.shares.mean(axis=0, keepdims=True) if alike else sets.shares
                    hessians = sets.rows.hessians(centre if alike else start, shares)
                    anchor, curvature = centre, Curvature.of(hessians)
                    kept = curvature, sets.columns(curvature, self.units)
                left = self._with_kept(*kept, point, coordinates, slopes)
                coordinates[left] = start[left]
                misses = misses + 1 if 2 * len(left) > len(sets) else 0
            self._with_new(left, point, coordinates, slopes)
            found.append(coordinates)
            solved.append(slopes)
        return np.stack(solved, axis=2), np.stack(found, axis=2)

    def _step(
        self,
        own: Ints,
        curvature: Curvature,
        z: Floats,
        point: tuple[Floats, Floats],
        coordinates: Floats,
        slopes: Floats,
    ) -> Floats:
        """The `own` sets' Newton steps. Their `slopes` are replaced by those at the steps' ends."""
        sets, start = self.sets, coordinates[own]
        shares = sets.shares if len(own) == len(sets) else sets.shares[own]
        target = curvature.target(start, sets.rows.gradients(start, shares))
        u = np.ascontiguousarray(target[:, 1:])
        slopes[own] = self.estimator.refine(z, u, point[0][own], point[1][own], slopes[own])
        rest = (slopes[own] * self.units[own]) @ sets.loadings
        return np.asarray(curvature.with_intercept(rest, target) - start)

    def _with_kept(
        self,
        curvature: Curvature,
        z: Floats,
        point: tuple[Floats, Floats],
        coordinates: Floats,
        slopes: Floats,
    ) -> Ints:
        """Moves the fits in place, and returns the sets that did not settle."""
        own = np.arange(len(z))
        for _ in range(KEPT_STEPS):
            columns = z if len(own) == len(z) else z[own]
            theirs = curvature.of_sets(own)
            steps = self._step(own, theirs, columns, point, coordinates, slopes)
            coordinates[own] += steps
            own = own[theirs.lengths(steps) > self._tolerance]
            if len(own) == 0 or np.linalg.norm(steps, axis=1).max() > 2 * STALE:
                break
        return own

    def _with_new(
        self, own: Ints, point: tuple[Floats, Floats], coordinates: Floats, slopes: Floats
    ) -> None:
        rows = self.sets.rows
        for _ in range(MOST_STEPS):
            if len(own) == 0:
                return
            start, shares = coordinates[own], self.sets.shares[own]
            curvature = Curvature.of(rows.hessians(start, shares))
            z = self.sets.columns(curvature, self.units[own])
            steps = self._step(own, curvature, z, point, coordinates, slopes)
            lengths = rows.safe_lengths(start, steps, shares)
            coordinates[own] += lengths[:, None] * steps
            settled = curvature.lengths(steps) <= self._tolerance
            own = own[~settled | (lengths < 1)]
        if self.exact:
            raise InputError(
                f"The {self.estimator.label.lower()} did not reach its optimum: at so small a "
                "penalty the predictors all but separate the outcomes. Give a larger penalty."
            )


def _extrapolated(found: list[Floats], penalties: Floats) -> Floats:
    """Where the last fits point, on a grid of constant ratio. `penalties` end with the next."""
    if len(found) < 2 or not np.isclose(penalties[-1] * penalties[-3], penalties[-2] ** 2, atol=0):
        return found[-1]
    last = found[-1] - found[-2]
    if len(found) < 3:
        return found[-1] + last
    # The lasso's moves shrink with its penalty, and ridge's first grow. Either shows in the last.
    before = found[-2] - found[-3]
    ratio = np.vdot(last, before) / max(float(np.vdot(before, before)), 1e-300)
    return np.asarray(found[-1] + min(max(ratio, 0.0), 1.5) * last)
