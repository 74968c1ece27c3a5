"""Measures of the whole predictor matrix: correlations, eigenvalues, condition numbers."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, chdtrc

from collinear_utils.arrays import Floats
from collinear_utils.linalg.decomposition import ROUNDING, Decomposition, reciprocal
from collinear_utils.linalg.svd import svd


def correlations(problem: Decomposition) -> Floats:
    """(p + 1, p + 1) correlations of [X, y]."""
    columns = np.vstack([problem.z[0], problem.u[0] * reciprocal(problem.scale[0, -1:])])
    return np.asarray(np.clip(columns @ columns.T, -1, 1))


def response_correlations(problem: Decomposition) -> Floats:
    return np.asarray(problem.covariance_with_response[0] / problem.scale[0, -1])


def correlation_p_values(correlation: Floats, rows: int) -> Floats:
    """Two-sided, for the t test of zero correlation."""
    return np.asarray(betainc((rows - 2) / 2, 0.5, 1 - correlation**2))


def eigenvalues(problem: Decomposition) -> Floats:
    """(p,) of the correlation matrix, largest first."""
    p = problem.z.shape[1]
    return np.sort(np.append(problem.spectrum.eigenvalues[0], np.zeros(p)))[::-1][:p]


def _uncentred(problem: Decomposition) -> Floats:
    """A factor of [1, X], on which statsmodels' and Belsley's measures are defined."""
    spread = problem.z[0].T * problem.scale[0, :-1]
    return np.block([[np.ones(1), problem.mean[0, :-1]], [np.zeros((len(spread), 1)), spread]])


def belsley(problem: Decomposition) -> tuple[Floats, Floats]:
    """Condition indices (r,), and each one's share of every coefficient's variance (r, p + 1)."""
    factor = _uncentred(problem)
    scaled = factor * reciprocal(np.linalg.norm(factor, axis=0))
    _, singular, directions = svd(scaled)
    real = np.arange(len(singular)) <= problem.spectrum.rank[0]
    parts = (directions / np.maximum(singular, ROUNDING)[:, None]) ** 2
    return np.where(real, singular[0] * reciprocal(singular), np.inf), parts / parts.sum(axis=0)


def condition_numbers(problem: Decomposition) -> dict[str, float]:
    values = eigenvalues(problem)
    names = ("eigenvalue_ratio", "root_ratio", "belsley", "unscaled")
    if values[-1] == 0:
        return dict.fromkeys(names, np.inf)
    ratio = values[0] / values[-1]
    numbers = ratio, np.sqrt(ratio), belsley(problem)[0][-1], np.linalg.cond(_uncentred(problem))
    return dict(zip(names, map(float, numbers), strict=True))


@dataclass(frozen=True)
class FarrarGlauber:
    """The test that the predictors are mutually uncorrelated."""

    determinant: float
    chi_squared: float
    df: int
    p_value: float


def farrar_glauber(problem: Decomposition) -> FarrarGlauber:
    values, n = eigenvalues(problem), int(problem.rows[0])
    p = len(values)
    log_determinant = np.log(values).sum() if values[-1] > 0 else -np.inf
    statistic = max(-(n - 1 - (2 * p + 5) / 6) * log_determinant, 0.0) if n > p else np.nan
    df = p * (p - 1) // 2
    p_value = chdtrc(df, statistic) if df else np.nan
    return FarrarGlauber(float(np.exp(log_determinant)), float(statistic), df, float(p_value))
