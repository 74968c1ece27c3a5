"""The example in the SAS lecture slides on multicollinearity, rebuilt from their printed output."""

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from sources.published import published

NAMES = ["X1", "X2", "X3", "X4"]
# The one solution of the equations below, to six decimals: the upper triangle, by row.
RECOVERED = (0.509269, -0.106582, -0.678498, -0.878060, -0.128147, -0.311896)


def _matrix(triangle: np.ndarray) -> np.ndarray:
    matrix = np.eye(4)
    matrix[np.triu_indices(4, 1)] = triangle
    return matrix + np.triu(matrix, 1).T


def correlations() -> np.ndarray:
    """The matrix that has the printed VIFs, and turns the printed OLS slopes into ridge's."""
    estimates = published("slides", "estimates").loc[NAMES]
    ridge = published("slides", "outest").loc["RIDGE", NAMES].to_numpy(float)
    k = published("slides", "fit")["value"]["ridge_k"]

    def misfit(triangle: np.ndarray) -> np.ndarray:
        matrix = _matrix(triangle)
        slopes = np.linalg.solve(matrix + k * np.eye(4), matrix @ estimates["estimate"])
        return np.append(np.diag(np.linalg.inv(matrix)) - estimates["vif"], slopes - ridge)

    return _matrix(least_squares(misfit, RECOVERED, xtol=1e-14, ftol=1e-14).x)


def example(seed: int = 0) -> pd.DataFrame:
    """Rows with exactly those correlations, slopes and residual variance. The predictors' means
    cannot be recovered, so they are zero and the intercept differs from the slides'."""
    statistics, error = (
        published("slides", "fit")["value"],
        published("slides", "anova").loc["Error"],
    )
    n = int(statistics["n"])
    normals = np.random.default_rng(seed).standard_normal((n, 5))
    basis = np.linalg.qr(normals - normals.mean(axis=0))[0]
    x = basis[:, :4] @ np.linalg.cholesky(correlations()).T * np.sqrt(n - 1)
    slopes = published("slides", "estimates").loc[NAMES, "estimate"].to_numpy(float)
    y = statistics["Dependent Mean"] + x @ slopes + basis[:, 4] * np.sqrt(error["MS"] * error["DF"])
    return pd.DataFrame(x, columns=NAMES).assign(Y=y)
