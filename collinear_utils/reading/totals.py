"""Rows that summarise other rows. A label only nominates a row; arithmetic must prove it."""

import re
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from collinear_utils.arrays import Flags, Floats
from collinear_utils.errors import InputError
from collinear_utils.reading.account import Note

PROOF = 2e-3  # the greatest chance that an ordinary row would agree so well
MOST_COLUMNS, MOST_NOMINEES = 20, 2_000
_TOTAL = (
    r"(?:.* )?(?:sub-?)?(?:total[es]?|totaal|gesamt|summe|sum)(?:[ :(].*)?|合计|合計|all|overall"
)
_STATISTICS: dict[str, Callable[..., Any]] = {
    f"|{_TOTAL}": np.nansum,
    f"|{_TOTAL}|mean|average|avg|mittelwert|moyenne|media|promedio|平均": np.nanmean,
    r"sd|std|st(?:d|andard)?\.? ?dev.*": partial(np.nanstd, ddof=1),
    "var|variance": partial(np.nanvar, ddof=1),
    "n|count": lambda parts, axis: np.isfinite(parts).sum(axis),
    "min|minimum": np.nanmin,
    "max|maximum": np.nanmax,
    "median|50%": np.nanmedian,
    "25%": partial(np.nanquantile, q=0.25),
    "75%": partial(np.nanquantile, q=0.75),
}
_ANY = re.compile(f"(?i)(?:{'|'.join(_STATISTICS)}):?")


def summary_rows(table: pd.DataFrame, lines: Sequence[int]) -> tuple[Flags, list[Note]]:
    """(rows,) true for proven summaries; and a note of rows that are only labelled as such."""
    kinds = [dtype.kind for dtype in table.dtypes.tolist()]
    numeric = [j for j, kind in enumerate(kinds) if kind in "fiu"][:MOST_COLUMNS]
    values, n = table.take(numeric, axis=1).to_numpy(float), len(table)
    labels: dict[int, str] = {}
    blank = []
    for cells in (table.iloc[:, j] for j, kind in enumerate(kinds) if kind == "O"):
        if words := [
            w for w in cells.unique().tolist() if isinstance(w, str) and w and _ANY.fullmatch(w)
        ]:
            hits = np.flatnonzero(cells.isin(words))[-MOST_NOMINEES:]
            labels |= {int(i): cells.iloc[i] for i in hits}
        blank.append(n > 4 and pd.isna(cells.array[-1]) is True)
    if blank and all(blank):
        labels[n - 1] = ""  # a last row without any label
    with warnings.catch_warnings(action="ignore"):  # of empty columns, and infinite values
        found = _labelled(values, dict(sorted(labels.items()))) if labels else np.zeros(n, bool)
        parts = values[~found] if found.any() else values
        sums = parts.sum(axis=0)
        sums[np.isnan(sums)] = np.nansum(parts[:, np.isnan(sums)], axis=0)
        for end, rest in [(0, parts[1:]), (-1, parts[:-1])] if len(parts) > 4 else []:
            row = parts[end]  # unlabelled, it must be the sum in most columns
            if 2 * (abs(2 * row - sums) < abs(row) / 50).sum() > max(np.isfinite(row).sum(), 2):
                found[np.flatnonzero(~found)[end]] = _chance(row, rest, np.nansum, rest) < PROOF**2
        unproven = [row for row in sorted(labels) if labels[row] and not found[row]]
        unproven *= len(unproven) <= 2  # more would be a level, such as "Average"
        for row in unproven if len(parts) > 4 else []:
            near = abs(2 * values[row] - sums) < abs(values[row]) / 3
            if (
                re.fullmatch(f"(?i){_TOTAL}", labels[row])
                and 2 * near.sum() > np.isfinite(values[row]).sum()
            ):
                raise InputError(
                    f"The row {labels[row]!r} is near the sum of the others, but is not their sum. "
                    f"Leave it out with --skip {lines[row]}, or keep it with --keep-rows "
                    "(read_table's options, which takes a DataFrame too)."
                )
    return found, [Note("unproven", None, tuple(str(lines[row]) for row in unproven))] * bool(
        unproven
    )


def _labelled(values: Floats, labels: dict[int, str]) -> Flags:
    n, nominees = len(values), list(labels)
    chances, start = np.ones(n), 0
    ordinary = np.delete(values, nominees, axis=0)[:: n // 1000 + 1]
    for row, following in zip(nominees, [*nominees[1:], n], strict=True):
        runs = [slice(start, row), slice(row + 1, following)]
        runs += [slice(0, row), slice(row + 1, n)] * (row == nominees[0] or n - row < 20)
        for (words, statistic), run in product(_STATISTICS.items(), runs):
            if re.fullmatch(f"(?i)(?:{words}):?", labels[row]) and (chances[run] == 1).sum() > 1:
                parts = values[run][chances[run] == 1]
                chances[row] = min(chances[row], _chance(values[row], parts, statistic, ordinary))
        start = row + 1 if chances[row] < 1 else start
    # Adjacent summaries vouch for each other: a minimum alone proves little.
    found, rows = np.zeros(n, bool), np.flatnonzero(chances < 1)
    for block in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1):
        found[block] = chances[block].prod() * len(nominees) < PROOF
    return found


def _chance(row: Floats, parts: Floats, statistic: Callable[..., Any], ordinary: Floats) -> float:
    """How often an ordinary row would come so near the parts' statistic; 1 if `row` is not near."""
    exact, rounding = statistic(parts, axis=0), 1
    if statistic is np.nansum:  # each part may be rounded; and a series that doubles is no total
        doubled = np.isclose(row, 2 * np.nanmax(parts, axis=0))
        exact, rounding = np.where(doubled, np.nan, exact), np.sqrt(len(parts))
    decimals = np.sum([abs(row - row.round(d)) > 1e-13 * abs(row) for d in range(9)], axis=0)
    slack = 0.51 * rounding / 10.0**decimals + 1e-12 * abs(row)
    agrees, filled = abs(row - exact) <= slack, int(np.isfinite(row).sum())
    reach = np.maximum(np.nanstd(ordinary, axis=0), abs(exact - np.nanmean(ordinary, axis=0)))
    near = abs(ordinary - exact) <= slack
    each = np.fmax(2 * slack / reach, near.mean(axis=0))[agrees].clip(max=0.99)
    # Columns are not independent: a row of zeros agrees with other rows of zeros all at once.
    together = near[:, agrees].all(axis=1).mean()
    chance = float(max(each.prod() * comb(filled, int(agrees.sum())), min(together, 0.99)))
    return chance if chance < PROOF or agrees.sum() == filled > 0 else 1.0
