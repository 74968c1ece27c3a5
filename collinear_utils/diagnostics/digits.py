"""How many digits an equation needs. Collinear terms cancel, which can take many."""

import numpy as np

from collinear_utils.arrays import Floats


def digits_needed(
    intercept: float, weights: Floats, extremes: Floats, tolerance: float, least: int
) -> int:
    """The fewest at which rounding moves no value between the columns' `extremes` by over
    `tolerance`."""
    reach = np.abs(extremes).max(axis=0).tolist()
    terms = [(intercept, 1.0), *zip(weights.tolist(), reach, strict=True)]
    for digits in range(least, 17):
        moves = (abs(float(f"{value:.{digits - 1}e}") - value) * size for value, size in terms)
        if sum(moves) <= tolerance:
            return digits
    return 17
