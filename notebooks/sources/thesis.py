"""The designs and samples of Owusu-Ansah, L1-L2 Regularization of Collinear Data (2018).

The thesis does not state its designs. They were recovered by fitting correlations to its printed
regression output; with R's normal draws they regenerate its samples exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

import collinear_utils as cu
from sources.published import reference

SIZES = (25, 50, 200, 1000)
PREDICTOR_CORRELATIONS = (0.935, 0.894, 0.912, 0.938, 0.875, 0.914)  # the upper triangle, by row
RESPONSE_CORRELATIONS = (0.922, 0.941, 0.963, 0.975)
# The rows of Table 4.21 whose samples can be regenerated, with the correlation that does it.
SWEEP_ROWS = {
    "0<r12<0.1": 0.0,
    "0.2<r12<0.3": 0.3,
    "0.4<r12<0.5": 0.4,
    "0.5<r12<0.6": 0.5,
    "0.6<r12<0.7": 0.6,
    "0.8<r12<0.9": 0.8,
    "0.9<r12<1": 0.9,
}
BODY_MEASURES = ["weight", "neck", "chest", "abdomen", "hip", "thigh", "knee", "biceps"]


def _matrix(triangle: Sequence[float], p: int) -> np.ndarray:
    upper = np.triu_indices(p, 1)
    if len(triangle) not in (1, len(upper[0])):
        raise cu.InputError(f"{p} slopes need {len(upper[0])} correlations, or one for all pairs.")
    matrix = np.eye(p)
    matrix[upper] = matrix[upper[::-1]] = triangle
    return matrix


@dataclass(frozen=True)
class Population:
    corr: np.ndarray
    beta: np.ndarray
    sigma: float

    @classmethod
    def from_correlations(cls, corr: np.ndarray, with_response: np.ndarray) -> Self:
        beta = np.asarray(np.linalg.solve(corr, with_response), float)
        return cls(corr, beta, float(np.sqrt(1 - beta @ with_response)))

    @classmethod
    def four_predictors(
        cls,
        correlations: Sequence[float] = PREDICTOR_CORRELATIONS,
        slopes: Sequence[float] | None = None,
        sigma: float | None = None,
    ) -> Self:
        """The thesis' design, with whatever is given in place of its own values."""
        own = cls.from_correlations(
            _matrix(PREDICTOR_CORRELATIONS, 4), np.array(RESPONSE_CORRELATIONS)
        )
        beta, noise = own.beta if slopes is None else slopes, own.sigma if sigma is None else sigma
        if not noise >= 1e-6:
            raise cu.InputError(f"sigma must be at least 0.000001, not {noise!r}.")
        if len(beta) < 2:
            raise cu.InputError("Collinearity takes at least two slopes.")
        corr = _matrix(correlations, len(beta))
        if (smallest := np.linalg.eigvalsh(corr)[0]) < 1e-9:
            raise cu.InputError(
                "These correlations are impossible, or make the predictors exactly dependent: an "
                f"eigenvalue is {smallest:.3g}."
            )
        return cls(corr, np.array(beta, float), noise)

    @classmethod
    def two_predictors(cls, correlation: float) -> Self:
        """The response and both predictors share one correlation, so the signal grows with it."""
        if not -0.49 <= correlation <= 0.9999:
            raise cu.InputError(f"A correlation must be from -0.49 to 0.9999, not {correlation!r}.")
        return cls.from_correlations(_matrix([correlation], 2), np.full(2, correlation))

    @property
    def arguments(self) -> dict[str, Any]:
        """For `simulate`."""
        return {"corr": self.corr, "beta": self.beta, "sigma": self.sigma}

    @property
    def r_squared(self) -> float:
        signal = self.beta @ self.corr @ self.beta
        return float(signal / (signal + self.sigma**2))

    @property
    def vif(self) -> np.ndarray:
        return np.diag(np.linalg.inv(self.corr))

    def samples(self, sizes: Sequence[int], seed: int = 0) -> dict[int, pd.DataFrame]:
        if min(sizes, default=0) < (fewest := len(self.beta) + 3):
            raise cu.InputError(f"Give sizes of at least {fewest}, not {list(sizes)}.")
        return {n: self.sample(n, seed) for n in sizes}

    def sample(self, n: int, seed: int = 0) -> pd.DataFrame:
        """The first n rows from the thesis' own normal draws, as far as those go."""
        p = len(self.beta)
        normals = np.random.default_rng(seed).standard_normal((n, p + 1))
        if stored := {4: "thesis_normals_seed101", 2: "thesis_normals_seed1"}.get(p):
            draws = reference(stored).to_numpy()[:n]
            normals[: len(draws)] = draws
        covariance = self.corr @ self.beta
        joint = np.block(
            [[self.beta @ covariance + self.sigma**2, covariance], [covariance[:, None], self.corr]]
        )
        names = ["Y", *(f"X{j + 1}" for j in range(p))]
        return pd.DataFrame(normals @ np.linalg.cholesky(joint).T, columns=names)


def bodyfat(rows: int) -> pd.DataFrame:
    """The thesis' sample: its measures for the first so many men."""
    return cu.load_dataset("bodyfat")[["siri", *BODY_MEASURES]].head(rows)
