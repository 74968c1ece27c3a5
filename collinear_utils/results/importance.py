"""`importance`: each term's Shapley share of what the model explains."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import numpy as np
import pandas as pd

from collinear_utils.design.spec import DiagnosisSpec
from collinear_utils.display.parts import Displayable, Part, Picture
from collinear_utils.display.readings import drivers
from collinear_utils.display.results_json import strict_json
from collinear_utils.inference.least_squares import margin
from collinear_utils.options import Option, with_options
from collinear_utils.resampling.share_limits import Jackknife
from collinear_utils.resampling.shares import Sharing
from collinear_utils.results.diagnosis import Diagnosis, regression_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BY_CHANCE = 0.75  # the R^2 that as many columns of noise would reach
COLUMNS = ["r_squared", "low", "high", "best_rank", "worst_rank", "error"]


class ImportanceOptions(DiagnosisSpec, total=False):
    seed: Annotated[int, Option("For the orderings, and for the jackknife's blocks.", 0)]


@dataclass(frozen=True, repr=False, eq=False)
class Importance(Displayable):
    diagnosis: Diagnosis
    seed: int

    @cached_property
    def _sharing(self) -> Sharing:
        own = self.diagnosis
        return Sharing(own.regression.model, own.design.terms.mask(own.strata), self.seed)

    @cached_property
    def withheld(self) -> str:
        """Why there are no shares; empty if there are."""
        own, rows = self.diagnosis, self.diagnosis.free_rows
        if own.rank > MOST_BY_CHANCE * (rows - 1):
            return drivers.too_few(rows, "row", len(own.design.columns))
        if own.rank > (events := round(own.design.informative_rows)):
            return drivers.too_few(events, "informative row", len(own.design.columns))
        return "" if self._sharing.is_affordable else drivers.TOO_COSTLY

    @cached_property
    def _jackknife(self) -> Jackknife | str:
        return Jackknife.of(self._sharing, self.diagnosis.regression.dependence)

    @property
    def r_squared(self) -> float:
        """What the shares sum to."""
        return np.nan if self.withheld else self._sharing.total

    @property
    def orderings(self) -> int:
        """How many were drawn; 0 if the shares are exact."""
        return 0 if self.withheld else self._sharing.estimate.orderings

    def _summed(self, labels: pd.Series) -> pd.DataFrame:
        """The shares of the terms that have the same label, largest first."""
        if self.withheld:
            return pd.DataFrame(columns=COLUMNS, dtype=float)
        estimate = self._sharing.estimate
        members = pd.get_dummies(labels.iloc[self._sharing.players], dtype=float)
        sums, jackknife = members.to_numpy(), self._jackknife
        table = pd.DataFrame() if isinstance(jackknife, str) else jackknife.limits(estimate, sums)
        se = np.linalg.norm(estimate.errors @ sums, axis=0)
        table = table.reindex(range(len(se)), columns=COLUMNS).assign(
            r_squared=estimate.shares @ sums, error=margin(se, max(self.orderings - 1, 1))
        )
        return table.set_axis(members.columns).sort_values(
            "r_squared", ascending=False, kind="stable"
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """By term, largest first: `r_squared`; its 95% limits; the best and worst rank that the
        data allow; the 95% `error` from drawing orderings; and the tangled `group`."""
        table = self._summed(self.diagnosis.vif.index.to_series())
        return table.assign(group=self.diagnosis.group_of[table.index]).rename_axis("term")

    @cached_property
    def groups(self) -> pd.DataFrame:
        """The same with each tangled group's members summed, and any other term by itself."""
        group_of = self.diagnosis.group_of
        prefix = "Group "
        while group_of.index.isin(prefix + group_of).any():  # a term may have such a name
            prefix = f"Tangled {prefix.lower()}"
        labels = (prefix + group_of).where(group_of != "", group_of.index)
        table = self._summed(labels).rename_axis("group")
        members = self.table.index.groupby(labels[self.table.index])
        return table.assign(members=[list(members[name]) for name in table.index])

    @property
    def _measure(self) -> str:
        return drivers.measure(self.diagnosis.design, self.diagnosis.strata)

    @property
    def summary(self) -> str:
        """The finding in a Markdown sentence or two."""
        return self.withheld or drivers.summary(self.table, self.groups, self._measure)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The largest shares with their intervals, coloured by tangled group."""
        from collinear_utils.display.plots.shares import plot_shares

        label = drivers.measure(self.diagnosis.design, []).partition(" within")[0]
        return plot_shares(self.table.head(drivers.MOST_TERMS), f"Share of {label}", ax)

    def parts(self) -> Iterator[Part]:
        yield self.summary
        if len(self.table) < 2:
            return
        jackknife = self._jackknife
        yield Picture(self.plot, drivers.picture_caption(self.table))
        yield drivers.order_reading(self.table)
        yield from drivers.tables(self.table, self.groups, self.diagnosis.regression.pinned)
        yield drivers.method_reading(
            self.table,
            self.orderings,
            jackknife if isinstance(jackknife, str) else jackknife.deleted,
            separated=bool(self.diagnosis.separating),
        )

    def to_dict(self) -> dict[str, Any]:
        """Its part of results.json."""
        results = {
            "r_squared": self.r_squared,
            "within": [*self.diagnosis.design.roles.absorb, *self.diagnosis.strata],
            "orderings": self.orderings,
            "terms": self.table.to_dict("index"),
            "groups": self.groups.to_dict("index"),
        }
        return {"importance": None if self.withheld else strict_json(results)}


@with_options
def importance(
    data: pd.DataFrame | Diagnosis,
    target: Hashable | None = None,
    **options: Unpack[ImportanceOptions],
) -> Importance:
    """Share out R^2, or the deviance explained, among the terms and the tangled groups.

    A term's share is what it adds to the fit, averaged over every order in which the terms could
    enter: its Shapley value. A factor is one term.

    Parameters
    ----------
    data : DataFrame or Diagnosis
        A diagnosis brings its own response and model, and is not computed again.
    target : str
        The response column, or a formula such as "y ~ a + log(b)".
    {options}

    Returns
    -------
    Importance
        With `table`, `groups`, `r_squared`, `summary` and `plot`. The tables are empty if the rows
        are too few, and `withheld` then says so.
    """
    regression = regression_of(data, target, options)
    regression.design.require_model()
    diagnosis = data if isinstance(data, Diagnosis) else Diagnosis(regression)
    if options.get("threshold", diagnosis.threshold) != diagnosis.threshold:
        diagnosis = Diagnosis(regression, options["threshold"])
    return Importance(diagnosis, regression.seed)
