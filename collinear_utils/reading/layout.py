"""Finds the table in a grid of cells: its header, and the lines that are not data."""

import re
from collections import Counter
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collinear_utils.arrays import Ints
from collinear_utils.errors import InputError
from collinear_utils.reading.arrow import EDGE, flattened, stripped, taken
from collinear_utils.reading.grid import Grid
from collinear_utils.reading.numbers import GAPS, are_numbers, is_number
from collinear_utils.reading.options import ReadOptions

UNNAMED = "Unnamed: "
_DASHES = pa.array(["-", "--", "---", "\u2013", "\u2014"])
Names = list[str | None]


class _Sample:
    """What some rows of a grid hold, as flags of shape (rows, columns)."""

    def __init__(self, grid: Grid, rows: Ints) -> None:
        text, shape = flattened(taken(grid.cells, rows)), (-1, len(rows))
        self.filled = np.array(text.is_valid()).reshape(shape).T
        self.gaps = np.array(pc.is_in(text, pa.array(GAPS))).reshape(shape).T
        self.dashes = np.array(pc.is_in(text, _DASHES)).reshape(shape).T
        self.numbers = are_numbers(text).reshape(shape).T
        self.words = self.filled & ~self.gaps & ~self.numbers


def find_table(grid: Grid, options: ReadOptions) -> None:
    """Leaves the grid with its rows of data, and its columns under their names."""
    blank = dict.fromkeys(range(grid.cells.num_columns), "")
    lone = _rows_like(grid, grid.rows, blank, but_for=1)
    grid.leave_out(_rows_like(grid, lone, blank), "empty")
    if not grid.kept.any():
        raise InputError("The file is empty.")
    names: Names = [f"x{j + 1}" for j in blank]
    width = len(names)
    if options["header"] != 0:
        line = options["header"] or int(grid.lines[_header_row(grid)])
        if line not in grid.lines[grid.kept]:
            raise InputError(f"Line {line!r} is empty or not there, so it cannot be the header.")
        row = int(np.searchsorted(grid.lines, line))
        grid.leave_out(np.arange(row), "above the header")
        grid.account.header, grid.kept[row] = line, False
        names, width = _cells(grid, row), grid.lengths[row]
    if not options["keep_rows"]:
        _leave_out_repeats(grid, names)
        if grid.kept.any() and sum(map(bool, names)) > 1:
            _leave_out_notes(grid, lone)
    if not grid.kept.any():
        raise InputError("The file has no rows of data under a header.")
    _name_columns(grid, _aligned(grid, names, width))
    _check_split(grid, options["delimiter"])


def _cells(grid: Grid, row: int) -> Names:
    return list(flattened(grid.cells[row : row + 1]).to_pylist())


def _rows_like(grid: Grid, rows: Ints, cells: dict[int, str], but_for: int = 0) -> Ints:
    """Those of the rows that have these cells, by column. Most rows drop out at once."""
    misses = np.zeros(len(rows), np.int8)
    for j, cell in cells.items():
        if not len(rows):
            break
        misses += np.array(
            pc.not_equal(stripped(taken(grid.cells[j], rows)), cell).fill_null(bool(cell))
        )
        rows, misses = rows[misses <= but_for], misses[misses <= but_for]
    return rows


def _header_row(grid: Grid) -> int:
    """The first row above the data that names every column, or else the fullest."""
    rows = grid.rows[:EDGE]
    head = _Sample(grid, rows)
    counts, width = head.filled.sum(axis=1), head.filled.shape[1]
    wide = 2 * counts > np.quantile(counts, 0.8, method="higher")
    blank_corner = ~head.filled[:, 0] & (width == 2)
    top = np.argmax(wide | blank_corner)  # narrow lines above it are a title
    rows, counts = rows[top:], counts[top:]
    filled, numbers, words = head.filled[top:], head.numbers[top:], head.words[top:]

    numeric = numbers.sum(axis=0) > words[1:].sum(axis=0)
    like_data = numbers[:, numeric].sum(axis=1) > words[:, numeric].sum(axis=1)
    # A short line of words and numbers, as "Exported,2024", is still part of the title.
    like_data &= (2 * counts > width) | ~words[:, ~numeric].any(axis=1)
    above = range(int(np.argmax(like_data)) or 1)
    needs_name = np.flatnonzero(2 * filled.sum(axis=0) > len(rows))[1:]  # a corner may be blank

    def over_numbers(i: int) -> list[str]:
        return [*filter(None, compress(_cells(grid, rows[i]), numeric))]

    def names_each(i: int) -> bool:
        return filled[i, needs_name].all() and len(own := over_numbers(i)) == len(set(own))

    naming = [*filter(names_each, above)]
    naming.sort(key=lambda i: str(grid.cells[0][rows[i]]).startswith("# "))  # comments go last
    at = naming[0] if naming else int(np.argmax(counts[above]))
    if like_data[at] and not words[at, numeric].any() and not _is_axis(over_numbers(at)):
        line, cells = grid.lines[rows[at]], [*filter(None, _cells(grid, rows[at]))]
        raise InputError(
            f"Line {line} ({', '.join(cells[:5])}) looks like data. If it names the columns, say "
            f"--header {line}; if no line does, say --header 0, and they are x1, x2 and so on."
        )
    return int(rows[at])


