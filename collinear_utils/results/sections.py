"""An analysis laid out as the sections of a report. A section with nothing to say is empty."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from collinear_utils.display import text
from collinear_utils.display.markup import code, code_block
from collinear_utils.display.parts import Part, Picture, bullets
from collinear_utils.display.readings import model, remedies, slopes, tangles, usage
from collinear_utils.display.table import Table

if TYPE_CHECKING:
    from collinear_utils.display.notebook import Answer
    from collinear_utils.results.analysis import Analysis

LONGEST_EQUATION = 30
FEW_VALUES = 10


@dataclass(frozen=True)
class Sections:
    analysis: "Analysis"
    loader: str = ""  # the code that reads the table, for the refitting example

    @cached_property
    def _problems(self) -> dict[str, str]:
        fit = self.analysis.model
        if fit.r_squared > 1 - 1e-12:
            return {}
        return model.residual_problems(
            fit.residual_checks, ordered=self.analysis.validation.ordered
        )

    def headline(self) -> str:
        diagnosis = self.analysis.diagnosis
        return tangles.overview(diagnosis.groups, diagnosis.adjusted_vif, diagnosis.design)

    def points(self) -> dict[str, str]:
        """The rest of the answer, by topic."""
        analysis, design = self.analysis, self.analysis.design
        response = code(design.response)
        if not analysis.response_is_continuous:
            return {
                "The response is not continuous": (
                    f"{response} "
                    f"{'holds labels' if design.response_is_labels else 'has two values'}. The "
                    "groups and VIFs still apply, as they concern the predictors alone. Slopes, "
                    "remedies and errors need a logistic or multinomial model, which this report "
                    "does not fit."
                ),
                "Data": usage.usage_summary(design),
            }
        effects = [e for e in analysis.group_effects if e.low > 0 or e.high < 0]
        clearest = max(
            effects, key=lambda e: abs(e.estimate) / (e.high - e.low + 1e-300), default=None
        )
        cautions = [usage.restating_warning(design, analysis.diagnosis.restating)]
        if analysis.diagnosis._ols.sigma == 0 or analysis.comparison.advice.r_squared > 0.9999:
            cautions.append(
                f"The predictors give {response} almost exactly; check that it is not calculated "
                "from them."
            )
        if self._problems:
            cautions.append(
                f"The residuals show {text.listing(self._problems)}; see the last section."
            )
        if (values := len(set(design.y[:10_000]))) <= FEW_VALUES <= len(design.y) / 3:
            cautions.append(
                f"{response} takes only {values} values, so a linear model is an approximation."
            )
        points = {
            "Slopes": slopes.trust_summary(analysis.trust),
            "What the data can tell": slopes.effect_sentence(clearest, design.response)
            if clearest
            else "",
            "To predict": analysis.comparison.verdict.replace("**", "", 2),
            "Caution": " ".join(filter(None, cautions)),
            "Data": usage.usage_summary(design),
        }
        return {topic: point for topic, point in points.items() if point}

    def used(self) -> Iterator[Part]:
        return self.analysis.diagnosis.usage_parts()

    def tangles(self) -> Iterator[Part]:
        return self.analysis.diagnosis.tangle_parts()

    def trust(self) -> Iterator[Part]:
        analysis, validation = self.analysis, self.analysis.validation
        if analysis.response_is_continuous:
            basis = "that assume independent rows of equal spread"
            if validation.unit is not None:
                units = "stretches of time" if validation.ordered else "groups of rows"
                basis = f"from resampling whole {units}"
            yield from slopes.trust_parts(analysis.trust, analysis.diagnosis.signs, basis)

    def group_effects(self) -> Iterator[Part]:
        analysis = self.analysis
        if analysis.response_is_continuous and analysis.group_effects:
            yield from slopes.effect_parts(analysis.group_effects, analysis.design)

    def remedies(self) -> Iterator[Part]:
        analysis = self.analysis
        if not analysis.response_is_continuous:
            return
        comparison, diagnosis = analysis.comparison, analysis.diagnosis
        yield f"**To predict:** {comparison.verdict.replace('**', '', 2)}"
        yield comparison.captioned()
        if diagnosis.is_collinear:
            yield Picture(
                comparison.plot,
                "The same changes, with one (thick) and two (thin) standard errors.",
            )
        kinds = [group.kind for group in diagnosis.groups]
        yield from slopes.explaining_advice(
            analysis.group_effects, kinds, usable_ols=diagnosis._ols.df > 0
        )
        if diagnosis.is_collinear:
            yield from remedies.selection_parts(
                analysis.selection, analysis.group_selection, analysis.effort.draws
            )

    def recovery(self) -> Iterator[Part]:
        analysis = self.analysis
        if not analysis.response_is_continuous:
            return
        if analysis.recovery is not None:
            yield from remedies.recovery_parts(analysis.recovery, analysis.effort.replicates)
            if analysis.diagnosis.saturated:
                yield "With so few rows, OLS here means the smallest slopes that fit them exactly."
        elif analysis.diagnosis.is_collinear and not analysis.effort.replicates:
            yield "The simulation was skipped: with this many columns it would take too long."

    def model(self) -> Iterator[Part]:
        analysis = self.analysis
        if not analysis.response_is_continuous:
            return
        fit, comparison = analysis.model, analysis.comparison
        settings = [
            f"{name} {text.number(value) if name == 'penalty' else f'{value:.3g}'}"
            for name, value in fit.settings.items()
        ]
        yield (
            f"The model for prediction is {text.method_name(fit.method)}"
            + (f" with {text.listing(settings)}" if settings else "")
            + f". Expect an RMSE of about {text.number(comparison.table['rmse'][fit.method])} on "
            f"new rows like these (held-out R² {text.fixed(comparison.advice.r_squared, 2)})."
            + (
                " Its slopes are shrunk or selected, so they carry no p-values."
                if fit.method != "ols"
                else ""
            )
        )
        if (kept := int((fit.coef != 0).sum())) <= LONGEST_EQUATION:
            yield code_block(fit.equation())
        else:
            largest = fit.standardised_coef.abs().nlargest(10).index
            caption = (
                f"The 10 largest of {kept:,} slopes. The whole equation is in results.json "
                "and model.coef."
            )
            yield Table(
                fit.coef.to_frame("estimate").join(fit.standardised_coef).loc[largest], caption
            )
        if "penalty" in fit.settings:
            yield Picture(
                fit.plot_path,
                "The slopes as the penalty grows. The dashed line marks the chosen one.",
            )
        if fit.r_squared <= 1 - 1e-12:
            yield Picture(
                fit.plot_residuals, "Residuals against fitted values, and against normal quantiles."
            )
            yield model.residual_reading(self._problems)
        yield model.soundness(
            fit.rank, len(fit.coef), fit.optimality, getattr(fit, "at_grid_edge", None)
        )
        arguments = analysis.arguments | analysis.methods[fit.method] | fit.settings
        yield "To refit it:"
        yield model.refit_code(self.loader, arguments.pop("target"), fit.method, arguments)

    def everything(self) -> Iterator[Part]:
        yield self.headline()
        yield bullets(f"**{topic}.** {point}" for topic, point in self.points().items())
        for section in (
            self.used,
            self.tangles,
            self.trust,
            self.group_effects,
            self.remedies,
            self.recovery,
            self.model,
        ):
            yield from section()

    def answer(self, box: "Answer") -> None:
        box.headline(self.headline())
        for topic, point in self.points().items():
            box.add(topic, point)
