"""Finds the table in a grid of cells: its header, and the lines that are not data."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collinear_utils.arrays import Flags
from collinear_utils.errors import InputError
from collinear_utils.reading.account import Account, Note
from collinear_utils.reading.names import listed
from collinear_utils.reading.numbers import GAPS, is_number
from collinear_utils.reading.options import ReadOptions

EDGE = 100  # the header is among the first so many lines, and footnotes among the last
UNNAMED = "Unnamed: "
_BLANKS = " \t\r\n\x0b\x0c\x1a\u00a0\u2009\u200b\u202f\u3000\ufeff"


def find_table(grid: pd.DataFrame, options: ReadOptions, account: Account) -> pd.DataFrame:
    """The rows of data, indexed by line, under their names; NaN where a cell is empty.

    If the account has a header already, the grid's columns bear its names.
    """
    grid = without_skipped(grid, options, account)
    names = pd.Series(grid.columns if account.header else [f"x{j + 1}" for j in grid])
    lengths = grid.shape[1] - _per_row(grid.select_dtypes("str").isna())
    grid = trimmed(grid)
    grid = account.without(grid, _per_row(grid.notna()) == 0, "empty")
    if grid.empty:
        raise InputError("The file is empty.")
    width = grid.shape[1]
    if not account.header and options["header"] != 0:
        if (line := options["header"] or header_line(grid.head(EDGE))) not in grid.index:
            raise InputError(f"Line {line!r} is empty or not there, so it cannot be the header.")
        account.header, names, width = line, grid.loc[line].astype("str"), lengths[line]
        grid = account.without(grid, grid.index < line, "above the header").iloc[1:]
    if len(grid) and not options["keep_rows"]:
        grid = _without_notes(grid, names, lengths, account)
    if grid.empty:
        raise InputError("The file has no rows of data under a header.")
    names = _aligned(names, grid, width)
    used = [j for j, name in enumerate(names) if pd.notna(name) or grid[j].notna().any()]
    names = pd.Series([n if pd.notna(n) else f"{UNNAMED}{j}" for j, n in enumerate(names[used])])
    if (shared := names.duplicated(keep=False)).any():
        names[shared] += " (" + (names.groupby(names).cumcount() + 1).astype("str") + ")"
        account.notes.append(Note("renamed", None, tuple(names[shared])))
    return grid[used].set_axis(names.tolist(), axis=1)


def without_skipped(grid: pd.DataFrame, options: ReadOptions, account: Account) -> pd.DataFrame:
    for span in listed(options["skip"]):
        if not (ends := re.fullmatch(r"(\d+)(?:-(\d+))?", span)):
            raise InputError(f"Write lines to skip as 2 or 30-35, not {span!r}.")
        skipped = (grid.index >= int(ends[1])) & (grid.index <= int(ends[2] or ends[1]))
        grid = account.without(grid, skipped, "skipped as asked")
    return grid


def _per_row(flags: pd.DataFrame) -> pd.Series:
    return pd.Series(flags.to_numpy(bool).sum(axis=1, dtype=np.int16), flags.index)


def trimmed(grid: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({j: _trimmed(c) for j, (_, c) in enumerate(grid.items())}, copy=False)


def _trimmed(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind == "f":
        return cells
    if cells.dtype == object:
        values = [c.strip(_BLANKS) or None if isinstance(c, str) else c for c in cells]
        return pd.Series(values, cells.index, object)
    text = pc.utf8_trim(pa.array(cells), _BLANKS)
    return pd.Series(pc.if_else(pc.equal(text, ""), None, text), cells.index, dtype="str")


def _kinds(rows: pd.DataFrame) -> tuple[Flags, Flags]:
    """(rows, columns) which cells are numbers, and which are words."""
    text = pd.Series(rows.to_numpy(object).ravel(), dtype="str")
    numbers = is_number(text).to_numpy()
    words = ~numbers & (text.notna() & ~text.isin(GAPS)).to_numpy()
    return numbers.reshape(rows.shape), words.reshape(rows.shape)


def header_line(head: pd.DataFrame) -> int:
    """The first line above the data that names every column, or else the fullest."""
    head = head.dropna(how="all")
    filled = head.notna().to_numpy()
    counts = filled.sum(axis=1)
    wide = 2 * counts > np.quantile(counts, 0.8, method="higher")
    wide[1:] |= wide[:-1].cumsum() > 0  # only a title is passed over for being narrow
    wide |= (counts == 1) & ~filled[:, 0] & (filled.shape[1] == 2)  # a blank corner
    head, filled = head[wide], filled[wide]
    numbers, words = _kinds(head)
    numeric = numbers.sum(axis=0) > words[1:].sum(axis=0)
    like_data = 2 * numbers[:, numeric].sum(axis=1) > (numbers | words)[:, numeric].sum(axis=1)
    # A short line of words and numbers, as "Exported,2024", is still part of the title.
    like_data &= 2 * filled.sum(axis=1) > filled.shape[1] * words[:, ~numeric].any(axis=1)
    body = np.flatnonzero(2 * filled.sum(axis=0) > len(head))
    above = range(int(np.argmax(like_data)) or 1)
    naming = [
        i for i in above if filled[i, body[1:]].all() and head.iloc[i][numeric].dropna().is_unique
    ]
    naming.sort(key=lambda i: str(head.iloc[i, 0]).startswith("# "))  # a comment comes last
    at = naming[0] if naming else max(above, key=lambda i: filled[i].sum())
    if like_data[at] and not words[at, numeric].any() and not _is_axis(head.iloc[at][numeric]):
        raise InputError(
            f"Line {head.index[at]} ({', '.join(map(str, head.iloc[at].dropna()[:5]))}) looks like "
            f"data. If it names the columns, say --header {head.index[at]}; if no line does, say "
            "--header 0, and they are x1, x2 and so on."
        )
    return int(head.index[at])


def _is_axis(cells: pd.Series) -> bool:
    """Years, or numbers in even steps as wavelengths are, can name columns."""
    values = pd.to_numeric(cells, errors="coerce").dropna()
    steps = values.diff().dropna()
    years = values.isin(range(1800, 2100)).all() and len(steps) > 0 and (steps > 0).all()
    return bool(years or (len(steps) > 1 and (abs(steps / steps.iloc[0] - 1) < 0.1).all()))


def _without_notes(
    grid: pd.DataFrame, names: pd.Series, lengths: pd.Series, account: Account
) -> pd.DataFrame:
    """Less repeats of the header, and lines of words where the table has numbers."""
    again, named = grid, names.dropna()
    if len(named) > 2 and not is_number(grid[0].head(EDGE).astype("str")).any():
        named = named.drop(0, errors="ignore")  # a second block may head its labels otherwise
    for j, name in named.items():
        again = again[again[j] == name] if len(again) else again
    if len(again) and not is_number(named).all():
        grid = account.without(grid, grid.index.isin(again.index), "the header again")
    counts = _per_row(grid.notna()).to_numpy()
    position = np.arange(len(grid))
    examined = (position < EDGE) | (position >= len(grid) - EDGE) | (counts == 1)
    rows, counts = grid.iloc[np.flatnonzero(examined)], counts[examined]
    numbers, words = _kinds(rows)
    numeric = numbers.sum(axis=0) > words.sum(axis=0)
    valued, misplaced = numbers[:, numeric].sum(axis=1) > 0, words[:, numeric].sum(axis=1)
    if not valued.any() or names.count() < 2:
        return grid
    # Only lines with no value can go: those above the first value, below the last, or of one word.
    before, after = valued.cumsum() == 0, valued[::-1].cumsum()[::-1] == 0
    detached = (after & np.isin(rows.index - 1, account.left_out.get("empty", []))).cumsum() > 0
    uneven = ~np.isin(lengths[rows.index], lengths[rows.index[valued]])
    units = before & (2 * misplaced >= np.maximum(numeric.sum(), 3))
    lone = (counts == 1) & ~valued & ((misplaced > 0) | uneven)
    notes = lone | (after & (detached | uneven) & ~rows.isin(GAPS).any(axis=1).to_numpy())
    for found, why in [(units, "units or a further header"), (notes & ~units, "a note")]:
        if found.any():
            grid = account.without(grid, grid.index.isin(rows.index[found]), why)
    return grid


def _aligned(names: pd.Series, rows: pd.DataFrame, width: int) -> pd.Series:
    """The names, moved over R's row names; a row that runs past them is refused."""
    past = _per_row(rows.iloc[:, width:].notna()) > 0
    if not past.any():
        return names
    counted = pd.to_numeric(rows[0], errors="coerce").dropna().is_monotonic_increasing
    if 1 < width == len(names) - 1 and past.mean() > 0.5 and rows[0].is_unique and counted:
        return names.shift()
    raise InputError(
        f"Line {past.idxmax()} has more cells than the header's {width}. A cell that contains the "
        "delimiter needs quotes. Otherwise give --delimiter, --header or --skip."
    )
