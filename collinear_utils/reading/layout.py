"""Finds the table in a grid of cells: its header, and the rows around it that are not data."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from collinear_utils.arrays import Flags, Ints
from collinear_utils.errors import InputError
from collinear_utils.reading.numbers import is_gap, is_number

Cells = NDArray[np.object_]

HEAD_ROWS = 60
TAIL_ROWS = 20
BLANKS = " \t\r\n\x0b\x0c\x1a\u00a0\u2009\u200b\u202f\u3000\ufeff"
UNNAMED = "Unnamed: "


def stripped(cells: pd.Series) -> pa.Array:
    """The cells as text, null where empty. Arrow's kernels have a tenth of pandas' overhead."""
    text = pa.array(cells.array if cells.dtype == "str" else cells.astype("str").array)
    text = pc.utf8_trim(text, BLANKS)
    return pc.if_else(pc.equal(text, ""), None, text)


def as_text(cells: pd.Series) -> pd.Series:
    return pd.Series(stripped(cells), cells.index, dtype="str")


def find_table(grid: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows under the header, with named columns; and notes on rows that were passed over."""
    filled = np.array(
        [stripped(cells).is_valid().to_numpy(zero_copy_only=False) for _, cells in grid.items()]
    ).T
    counts = filled.sum(axis=1) if filled.size else np.zeros(0)
    rows = np.flatnonzero(counts)
    if len(rows) < 2:
        raise InputError("The file has no rows of data under a header.")

    head, tail = _text_of(grid, rows[:HEAD_ROWS]), _text_of(grid, rows[-TAIL_ROWS:])
    numbers, words = _kinds(head)
    numeric = numbers.sum(axis=0) >= np.maximum(words.sum(axis=0), 1)
    header = int(np.argmax(counts[rows[:HEAD_ROWS]] + words[:, numeric].sum(axis=1)))
    names = head[header]

    data, notes = (counts > 0) & (np.arange(len(grid)) > rows[header]), []
    below = slice(header + 1, header + 2)
    if words[below, numeric].any() and not numbers[below, numeric].any():
        data[rows[below]] = False
        notes.append("The row under the header holds no numbers, and was read as units.")
    last = np.flatnonzero(names != "")[-1]
    repeats = np.flatnonzero(data & (as_text(grid.iloc[:, last]) == names[last]).to_numpy())
    if len(repeats):
        data[repeats[(_text_of(grid, repeats) == names).all(axis=1)]] = False
    footnote = (counts[rows[-TAIL_ROWS:]] == 1) & _kinds(tail)[1].any(axis=1) & (counts.max() > 1)
    data[rows[::-1][: np.cumprod(footnote[::-1]).sum()]] = False

    used = (names != "") | filled[data].any(axis=0)
    columns = [name or f"{UNNAMED}{i}" for i, name in enumerate(names[used])]
    return grid.loc[data, used].set_axis(columns, axis=1), notes


def _text_of(grid: pd.DataFrame, rows: Ints) -> Cells:
    cells = pd.Series(grid.iloc[rows].to_numpy(object).ravel())
    return np.asarray(as_text(cells).fillna(""), object).reshape(len(rows), -1)


def _kinds(text: Cells) -> tuple[Flags, Flags]:
    """Which cells are numbers, and which are words."""
    cells = pd.Series(text.ravel(), dtype="str")
    numbers = is_number(cells).to_numpy().reshape(text.shape)
    return numbers, ~numbers & ~is_gap(cells).to_numpy().reshape(text.shape)
