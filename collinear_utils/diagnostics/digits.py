"""How many digits an equation needs. Collinear terms cancel, which can take many."""

import numpy as np

from collinear_utils.arrays import Floats


def digits_needed(
    intercept: float, weights: Floats, x: Floats, tolerance: float, least: int
) -> int:
    """The fewest at which rounding moves no value within the range of `x` by over `tolerance`."""
    exact = np.append(intercept, weights)
    reach = np.append(1.0, np.maximum(x.max(axis=0), -x.min(axis=0)))
    for digits in range(least, 17):
        rounded = np.array([float(f"{value:.{digits - 1}e}") for value in exact])
        if np.abs(rounded - exact) @ reach <= tolerance:
            return digits
    return 17
