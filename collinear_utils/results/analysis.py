"""`analyse`: the steps of the `your_data` notebook in one call, each computed when first needed."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack, cast

import pandas as pd

from collinear_utils.design.spec import AnalysisSpec
from collinear_utils.diagnostics.trust import GroupEffect
from collinear_utils.display.parts import Displayable, Part, bullets
from collinear_utils.options import completed, with_options
from collinear_utils.reading.names import listed
from collinear_utils.results.comparison import Comparison
from collinear_utils.results.diagnosis import Diagnosis
from collinear_utils.results.evidence import Recovery, Selection
from collinear_utils.results.explanation import Explanation
from collinear_utils.results.fits import Fit
from collinear_utils.results.fitting import fit_regression
from collinear_utils.results.focus import Focus
from collinear_utils.results.importance import Importance, importance
from collinear_utils.results.linear_fits import LeastSquaresFit
from collinear_utils.results.pruning import Pruning, prune
from collinear_utils.results.review import Review
from collinear_utils.results.spectra import Spectra
from collinear_utils.results.write_up import write_up


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Displayable):
    diagnosis: Diagnosis
    spec: AnalysisSpec

    @cached_property
    def explanation(self) -> Explanation:
        slopes = fit_regression(self.diagnosis.regression, self.diagnosis.explain_with)
        return cast(LeastSquaresFit, slopes).explain(self.diagnosis)

    @property
    def trust(self) -> pd.DataFrame:
        """Each slope with its interval, its sign's stability, its group and a verdict."""
        return self.explanation.table

    @property
    def group_effects(self) -> list[GroupEffect]:
        return self.explanation.group_effects

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison.of(
            self.diagnosis.regression, self.spec["methods"], None, self.spec, with_ols=True
        )

    @cached_property
    def model(self) -> Fit:
        """The method recommended for prediction, fitted to all the rows."""
        choice = self.comparison.choice if self.diagnosis.has_remedies else {"method": "ols"}
        return fit_regression(self.diagnosis.regression, **choice)

    @cached_property
    def _selection(self) -> Selection:
        return fit_regression(self.diagnosis.regression, "lasso").selection(self.diagnosis)

    @property
    def selection(self) -> pd.DataFrame:
        """How often the lasso keeps each term in bootstrap samples."""
        return self._selection.table

    @cached_property
    def _recovery(self) -> Recovery:
        return self.comparison.recovery(self.diagnosis)

    @property
    def recovery(self) -> pd.DataFrame | None:
        """A simulation on these predictors, by truth and method; None if it would tell nothing."""
        return self._recovery.table

    @cached_property
    def _review(self) -> Review:
        remedied = self.diagnosis.has_remedies
        return self.comparison.review(self.model) if remedied else self.model.review()

    @cached_property
    def focus(self) -> Focus | None:
        """The effect of the term given as `focus`."""
        return None if self.diagnosis.focus is None else self.explanation.focus()

    @cached_property
    def importance(self) -> Importance:
        """Each term's and each group's share of the fit."""
        return importance(self.diagnosis, seed=self.spec["seed"])

    @cached_property
    def subset(self) -> Pruning:
        """The terms to keep under `threshold` and `max_correlation`."""
        spec = self.spec
        return prune(
            self.diagnosis,
            max_correlation=spec["max_correlation"],
            prefer=spec["prefer"],
            keep=spec["keep"],
        )

    @property
    def _wants_subset(self) -> bool:
        spec = self.spec
        return bool(spec["prune"] or listed(spec["prefer"]) or not self.diagnosis.design.response)

    @cached_property
    def _steps(self) -> list[Any]:
        """Those that apply, in the order of the report."""
        diagnosis = self.diagnosis
        steps: list[Any] = (
            [self.focus, self.explanation, self.importance] if diagnosis.has_model else []
        )
        steps.append(self._wants_subset and self.subset)
        if diagnosis.has_remedies:
            steps += [self.comparison, self._selection, self.spec["simulate"] and self._recovery]
            steps.append(diagnosis.is_spectral and Spectra(self.model, diagnosis))
        steps.append(diagnosis.has_model and self._review)
        steps = [step for step in steps if step]
        return [*steps, write_up(diagnosis, *steps)]

    def parts(self) -> Iterator[Part]:
        diagnosis, found = self.diagnosis, {}
        if diagnosis.has_model:
            found["Slopes"] = self.explanation.summary
            found["What the data can tell"] = self.explanation.clearest_effect
            found["Drivers"] = "" if self.importance.withheld else self.importance.summary
        found["A subset"] = self.subset.summary if self._wants_subset else ""
        if diagnosis.has_remedies:
            found |= {"To predict": self.comparison.verdict, "Caution": self._review.cautions}
        yield self.focus.summary if self.focus else ""
        yield diagnosis.headline
        yield bullets(
            f"**{topic}.** {own}" for topic, own in (found | diagnosis.points).items() if own
        )
        yield from diagnosis.usage_parts()
        yield from diagnosis.tangle_parts()
        for step in self._steps:
            if isinstance(step, Comparison):
                yield from step.evidence_parts(diagnosis)
            elif diagnosis.is_collinear or not isinstance(step, Selection):
                yield from step.parts()

    def to_dict(self) -> dict[str, Any]:
        """The contents of results.json."""
        results = self.diagnosis.to_dict() | {"seed": self.spec["seed"]}
        for step in self._steps:
            results |= step.to_dict()
        return results


@with_options
def analyse(
    data: pd.DataFrame, target: Hashable | None = None, **options: Unpack[AnalysisSpec]
) -> Analysis:
    """Which predictors are tangled, which slopes can be trusted, and what to fit instead.

    Parameters
    ----------
    data : DataFrame
    target : str
        The response column, or a formula such as "y ~ a + log(b)".
    {options}

    Returns
    -------
    Analysis
        With `diagnosis`, `trust`, `group_effects`, `focus`, `importance`, `subset`,
        `comparison`, `selection`, `recovery` and `model`. It displays as a report, and `to_dict`
        gives results.json.
    """
    spec: AnalysisSpec = completed(AnalysisSpec, options)
    spec["family"] = spec["family"] or "auto"
    return Analysis(Diagnosis.of(data, target, spec), spec)
