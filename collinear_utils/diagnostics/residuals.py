"""Checks of a fitted model's residuals."""

from dataclasses import dataclass, replace

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.inference.least_squares import LeastSquares
from collinear_utils.inference.linearised import Linearised
from collinear_utils.sample import Sample
from collinear_utils.terms import Terms


@dataclass(frozen=True)
class ResidualChecks:
    skew: float
    kurtosis: float
    jarque_bera: float
    normality_p: float
    durbin_watson: float
    spread_p: float  # Koenker's Breusch-Pagan test against the fitted values
    spread_ratio: float  # residual RMS in the upper half of fitted values over the lower
    curvature_p: float  # of squared fitted values added to the model
    curvature_share: float  # of the residual variance that they explain


def bend_p_value(fit: LeastSquares) -> float:
    """Pregibon's link test, as a score test with the fit's own kind of errors."""
    sample = fit.sample
    fitted = (sample.x - fit.problem.mean[0, :-1]) @ (fit.slopes * fit.problem.inverse_scale[0])
    if fit.model.separation is not None or len(np.unique(fitted[:1000])) < 3:
        return np.nan
    square = fit.basis.remainder(fitted**2 * fit.basis.roots) / fit.basis.roots
    if square.std() <= 1e-8 * (fitted**2).std():
        return np.nan
    residuals = fit.basis.residuals / fit.basis.roots
    alone = Sample(square[:, None], residuals, Terms.single(["bend"]), weights=sample.weights)
    return replace(fit, model=Linearised.of(alone)).slope(0)["p_value"]


def check_residuals(fitted: Floats, residuals: Floats) -> ResidualChecks:
    """The rows must be in time order for the Durbin-Watson statistic to mean anything."""
    from statsmodels.regression.linear_model import OLS
    from statsmodels.stats.diagnostic import het_breuschpagan
    from statsmodels.stats.stattools import durbin_watson, jarque_bera

    statistic, normality_p, skew, kurtosis = jarque_bera(residuals)
    shape = [np.nan] * 4
    if len(fitted) > 5 and len(np.unique(fitted[:1000])) > 2:
        level = (fitted - fitted.mean()) / fitted.std()
        powers = np.vander(level, 3, increasing=True)
        curved = OLS(residuals, powers).fit()
        lower, upper = np.array_split(residuals[np.argsort(fitted)] ** 2, 2)
        t_squared = curved.tvalues[2] ** 2
        shape = [
            het_breuschpagan(residuals, powers[:, :2])[1],
            np.sqrt(upper.mean() / lower.mean()),
            curved.pvalues[2],
            t_squared / (t_squared + curved.df_resid),
        ]
    values = skew, kurtosis, statistic, normality_p, durbin_watson(residuals), *shape
    return ResidualChecks(*map(float, values))
