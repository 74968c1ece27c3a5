"""`diagnose`: how collinear a table's predictors are, and which with which."""

from collections.abc import Hashable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from collinear_utils.design.build import Design
from collinear_utils.design.spec import Spec
from collinear_utils.design.statsmodels_results import design_from_result
from collinear_utils.diagnostics import conditioning
from collinear_utils.diagnostics.groups import Group, find_groups
from collinear_utils.diagnostics.influence import InfluentialRows, influential_rows, vif_intervals
from collinear_utils.diagnostics.signs import Signs, informal_signs, restating_columns
from collinear_utils.diagnostics.thresholds import NOTABLE_VIF
from collinear_utils.display.parts import Displayable, Part, Picture
from collinear_utils.display.readings import tangles, usage
from collinear_utils.display.results_json import strict_json
from collinear_utils.errors import InputError
from collinear_utils.inference.least_squares import LeastSquares
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.inflation import term_vifs
from collinear_utils.options import with_options
from collinear_utils.results.request import decompose, prepare

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SCHEMA_VERSION = 1
CONVENTIONS = {
    "eigenvalue_ratio": "Largest over smallest eigenvalue of the correlation matrix",
    "root_ratio": "Square root of that ratio",
    "belsley": "Belsley's index: uncentred, with intercept, unit-length columns",
    "unscaled": "statsmodels' Cond. No.: uncentred, with intercept, in the data's units",
}


@dataclass(frozen=True, repr=False, eq=False)
class Diagnosis(Displayable):
    design: Design
    _problem: Decomposition

    @property
    def rows_used(self) -> int:
        return len(self.design.y)

    @property
    def rank(self) -> int:
        return int(self._problem.spectrum.rank[0])

    @property
    def saturated(self) -> bool:
        """Whether there are too few rows for the columns, which makes every VIF infinite."""
        return len(self.design.columns) >= self.rows_used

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
        low, high = vif_intervals(self.design, self._problem)
        table = pd.DataFrame({"vif": self.adjusted_vif, "low": low, "high": high})
        widths = self.design.terms.widths
        return table.assign(df=widths, gvif=self.vif) if (widths > 1).any() else table

    @cached_property
    def groups(self) -> list[Group]:
        return find_groups(self.design, self._problem)

    @property
    def is_collinear(self) -> bool:
        return bool(self.adjusted_vif.max() >= NOTABLE_VIF)

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Of the model's columns and, last, a numeric response."""
        names = pd.Index([*self.design.columns, self.design.response], name="term")
        matrix = pd.DataFrame(conditioning.correlations(self._problem), names, names)
        return matrix.iloc[:-1, :-1] if self.design.response_is_labels else matrix

    @property
    def correlation_p_values(self) -> pd.DataFrame:
        matrix = self.correlations
        values = conditioning.correlation_p_values(matrix.to_numpy(), self.rows_used)
        return pd.DataFrame(values, matrix.index, matrix.columns)

    @property
    def eigenvalues(self) -> pd.Series:
        values = conditioning.eigenvalues(self._problem)
        return pd.Series(
            values, pd.RangeIndex(1, len(values) + 1, name="component"), name="eigenvalue"
        )

    @property
    def condition_numbers(self) -> pd.Series:
        """In four conventions, which `CONVENTIONS` describes."""
        return pd.Series(conditioning.condition_numbers(self._problem), name="condition_number")

    @property
    def variance_proportions(self) -> pd.DataFrame:
        """Belsley's table, indexed by condition index."""
        indices, proportions = conditioning.belsley(self._problem)
        columns = pd.Index(["(Intercept)", *self.design.columns], name="term")
        return pd.DataFrame(proportions, pd.Index(indices, name="condition_index"), columns)

    @property
    def farrar_glauber(self) -> conditioning.FarrarGlauber:
        return conditioning.farrar_glauber(self._problem)

    @property
    def determinant(self) -> float:
        return self.farrar_glauber.determinant

    @cached_property
    def _ols(self) -> LeastSquares:
        self.design.require_numeric_response()
        return LeastSquares.of(self._problem)

    @property
    def klein(self) -> pd.Series:
        """True where the other predictors explain a term better than the model explains y."""
        unexplained = self._ols.problem.spectrum.unexplained[0] / self._problem.scale[0, -1] ** 2
        return (1 / self.adjusted_vif < unexplained).rename("klein")

    @property
    def signs(self) -> Signs:
        return informal_signs(self.design, self._ols)

    @cached_property
    def restating(self) -> dict[str, float]:
        """Columns that all but restate the response, with their correlations."""
        return restating_columns(self.design, self._problem)

    @cached_property
    def influential_rows(self) -> InfluentialRows | None:
        return influential_rows(self.design, self._problem, NOTABLE_VIF)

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

    def plot_vif(self, ax: "Axes | None" = None) -> "Axes":
        from collinear_utils.display.plots.tables import plot_vifs

        return plot_vifs(self.vif_table, ax)

    @property
    def usage(self) -> str:
        """What was used and what may change the answer, in Markdown for an answer box."""
        return usage.usage_summary(self.design)

    def usage_parts(self) -> Iterator[Part]:
        return usage.account(self.design, self.restating)

    def tangle_parts(self) -> Iterator[Part]:
        yield tangles.overview(self.groups, self.adjusted_vif, self.design)
        yield from tangles.describe_groups(self.groups)
        if self.groups and len(self.design.columns) > 2:
            yield Picture(self.plot_correlations, tangles.picture_caption(len(self.design.columns)))
        if not self.saturated and len(self.vif) > 1:
            yield from tangles.vif_parts(self.vif_table, self.groups, self.influential_rows)

    def parts(self) -> Iterator[Part]:
        yield from self.usage_parts()
        yield from self.tangle_parts()

    def to_dict(self) -> dict[str, Any]:
        """Valid JSON: an infinite value is the string "inf", and an undefined one is null."""
        results = {
            "schema_version": SCHEMA_VERSION,
            "response": self.design.response,
            "rows_used": self.rows_used,
            **self.design.left_out.to_dict(),
            "rank": self.rank,
            "vif": self.vif.to_dict(),
            "adjusted_vif": self.adjusted_vif.to_dict(),
            "condition_numbers": self.condition_numbers.to_dict(),
            "groups": [asdict(group) | {"kind": group.kind} for group in self.groups],
        }
        return dict(strict_json(results))


@with_options
def diagnose(data: Any, target: Hashable | None = None, **options: Unpack[Spec]) -> Diagnosis:
    """Diagnose a DataFrame for `target` (a column or formula), or a statsmodels OLS result."""
    if not isinstance(data, pd.DataFrame) and hasattr(data, "model"):
        design = design_from_result(data)
    elif target is None:
        raise InputError("Name the response column, or give a formula.")
    else:
        design = prepare(data, target, options)[0]
    return Diagnosis(design, decompose(design))
