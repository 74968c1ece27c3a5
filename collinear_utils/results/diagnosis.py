"""`diagnose`: how collinear a table's predictors are, and which with which."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
import pandas as pd

from collinear_utils.design.spec import DiagnosisSpec, Spec
from collinear_utils.design.statsmodels_results import design_from_result
from collinear_utils.diagnostics.groups import Group
from collinear_utils.display import text
from collinear_utils.display.parts import Displayable, Part, Picture, bullets
from collinear_utils.display.readings import errors, families, tangles, usage
from collinear_utils.display.table import Table
from collinear_utils.errors import InputError
from collinear_utils.options import completed, options_of, with_options
from collinear_utils.results.measures import Measures
from collinear_utils.results.regression import Regression

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CELLS = 14  # columns, for a heat map with its numbers
MOST_MAPPED = 50  # terms


@dataclass(frozen=True, repr=False, eq=False)
class Diagnosis(Measures, Displayable):
    """The measures, with their sentences, tables and figures."""

    @classmethod
    def of(cls, data: pd.DataFrame, target: Hashable | None, spec: DiagnosisSpec) -> Self:
        regression, focus = Regression.of(data, target, spec), spec["focus"]
        if focus is not None:
            regression.design.require_model()
            if len(regression.terms_named(focus)) != 1:
                raise InputError("focus takes one term.")
            focus = regression.pinned[0]
        return cls(regression, spec["threshold"], ordered=spec["ordered"], focus=focus)

    def plot_correlations(self, ax: "Axes | None" = None) -> "Axes":
        """The predictors' correlations, with each group's columns together and outlined."""
        from collinear_utils.display.plots.tables import plot_correlations

        terms = self.design.terms
        boxes = [np.flatnonzero(terms.column_mask(g.members)) for g in self.groups]
        order = pd.unique(np.concatenate([*boxes, np.arange(len(self.design.columns))]))
        shown = order[:: -(-len(order) // 500)]
        sizes = [
            (g.name, int(np.isin(shown, box).sum()))
            for g, box in zip(self.groups, boxes, strict=True)
        ]
        z, names = (
            self.problem.z[0, shown],
            [self.design.label(self.design.columns[j]) for j in shown],
        )
        return plot_correlations(pd.DataFrame(z @ z.T, names, names), sizes, ax)

    def plot_tangles(self) -> "list[Axes]":
        """A row for each tangled term: what it is tied to, and its VIF."""
        from collinear_utils.diagnostics.links import links_of
        from collinear_utils.display.plots.tangles import plot_tangles

        links: dict[tuple[str, str], float] = {}
        order = []
        for group in self._mapped:
            members, own = links_of(self.design, self.judged_problem, group)
            order += members
            links |= own
        if not order:
            raise InputError(
                "There is no tangled group small enough to map; see plot_correlations."
            )
        return plot_tangles(
            pd.DataFrame({"vif": self.judged_vif, "group": self.group_of}).loc[order], links
        )

    @property
    def _mapped(self) -> list[Group]:
        totals = np.cumsum([len(group.members) for group in self.groups])
        return self.groups[: np.searchsorted(totals, MOST_MAPPED, "right")]

    @property
    def correlations_caption(self) -> str:
        return tangles.picture_caption(self.design, outlined=bool(self.groups))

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
    def overview(self) -> str:
        """The finding in a Markdown sentence or two."""
        vifs = self.own_vifs
        if not (self.design.has_model or self.is_collinear):
            # That says nothing of a model that weights the rows, whose own VIFs may be large.
            largest = f"The largest VIF is {text.number(vifs.max())}."
            return f"**The predictors are not collinear among themselves.** {largest}"
        shape = self.free_rows, len(self.design.columns)
        finding = tangles.overview(self.groups, vifs, shape, self.threshold)
        if self.strata:
            whole = self.adjusted_vif[vifs.index]
            return f"{finding} {tangles.strata_reading(self.strata, whole, vifs, self.design)}"
        within = f" That is within {text.names(self.design.roles.absorb)}."
        return finding + within * bool(self.design.fixed)

    @property
    def _model_reading(self) -> str:
        if self.of_likelihood:
            return "The VIFs are those of the fitted model, under its working weights."
        if not self.has_model:
            return families.no_model(self.design)
        return families.model_reading(
            self.regression.ols, self.design, self.regression.count_trial, saturated=self.saturated
        )

    @property
    def _model_points(self) -> dict[str, str]:
        design, regression = self.design, self.regression
        separation = None if self.saturated else regression.model.separation
        return {
            "Model": self._model_reading,
            "Separation": families.separation_reading(
                separation, [*map(design.label, design.columns)], self.rows_used
            ),
            "Remedies": ""
            if self.has_remedies or not self.has_model
            else "None was tried: with fixed effects, counts have only their plain fit.",
            "Fixed effects": families.fixed_effects_reading(design, regression.groups),
        }

    @property
    def headline(self) -> str:
        """The overview, after any doubt that overshadows the rest of a report."""
        if self.likeness and self.likeness.is_strong:
            doubt = errors.likeness_reading(self.likeness)
            return f"**The rows do not look independent.** {doubt} {self.overview}"
        return self.overview

    def if_independent(self, reading: str) -> str:
        doubted = reading and self.likeness and self.likeness.is_strong
        return f"*Only if the rows are independent:* {reading}" if doubted else reading

    def title(self, source: str) -> str:
        """For a report on the table from `source`, as plain text."""
        if not self.design.response:
            return f"Which predictors in {source} are tangled?"
        effect = f"The effect of {self.focus} on" if self.focus else "What explains"
        return f"{effect} {self.design.response} in {source}{'?' * (not self.focus)}"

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
        columns, lead = len(self.design.columns), not self.has_model
        if self._shows_map:
            yield Picture(
                self.plot_tangles,
                tangles.map_caption(len(self.groups) - len(self._mapped)),
                lead=lead,
            )
        elif columns > 2 and (self.groups or lead):
            yield Picture(self.plot_correlations, self.correlations_caption, lead=lead)
        yield from tangles.describe_groups(self.groups, self.design)

    @property
    def _shows_map(self) -> bool:
        return len(self.design.columns) > MOST_CELLS and bool(self._mapped) and not self.is_spectral

    @cached_property
    def _largest_vifs(self) -> Table:
        vifs, regression = self.own_vifs, self.regression
        groups = self.group_of.reindex(vifs.index).to_numpy()
        rows = tangles.notable_vifs(vifs, groups, self.threshold, regression.pinned)
        if self.strata:
            shown = pd.DataFrame({"vif": vifs.iloc[rows], "low": np.nan})
            shown["with the factors"] = self.adjusted_vif
        else:
            shown = self.vif_rows(rows)
        if self.groups:
            shown["group"] = groups[rows]
        return tangles.vif_table(
            shown,
            np.delete(vifs.to_numpy(), rows),
            regression.dependence,
            limits_apply=self.has_limits and not self.strata,
        )

    def vif_parts(self) -> Iterator[Part]:
        if not self.saturated and len(self.vif) > 1:
            folded = (self.is_spectral or self._shows_map) and not self.regression.pinned
            yield replace(self._largest_vifs, folded=folded)
            yield tangles.influence_reading(self.influential_rows)

    def parts(self) -> Iterator[Part]:
        yield from self.usage_parts()
        yield bullets(f"**{topic}.** {own}" for topic, own in self._model_points.items() if own)
        yield from self.tangle_parts()

    def tangle_parts(self) -> Iterator[Part]:
        yield from self.group_parts()
        yield from self.vif_parts()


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
    return Diagnosis.of(data, target, spec)


def regression_of(data: Any, target: Hashable | None, options: Mapping[str, Any]) -> Regression:
    """From a table, or from a diagnosis, whose rows and model are then used as they are."""
    if not isinstance(data, Diagnosis):
        return Regression.of(data, target, options)
    if target is not None or set(options) & set(options_of(Spec)):
        raise InputError("A diagnosis brings its own response and model; give only other options.")
    if data.of_likelihood:
        raise InputError("A statsmodels fit can only be diagnosed. Pass the DataFrame.")
    return data.regression.with_validation(options)
