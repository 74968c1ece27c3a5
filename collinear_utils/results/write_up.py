"""A methods paragraph for a paper, from the steps that were run."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from collinear_utils.display import text
from collinear_utils.display.markup import code
from collinear_utils.display.parts import Displayable, Part, bullets
from collinear_utils.display.readings.references import Citations
from collinear_utils.estimators.catalogue import CATALOGUE
from collinear_utils.results.comparison import Comparison
from collinear_utils.results.diagnosis import Diagnosis
from collinear_utils.results.explanation import Explanation
from collinear_utils.results.focus import Focus
from collinear_utils.results.importance import Importance
from collinear_utils.results.pruning import Pruning


@dataclass(frozen=True, repr=False, eq=False)
class WriteUp(Displayable):
    paragraph: str
    references: list[str]

    def parts(self) -> Iterator[Part]:
        yield self.paragraph
        yield bullets(self.references)

    def to_dict(self) -> dict[str, Any]:
        return {"methods": {"paragraph": self.paragraph, "references": self.references}}


def write_up(diagnosis: Diagnosis, *steps: object) -> WriteUp:
    """A methods paragraph with its references, computed from what was run.

    Parameters
    ----------
    diagnosis : Diagnosis
    *steps
        The results that followed from it, such as an explanation and a comparison.

    Returns
    -------
    WriteUp
        With `paragraph` and `references`, in Markdown.
    """
    cite = Citations()
    sentences = list(_diagnosis(diagnosis, cite))
    for step in steps:
        if isinstance(step, Explanation) and not diagnosis.saturated:
            sentences += _explanation(step, cite)
        elif isinstance(step, Focus) and step.selected is not None:
            sentences.append(
                f"Controls for {code(step.term)} were chosen by double selection with "
                f"two lassos {cite('double_selection')}."
            )
        elif isinstance(step, Importance) and len(step.table) > 1:
            what = "R²" if diagnosis.design.is_linear else "The deviance explained"
            sampled = f", estimated from {step.orderings:,} random orderings" * bool(step.orderings)
            sentences.append(
                f"{what} was shared among the terms by their Shapley values "
                f"{cite('shapley')}{sampled}."
            )
        elif isinstance(step, Pruning):
            limits = step.limits
            sentences.append(
                "A subset was chosen by trying the terms in turn, and keeping each if no variance "
                f"inflation factor passed {limits.vif:g} and no correlation {limits.correlation:g}."
            )
        elif isinstance(step, Comparison):
            sentences += _comparison(step, cite)
    sentences.append(f"The analysis used collinear-utils {version('collinear-utils')}.")
    return WriteUp(" ".join(sentences), cite.references)


def _diagnosis(diagnosis: Diagnosis, cite: Citations) -> Iterator[str]:
    design, roles = diagnosis.design, diagnosis.design.roles
    used, total = diagnosis.rows_used, design.left_out.total_rows
    rows = f"{used:,} rows" if used == total else f"the {used:,} usable rows of {total:,}"
    predictors = text.count(len(design.terms.names), "predictor")
    if not diagnosis.has_model:
        yield f"We examined {predictors} in {rows}."
    else:
        kind = {"gaussian": "linear", "binomial": "logistic", "poisson": "Poisson"}[
            design.family.name
        ]
        extras = [f"{code(design.outcomes[1])} as the event"] if design.outcomes else []
        extras += [f"the log of {code(roles.exposure)} as an offset"] if roles.exposure else []
        extras += [f"fixed effects for {text.names(roles.absorb)}"] if roles.absorb else []
        extras += [f"sampling weights from {code(roles.weights)}"] if roles.weights else []
        details = f", with {text.listing(extras)}" if extras else ""
        yield (
            f"We fitted a {kind} model of {code(design.response)} on {predictors} to "
            f"{rows}{details}."
        )
    if diagnosis.regression.count_trial:
        yield "The choice between a linear and a Poisson model was made on the same data."
    if diagnosis.saturated:
        yield "There were too few rows for variance inflation factors."
        return
    factors = f", generalised for factors {cite('gvif')}" if (design.terms.widths > 1).any() else ""
    within = " within the fixed effects" * bool(design.fixed or diagnosis.strata)
    weighted = " under the model's working weights" * (not design.is_linear)
    yield (
        f"Collinearity was measured by variance inflation factors {cite('vif')}{within}{weighted}"
        f"{factors}. Predictors whose inflation was at least {diagnosis.threshold:g} were grouped "
        "with those that explain them."
    )


def _explanation(explanation: Explanation, cite: Citations) -> Iterator[str]:
    fit = explanation.fit
    inference = fit.inference
    if inference.model.separation is not None:
        yield (
            "Because the outcomes were separated, slopes were estimated by Firth's method "
            f"{cite('firth')}."
        )
    elif inference.generalised:
        trend = " and a linear trend" * bool(getattr(fit, "trend", 0))
        yield (
            f"Slopes were estimated by generalised least squares with AR(1) errors{trend} "
            f"{cite('gls')}."
        )
    else:
        yield (
            "Slopes were estimated by "
            f"{'least squares' if fit.design.is_linear else 'maximum likelihood'}."
        )
    adjusted = (
        f" {cite('hc3')}, adjusted for small samples {cite('jackknife')}"
        if inference.robust
        else ""
    )
    adjusted = (
        adjusted if inference.whitened is None else f" {cite('jackknife')}" * inference.robust
    )
    floor = ", and no smaller than the model's own" * (
        inference.robust and not fit.design.is_linear
    )
    yield f"The 95% intervals use {fit.errors}{adjusted}{floor}."


def _comparison(comparison: Comparison, cite: Citations) -> Iterator[str]:
    words = comparison.words
    known = [name for name in comparison.methods if name in CATALOGUE]
    methods = [
        f"{words.method(name)} {cite(name) if name in known else ''}".strip()
        for name in comparison.methods
    ]
    yield (
        f"For prediction, {text.listing(methods, len(methods))} were compared by held-out "
        f"{words.loss} over "
        f"{comparison.scheme} (seed {comparison.regression.seed}), with all tuning and selection "
        "redone in each. Standard errors of their differences allow for overlapping training "
        f"sets {cite('overlap')}."
    )
