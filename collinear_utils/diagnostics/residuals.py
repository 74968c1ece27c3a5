"""Checks of a fitted model's residuals."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betainc, chdtrc

from collinear_utils.arrays import Floats
from collinear_utils.inference.least_squares import LeastSquares
from collinear_utils.inference.linearised import Linearised
from collinear_utils.linalg.basis import centred_times
from collinear_utils.sample import Sample, count_distinct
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
    fitted = centred_times(sample, fit.problem, fit.slopes)
    if fit.model.separation is not None or count_distinct(fitted, 2) < 3:
        return np.nan
    square = fit.basis.remainder(fitted**2 * fit.basis.roots) / fit.basis.roots
    if square.std() <= 1e-8 * (fitted**2).std():
        return np.nan
    residuals = fit.basis.residuals / fit.basis.roots
    alone = Sample(square[:, None], residuals, Terms.single(["bend"]), weights=sample.weights)
    return replace(fit, model=Linearised.of(alone)).slope(0)["p_value"]


def _off_line(values: Floats, level: Floats) -> Floats:
    """What a straight line in the standardised `level` leaves of the values."""
    centred = values - values.mean()
    return np.asarray(centred - level * (centred @ level / len(level)))


def check_residuals(fitted: Floats, residuals: Floats) -> ResidualChecks:
    """The rows must be in time order for the Durbin-Watson statistic to mean anything."""
    from statsmodels.stats.stattools import durbin_watson, jarque_bera

    statistic, normality_p, skew, kurtosis = jarque_bera(residuals)
    shape = [np.nan] * 4
    if len(fitted) > 5 and count_distinct(fitted, 2) > 2:
        n, level = len(fitted), (fitted - fitted.mean()) / fitted.std()
        bend, left = (_off_line(values, level) for values in (level**2, residuals))
        squares = residuals**2
        lower, upper = np.array_split(squares[np.argpartition(fitted, (n - 1) // 2)], 2)
        with np.errstate(all="ignore"):
            spread, share = (
                np.corrcoef(squares, level)[0, 1] ** 2,
                np.corrcoef(bend, left)[0, 1] ** 2,
            )
        shape = [
            chdtrc(1, n * spread),
            np.sqrt(upper.mean() / lower.mean()),
            betainc((n - 3) / 2, 0.5, 1 - share),
            share,
        ]
    values = skew, kurtosis, statistic, normality_p, durbin_watson(residuals), *shape
    return ResidualChecks(*map(float, values))
