"""`analyse`: the steps of the `your_data` notebook in one call, each computed when first needed."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack, cast

import pandas as pd

from collinear_utils.design.spec import AnalysisSpec
from collinear_utils.diagnostics.trust import GroupEffect
from collinear_utils.display.parts import Displayable, Part, Picture, bullets
from collinear_utils.options import completed, with_options
from collinear_utils.results.comparison import Comparison
from collinear_utils.results.diagnosis import Diagnosis
from collinear_utils.results.evidence import Recovery, Selection
from collinear_utils.results.explanation import Explanation
from collinear_utils.results.fits import Fit
from collinear_utils.results.fitting import fit_regression
from collinear_utils.results.linear_fits import LeastSquaresFit
from collinear_utils.results.regression import Regression
from collinear_utils.results.review import Review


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
        return fit_regression(self.diagnosis.regression, **self.comparison.choice)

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
        return self.comparison.review(self.model)

    def parts(self) -> Iterator[Part]:
        diagnosis, points = self.diagnosis, self.diagnosis.points
        if diagnosis.response_is_continuous:
            points = {
                "Slopes": self.explanation.summary,
                "What the data can tell": self.explanation.clearest_effect,
                "To predict": self.comparison.verdict,
                "Caution": self._review.cautions,
            } | points
        yield diagnosis.headline
        yield bullets(f"**{topic}.** {point}" for topic, point in points.items() if point)
        yield from diagnosis.parts()
        if diagnosis.response_is_continuous:
            yield from self.explanation.parts()
            yield self.comparison.captioned()
            if diagnosis.is_collinear:
                yield Picture(self.comparison.plot, "Changes, with one and two standard errors.")
                yield from self._selection.parts()
            yield from self._recovery.parts()
            yield from self._review.parts()
            if not self._review.is_exact:
                yield Picture(self.model.plot_residuals, "The model's residuals.")

    def to_dict(self) -> dict[str, Any]:
        """The contents of results.json."""
        results = self.diagnosis.to_dict() | {"seed": self.spec["seed"]}
        if self.diagnosis.response_is_continuous:
            steps = self.explanation, self.comparison, self._selection, self._recovery, self._review
            for step in steps:
                results |= step.to_dict()
        return results


@with_options
def analyse(data: pd.DataFrame, target: Hashable, **options: Unpack[AnalysisSpec]) -> Analysis:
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
        With `diagnosis`, `trust`, `group_effects`, `comparison`, `selection`, `recovery` and
        `model`. It displays as a report, and `to_dict` gives results.json.
    """
    spec: AnalysisSpec = completed(AnalysisSpec, options)
    return Analysis(Diagnosis(Regression.of(data, target, spec), spec["threshold"]), spec)
