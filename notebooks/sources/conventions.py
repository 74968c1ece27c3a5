"""Habits that several sources share: glmnet's default grids, and a scale for collinearity."""

import numpy as np
import pandas as pd


def glmnet_floor(data: pd.DataFrame, target: str) -> float:
    """The smallest k on glmnet's default ridge grid: a tenth of the largest correlation with y."""
    return float(0.1 * data.drop(columns=target).corrwith(data[target]).abs().max())


def glmnet_lasso_grid(data: pd.DataFrame, target: str) -> np.ndarray:
    top = 10 * glmnet_floor(data, target) * data[target].std(ddof=0)
    return np.geomspace(top, 1e-4 * top, 100)


def grade_eigenvalue_ratio(ratio: float) -> str:
    """As the textbook and Ahmed both grade it."""
    if ratio < 100:
        return "mild"
    return "moderate to strong" if ratio <= 1_000 else "severe"
