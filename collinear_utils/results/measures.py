"""The numbers of a diagnosis."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats, Ints
from collinear_utils.design.build import Design
from collinear_utils.diagnostics import conditioning
from collinear_utils.diagnostics.groups import Group, find_groups
from collinear_utils.diagnostics.independence import Likeness, find_likeness
from collinear_utils.diagnostics.influence import InfluentialRows, influential_rows
from collinear_utils.diagnostics.signs import Signs, informal_signs, restating_columns
from collinear_utils.diagnostics.strata import Strata
from collinear_utils.diagnostics.thresholds import NOTABLE_VIF
from collinear_utils.diagnostics.vif_limits import vif_limits
from collinear_utils.display.results_json import strict_json
from collinear_utils.errors import check_number
from collinear_utils.linalg.basis import leverages
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.inflation import term_vifs
from collinear_utils.results.regression import Regression

# With a family or fixed effects, `vif`, `coefficients` and others are that model's own.
SCHEMA_VERSION_OF_PLAIN_MODELS = 1
SCHEMA_VERSION = 2
LONG = 30  # columns


@dataclass(frozen=True, repr=False, eq=False)
class Measures:
    regression: Regression
    threshold: float = NOTABLE_VIF
    of_likelihood: bool = False  # whether the design is the working one of a statsmodels fit
    ordered: bool = False
    focus: str | None = None

    def __post_init__(self) -> None:
        check_number("threshold", self.threshold, 1)

    @property
    def design(self) -> Design:
        return self.regression.design

    @property
    def problem(self) -> Decomposition:
        return self.regression.problem

    @property
    def rows_used(self) -> int:
        return len(self.design.y)

    @property
    def rank(self) -> int:
        return int(self.problem.rank[0])

    @property
    def saturated(self) -> bool:
        """Whether there are too few rows for the columns, which makes every VIF infinite."""
        return len(self.design.columns) >= self.free_rows

    @property
    def free_rows(self) -> int:
        return self.regression.distinct_rows - self.regression.working.spent_df

    @property
    def separating(self) -> list[str]:
        """Columns that together fit some outcomes perfectly; empty if the likelihood has a
        maximum."""
        return self.regression.model.separating(self.design.columns)

    @cached_property
    def vif(self) -> pd.Series:
        """By term: the generalised VIF for a factor, and infinite in an exact dependency."""
        index = pd.Index(self.design.terms.names, name="term")
        return pd.Series(term_vifs(self.problem), index, name="vif")

    @property
    def adjusted_vif(self) -> pd.Series:
        """GVIF^(1/df), the square of car's adjusted value: the usual thresholds apply to it."""
        values = self.vif.to_numpy() ** (1 / self.design.terms.widths)
        return pd.Series(values, self.vif.index, name="adjusted_vif")

    @property
    def tolerance(self) -> pd.Series:
        return (1 / self.vif).rename("tolerance")

    @property
    def has_limits(self) -> bool:
        """Working weights vary with the response, which the jackknife of the predictors misses."""
        return self.design.is_linear and not self.of_likelihood

    @cached_property
    def _strata(self) -> Strata | None:
        return Strata.of(self.design, self.problem)

    @property
    def strata(self) -> list[str]:
        """Factors among the predictors that act as fixed effects. Groups are sought within them."""
        return [] if self._strata is None else self.vif.index[self._strata.terms].tolist()

    @property
    def own_vifs(self) -> pd.Series:
        return self.judged_vif if self._strata is None else self.judged_vif.drop(self.strata)

    @property
    def judged_vif(self) -> pd.Series:
        """What verdicts rest on: `adjusted_vif`, but within any `strata`."""
        vifs = self.adjusted_vif
        return vifs if self._strata is None else vifs.where(self._strata.terms, self._strata.vifs)

    @cached_property
    def _leverage(self) -> Floats:
        return leverages(self.regression.working, self.problem)

    @cached_property
    def vif_table(self) -> pd.DataFrame:
        """Adjusted VIFs, with 95% limits for their population values if the model is linear."""
        return self.vif_rows(np.arange(len(self.vif)))

    def vif_rows(self, terms: Ints) -> pd.DataFrame:
        """Of `vif_table`, by position. Only these terms' limits are worked out."""
        regression, widths = self.regression, self.design.terms.widths
        low, high = np.full((2, len(widths)), np.nan)
        if self.has_limits:
            wanted, rows = np.isin(np.arange(len(widths)), terms), regression.dependence
            low, high = vif_limits(regression.working, self.problem, self._leverage, rows, wanted)
        columns = {"vif": self.adjusted_vif.to_numpy(), "low": low, "high": high}
        if (widths > 1).any():
            columns |= {"df": widths, "gvif": self.vif.to_numpy()}
        return pd.DataFrame({k: own[terms] for k, own in columns.items()}, self.vif.index[terms])

    @cached_property
    def groups(self) -> list[Group]:
        problem = self._discounted(self.judged_problem)
        return find_groups(self.regression.working, problem, self.threshold)

    @property
    def judged_problem(self) -> Decomposition:
        return self.problem if self._strata is None else self._strata.problem

    @cached_property
    def is_ordered(self) -> bool:
        """Whether the predictors were said to have an order, or plainly trace a smooth curve."""
        z = self.problem.z[0]
        if self.ordered or len(z) < LONG or (self.design.terms.widths > 1).any():
            return self.ordered
        near, far = (np.median(1 - np.einsum("jm,jm->j", z[gap:], z[:-gap])) for gap in (1, 8))
        return bool(near < 0.05 and far > 4 * near)

    @property
    def is_spectral(self) -> bool:
        """Whether curves should stand in for tables of slopes."""
        return self.is_ordered or (self.saturated and len(self.design.columns) >= LONG)

    def _discounted(self, problem: Decomposition) -> Decomposition:
        """With the rows that tests of correlation may count: copies and uneven weights add less."""
        counted = min(self.regression.distinct_rows, round(self.regression.working.effective_rows))
        rows = round(problem.rows[0] * counted / self.rows_used)
        least = min(self.regression.distinct_rows, problem.rows[0], self.rank + 2)
        return (
            problem
            if counted == self.rows_used
            else replace(problem, rows=np.array([max(rows, least)]))
        )

    @cached_property
    def group_of(self) -> pd.Series:
        """The name of each term's tangled group; empty if it is in none."""
        names = {member: group.name for group in self.groups for member in group.members}
        return pd.Series([names.get(term, "") for term in self.design.terms.names], self.vif.index)

    @property
    def is_collinear(self) -> bool:
        return bool(self.own_vifs.max() >= self.threshold)

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Of the model's columns and, last, the response of a linear model."""
        response = [self.design.response] * self.response_is_continuous
        names = pd.Index([*self.design.columns, *response], name="term")
        matrix = conditioning.correlations(self.problem)[: len(names), : len(names)]
        return pd.DataFrame(matrix, names, names)

    @property
    def correlation_p_values(self) -> pd.DataFrame:
        matrix = self.correlations
        values = conditioning.correlation_p_values(
            matrix.to_numpy(), self._discounted(self.problem).rows[0]
        )
        return pd.DataFrame(values, matrix.index, matrix.columns)

    @property
    def eigenvalues(self) -> pd.Series:
        values = conditioning.eigenvalues(self.problem)
        return pd.Series(
            values, pd.RangeIndex(1, len(values) + 1, name="component"), name="eigenvalue"
        )

    @property
    def condition_numbers(self) -> pd.Series:
        """In four conventions, which docs/methods.md describes."""
        return pd.Series(conditioning.condition_numbers(self.problem), name="condition_number")

    @property
    def variance_proportions(self) -> pd.DataFrame:
        """Belsley's table, indexed by condition index."""
        indices, proportions = conditioning.belsley(self.problem)
        columns = pd.Index(["(Intercept)", *self.design.columns], name="term")
        return pd.DataFrame(proportions, pd.Index(indices, name="condition_index"), columns)

    @property
    def farrar_glauber(self) -> conditioning.FarrarGlauber:
        return conditioning.farrar_glauber(self._discounted(self.problem))

    @property
    def determinant(self) -> float:
        return self.farrar_glauber.determinant

    @property
    def klein(self) -> pd.Series:
        """True where the other predictors explain a term better than the model explains y."""
        unexplained = (
            self.regression.ols.problem.spectrum.unexplained[0] / self.problem.scale[0, -1] ** 2
        )
        return (1 / self.adjusted_vif < unexplained).rename("klein")

    @property
    def signs(self) -> Signs:
        return informal_signs(self.regression.working, self.regression.ols)

    @cached_property
    def restating(self) -> dict[str, float]:
        """Columns that all but restate the response, with their correlations."""
        linear = self.response_is_continuous
        return (
            restating_columns(self.regression.working, self.problem, self.regression.dependence)
            if linear
            else {}
        )

    @cached_property
    def influential_rows(self) -> InfluentialRows | None:
        if not self.design.is_plain or self.of_likelihood:  # the other rows' weights would change
            return None
        return influential_rows(self.design, self.problem, self._leverage, self.threshold)

    @property
    def has_model(self) -> bool:
        """False if there is no response, or one with three or more labels."""
        return self.design.has_model and not self.of_likelihood

    @property
    def has_remedies(self) -> bool:
        """Whether `compare` and the methods that shrink or select cover this model."""
        return self.has_model and self.regression.takes_remedies

    @property
    def response_is_continuous(self) -> bool:
        """Whether the model is a linear one."""
        return self.has_model and self.design.is_linear

    @property
    def family(self) -> str | None:
        return self.design.family.name if self.has_model else None

    @property
    def explain_with(self) -> str:
        """The method whose intervals hold and are narrowest: "gls" for serial rows, or "ols"."""
        return "gls" if self.response_is_continuous and self.regression.ols.is_serial else "ols"

    @cached_property
    def likeness(self) -> Likeness | None:
        """A sign that the rows are less independent than the errors take them to be."""
        regression = self.regression
        return find_likeness(regression.working, regression.ols) if self.has_model else None

    def to_dict(self) -> dict[str, Any]:
        """Valid JSON: an infinite value is the string "inf", and an undefined one is null."""
        design, regression = self.design, self.regression
        trial, separation = regression.count_trial, regression.model.separation
        results = {
            "schema_version": SCHEMA_VERSION_OF_PLAIN_MODELS if design.is_plain else SCHEMA_VERSION,
            "response": design.response or None,
            "family": self.family,
            "event": design.outcomes[1] if len(design.outcomes) == 2 else None,
            "exposure": design.roles.exposure,
            "absorbed": design.roles.absorb,
            "count_trial": trial and asdict(trial),
            "separation": separation and {"columns": self.separating, "rows": separation.rows},
            "rows_used": self.rows_used,
            **self.design.left_out.to_dict(),
            "distinct_rows": self.regression.distinct_rows,
            "effective_rows": self.design.effective_rows,
            "time": self.regression.time,
            "alike_rows": self.likeness and asdict(self.likeness),
            "rank": self.rank,
            "vif": self.vif.to_dict(),
            "adjusted_vif": self.adjusted_vif.to_dict(),
            "within_vif": self._strata and self.own_vifs.to_dict(),
            "condition_numbers": self.condition_numbers.to_dict(),
            "groups": [asdict(group) for group in self.groups],
        }
        return dict(strict_json(results))
