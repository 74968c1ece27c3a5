"""The analysis of variance of a linear fit. Its F assumes independent rows of equal spread."""

import numpy as np
import pandas as pd

from collinear_utils.inference.least_squares import FTest


def anova_table(rows: int, spent: int, rank: int, variance: float, mse: float) -> pd.DataFrame:
    """`variance` is the response's and `mse` the residuals', both with divisor n. Fixed effects
    have `spent` degrees of freedom."""
    df = np.array([rank, rows - spent - 1 - rank, rows - spent - 1])
    squares = rows * np.array([variance - mse, mse, variance])
    means = squares / np.where(df > 0, df, np.nan) * [1, 1, np.nan]
    test = FTest.of(means[0] / means[1] if means[1] > 0 else np.nan, rank, int(df[1]))
    columns = {"df": df, "SS": squares, "MS": means}
    columns |= {
        "F": np.array([test.f, np.nan, np.nan]),
        "p_value": np.array([test.p_value, np.nan, np.nan]),
    }
    return pd.DataFrame(columns, pd.Index(["Model", "Error", "Corrected total"], name="source"))
