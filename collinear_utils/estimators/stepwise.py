"""Stepwise selection of whole terms, followed by least squares."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, fdtrc

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.errors import InputError, check_choice, check_number
from collinear_utils.estimators.base import Estimator, Grid
from collinear_utils.linalg.decomposition import ROUNDING, Decomposition
from collinear_utils.linalg.subset import Subset
from collinear_utils.terms import Terms


class _Model:
    """The terms now in one problem's model, and what adding or removing each would change."""

    def __init__(self, subset: Subset, terms: Terms, rows: int) -> None:
        self.subset, self.terms, self.rows = subset, terms, rows
        self.inside = np.zeros(len(terms.names), bool)
        self.factors = np.flatnonzero(terms.widths > 1)
        self.perfect = max(ROUNDING**2 * len(terms.of_column) * subset.error, 1e-300)

    @property
    def residual_df(self) -> int:
        return self.rows - 1 - self.subset.size

    def add(self, term: int) -> None:
        self.inside[term] = True
        for column in self.terms.columns(term):
            self.subset.add(column)

    def remove(self, term: int) -> None:
        self.inside[term] = False
        for column in np.intersect1d(self.terms.columns(term), self.subset.chosen):
            self.subset.remove(column)
        for factor in self.factors[self.inside[self.factors]]:
            self.add(factor)  # a level that the removed term stood in for comes back

    def additions(self) -> tuple[Ints, Floats, Ints]:
        """The terms that can enter, the fall in error for each, and its degrees of freedom."""
        gains, df = self.subset.gains(self.terms.widths)
        able = np.flatnonzero(~self.inside & (df > 0) & (df < self.residual_df))
        return able, gains[able], df[able]

    def removals(self, kept: Flags) -> tuple[Ints, Floats, Ints]:
        losses, df = self.subset.losses(self.terms.of_column[self.subset.chosen], len(kept))
        able = np.flatnonzero((df > 0) & ~kept)
        return able, losses[able], df[able]


@dataclass(frozen=True, kw_only=True)
class Stepwise(Estimator):
    """Forward and both-ways searches start empty; backward starts from the largest model that
    leaves a residual degree of freedom."""

    label = "Stepwise"
    linear_only = False
    selects = True
    direction: str = "both"
    criterion: str = "aic"
    enter: float = 0.05  # p-values, for criterion="f"
    remove: float = 0.10
    keep: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_choice("direction", self.direction, ("forward", "backward", "both"))
        check_choice("criterion", self.criterion, ("f", "aic", "bic"))
        check_number("enter", self.enter, 0, 1)
        check_number("remove", self.remove, 0, 1)
        if self.enter > self.remove:
            raise InputError("enter must not exceed remove, or a term could come and go for ever.")

    def path(self, problems: Decomposition, grid: Grid) -> Floats:
        slopes = np.zeros((*problems.z.shape[:2], 1))
        for i in range(len(problems)):
            subset = self.search(problems, i)
            slopes[i, subset.chosen, 0] = subset.solution()[0]
        return slopes

    def search(self, problems: Decomposition, i: int, start: Flags | None = None) -> Subset:
        """For one problem. Given the terms to `start` from, it goes on from there."""
        subset = Subset(problems.z[i], problems.u[i], problems.noise[i])
        model, kept = (
            _Model(subset, problems.terms, int(problems.rows[i])),
            problems.terms.mask(self.keep),
        )
        for term in np.flatnonzero(kept if start is None else kept | start).tolist():
            model.add(term)
        filling = self.direction == "backward" and start is None
        while filling and len((options := model.additions())[0]):
            model.add(options[0][np.argmax(options[1] / options[2])])
        visited = set()
        while (state := model.inside.tobytes()) not in visited:
            visited.add(state)
            leaving = self._weakest(model, kept) if self.direction != "forward" else None
            entering = self._strongest(model) if self.direction != "backward" else None
            # F tests clear out first; information criteria take whichever move helps most.
            if leaving and (not entering or self.criterion == "f" or leaving[0] > entering[0]):
                model.remove(leaving[1])
            elif entering:
                model.add(entering[1])
        return subset

    def cost(self, rows: int) -> float:
        """The fall in deviance that a slope must bring. For F tests, that of its level alone."""
        costs = {"aic": 2.0, "bic": np.log(rows), "f": chdtri(1, max(self.enter, 1e-300))}
        return float(costs[self.criterion])

    def _strongest(self, model: _Model) -> tuple[float, int] | None:
        terms, gains, df = model.additions()
        if len(terms) == 0 or model.subset.error <= model.perfect:
            return None
        error = np.maximum(model.subset.error - gains, model.perfect)
        merit = self._merit(model, gains / error, df, model.residual_df - df, self.enter)
        best = np.lexsort((gains / df, merit))[-1]
        return (merit[best], terms[best]) if merit[best] > 0 else None

    def _weakest(self, model: _Model, kept: Flags) -> tuple[float, int] | None:
        terms, losses, df = model.removals(kept)
        if len(terms) == 0:
            return None
        rise = losses / max(model.subset.error, model.perfect)
        merit = self._merit(model, rise, df, np.array(max(model.residual_df, 1)), self.remove)
        worst = merit.argmin()
        return (-merit[worst], terms[worst]) if merit[worst] < 0 else None

    def _merit(
        self, model: _Model, rise: Floats, df: Ints, residual_df: Ints, level: float
    ) -> Floats:
        """Positive when terms earn their place, given the relative `rise` in SSE without them."""
        if self.criterion == "f":
            p_values = fdtrc(df, residual_df, rise * residual_df / df)
            return np.asarray(np.log(max(level, 1e-300) / np.maximum(p_values, 1e-300)))
        return np.asarray(model.rows * np.log1p(rise) - self.cost(model.rows) * df)
