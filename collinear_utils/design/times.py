"""Columns that order the rows in time."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.design.build import Design
from collinear_utils.design.columns import as_numbers, dtypes_of

_TIME_NAME = re.compile(r"(?i)(.*[ ._-])?(year|yr|date|time|period|quarter|month|week|day|wave)|t")


@lru_cache(maxsize=20_000)
def _names_a_time(name: str) -> bool:
    return bool(_TIME_NAME.fullmatch(name))


def looks_like_time(cells: pd.Series) -> bool:
    return cells.dtype.kind == "M" or _names_a_time(str(cells.name))


def possible_times(design: Design) -> Iterator[tuple[str, Floats]]:
    """Dates, and evenly spaced numbers under a name such as year, that every row used has."""
    table = design.table
    for name, dtype in dtypes_of(table).items():
        counted = dtype.kind in "fiu" and _names_a_time(name) and name != design.response
        times = (
            as_numbers(name, table[name].iloc[design.rows])
            if counted or dtype.kind == "M"
            else None
        )
        if times is None or not np.isfinite(times).all():
            continue
        if np.ptp(times) > 0 and (not counted or is_regular(times)):
            yield name, times


def is_regular(times: Floats) -> bool:
    """Whether the gaps are whole multiples of the usual one, as with months, or weekdays and
    weekends. Clock times such as 950 and 1000 are not: every sixth gap is five times the rest."""
    gaps = np.diff(np.unique(times))
    steps = gaps / np.median(gaps)
    whole = np.abs(steps - np.maximum(np.round(steps), 1)) < 0.11
    return bool((whole & (steps < 4.5)).mean() > 0.9)
