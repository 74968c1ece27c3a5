"""What was used as given, but may not be meant that way."""

import re

import numpy as np

from collinear_utils.design.build import Design
from collinear_utils.design.columns import mostly_differ

_ROLES = {
    "a weight": r"(?i)(.*(sampl\w*|survey|design|person|final|p)[ ._]?)?(weights?|wt|wgt|wght)",
    "an identifier": r"(?i)(resp|case|pers|hh|sub|subj|pat|rec|obs|[puh])id|subject|patient"
    r"|participant|respondent|cluster|psu|strat(a|um)|zip([ ._]?code)?|post[ ._]?code|fips",
}


def doubtful_roles(design: Design) -> dict[str, str]:
    """Numeric predictors whose names suggest another role, and that role."""
    found = {}
    for name, values in zip(design.columns, design.x.T, strict=True):
        for role, pattern in _ROLES.items():
            if (match := re.fullmatch(pattern, name)) and len(np.unique(values)) > 2:
                # A bare "weight" is usually a body's; sampling weights are scaled to average 1.
                bodily = role == "a weight" and not match[1]
                if not bodily or (values.min() >= 0 and abs(values.mean() - 1) < 0.5):
                    found[name] = role
    return found


def thin_factors(design: Design) -> dict[str, int]:
    """Factors that have too few of the rows used to a level, and how many levels."""
    counts = {name: len(levels or ()) for name, levels in design.encoder.levels.items()}
    return {name: own for name, own in counts.items() if mostly_differ(own, len(design.y))}


def missing_codes(design: Design) -> dict[str, float]:
    """Columns with a value such as -999 that lies far from all their other values."""
    found = {}
    names, columns = (*design.columns, design.response), (*design.x.T, design.y)
    extremes = np.column_stack([design.extremes, [design.y.min(), design.y.max()]]).T
    for j, end in np.argwhere(np.isin(np.abs(extremes), (99, 999, 9_999, 99_999, 999_999))):
        rest = columns[j][columns[j] != extremes[j, end]]
        if len(rest) and np.abs(rest - extremes[j, end]).min() > np.ptp(rest) > 0:
            found[names[j]] = float(extremes[j, end])
    return found
