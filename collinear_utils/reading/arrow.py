"""Columns of text in Arrow, which costs far less than pandas for each call and each cell."""

from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collinear_utils.arrays import Ints

Text: TypeAlias = Any  # an Arrow array of TEXT, null where a cell is empty
TEXT = pa.large_string()
EDGE = 100  # the header is among the first so many lines, and footnotes among the last
_BLANKS = " \t\r\n\x0b\x0c\x1a\u00a0\u2009\u200b\u202f\u3000\ufeff"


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
    return blanked(stripped(text), [""])


def blanked(text: Text, words: Collection[str]) -> Text:
    if not words:
        return text
    found = pc.is_in(text, pa.array(words, TEXT))
    return pc.if_else(found, pa.scalar(None, TEXT), text) if pc.any(found).as_py() else text


def distinct(text: Text) -> Text:
    """The distinct cells; but a long column of identifiers as it is, which saves hashing it."""
    return pc.unique(text) if len(pc.unique(text[:5000])) < 5000 else text
