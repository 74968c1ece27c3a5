"""Rows that summarise other rows. A label only nominates a row; arithmetic must prove it."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from math import comb
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import infer_dtype

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.errors import InputError
from collinear_utils.reading.account import Note
from collinear_utils.reading.arrow import LONG, distinct, mapped
from collinear_utils.reading.frames import as_matrix

PROOF = 2e-3  # the greatest chance that an ordinary row would agree so well
MOST_COLUMNS, MOST_NOMINEES = 20, 2_000
MOST_FAILURES = 20  # past these a label is a level, such as "SD" for South Dakota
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
_ANY = f"(?i)^(?:{'|'.join(_STATISTICS)}):?$"


def summary_rows(table: pd.DataFrame, lines: Sequence[int] | Ints) -> tuple[Flags, list[Note]]:
    """(rows,) true for proven summaries; and a note of rows that are only labelled as such."""
    kinds = np.array([dtype.kind for dtype in table.dtypes.tolist()], str)
    numeric = np.flatnonzero((kinds == "f") | (kinds == "i") | (kinds == "u"))[:MOST_COLUMNS]
    labels = _nominees([table.iloc[:, j] for j in np.flatnonzero(kinds == "O")], len(table))
    found = np.zeros(len(table), bool)
    if len(table) > LONG and not labels and not _may_end_in_sum(table.iloc[:, numeric]):
        return found, []
    values = as_matrix(table, numeric)
    with warnings.catch_warnings(action="ignore"):  # of empty columns, and infinite values
        if labels and len(numeric):
            found = _labelled(values, labels)
        rest = np.flatnonzero(~found)
        unproven = [row for row in labels if labels[row] and not found[row]]
        # Many make a level, such as "Average"; and "SD" amid the rows is South Dakota.
        unproven = [
            row
            for row in (unproven if len(unproven) <= 2 else [])
            if row >= len(table) - 5 or re.fullmatch(f"(?i){_TOTAL}", labels[row])
        ]
        if len(rest) > 4:
            sums = _sums(values) - _sums(values[found])
            for row in rest[[0, -1]]:  # with no label, it must be the sum in most columns
                if _is_near_sum(values[row], sums, 1 / 50, fewest=2):
                    parts = values[rest[rest != row]]
                    found[row] = _chance(values[row], parts, np.nansum, parts) < PROOF**2
            unproven = [row for row in unproven if not found[row]]
            for row in unproven:
                near = _is_near_sum(values[row], sums, 1 / 3, fewest=1)
                if near and re.fullmatch(f"(?i){_TOTAL}", labels[row]):
                    raise InputError(
                        f"The row {labels[row]!r} is near the sum of the others, but is not their "
                        f"sum. Leave it out with --skip {lines[row]}, or keep it with --keep-rows "
                        "(read_table's options, which takes a DataFrame too)."
                    )
    cells = tuple(str(lines[row]) for row in unproven)
    return found, [Note("unproven", None, cells)] if cells else []


def _nominees(columns: list[pd.Series], rows: int) -> dict[int, str]:
    """By row, the labels that name a summary; "" for a last row without any label."""
    labels = {row: own for each in mapped(_named, columns, rows) for row, own in each.items()}
    if columns and rows > 4 and all(pd.isna(cells.array[-1]) is True for cells in columns):
        labels[rows - 1] = ""
    return dict(sorted(labels.items()))


def _named(cells: pd.Series) -> dict[int, str]:
    if infer_dtype(cells) == "bytes":
        return {}
    text = cells.cat.categories if cells.dtype == "category" else cells
    spellings = distinct(pa.array(text.astype("str")))
    if len(spellings) > LONG:  # most identifiers are letters and digits, as no summary's label is
        spellings = spellings.filter(
            pc.equal(pc.ascii_is_alnum(spellings), pc.ascii_is_alpha(spellings))
        )
    if not (words := spellings.filter(pc.match_substring_regex(spellings, _ANY)).to_pylist()):
        return {}
    rows = np.flatnonzero(cells.isin([*filter(None, words)]))[-MOST_NOMINEES:]
    return {int(row): cells.iloc[row] for row in rows}


@np.errstate(all="ignore")
def _may_end_in_sum(numbers: pd.DataFrame) -> bool:
    """Looks at a column at a time, which spares a long table a copy, until most have said no."""
    ends, sums = numbers.iloc[[0, -1]].to_numpy(float), np.empty(numbers.shape[1])
    for j, (_, cells) in enumerate(numbers.items()):
        sums[j] = _sums(cells.to_numpy(float))
        # The columns yet to come are given the benefit of the doubt.
        hoped = (np.append(sums[: j + 1], 2 * row[j + 1 :]) for row in ends)
        if not any(map(partial(_is_near_sum, share=1 / 50, fewest=2), ends, hoped)):
            return False
    return True


def _sums(values: Floats) -> Floats:
    totals = values.sum(axis=0)
    return np.asarray(np.nansum(values, axis=0) if np.isnan(totals).any() else totals)


def _is_near_sum(row: Floats, sums: Floats, share: float, fewest: int) -> bool:
    """In most of its columns. The `sums` include the row itself."""
    near = (abs(np.multiply(2, row) - sums) < share * np.abs(row)).sum()
    return bool(near >= fewest and 2 * near > np.isfinite(row).sum())


def _labelled(values: Floats, labels: dict[int, str]) -> Flags:
    n, nominees = len(values), list(labels)
    chances, start = np.ones(n), 0
    ordinary = np.delete(values, nominees, axis=0)[:: n // 1000 + 1]
    failures = Counter[str]()  # less the successes
    for row, following in zip(nominees, [*nominees[1:], n], strict=True):
        if failures[labels[row]] >= MOST_FAILURES and n - row >= 20:
            continue
        runs = [slice(start, row), slice(row + 1, following)]
        runs += [slice(0, row), slice(row + 1, n)] * (row == nominees[0] or n - row < 20)
        for (words, statistic), run in product(_STATISTICS.items(), runs):
            if re.fullmatch(f"(?i)(?:{words}):?", labels[row]) and (chances[run] == 1).sum() > 1:
                parts = values[run][chances[run] == 1]
                chances[row] = min(chances[row], _chance(values[row], parts, statistic, ordinary))
        start = row + 1 if chances[row] < 1 else start
        failures[labels[row]] += -1 if chances[row] < 1 else 1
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
    powers = 10.0 ** np.arange(9)[:, None]
    decimals = (abs(row - np.rint(row * powers) / powers) > 1e-13 * abs(row)).sum(axis=0)
    slack = 0.51 * rounding / 10.0**decimals + 1e-12 * abs(row)
    agrees, filled = abs(row - exact) <= slack, int(np.isfinite(row).sum())
    near = abs(ordinary[:, agrees] - exact[agrees]) <= slack[agrees]
    # Columns are not independent: a row of zeros agrees with other rows of zeros all at once.
    together = near.all(axis=1).mean()
    if together >= PROOF and agrees.sum() < filled:
        return 1.0
    reach = np.maximum(np.nanstd(ordinary, axis=0), abs(exact - np.nanmean(ordinary, axis=0)))
    each = np.fmax((2 * slack / reach)[agrees], near.mean(axis=0)).clip(max=0.99)
    chance = float(max(each.prod() * comb(filled, int(agrees.sum())), min(together, 0.99)))
    return chance if chance < PROOF or agrees.sum() == filled > 0 else 1.0
