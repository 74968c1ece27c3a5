"""Fits that are linear in the response, and so have exact covariances: OLS and ridge."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from collinear_utils.diagnostics.thresholds import HIGH_VIF, NOTABLE_VIF
from collinear_utils.display import text
from collinear_utils.display.parts import Part
from collinear_utils.estimators.ols import Ols
from collinear_utils.estimators.ridge import inverse_diagonal, ridge_vifs, shrinkage
from collinear_utils.inference.least_squares import FTest, LeastSquares, t_table
from collinear_utils.inference.shrinkage import ridge_covariance
from collinear_utils.results.fits import Fit
from collinear_utils.results.penalised_fits import ElasticNetFit

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _anova(fit: Fit, rank: int) -> pd.DataFrame:
    n, total = fit.rows_used, fit.rows_used * fit._problem.scale[0, -1] ** 2
    df = np.array([rank, n - 1 - rank, n - 1])
    squares = np.array([total - n * fit.training_mse, n * fit.training_mse, total])
    means = squares / np.where(df > 0, df, np.nan) * [1, 1, np.nan]
    test = FTest.of(means[0] / means[1] if means[1] > 0 else np.nan, rank, int(df[1]))
    columns = {"df": df, "SS": squares, "MS": means}
    columns |= {
        "F": np.array([test.f, np.nan, np.nan]),
        "p_value": np.array([test.p_value, np.nan, np.nan]),
    }
    return pd.DataFrame(columns, pd.Index(["Model", "Error", "Corrected total"], name="source"))


@dataclass(frozen=True, repr=False, eq=False)
class OlsFit(Fit):
    _estimator: Ols

    @cached_property
    def _inference(self) -> LeastSquares:
        return LeastSquares.of(self._estimator.restrict(self._problem))

    @property
    def rank(self) -> int:
        return int(self._inference.problem.spectrum.rank[0])

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return self._inference.sigma

    @property
    def adjusted_r_squared(self) -> float:
        df = self._inference.df
        return 1 - (1 - self.r_squared) * (self.rows_used - 1) / df if df > 0 else np.nan

    @property
    def f_test(self) -> FTest:
        return self._inference.overall_test()

    @property
    def se(self) -> pd.Series:
        return self._by_column(self._inference.slope_table()["se"], "se")

    @property
    def covariance(self) -> pd.DataFrame:
        inference, index = self._inference, self.coef.index
        units = np.where(inference.identified, self._problem.inverse_scale[0], np.nan)
        root = inference.root * units[:, None]
        return pd.DataFrame(root @ root.T, index, index)

    @property
    def table(self) -> pd.DataFrame:
        """Estimates, standard errors, t, p and 95% limits. The intercept comes first."""
        estimates = np.append(self.intercept, self.coef)
        se = np.append(self._inference.intercept_se(), self.se)
        index = pd.Index(["(Intercept)", *self.design.columns], name="term")
        terms = self.design.terms
        dropped = terms.mask(self._estimator.drop)[terms.of_column]
        return pd.DataFrame(t_table(estimates, se, self._inference.df), index)[
            np.append(True, ~dropped)
        ]

    @property
    def anova(self) -> pd.DataFrame:
        return _anova(self, self.rank)

    def parts(self) -> Iterator[Part]:
        yield from super().parts()
        test = self.f_test
        if not np.isnan(test.f):
            yield (
                f"Residual standard error {text.number(self.sigma, 4)}; F({test.df}, "
                f"{test.residual_df}) = {text.number(test.f, 4)}, {text.p_is(test.p_value)}."
            )
        varying = self._inference.problem.z[0].any(axis=1)
        if len(unknown := self.coef.index[~self._inference.identified & varying]):
            yield (
                f"The slopes of {text.names(unknown)} are not identified: other values fit equally "
                "well. The smallest standardised ones are shown, without tests."
            )


@dataclass(frozen=True, repr=False, eq=False)
class RidgeFit(ElasticNetFit):
    @property
    def l1_ratio(self) -> float:
        return 0.0

    @property
    def effective_df(self) -> float:
        return float(shrinkage(self._problem, self._tuned.chosen["penalty"]).sum())

    @property
    def sigma(self) -> float:
        """From ridge's own residuals on n - p - 1 degrees of freedom, as in SAS; or, where that
        leaves none, on n - 1 less the effective degrees of freedom."""
        df = int(self._problem.residual_df[0]) or self.rows_used - 1 - self.effective_df
        return float(np.sqrt(self.training_mse * self.rows_used / df)) if df > 1e-6 else np.nan

    @property
    def covariance(self) -> pd.DataFrame:
        matrix = ridge_covariance(self._problem, self.penalty, self.sigma)
        return pd.DataFrame(matrix, self.coef.index, self.coef.index)

    @property
    def vif(self) -> pd.Series:
        """The ridge VIFs: the diagonal of (R + kI)^-1 R (R + kI)^-1."""
        return self._by_column(
            ridge_vifs(self._problem, self._tuned.chosen["penalty"])[0, :, 0], "vif"
        )

    @property
    def se(self) -> pd.Series:
        """Sampling spread only. Ridge is biased, so these give no valid test or interval."""
        spread = np.sqrt(self.vif / self.rows_used) * self._problem.inverse_scale[0]
        return self._by_column(self.sigma * spread, "se")

    @property
    def table(self) -> pd.DataFrame:
        return super().table.assign(se=self.se, vif=self.vif)

    @property
    def anova(self) -> pd.DataFrame:
        """From ridge's residuals. F only describes the fit, so it has no p-value."""
        return _anova(self, self.rank).drop(columns="p_value")

    @cached_property
    def vif_path(self) -> pd.DataFrame:
        """The largest ridge VIF, and the largest diagonal entry of (R + kI)^-1, by penalty."""
        penalties = self._grid["penalty"]
        with np.errstate(divide="ignore", invalid="ignore"):
            diagonal = inverse_diagonal(self._problem, penalties)[0].max(axis=0)
        largest = ridge_vifs(self._problem, penalties)[0].max(axis=0)
        return pd.DataFrame(
            {"Ridge VIF": largest, "Diagonal of the inverse": diagonal}, self._index
        )

    def _readings(self) -> dict[str, pd.Series]:
        return super()._readings() | {"Largest VIF": self.vif_path["Ridge VIF"]}

    def plot_vif(self, ax: "Axes | None" = None, *, with_diagonal: bool = False) -> "Axes":
        from collinear_utils.display.plots.paths import plot_vif_trace

        return plot_vif_trace(
            self.vif_path.iloc[:, : 1 + with_diagonal], [NOTABLE_VIF, HIGH_VIF], ax
        )
