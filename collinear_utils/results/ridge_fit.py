"""Ridge, which is linear in the response and so has an exact covariance."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from collinear_utils.diagnostics.thresholds import HIGH_VIF, NOTABLE_VIF
from collinear_utils.display.readings.errors import kind_of_errors
from collinear_utils.estimators.ridge import inverse_diagonal, ridge_vifs, shrinkage
from collinear_utils.inference.anova import anova_table
from collinear_utils.inference.least_squares import LeastSquares
from collinear_utils.inference.shrinkage import ridge_contrasts
from collinear_utils.results.penalised_fits import ElasticNetFit

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class RidgeFit(ElasticNetFit):
    @property
    def effective_df(self) -> float:
        return float(shrinkage(self.problem, self.tuned.chosen["penalty"]).sum())

    @property
    def sigma(self) -> float:
        """From ridge's own residuals on n - p - 1 degrees of freedom, as in SAS; or, where that
        leaves none, on n - 1 less the effective degrees of freedom."""
        df = int(self.problem.residual_df[0]) or self.rows_used - 1 - self.effective_df
        return float(np.sqrt(self.training_mse * self.rows_used / df)) if df > 1e-6 else np.nan

    @cached_property
    def _robust(self) -> LeastSquares | None:
        """Robust errors come from the residuals of OLS, where it leaves any."""
        ols = self.regression.ols
        return ols if ols.robust and ols.sigma > 0 else None

    @property
    def errors(self) -> str:
        """The kind of standard errors, in words."""
        return kind_of_errors(self._robust) if self._robust else "classical standard errors"

    @property
    def covariance(self) -> pd.DataFrame:
        contrasts, index = ridge_contrasts(self.regression.problem, self.penalty), self.coef.index
        if self._robust:
            return pd.DataFrame(self._robust.covariance_of(contrasts), index, index)
        return pd.DataFrame(self.sigma**2 / self.rows_used * contrasts.T @ contrasts, index, index)

    @property
    def vif(self) -> pd.Series:
        """The ridge VIFs: the diagonal of (R + kI)^-1 R (R + kI)^-1."""
        return self.by_column(
            ridge_vifs(self.problem, self.tuned.chosen["penalty"])[0, :, 0], "vif"
        )

    @property
    def se(self) -> pd.Series:
        """Sampling spread only. Ridge is biased, so these give no valid test or interval."""
        contrasts = ridge_contrasts(self.regression.problem, self.penalty)
        if self._robust:
            margins = self._robust.covariance.margins(contrasts)
            return self.by_column(np.sqrt(margins.variance), "se")
        spread = np.linalg.norm(contrasts, axis=0) / np.sqrt(self.rows_used)
        return self.by_column(self.sigma * spread, "se")

    def caption(self) -> str:
        return f"With {self.errors}, which leave out the bias."

    @property
    def table(self) -> pd.DataFrame:
        return super().table.assign(se=self.se, vif=self.vif)

    @property
    def anova(self) -> pd.DataFrame:
        """From ridge's residuals. F only describes the fit, so it has no p-value."""
        return anova_table(
            self.rows_used,
            self.regression.working.spent_df,
            self.rank,
            self.problem.scale[0, -1] ** 2,
            self.training_mse,
        ).drop(columns="p_value")

    @cached_property
    def vif_path(self) -> pd.DataFrame:
        """The largest ridge VIF, and the largest diagonal entry of (R + kI)^-1, by penalty."""
        penalties = self.grid["penalty"]
        with np.errstate(divide="ignore", invalid="ignore"):
            diagonal = inverse_diagonal(self.problem, penalties)[0].max(axis=0)
        largest = ridge_vifs(self.problem, penalties)[0].max(axis=0)
        return pd.DataFrame(
            {"Ridge VIF": largest, "Diagonal of the inverse": diagonal}, self.grid_index
        )

    def readings(self) -> dict[str, pd.Series]:
        return super().readings() | {"Largest VIF": self.vif_path["Ridge VIF"]}

    def plot_vif(self, ax: "Axes | None" = None) -> "Axes":
        from collinear_utils.display.plots.paths import plot_vif_trace

        return plot_vif_trace(self.vif_path.iloc[:, :1], [NOTABLE_VIF, HIGH_VIF], ax)
