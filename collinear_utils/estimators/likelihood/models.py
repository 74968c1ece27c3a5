"""Each estimator's fit to a likelihood, for a stack of training sets."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from collinear_utils.arrays import Flags, Floats
from collinear_utils.estimators.adaptive_lasso import PILOT_PENALTY, AdaptiveLasso
from collinear_utils.estimators.base import Estimator, Grid, PenalisedEstimator
from collinear_utils.estimators.lasso import Lasso
from collinear_utils.estimators.likelihood.maximum import EXACT, Maximum
from collinear_utils.estimators.likelihood.paths import Path
from collinear_utils.estimators.likelihood.sets import Sets
from collinear_utils.estimators.ols import Ols
from collinear_utils.estimators.ridge import Ridge
from collinear_utils.estimators.stepwise import Stepwise
from collinear_utils.lazy import lazy
from collinear_utils.linalg.decomposition import Decomposition, reciprocal

ROUGH = 1e-2  # the last move of an unpenalised fit that only tunes or scores
MOST_ROUNDS = 10
DEEPEST = 1e-9  # of the largest penalty


@dataclass(frozen=True)
class Models:
    sets: Sets
    informative_rows: float
    exact: bool = True
    start: Callable[[], Maximum] | None = None  # gives the unpenalised fit to all the rows

    def _maximum(self, own: int, columns: Flags, whole: Maximum | None) -> tuple[Floats, Floats]:
        slopes, found = self.sets.maximum(own, columns, whole, EXACT if self.exact else ROUGH)
        return slopes, found.coordinates

    @lazy
    def unpenalised(self) -> tuple[Floats, Floats]:
        """(sets, p) slopes and (sets, k) coordinates."""
        every = np.ones(self.sets.units.shape[1], bool)
        return _stacked(
            [
                self._maximum(own, every, self.start and self.start())
                for own in range(len(self.sets))
            ]
        )

    def _as_plain_penalty(self, estimator: PenalisedEstimator) -> tuple[PenalisedEstimator, Floats]:
        """The adaptive lasso is the lasso on columns multiplied by their pilot slopes."""
        sets = self.sets
        if not isinstance(estimator, AdaptiveLasso):
            return estimator, np.ones(sets.units.shape)
        if (sets.plain.residual_df > 0).all():
            return Lasso(penalty=estimator.penalty), np.abs(self.unpenalised[0])
        penalty = {"penalty": np.full((len(sets), 1), PILOT_PENALTY)}
        pilot = Ridge().path(sets.working(sets.null, sets.units), penalty)[..., 0]
        return Lasso(penalty=estimator.penalty), np.abs(pilot)

    def grid(self, estimator: Estimator) -> Grid:
        """Half as many points as least squares takes, since here each costs a pass over the rows.
        It stops short of no penalty, where there may be no optimum."""
        if not isinstance(estimator, PenalisedEstimator):
            return {}
        plain, sizes = self._as_plain_penalty(estimator)
        grid = plain.grid(self.sets.working(self.sets.null, self.sets.units * sizes))
        if estimator.penalty is not None:
            return grid
        kept = grid["penalty"][0] >= DEEPEST * grid["penalty"][0, 0]
        kept[1::2] = False
        return {name: values[:, kept] for name, values in grid.items()}

    def path(
        self, estimator: Estimator, grid: Grid, near: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """(sets, p, points) standardised slopes and (sets, k, points) coordinates."""
        if not isinstance(estimator, PenalisedEstimator):
            fits = _stacked([self._subset(estimator, own) for own in range(len(self.sets))])
            return fits[0][..., None], fits[1][..., None]
        parts = []
        if (penalised := grid["penalty"][0] > 0).any():
            plain, sizes = self._as_plain_penalty(estimator)
            path = Path(
                self.sets, plain, self.sets.units * sizes, self.exact, self.informative_rows
            )
            slopes, coordinates = path.follow({k: v[:, penalised] for k, v in grid.items()}, near)
            parts.append((slopes * sizes[..., None], coordinates))
        if not penalised.all():
            parts.append((self.unpenalised[0][..., None], self.unpenalised[1][..., None]))
        slopes, coordinates = (np.concatenate(each, axis=2) for each in zip(*parts, strict=True))
        return slopes, coordinates

    def violation(
        self, estimator: Estimator, chosen: Grid, fit: tuple[Floats, Floats]
    ) -> float | None:
        """Of one set's fit. At the fit itself, the working problem's gradient is the true one."""
        if not isinstance(estimator, Lasso):
            return None
        plain, sizes = self._as_plain_penalty(estimator)
        problem = self.sets.working(fit[1], self.sets.units * sizes)
        return plain.violation(problem, fit[0][0] / np.where(sizes[0] > 0, sizes[0], 1), chosen)

    def _subset(self, estimator: Estimator, own: int) -> tuple[Floats, Floats]:
        if isinstance(estimator, Stepwise):
            return self._stepwise(estimator, own)
        terms, fit = self.sets.plain.terms, (self.unpenalised[0][own], self.unpenalised[1][own])
        if isinstance(estimator, Ols):
            kept = ~terms.column_mask(estimator.drop)
            return fit if kept.all() else self._maximum(own, kept, None)
        columns = np.ones(len(terms.of_column), bool)
        while True:  # each refit has its own weights, and so its own VIFs
            fewer = estimator.path(self._working(own, fit[1]).keeping(columns), {})[0, :, 0] != 0
            if (fewer == columns).all():
                return fit
            columns, fit = fewer, self._maximum(own, fewer, None)

    def _working(self, own: int, coordinates: Floats) -> Decomposition:
        """With columns of length 1 again, as VIFs need. Only the choice of columns is read."""
        problem = self.sets.working(coordinates[None], self.sets.units[[own]], [own])
        return replace(
            problem, z=problem.z * reciprocal(np.linalg.norm(problem.z, axis=2))[..., None]
        )

    def _stepwise(self, estimator: Stepwise, own: int) -> tuple[Floats, Floats]:
        """Search the working problem, refit, and go on from there until a choice repeats. Of the
        models fitted on the way, the true deviance picks one."""
        sets, terms = self.sets, self.sets.plain.terms
        at = self.unpenalised[1][own] if estimator.direction == "backward" else sets.null[own]
        inside, fits, dispersion = None, {}, np.inf
        for _ in range(MOST_ROUNDS):
            problem = self._working(own, at)
            dispersion = min(dispersion, problem.u[0, -1] ** 2)
            columns = np.isin(
                np.arange(len(terms.of_column)), estimator.search(problem, 0, inside).chosen
            )
            if columns.tobytes() in fits:
                break
            fits[columns.tobytes()] = fit = self._maximum(own, columns, None)
            at, inside = fit[1], np.logical_or.reduceat(columns, terms.starts)
        rows, n = sets.rows, int(sets.plain.rows[own])

        def criterion(fit: tuple[Floats, Floats]) -> float:
            deviance = n * sets.shares[own] @ rows.family.deviance(rows.y, rows.eta(fit[1]))
            return float(deviance + estimator.cost(n) * dispersion * np.count_nonzero(fit[0]))

        return min(fits.values(), key=criterion)


def _stacked(fits: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    return np.array([fit[0] for fit in fits]), np.array([fit[1] for fit in fits])
