"""Recognises rows that summarise other rows."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from collinear_utils.arrays import Flags, Floats

_TOTAL = r"(?i)(?:.* )?(?:sub-?)?(?:totals?|totale|totaal|gesamt|summe|sum)(?:[ :].*)?|合计|合計"
_STATISTIC = r"(?i)(?:mean|average|avg|median|sd|std|stdev|min|max|count|overall|all):?"
TRAILING_ROWS = 6


def is_sum_of(row: Floats, sums: Floats, summed: Callable[[int], Floats]) -> bool:
    """Whether most of `row` equals `sums`, those of the columns `summed(j)`, to rounding."""
    filled = np.isfinite(row) & (row != 0)
    with np.errstate(invalid="ignore"):
        matches = np.flatnonzero(filled & (np.abs(row - sums) <= 2e-3 * np.abs(row)))
    if 2 * len(matches) <= filled.sum() or len(matches) < 2:
        return False
    return sum(_is_telling(row[j], np.nan_to_num(summed(j))) for j in matches.tolist()) >= 2


def _is_telling(total: float, parts: Floats) -> bool:
    """Sparse columns and small whole numbers add up to each other by chance."""
    return bool(
        np.count_nonzero(parts) >= 3
        and (total % 1 != 0 or abs(total) > 2 * np.median(np.abs(parts)) + 3)
    )


def summary_rows(n: int, numbers: Sequence[Floats], labels: Iterable[pd.Series]) -> Flags:
    """(n,) true for totals, subtotals and closing statistics. `labels` are the cells of text."""

    def sums_up(row: int, run: slice) -> bool:
        values = np.array([column[row] for column in numbers])
        sums = np.array([_sum(column[run], ~found[run]) for column in numbers])
        return is_sum_of(values, sums, lambda j: numbers[j][run])

    found = np.zeros(n, bool)
    for text in labels:
        totals = text.str.fullmatch(_TOTAL).to_numpy()
        tail = text.iloc[-TRAILING_ROWS:]
        named = tail.str.fullmatch(_STATISTIC).to_numpy() | totals[-TRAILING_ROWS:]
        for back in range(1, len(tail) + 1):
            if not named[-back] or (text == tail.iloc[-back]).sum() > 1:
                break
            found[-back] = True
        rows = np.flatnonzero(totals).tolist()
        for start, row in zip([0, *(row + 1 for row in rows)], rows, strict=False):
            found[row] |= sums_up(row, slice(start, row))
    if len(left := np.flatnonzero(~found)) > 4:
        found[left[-1]] = sums_up(left[-1], slice(0, left[-1]))
        found[left[0]] = sums_up(left[0], slice(left[0] + 1, n))
    return found


def _sum(values: Floats, counted: Flags) -> float:
    with np.errstate(invalid="ignore"):
        total = values.sum() if counted.all() else np.nan
        return float(np.nansum(values[counted]) if np.isnan(total) else total)
