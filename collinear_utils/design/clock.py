"""Times as numbers, and as whole steps."""

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats, Ints
from collinear_utils.design.columns import as_numbers
from collinear_utils.errors import InputError


def time_values(cells: pd.Series) -> Floats:
    """Dates in days, numbers as they are, and ordered labels by their position."""
    if getattr(cells.dtype, "ordered", False):
        return np.where(cells.isna(), np.nan, cells.cat.codes)
    if (numbers := as_numbers(str(cells.name), cells)) is None or np.isinf(numbers).any():
        raise InputError(
            f"Column {cells.name!r} must hold dates or numbers to give the time order."
        )
    return numbers


def usual_gap(times: Floats) -> float:
    gaps = np.diff(np.unique(times))
    return float(np.median(gaps)) if len(gaps) else 1.0


def whole_steps(times: Floats, gap: float) -> Ints:
    """(n,) time in whole gaps, so that months are equal and a missing one counts."""
    distinct, moments = np.unique(times, return_inverse=True)
    whole = np.maximum(np.round(np.diff(distinct) / gap), 1).astype(np.int64)
    return np.append(0, np.cumsum(whole))[moments]
