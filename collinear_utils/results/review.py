"""The model to take away: its equation, what to expect of it, and what its residuals show."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from textwrap import fill
from typing import TYPE_CHECKING, Any

from collinear_utils.design.columns import find_columns
from collinear_utils.diagnostics.residuals import bend_p_value
from collinear_utils.display import text
from collinear_utils.display.markup import code, code_block
from collinear_utils.display.parts import Displayable, Part, Picture
from collinear_utils.display.readings import model
from collinear_utils.display.results_json import strict_json
from collinear_utils.display.table import Table
from collinear_utils.errors import InputError
from collinear_utils.estimators.catalogue import options_given
from collinear_utils.results.fits import Fit, TunedFit
from collinear_utils.results.other_tools import in_other_tools
from collinear_utils.sample import count_distinct

if TYPE_CHECKING:
    from collinear_utils.results.comparison import Comparison

LONGEST_EQUATION = 30
FEW_VALUES = 10


@dataclass(frozen=True, repr=False, eq=False)
class Review(Displayable):
    fit: Fit
    comparison: "Comparison | None" = None

    @property
    def is_exact(self) -> bool:
        return self.fit.r_squared > 1 - 1e-12

    @cached_property
    def _problems(self) -> dict[str, str]:
        if not self.fit.design.is_linear:
            return model.link_problems(bend_p_value(self.fit.regression.ols), self.fit.words)
        series = self.fit.regression.time is not None and self.fit.regression.groups is None
        return (
            {}
            if self.is_exact
            else model.residual_problems(self.fit.residual_checks, series=series)
        )

    @property
    def cautions(self) -> str:
        """What a reader should know before using the model, in Markdown; empty if nothing."""
        y, response = self.fit.design.y, code(self.fit.design.response)
        cautions = []
        skill = self.comparison.advice.r_squared if self.comparison else 0
        if self.fit.regression.ols.sigma == 0 or skill > (
            0.9999 if self.fit.design.is_linear else 0.98
        ):
            cautions.append(
                f"The predictors give {response} almost exactly; check that it is not calculated "
                "from them."
            )
        if self._problems:
            cautions.append(
                f"The residuals show {text.listing(self._problems)}; see the model to take away."
            )
        values = count_distinct(y, FEW_VALUES)
        if self.fit.design.is_linear and values <= FEW_VALUES <= len(y) / 3:
            cautions.append(
                f"{response} takes only {values} values, so a linear model is an approximation."
            )
        return " ".join(cautions)

    @property
    def _compared_as(self) -> str | None:
        """The fit's label in the comparison, if it took part."""
        estimators = (
            self.comparison.estimators if self.comparison and self.fit.method != "gls" else {}
        )
        same = (name for name, own in estimators.items() if repr(own) == repr(self.fit.estimator))
        return next(same, None)

    @property
    def model_document(self) -> dict[str, Any] | None:
        """The contents of model.json; None if the formula cannot be saved, which `parts` says."""
        from collinear_utils.results.saved.calibration import calibrated

        if self._why_unsaved:
            return None
        label, comparison = self._compared_as, self.comparison
        if label is None or comparison is None or comparison.design is not self.fit.design:
            return self.fit.portable.to_dict()
        return calibrated(self.fit, comparison.held_out(label)[:2]).to_dict()

    @cached_property
    def _why_unsaved(self) -> str:
        from collinear_utils.results.saved.stored import StoredRule

        try:
            StoredRule.of(self.fit.rule)
        except InputError as error:
            return str(error)
        return ""

    def equation_parts(self) -> Iterator[Part]:
        fit, comparison, label = self.fit, self.comparison, self._compared_as
        held_out = comparison.expected(label) if comparison and label else None
        yield model.expectation(fit.method, fit.settings, held_out, fit.words)
        if comparison and comparison.recommended not in comparison.estimators:
            other = code(comparison.recommended)
            yield f"The recommended method, {other}, has no slopes to show."
        design = fit.design
        if (kept := int((fit.coef != 0).sum())) <= LONGEST_EQUATION:
            yield code_block(
                "\n".join([fit.equation(labels=True), *design.encoder.expansion.definitions])
            )
            return
        table = fit.coef.to_frame("estimate").join(fit.standardised_coef)
        pinned = table.index[design.terms.column_mask(fit.regression.pinned)]
        table = table[(table["estimate"] != 0) | table.index.isin(pinned)]
        table = table.sort_values("standardised", key=abs, ascending=False, kind="stable")
        caption = (
            f"The model's {kept:,} slopes, largest first. Its intercept is "
            f"{text.number(fit.intercept, 6)}."
        )
        yield Table(
            table.rename(index=design.label),
            caption,
            most_rows=5 * bool(len(pinned)),
            always=[*map(design.label, pinned)],
        )

    def figure_parts(self) -> Iterator[Part]:
        fit = self.fit
        if (
            isinstance(fit, TunedFit)
            and "penalty" in fit.settings
            and len(fit.coef) <= LONGEST_EQUATION
        ):
            yield Picture(
                fit.plot_path,
                "The slopes as the penalty grows. The dashed line marks the chosen one.",
            )
        if fit.design.is_linear and not self.is_exact:
            yield Picture(
                fit.plot_residuals, "Residuals against fitted values, and against normal quantiles."
            )

    def check_parts(self) -> Iterator[Part]:
        """The residuals, the numerical soundness, and code that refits the model."""
        fit, spec, table = self.fit, self.fit.regression.spec, self.fit.design.table
        if not self.is_exact:
            yield model.residual_reading(self._problems, linear=fit.design.is_linear)
        edge = getattr(fit, "at_grid_edge", None)
        yield model.soundness(fit.rank, len(fit.coef), fit.optimality, edge)
        columns = {
            "predictors": () if spec["predictors"] is None else spec["predictors"],
            "exclude": spec["exclude"],
            "categorical": spec["categorical"],
        }
        given: dict[str, Any] = {
            k: find_columns(v, table.columns.tolist()) for k, v in columns.items()
        }
        given |= fit.design.roles.as_options() | {"event": spec["event"]}
        unasked = "binomial" if count_distinct(fit.design.y, 2) == 2 else "gaussian"
        given |= {"family": fit.family} if {fit.family, unasked} != {"gaussian"} else {}
        given |= {"errors": spec["errors"]} if spec["errors"] != "robust" else {}
        arguments = {name: value for name, value in given.items() if value not in (None, [])}
        tuning = ("rule", "variance", "target_vif")  # the settings replace them
        own = {k: v for k, v in options_given(fit.estimator).items() if k not in tuning}
        yield "To refit it:"
        yield model.refit_code(
            fit.regression.loader,
            fit.regression.target,
            fit.method,
            arguments | own | fit.settings,
        )
        yield from in_other_tools(fit)
        if self._why_unsaved:
            yield "There is no model.json, since the model cannot be saved:"
            yield code_block(fill(self._why_unsaved, 88))

    def parts(self) -> Iterator[Part]:
        yield from self.equation_parts()
        yield from self.figure_parts()
        yield from self.check_parts()

    def to_dict(self) -> dict[str, Any]:
        fit = self.fit
        own = {"method": fit.method, "settings": fit.settings, "intercept": fit.intercept}
        return {"model": strict_json(own | {"coef": fit.coef.to_dict()})}
