"""Fits with a penalty."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from collinear_utils.estimators.penalties import penalty_units
from collinear_utils.inference.shrinkage import lasso_sandwich_se
from collinear_utils.results.fits import TunedFit


@dataclass(frozen=True, repr=False, eq=False)
class PenalisedFit(TunedFit):
    @property
    def penalty(self) -> float:
        return self.settings["penalty"]


@dataclass(frozen=True, repr=False, eq=False)
class ElasticNetFit(PenalisedFit):
    """The elastic net, with ridge and the lasso as its special cases."""

    @property
    def l1_ratio(self) -> float:
        return self.settings.get("l1_ratio", float(self.method != "ridge"))

    @property
    def penalty_units(self) -> dict[str, dict[str, float]]:
        """The arguments that give this fit in glmnet, scikit-learn, statsmodels and (ridge) SAS."""
        return penalty_units(self.penalty, self.l1_ratio, self.rows_used, self.unit, self.family)


@dataclass(frozen=True, repr=False, eq=False)
class LassoFit(ElasticNetFit):
    @property
    def sandwich_se(self) -> pd.Series:
        """Tibshirani's approximation. It is classical, whatever `errors` is; see `bootstrap_se`."""
        problem = self.problem
        sigma = np.sqrt(problem.residual_variance[0]) if problem.residual_df[0] > 0 else np.nan
        se = lasso_sandwich_se(problem, self.tuned.slopes[0], self.penalty, sigma)
        return self.by_column(se, "sandwich_se")
