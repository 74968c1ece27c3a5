"""`diagnose`: how collinear a table's predictors are, and which with which."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from collinear_utils.design.build import Design
from collinear_utils.design.spec import DiagnosisSpec, Spec
from collinear_utils.design.statsmodels_results import design_from_result
from collinear_utils.diagnostics import conditioning
from collinear_utils.diagnostics.groups import Group, find_groups
from collinear_utils.diagnostics.independence import Likeness, find_likeness
from collinear_utils.diagnostics.influence import InfluentialRows, influential_rows
from collinear_utils.diagnostics.signs import Signs, informal_signs, restating_columns
from collinear_utils.diagnostics.strata import Strata
from collinear_utils.diagnostics.thresholds import NOTABLE_VIF
from collinear_utils.diagnostics.vif_limits import vif_limits
from collinear_utils.display import text
from collinear_utils.display.parts import Displayable, Part, Picture, bullets
from collinear_utils.display.readings import errors, families, tangles, usage
from collinear_utils.display.results_json import strict_json
from collinear_utils.errors import InputError, check_number
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.inflation import term_vifs
from collinear_utils.options import completed, options_of, with_options
from collinear_utils.results.regression import Regression

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# With a family or fixed effects, `vif`, `coefficients` and others are that model's own.
SCHEMA_VERSION_OF_PLAIN_MODELS = 1
SCHEMA_VERSION = 2


@dataclass(frozen=True, repr=False, eq=False)
class Diagnosis(Displayable):
    regression: Regression
    threshold: float = NOTABLE_VIF
    of_likelihood: bool = False  # whether the design is the working one of a statsmodels fit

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
        return len(self.design.columns) >= self._free_rows

    @property
    def _free_rows(self) -> int:
        return self.regression.distinct_rows - self.regression.working.spent_df

    @property
    def separating(self) -> list[str]:
        """Columns that together fit some outcomes perfectly; empty if the likelihood has a
        maximum."""
        separation = self.regression.model.separation
        return [] if separation is None else [self.design.columns[j] for j in separation.columns]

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

    @property
    def _has_limits(self) -> bool:
        """Working weights vary with the response, which the jackknife of the predictors misses."""
        return self.design.is_linear and not self.of_likelihood

    @cached_property
    def _strata(self) -> Strata | None:
        return Strata.of(self.design, self._problem)

    @property
    def strata(self) -> list[str]:
        """Factors among the predictors that act as fixed effects. Groups are sought within them."""
        return [] if self._strata is None else self.vif.index[self._strata.terms].tolist()

    @property
    def _own_vifs(self) -> pd.Series:
        return self.judged_vif.drop(self.strata)

    @property
    def judged_vif(self) -> pd.Series:
        """What verdicts rest on: `adjusted_vif`, but within any `strata`."""
        vifs = self.adjusted_vif
        return vifs if self._strata is None else vifs.where(self._strata.terms, self._strata.vifs)

    @cached_property
    def vif_table(self) -> pd.DataFrame:
        """Adjusted VIFs, with 95% limits for their population values if the model is linear."""
        regression, low, high = self.regression, *np.full((2, len(self.vif)), np.nan)
        if self._has_limits:
            low, high = vif_limits(regression.working, self._problem, regression.dependence)
        table = pd.DataFrame({"vif": self.adjusted_vif, "low": low, "high": high})
        widths = self.design.terms.widths
        return table.assign(df=widths, gvif=self.vif) if (widths > 1).any() else table

    @cached_property
    def groups(self) -> list[Group]:
        problem = self._problem if self._strata is None else self._strata.problem
        return find_groups(self.regression.working, self._discounted(problem), self.threshold)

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
        return pd.Series([names.get(term, "") for term in self.vif.index], self.vif.index)

    @property
    def is_collinear(self) -> bool:
        return bool(self._own_vifs.max() >= self.threshold)

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Of the model's columns and, last, the response of a linear model."""
        response = [self.design.response] * self.response_is_continuous
        names = pd.Index([*self.design.columns, *response], name="term")
        matrix = conditioning.correlations(self._problem)[: len(names), : len(names)]
        return pd.DataFrame(matrix, names, names)

    @property
    def correlation_p_values(self) -> pd.DataFrame:
        matrix = self.correlations
        values = conditioning.correlation_p_values(
            matrix.to_numpy(), self._discounted(self._problem).rows[0]
        )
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
        return conditioning.farrar_glauber(self._discounted(self._problem))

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
        return informal_signs(self.regression.working, self.regression.ols)

    @cached_property
    def restating(self) -> dict[str, float]:
        """Columns that all but restate the response, with their correlations."""
        linear = self.response_is_continuous
        return restating_columns(self.regression.working, self._problem) if linear else {}

    @cached_property
    def influential_rows(self) -> InfluentialRows | None:
        if not self.design.is_plain or self.of_likelihood:  # the other rows' weights would change
            return None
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

    @property
    def overview(self) -> str:
        """The finding in a Markdown sentence or two."""
        vifs = self._own_vifs
        if not (self.design.has_model or self.is_collinear):
            # That says nothing of a model that weights the rows, whose own VIFs may be large.
            largest = f"The largest VIF is {text.number(vifs.max())}."
            return f"**The predictors are not collinear among themselves.** {largest}"
        shape = self._free_rows, len(self.design.columns)
        finding = tangles.overview(self.groups, vifs, shape, self.threshold)
        if self.strata:
            return (
                f"{finding} "
                f"{tangles.strata_reading(self.strata, self.adjusted_vif[vifs.index], vifs)}"
            )
        within = f" That is within {text.names(self.design.roles.absorb)}."
        return finding + within * bool(self.design.fixed)

    @property
    def _model_reading(self) -> str:
        if self.of_likelihood:
            return "The VIFs are those of the fitted model, under its working weights."
        if not self.has_model:
            return families.no_model(self.design)
        return families.model_reading(self.regression.ols, self.design, self.regression.count_trial)

    @property
    def _model_points(self) -> dict[str, str]:
        design, regression = self.design, self.regression
        separation = None if self.saturated else regression.model.separation
        return {
            "Model": self._model_reading,
            "Separation": families.separation_reading(separation, design.columns, self.rows_used),
            "Fixed effects": families.fixed_effects_reading(design, regression.groups),
        }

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
        if regression.time is not None and self.has_model:
            found = regression.time_was_found
            rows.append(errors.series_reading(regression.time, regression.ols, found=found))
        if regression.distinct_rows < self.rows_used:
            rows.append(errors.copies_reading(self.rows_used, regression.distinct_rows))
        if likeness and not likeness.is_strong:
            rows.append(errors.likeness_reading(likeness))
        return self._model_points | {
            "Rows": " ".join(rows),
            "Check": usage.restating_warning(self.design, self.restating),
            "Data": self.usage,
        }

    def group_parts(self) -> Iterator[Part]:
        yield self.overview
        yield from tangles.describe_groups(self.groups)

    def vif_parts(self) -> Iterator[Part]:
        if not self.saturated and len(self.vif) > 1:
            table, dependence = self.vif_table, self.regression.dependence
            if self.strata:
                table = pd.DataFrame({"vif": self._own_vifs, "low": np.nan})
                table["with the factors"] = self.adjusted_vif
            yield tangles.vif_table(
                table,
                self.group_of,
                self.threshold,
                dependence,
                limits_apply=self._has_limits and not self.strata,
            )
            yield tangles.influence_reading(self.influential_rows)

    def parts(self) -> Iterator[Part]:
        yield from self.usage_parts()
        yield bullets(f"**{topic}.** {own}" for topic, own in self._model_points.items() if own)
        yield from self.tangle_parts()

    def tangle_parts(self) -> Iterator[Part]:
        yield from self.group_parts()
        if self.groups and len(self.design.columns) > 2:
            yield Picture(self.plot_correlations, self.correlations_caption)
        yield from self.vif_parts()

    def to_dict(self) -> dict[str, Any]:
        """Valid JSON: an infinite value is the string "inf", and an undefined one is null."""
        design, regression = self.design, self.regression
        trial, separation = regression.count_trial, regression.model.separation
        results = {
            "schema_version": SCHEMA_VERSION_OF_PLAIN_MODELS if design.is_plain else SCHEMA_VERSION,
            "response": design.response or None,
            "family": design.family.name if design.has_model and not self.of_likelihood else None,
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
            "within_vif": self._strata and self._own_vifs.to_dict(),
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
    data : DataFrame, or a fitted statsmodels OLS, WLS, Logit, Poisson or GLM result
    target : str, optional
        The response column, or a formula such as "y ~ a + log(b)". Without one, the predictors
        are diagnosed alone.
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
        design, of_likelihood = design_from_result(data)
        regression = Regression.from_design(design, design.response, spec)
        return Diagnosis(regression, spec["threshold"], of_likelihood)
    return Diagnosis(Regression.of(data, target, spec), spec["threshold"])


def regression_of(data: Any, target: Hashable | None, options: Mapping[str, Any]) -> Regression:
    """From a table, or from a diagnosis, whose rows and model are then used as they are."""
    if not isinstance(data, Diagnosis):
        return Regression.of(data, target, options)
    if target is not None or set(options) & set(options_of(Spec)):
        raise InputError("A diagnosis brings its own response and model; give only other options.")
    if data.of_likelihood:
        raise InputError("A statsmodels fit can only be diagnosed. Pass the DataFrame.")
    return data.regression.with_validation(options)
