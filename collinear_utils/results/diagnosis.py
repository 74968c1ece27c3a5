"""`diagnose`: how collinear a table's predictors are, and which with which."""

from collections.abc import Hashable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from collinear_utils.design.build import Design
from collinear_utils.design.spec import DiagnosisSpec
from collinear_utils.design.statsmodels_results import design_from_result
from collinear_utils.diagnostics import conditioning
from collinear_utils.diagnostics.groups import Group, find_groups
from collinear_utils.diagnostics.independence import Likeness, find_likeness
from collinear_utils.diagnostics.influence import InfluentialRows, influential_rows
from collinear_utils.diagnostics.signs import Signs, informal_signs, restating_columns
from collinear_utils.diagnostics.thresholds import NOTABLE_VIF
from collinear_utils.diagnostics.vif_limits import vif_limits
from collinear_utils.display import text
from collinear_utils.display.parts import Displayable, Part, Picture
from collinear_utils.display.readings import errors, tangles, usage
from collinear_utils.display.results_json import strict_json
from collinear_utils.errors import InputError, check_number
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.inflation import term_vifs
from collinear_utils.options import completed, with_options
from collinear_utils.results.regression import Regression

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SCHEMA_VERSION = 1


@dataclass(frozen=True, repr=False, eq=False)
class Diagnosis(Displayable):
    regression: Regression
    threshold: float = NOTABLE_VIF

    def __post_init__(self) -> None:
        check_number("threshold", self.threshold, 1)

    @property
    def design(self) -> Design:
        return self.regression.design

    @property
    def _problem(self) -> Decomposition:
        return self.regression.problem

    @property
    def rows_used(self) -> int:
        return len(self.design.y)

    @property
    def rank(self) -> int:
        return int(self._problem.spectrum.rank[0])

    @property
    def saturated(self) -> bool:
        """Whether there are too few rows for the columns, which makes every VIF infinite."""
        return len(self.design.columns) >= self.regression.distinct_rows

    @cached_property
    def vif(self) -> pd.Series:
        """By term: the generalised VIF for a factor, and infinite in an exact dependency."""
        index = pd.Index(self.design.terms.names, name="term")
        return pd.Series(term_vifs(self._problem), index, name="vif")

    @property
    def adjusted_vif(self) -> pd.Series:
        """GVIF^(1/df), the square of car's adjusted value: the usual thresholds apply to it."""
        return (self.vif ** (1 / self.design.terms.widths)).rename("adjusted_vif")

    @property
    def tolerance(self) -> pd.Series:
        return (1 / self.vif).rename("tolerance")

    @cached_property
    def vif_table(self) -> pd.DataFrame:
        """Adjusted VIFs with 95% limits for their population values."""
        low, high = vif_limits(self.design, self._problem, self.regression.dependence)
        table = pd.DataFrame({"vif": self.adjusted_vif, "low": low, "high": high})
        widths = self.design.terms.widths
        return table.assign(df=widths, gvif=self.vif) if (widths > 1).any() else table

    @cached_property
    def groups(self) -> list[Group]:
        return find_groups(self.design, self._discounted, self.threshold)

    @cached_property
    def _discounted(self) -> Decomposition:
        """With the rows that tests of correlation may count: copies and uneven weights add less."""
        effective = max(round(self.design.effective_rows), self.rank + 2)
        rows = min(self.regression.distinct_rows, effective)
        same = rows == self.rows_used
        return self._problem if same else replace(self._problem, rows=np.array([rows]))

    @cached_property
    def group_of(self) -> pd.Series:
        """The name of each term's tangled group; empty if it is in none."""
        names = {member: group.name for group in self.groups for member in group.members}
        return pd.Series([names.get(term, "") for term in self.vif.index], self.vif.index)

    @property
    def is_collinear(self) -> bool:
        return bool(self.adjusted_vif.max() >= self.threshold)

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Of the model's columns and, last, a numeric response."""
        names = pd.Index([*self.design.columns, self.design.response], name="term")
        matrix = pd.DataFrame(conditioning.correlations(self._problem), names, names)
        return matrix.iloc[:-1, :-1] if self.design.response_is_labels else matrix

    @property
    def correlation_p_values(self) -> pd.DataFrame:
        matrix = self.correlations
        values = conditioning.correlation_p_values(matrix.to_numpy(), self._discounted.rows[0])
        return pd.DataFrame(values, matrix.index, matrix.columns)

    @property
    def eigenvalues(self) -> pd.Series:
        values = conditioning.eigenvalues(self._problem)
        return pd.Series(
            values, pd.RangeIndex(1, len(values) + 1, name="component"), name="eigenvalue"
        )

    @property
    def condition_numbers(self) -> pd.Series:
        """In four conventions, which docs/methods.md describes."""
        return pd.Series(conditioning.condition_numbers(self._problem), name="condition_number")

    @property
    def variance_proportions(self) -> pd.DataFrame:
        """Belsley's table, indexed by condition index."""
        indices, proportions = conditioning.belsley(self._problem)
        columns = pd.Index(["(Intercept)", *self.design.columns], name="term")
        return pd.DataFrame(proportions, pd.Index(indices, name="condition_index"), columns)

    @property
    def farrar_glauber(self) -> conditioning.FarrarGlauber:
        return conditioning.farrar_glauber(self._discounted)

    @property
    def determinant(self) -> float:
        return self.farrar_glauber.determinant

    @property
    def klein(self) -> pd.Series:
        """True where the other predictors explain a term better than the model explains y."""
        unexplained = (
            self.regression.ols.problem.spectrum.unexplained[0] / self._problem.scale[0, -1] ** 2
        )
        return (1 / self.adjusted_vif < unexplained).rename("klein")

    @property
    def signs(self) -> Signs:
        return informal_signs(self.design, self.regression.ols)

    @cached_property
    def restating(self) -> dict[str, float]:
        """Columns that all but restate the response, with their correlations."""
        return restating_columns(self.design, self._problem)

    @cached_property
    def influential_rows(self) -> InfluentialRows | None:
        return influential_rows(self.design, self._problem, self.threshold)

    def plot_correlations(self, ax: "Axes | None" = None) -> "Axes":
        """The predictors' correlations, with each group's columns together and outlined."""
        from collinear_utils.display.plots.tables import plot_correlations

        terms = self.design.terms
        boxes = [np.flatnonzero(terms.mask(g.members)[terms.of_column]) for g in self.groups]
        order = pd.unique(np.concatenate([*boxes, np.arange(len(self.design.columns))]))
        shown = order[:: -(-len(order) // 500)]
        sizes = [
            (g.name, int(np.isin(shown, box).sum()))
            for g, box in zip(self.groups, boxes, strict=True)
        ]
        z, names = self._problem.z[0, shown], pd.Index(self.design.columns)[shown]
        return plot_correlations(pd.DataFrame(z @ z.T, names, names), sizes, ax)

    @property
    def correlations_caption(self) -> str:
        return tangles.picture_caption(len(self.design.columns))

    def plot_vif(self, ax: "Axes | None" = None) -> "Axes":
        from collinear_utils.display.plots.tables import plot_vifs

        return plot_vifs(self.vif_table, ax)

    @property
    def usage(self) -> str:
        """What was used and what may change the answer, in Markdown for an answer box."""
        return usage.usage_summary(self.design)

    def usage_parts(self) -> Iterator[Part]:
        return usage.account(self.design, self.restating)

    @cached_property
    def response_is_continuous(self) -> bool:
        y = self.design.y
        return not self.design.response_is_labels and bool(((y > y.min()) & (y < y.max())).any())

    @property
    def explain_with(self) -> str:
        """The method whose intervals hold and are narrowest: "gls" for serial rows, or "ols"."""
        return "gls" if self.response_is_continuous and self.regression.ols.is_serial else "ols"

    @cached_property
    def likeness(self) -> Likeness | None:
        """A sign that the rows are less independent than the errors take them to be."""
        return (
            find_likeness(self.design, self.regression.ols) if self.response_is_continuous else None
        )

    @property
    def overview(self) -> str:
        """The finding in a Markdown sentence or two."""
        if not (self.response_is_continuous or self.is_collinear):
            # That says nothing yet of the logistic model, whose own VIFs may be large.
            largest = f"The largest VIF is {text.number(self.adjusted_vif.max())}."
            return f"**The predictors are not collinear among themselves.** {largest}"
        rows, columns = self.regression.distinct_rows, len(self.design.columns)
        return tangles.overview(self.groups, self.adjusted_vif, (rows, columns), self.threshold)

    @property
    def headline(self) -> str:
        """The overview, after any doubt that overshadows the rest of a report."""
        if self.likeness and self.likeness.is_strong:
            doubt = errors.likeness_reading(self.likeness)
            return f"**The rows do not look independent.** {doubt} {self.overview}"
        return self.overview

    @property
    def points(self) -> dict[str, str]:
        """What an answer box should say of the data, by topic; empty where there is nothing."""
        regression, likeness, rows = self.regression, self.likeness, []
        if regression.time is not None and self.response_is_continuous:
            found = regression.time_was_found
            rows.append(errors.series_reading(regression.time, regression.ols, found=found))
        if regression.distinct_rows < self.rows_used:
            rows.append(errors.copies_reading(self.rows_used, regression.distinct_rows))
        if likeness and not likeness.is_strong:
            rows.append(errors.likeness_reading(likeness))
        return {
            "The response is not continuous": ""
            if self.response_is_continuous
            else tangles.not_continuous(self.design),
            "Rows": " ".join(rows),
            "Check": usage.restating_warning(self.design, self.restating),
            "Data": self.usage,
        }

    def group_parts(self) -> Iterator[Part]:
        yield self.overview
        yield from tangles.describe_groups(self.groups)

    def vif_parts(self) -> Iterator[Part]:
        if not self.saturated and len(self.vif) > 1:
            yield tangles.vif_table(
                self.vif_table, self.group_of, self.threshold, self.regression.dependence
            )
            yield tangles.influence_reading(self.influential_rows)

    def parts(self) -> Iterator[Part]:
        yield from self.usage_parts()
        yield from self.group_parts()
        if self.groups and len(self.design.columns) > 2:
            yield Picture(self.plot_correlations, self.correlations_caption)
        yield from self.vif_parts()

    def to_dict(self) -> dict[str, Any]:
        """Valid JSON: an infinite value is the string "inf", and an undefined one is null."""
        results = {
            "schema_version": SCHEMA_VERSION,
            "response": self.design.response,
            "rows_used": self.rows_used,
            **self.design.left_out.to_dict(),
            "distinct_rows": self.regression.distinct_rows,
            "effective_rows": self.design.effective_rows,
            "time": self.regression.time,
            "alike_rows": self.likeness and asdict(self.likeness),
            "rank": self.rank,
            "vif": self.vif.to_dict(),
            "adjusted_vif": self.adjusted_vif.to_dict(),
            "condition_numbers": self.condition_numbers.to_dict(),
            "groups": [asdict(group) for group in self.groups],
        }
        return dict(strict_json(results))


@with_options
def diagnose(
    data: Any, target: Hashable | None = None, **options: Unpack[DiagnosisSpec]
) -> Diagnosis:
    """How collinear the predictors are, and which with which.

    Parameters
    ----------
    data : DataFrame, or a fitted statsmodels OLS or WLS result
    target : str
        The response column, or a formula such as "y ~ a + log(b)". A fitted result needs none.
    {options}

    Returns
    -------
    Diagnosis
        With `groups`, `vif`, `vif_table`, `correlations`, `eigenvalues`, `condition_numbers`,
        `variance_proportions`, `plot_correlations` and `plot_vif`.
    """
    spec: DiagnosisSpec = completed(DiagnosisSpec, options)
    if not isinstance(data, pd.DataFrame) and hasattr(data, "model"):
        if target is not None or set(options) - {"errors", "threshold"}:
            raise InputError("A fitted model takes only errors and threshold; pass the DataFrame.")
        design = design_from_result(data)
        return Diagnosis(Regression.from_design(design, design.response, spec), spec["threshold"])
    if target is None:
        raise InputError("Name the response column, or give a formula.")
    return Diagnosis(Regression.of(data, target, spec), spec["threshold"])
