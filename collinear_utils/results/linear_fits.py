"""Fits whose slopes have intervals and tests: least squares, and the plain likelihoods."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.design.clock import time_values
from collinear_utils.design.encoding import as_labels
from collinear_utils.design.rule import Rule, Trend
from collinear_utils.display import text
from collinear_utils.display.markup import code
from collinear_utils.display.parts import Part
from collinear_utils.display.readings.errors import f_is, kind_of_errors
from collinear_utils.display.readings.families import separation_reading
from collinear_utils.display.readings.words import ratios
from collinear_utils.errors import InputError
from collinear_utils.estimators.ols import Ols
from collinear_utils.inference.anova import anova_table
from collinear_utils.inference.least_squares import FTest, LeastSquares
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.resampling.tuning import Tuned
from collinear_utils.results.fits import Fit

if TYPE_CHECKING:
    from collinear_utils.results.diagnosis import Diagnosis
    from collinear_utils.results.explanation import Explanation


@dataclass(frozen=True, repr=False, eq=False)
class LeastSquaresFit(Fit):
    estimator: Ols

    @cached_property
    def inference(self) -> LeastSquares:
        if not self.estimator.drop:
            return self.regression.ols
        terms = self.design.terms
        return self.regression.ols.keeping(~terms.column_mask(self.estimator.drop))

    @property
    def problem(self) -> Decomposition:
        return self.inference.problem

    @cached_property
    def tuned(self) -> Tuned:
        problem = self.problem
        return Tuned(Ols().path(problem, {})[..., 0], problem.mean[:, -1], {}, {}, None)

    @property
    def _effects(self) -> list[Floats]:
        return self.inference.model.effects

    @property
    def errors(self) -> str:
        """The kind of standard errors, in words."""
        return kind_of_errors(self.inference)

    @property
    def f_test(self) -> FTest:
        """That all slopes are zero, with the same kind of errors as `table`."""
        return self.inference.overall_test()

    @property
    def se(self) -> pd.Series:
        return self.by_column(np.sqrt(self.inference.slope_margins.variance), "se")

    @property
    def covariance(self) -> pd.DataFrame:
        inference, index = self.inference, self.coef.index
        known = np.where(self.se.isna(), np.nan, 1.0)
        matrix = inference.covariance_of(inference.slope_contrasts) * np.outer(known, known)
        return pd.DataFrame(matrix, index, index)

    def _other_rows(self) -> dict[str, dict[str, float]]:
        at_zero = -self.problem.mean[0, :-1] * self.inference.problem.inverse_scale[0]
        at_zero *= self.inference.problem.z[0].any(axis=1)
        times = self.inference.dependence.timeline
        start = 0.0 if times is None else -times.times.mean()
        if self.design.fixed:  # each level has its own
            return {}
        return {"(Intercept)": self.inference.contrast(at_zero, level=1, trend=start)}

    @property
    def table(self) -> pd.DataFrame:
        """Estimates, standard errors, t, p and 95% limits. The intercept comes first."""
        terms = self.design.terms
        slopes = pd.DataFrame(self.inference.slope_table(), self.coef.index)
        kept = slopes[~terms.column_mask(self.estimator.drop)]
        others = pd.DataFrame.from_dict(self._other_rows(), "index", float, kept.columns)
        return pd.concat([others, kept]).rename_axis("term")

    def explain(self, diagnosis: "Diagnosis") -> "Explanation":
        """A verdict on each slope, and what the diagnosis' tangled groups can still tell."""
        from collinear_utils.results.explanation import Explanation

        ours, theirs = self.regression, diagnosis.regression
        same = ours.spec["errors"] == theirs.spec["errors"] and all(
            getattr(ours.design, name) == getattr(theirs.design, name)
            for name in ("roles", "family", "outcomes")
        )
        if not same or (ours.design.columns, self.rows_used) != (
            theirs.design.columns,
            diagnosis.rows_used,
        ):
            raise InputError(
                "The fit and the diagnosis must have the same rows, predictors and options."
            )
        return Explanation(self, diagnosis)

    def caption(self) -> str:
        return f"With {self.errors}."

    def parts(self) -> Iterator[Part]:
        yield from super().parts()
        if not np.isnan((test := self.f_test).f):
            yield f"All slopes together: {f_is(test)}."
        inference, index = self.inference, self.coef.index
        varying = inference.problem.z[0].any(axis=1)
        if len(unknown := index[~inference.identified & varying]):
            yield (
                f"The slopes of {text.names(unknown)} are not identified: other values fit equally "
                "well. The smallest standardised ones are shown, without tests."
            )
        bounded = True if (own := inference.model.separation) is None else own.sides[1:] == 0
        if inference.df > 0 and len(lone := index[inference.identified & self.se.isna() & bounded]):
            yield f"These rest on one row or cluster, and so have no error: {text.names(lone)}."


