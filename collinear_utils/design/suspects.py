"""What was used as given, but may not be meant that way."""

import numpy as np

from collinear_utils.design.build import Design


def missing_codes(design: Design) -> dict[str, float]:
    """Columns with a value such as -999 that lies far from all their other values."""
    found = {}
    for name, values in zip(
        (*design.columns, design.response), (*design.x.T, design.y), strict=True
    ):
        for extreme in (values.min(), values.max()):
            if abs(extreme) in (99, 999, 9_999, 99_999, 999_999):
                rest = values[values != extreme]
                if len(rest) and np.abs(rest - extreme).min() > np.ptp(rest) > 0:
                    found[name] = float(extreme)
    return found
