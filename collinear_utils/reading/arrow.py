"""Columns of text in Arrow, which costs far less than pandas for each call and each cell."""

from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collinear_utils.arrays import Ints

Text: TypeAlias = Any  # an Arrow array of TEXT, null where a cell is empty
TEXT = pa.string()  # which holds 2 GB, as much as a file may
EDGE = 100  # the header is among the first so many lines, and footnotes among the last
LONG = 30_000  # rows
Result = TypeVar("Result")
_BLANKS = " \t\r\n\x0b\x0c\x1a\u00a0\u2009\u200b\u202f\u3000\ufeff"


def mapped(function: Callable[[Any], Result], items: Iterable[Any], rows: int) -> list[Result]:
    """On every core if there are many rows, as Arrow releases the interpreter's lock."""
    if rows < LONG:
        return [*map(function, items)]
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return [*pool.map(function, items)]


def taken(cells: Any, rows: Ints) -> Any:
    """Those rows, in order, of a table or a column; with no copy if they are adjacent."""
    if len(rows) and rows[-1] - rows[0] + 1 == len(rows):
        return cells[rows[0] : rows[-1] + 1]
    wanted = np.bincount(rows, minlength=len(cells)) > 0  # `take` would first join the chunks
    return cells[wanted] if isinstance(cells, pd.DataFrame) else cells.filter(wanted)


def flattened(cells: pa.Table) -> Text:
    """Every cell, trimmed, column after column."""
    columns = [column for batch in cells.combine_chunks().to_batches() for column in batch.columns]
    return trimmed(pa.chunked_array(columns, TEXT).combine_chunks())


def stripped(text: Text) -> Text:
    return pc.utf8_trim(text, _BLANKS)


def trimmed(text: Text) -> Text:
    text = stripped(text)
    return text if pc.min(pc.binary_length(text)).as_py() != 0 else blanked(text, [""])


def blanked(text: Text, words: Collection[str]) -> Text:
    if not words:
        return text
    found = pc.is_in(text, pa.array(words, TEXT))
    return pc.if_else(found, pa.scalar(None, TEXT), text) if pc.any(found).as_py() else text


def distinct(text: Text) -> Text:
    """The distinct cells; but a long column of identifiers as it is, which saves hashing it."""
    return pc.unique(text) if len(pc.unique(text[:5000])) < 5000 else text