@dataclass(frozen=True, repr=False, eq=False)
class OlsFit(LeastSquaresFit):
    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return self.inference.sigma

    @property
    def anova(self) -> pd.DataFrame:
        """The classical table, whatever `errors` is."""
        variance = self.problem.scale[0, -1] ** 2
        return anova_table(
            self.rows_used, self.inference.sample.spent_df, self.rank, variance, self.training_mse
        )

    def caption(self) -> str:
        return f"{super().caption()} Residual standard error {text.number(self.sigma, 4)}."


@dataclass(frozen=True, repr=False, eq=False)
class LikelihoodFit(LeastSquaresFit):
    """Logistic or Poisson, by maximum likelihood; or by Firth's, if that has no maximum."""

    @property
    def separating(self) -> list[str]:
        """Columns that together fit some outcomes perfectly; empty if there is a maximum."""
        return self.inference.model.separating(self.design.columns)

    @property
    def dispersion(self) -> float:
        """Pearson's: the counts' variance over that of Poisson counts."""
        return self.inference.sigma**2 * self.inference.model.information

    @property
    def standardised_coef(self) -> pd.Series:
        return self.by_column(self.coef * self.inference.model.plain_scale[:-1], "standardised")

    @property
    def table(self) -> pd.DataFrame:
        """As for OLS, and then the odds ratios or rate ratios with their limits."""
        table = super().table
        table[["ratio", "ratio_low", "ratio_high"]] = ratios(table[["estimate", "low", "high"]])
        return table

    def caption(self) -> str:
        return f"Slopes of the {self.words.scale}, and {self.words.ratio}s. {super().caption()}"

    def parts(self) -> Iterator[Part]:
        yield from super().parts()
        yield separation_reading(
            self.inference.model.separation, self.design.columns, self.rows_used
        )


@dataclass(frozen=True, repr=False, eq=False)
class GlsFit(LeastSquaresFit):
    """With AR(1) errors, and a linear trend unless the predictors hold one."""

    @cached_property
    def inference(self) -> LeastSquares:
        return super().inference.as_generalised()

    @property
    def autocorrelation(self) -> float:
        """Of errors that are one step apart."""
        whitened = self.inference.whitened
        return np.nan if whitened is None else whitened.autocorrelation

    @property
    def trend(self) -> float:
        """The change for each unit of time, which for dates is a day."""
        return float(self.inference.coordinates[self.rank + 1 :].sum())

    @property
    def slopes(self) -> Floats:
        return self.inference.slopes

    @cached_property
    def _times(self) -> Floats:
        return time_values(self.design.table[self.regression.time].iloc[self.design.rows])

    @property
    def level(self) -> float:
        return float(self.inference.coordinates[0] - self.trend * self._times.mean())

    @property
    def fitted(self) -> pd.Series:
        return super().fitted + self.trend * self._times

    @property
    def training_mse(self) -> float:
        return float(np.average(self.residuals**2, weights=self.design.weights))

    @cached_property
    def rule(self) -> Rule:
        """The regression and its trend. The last residuals are not carried forward."""
        plain = super().rule
        if not self.trend:
            return plain
        name = str(self.regression.time)
        cells = self.design.table[name]
        order = as_labels(cells).categories if getattr(cells.dtype, "ordered", False) else ()
        trend = Trend(name, self.trend, cells.dtype.kind == "M", tuple(order))
        return replace(plain, trend=trend)

    def equation_terms(self) -> tuple[pd.Series, Floats]:
        if not self.trend:
            return super().equation_terms()
        dated = self.design.table[self.regression.time].dtype.kind == "M"
        name = f"days_since_1970({self.regression.time})" if dated else self.regression.time
        weights = pd.concat([self.coef, pd.Series({name: self.trend})])
        return weights, np.column_stack(
            [self.design.extremes, np.percentile(self._times, [0, 100])]
        )

    def bootstrap(self, draws: int = 1000, seed: int = 0) -> pd.DataFrame:
        raise InputError("GLS has no bootstrap; its `table` has the standard errors.")

    def _other_rows(self) -> dict[str, dict[str, float]]:
        trend = {"(Trend)": self.inference.contrast(0 * self.slopes, trend=1)} if self.trend else {}
        return super()._other_rows() | trend

    def parts(self) -> Iterator[Part]:
        yield from super().parts()
        yield (
            f"Errors one step apart in {code(self.regression.time)} correlate "
            f"{text.fixed(self.autocorrelation, 2)}."
        )
