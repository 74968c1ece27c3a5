"""Tables that several studies share."""

from collections.abc import Callable, Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from collinear_utils.display.text import fixed
from collinear_utils.results.diagnosis import CONVENTIONS, Diagnosis


def side_by_side(items: Mapping[Any, Any], value: Callable[[Any], Any], name: str) -> pd.DataFrame:
    """A column of `value(item)` for each item. With the `name` "n", columns read "n = 25"."""
    labels = [f"n = {key:,}" if name == "n" else key for key in items]
    columns = dict(zip(labels, map(value, items.values()), strict=True))
    return pd.concat(columns, axis=1, sort=False).rename_axis(columns=name)


def pairwise_correlations(diagnosis: Diagnosis) -> pd.Series:
    matrix = diagnosis.correlations
    pairs = {f"{a}, {b}": matrix[a][b] for a, b in combinations(matrix, 2)}
    return pd.Series(pairs).rename_axis("pair")


def collinearity_measures(diagnosis: Diagnosis) -> pd.Series:
    parts = diagnosis.vif.add_prefix("VIF of "), diagnosis.eigenvalues.add_prefix("Eigenvalue ")
    return pd.concat(parts).rename_axis("measure")


def condition_table(diagnosis: Diagnosis) -> pd.DataFrame:
    table = diagnosis.condition_numbers.rename(CONVENTIONS).rename_axis("convention")
    return table.to_frame("value").assign(**{"usual limit": ["100", "10", "30", "none"]})


def starred_correlations(diagnosis: Diagnosis, level: float) -> pd.DataFrame:
    """The lower triangle, with a star where p is under `level`."""
    stars = np.where(diagnosis.correlation_p_values < level, "*", "\u2007")
    cells = diagnosis.correlations.map(lambda value: fixed(value, 2)) + stars
    return cells.where(np.tri(len(cells), k=-1, dtype=bool), "").iloc[1:, :-1]


def standard_errors(fits: Mapping[str, Any], draws: int, seed: int) -> pd.DataFrame:
    """Of OLS, ridge and lasso fits, by formula and by bootstrap."""
    columns = {
        "OLS": fits["ols"].se,
        "Ridge, formula": fits["ridge"].se,
        "Ridge, bootstrap": fits["ridge"].bootstrap_se(draws, seed),
        "Lasso, sandwich": fits["lasso"].sandwich_se,
        "Lasso, bootstrap": fits["lasso"].bootstrap_se(draws, seed),
    }
    return pd.DataFrame(columns)


def errors_in_and_out(fits: Mapping[str, Any], comparison: Any) -> pd.DataFrame:
    """Each method's error on the rows it was fitted to, and on rows it did not see."""
    training = {name: (fit.training_mse, fit.training_mae) for name, fit in fits.items()}
    table = pd.DataFrame.from_dict(training, "index", columns=["Training MSE", "Training MAE"])
    held_out = comparison.table.rename(columns={"mse": "Held-out MSE", "mae": "Held-out MAE"})
    return table.join(held_out.drop(columns="rmse")).rename_axis("method")