def _is_axis(cells: list[str]) -> bool:
    """Years, or numbers in even steps as wavelengths are, can name columns."""
    values = pd.to_numeric(pd.Series(cells), errors="coerce").dropna()
    steps = values.diff().dropna()
    years = values.isin(range(1800, 2100)).all() and len(steps) > 0 and (steps > 0).all()
    return bool(years or (len(steps) > 1 and (abs(steps / steps.iloc[0] - 1) < 0.1).all()))


def _leave_out_repeats(grid: Grid, names: Names) -> None:
    named, rows = {j: name for j, name in enumerate(names) if name}, grid.rows
    if len(named) > 2 and not are_numbers(taken(grid.cells[0], rows[:EDGE])).any():
        named.pop(0, None)  # a second block may head its labels otherwise
    if not all(map(is_number, named.values())):
        grid.leave_out(_rows_like(grid, rows, named), "the header again")


def _leave_out_notes(grid: Grid, lone: Ints) -> None:
    """Only a row with no value can go: above the first value, below the last, or of one cell."""
    rows = grid.rows
    rows = np.unique([*rows[:EDGE], *rows[-EDGE:], *lone[grid.kept[lone]]])
    sample, lengths = _Sample(grid, rows), grid.lengths[rows]
    numeric = sample.numbers.sum(axis=0) > sample.words.sum(axis=0)
    valued = sample.numbers[:, numeric].sum(axis=1) > 0
    if not valued.any():
        return
    before, after = valued.cumsum() == 0, valued[::-1].cumsum()[::-1] == 0
    misplaced = sample.words[:, numeric].sum(axis=1)
    # A dash means "no unit", except in a row that has just a label besides.
    just_label = (misplaced == 0) & sample.words.any(axis=1)
    like_units = (sample.words | sample.dashes)[:, numeric].sum(axis=1)
    units = before & ~just_label & (2 * like_units >= max(numeric.sum(), 3))
    grid.leave_out(rows[units], "units or a further header")

    uneven = ~np.isin(lengths, lengths[valued])
    remarks = np.isin(rows, lone) & ~valued & ((misplaced > 0) | uneven)
    under_blank = np.isin(grid.lines[rows] - 1, grid.account.left_out.get("empty", []))
    detached = (after & under_blank).cumsum() > 0
    footnotes = after & (detached | uneven) & ~sample.gaps.any(axis=1)
    grid.leave_out(rows[remarks | footnotes], "a note")


def _aligned(grid: Grid, names: Names, width: int) -> Names:
    """The names, moved over R's row names; a row that runs past them is refused."""
    if width == len(names):
        return names
    rows = grid.rows
    past = np.setdiff1d(rows, _rows_like(grid, rows, dict.fromkeys(range(width, len(names)), "")))
    if not len(past):
        return names
    first = taken(grid.cells[0], rows).to_pandas()
    counted = pd.to_numeric(first, errors="coerce").dropna().is_monotonic_increasing
    if 1 < width == len(names) - 1 and 2 * len(past) > len(rows) and first.is_unique and counted:
        return [None, *names[:-1]]
    raise InputError(
        f"Line {grid.lines[past[0]]} has more cells than the header's {width}. A cell that "
        "contains the delimiter needs quotes. Otherwise give --delimiter, --header or --skip."
    )


def _name_columns(grid: Grid, names: Names) -> None:
    """A column with neither a name nor a cell goes, and columns that share a name are numbered."""
    rows = grid.rows
    used = [
        j
        for j, name in enumerate(names)
        if name or len(_rows_like(grid, rows, {j: ""})) < len(rows)
    ]
    given = [names[j] or f"{UNNAMED}{i}" for i, j in enumerate(used)]
    counts = Counter(given)
    distinct = [
        f"{name} ({given[: i + 1].count(name)})" if counts[name] > 1 else name
        for i, name in enumerate(given)
    ]
    grid.account.note("renamed", None, [name for name in distinct if name not in counts])
    grid.cells = grid.cells.select(used).rename_columns(distinct)


def _check_split(grid: Grid, delimiter: str | None) -> None:
    """Refuses lines that were plainly not split where their columns are."""
    lines, lengths, names = grid.lines[grid.kept], grid.lengths[grid.kept], grid.cells.column_names
    if len(names) == 1 and len(re.findall(r"[,;|\t]|  +", names[0])) > 1:
        raise InputError(
            f"The lines do not split into columns: {names[0][:60]!r} is one cell. Remove any "
            "quotes around whole lines, give --delimiter, or save the table as CSV."
        )
    if delimiter == " " and lengths.min() < lengths.max():
        raise InputError(
            f"Line {lines[lengths.argmin()]} has fewer cells than line {lines[lengths.argmax()]}, "
            "and spaces do not show which are missing. Write NA in each gap, put quotes around "
            "labels that have spaces, or leave lines out with --skip."
        )


def note_rows_apart(grid: Grid) -> None:
    """A few rows under the table's first empty line may be workings, but nothing proves it."""
    lines = grid.lines[grid.kept]
    breaks = [line for line in grid.account.left_out.get("empty", []) if line > lines[0]]
    if breaks and 0 < len(below := lines[lines > breaks[0]]) < len(lines) / 4:
        grid.account.note("apart", None, [str(below[0])])
