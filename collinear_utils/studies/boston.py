"""Pieces of the textbook's Boston example that depend on other tools' habits."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from collinear_utils.errors import check_number
from collinear_utils.results.diagnosis import diagnose
from collinear_utils.results.fitting import fit


def unshuffled(rows: int, folds: int = 5) -> np.ndarray:
    """Consecutive rows in each fold, as scikit-learn's `cv=5` gives."""
    return np.repeat(
        np.arange(folds), [len(part) for part in np.array_split(np.arange(rows), folds)]
    )


def lasso_objective(data: pd.DataFrame, target: str, slopes: pd.Series, penalty: float) -> float:
    """With the response standardised too, as the textbook has it."""
    z = (data - data.mean()) / data.std(ddof=0)
    residual = z[target] - z[slopes.index] @ slopes
    return float((residual**2).mean() / 2 + penalty * slopes.abs().sum())


def more_rows(
    data: pd.DataFrame, target: str, term: str, shares: Sequence[float], draws: int, seed: int
) -> pd.DataFrame:
    """A term's median VIF and standard error over random subsets of each size."""
    rng, table = np.random.default_rng(seed), {}
    for share in sorted(shares):
        check_number("each share", share, 0.05, 1)
        subsets = [
            data.sample(frac=share, random_state=rng) for _ in range(draws if share < 1 else 1)
        ]
        values = [
            (diagnose(part, target).vif[term], fit(part, target).se[term]) for part in subsets
        ]
        table[len(subsets[0])] = np.median(values, axis=0)
    return pd.DataFrame.from_dict(table, "index", columns=["vif", "se"]).rename_axis("rows")
