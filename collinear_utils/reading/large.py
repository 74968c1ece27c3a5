"""The quick way through a large, regular text file: its measurements never exist as text.

The file's two ends are read as any small file is. If the lines between them are not just more rows
like those, this gives up, and the whole file is read as text.
"""

from codecs import BOM_UTF8
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.io.common import infer_compression
from pyarrow import csv

from collinear_utils.limits import check_shape
from collinear_utils.reading.account import Account
from collinear_utils.reading.arrow import EDGE, TEXT, flattened, taken
from collinear_utils.reading.grid import Grid
from collinear_utils.reading.layout import UNNAMED, find_table
from collinear_utils.reading.numbers import FEW_LABELS, GAPS, decimal_mark, is_number
from collinear_utils.reading.options import ReadOptions
from collinear_utils.reading.text import BLOCK, count_lines, grid_of_text, is_padded

LARGE = 2 * BLOCK  # bytes
SAMPLE, TAIL = 20, 10  # the rows that show the columns' types; the lines that may be footnotes


class _IrregularError(ValueError):
    pass


def _require(condition: object) -> None:
    if not condition:
        raise _IrregularError


def read_large(path: Path, options: ReadOptions) -> Grid | None:
    """The rows of data under their names, or None. What was decided is left in `options`."""
    decided = options.copy()
    try:
        _require(path.stat().st_size > LARGE and not infer_compression(path, "infer"))
        _require(not options["skip"] and not options["encoding"])
        grid = _read(path, decided)
    except ValueError:  # ours, Arrow's or a decoder's: the usual way names the cause
        return None
    options.update(decided)
    return grid


def _read(path: Path, options: ReadOptions) -> Grid:
    size, account = path.stat().st_size, Account()
    with path.open("rb") as file:
        head = [file.readline(BLOCK) for _ in range(SAMPLE + 5)]
        while len(head) < EDGE and file.tell() < 100_000:
            head.append(file.readline(BLOCK))
        file.seek(max(file.tell(), size - 2 * TAIL * len(head[-1]) - 10_000))
        tail = file.readlines()[1:][-TAIL:]
    raw = b"".join(head + tail).removeprefix(BOM_UTF8)
    _require(tail and "\0" not in raw.decode())
    ends = grid_of_text(raw, options, account)
    _require(len(ends.lines) == account.lines == len(head) + len(tail))
    find_table(ends, options)
    first, last, width = ends.rows[0], ends.rows[-1], ends.cells.num_columns
    _require(ends.kept[first : last + 1].all() and first + SAMPLE <= len(head) <= last)
    _require((ends.lengths[ends.kept] == width).all() and options["delimiter"] != " ")
    _require(account.header is None or ends.lengths[account.header - 1] == width)

    sample = taken(ends.cells, ends.rows)
    options["decimal"] = options["decimal"] or decimal_mark(sample, options["delimiter"])
    start, end = sum(map(len, head[:first])), size - sum(map(len, tail[last + 1 - len(head) :]))
    cells, measured, gap_words = _body(path, start, end, _column_types(sample, options), options)

    unseen = len(cells) - len(sample)
    account.lines += unseen
    for lines in account.left_out.values():
        lines[:] = [line + unseen * (line > len(head)) for line in lines]
    lines = np.arange(len(cells)) + first + 1
    return Grid(cells, lines, np.full(len(cells), width), account, gap_words, measured)


def _column_types(sample: pa.Table, options: ReadOptions) -> dict[str, pa.DataType]:
    """Measurements have decimals and many values. Other numbers may be codes, so they stay text."""
    mark, names = str(options["decimal"]), sample.column_names
    text = flattened(pa.concat_tables([sample[:SAMPLE], sample[-3:]]))
    plain = pc.match_substring_regex(text, rf"^(-?\d*[{mark}]?\d+([eE][-+]?\d+)?|NA)$")
    plain = np.array(plain.fill_null(True)).reshape(len(names), -1)
    spellings = np.array(text.fill_null("")).reshape(len(names), -1)
    types = {
        name: pa.float64()
        if all(ok) and mark in "".join(own) and len({*own}) > FEW_LABELS
        else TEXT
        for name, ok, own in zip(names, plain, spellings, strict=True)
    }
    # A repeat of the header must not pass for a row.
    measured = (name for name in names if types[name] != TEXT)
    _require(any(not (is_number(n) or n in GAPS or n.startswith(UNNAMED)) for n in measured))
    return types


def _body(
    path: Path, start: int, end: int, types: dict[str, pa.DataType], options: ReadOptions
) -> tuple[pa.Table, pd.DataFrame, set[str]]:
    """The rows between two offsets, block by block; their measurements; and the words for a gap."""
    measured = [name for name, kind in types.items() if kind != TEXT]
    others, gap_words = [name for name, kind in types.items() if kind == TEXT], set[str]()
    with path.open("rb") as file:
        cuts = [file.seek(at) + len(file.readline()) for at in range(start + BLOCK, end, BLOCK)]
    spans = list(pairwise(sorted({start, *(cut for cut in cuts if cut < end), end})))

    def block(span: tuple[int, int]) -> bytes:
        with path.open("rb") as file:
            return file.read(span[1] - file.seek(span[0]))

    def fill(span: tuple[int, int], rows: tuple[int, int]) -> pa.Table:
        raw, own = block(span), values[:, slice(*rows)]
        try:
            cells = _parsed(raw, types, options, [*gap_words])
        except pa.ArrowInvalid:
            cells = _parsed(raw, types, options, ["NA"])
            gap_words.add("NA")
        _require(len(cells) == own.shape[1])
        (numbers,) = cells.select(measured).combine_chunks().to_batches()
        own[:] = np.asarray(numbers.to_tensor(null_to_nan=True, row_major=False)).T
        if (gaps := np.isnan(own)).any():
            _require(gaps.sum() == sum(column.null_count for column in numbers.columns))
            if (bare := gaps.all(axis=0)).any():  # a row of one cell or none may be a note
                filled = np.array(flattened(cells.select(others).filter(bare)).is_valid())
                _require(others and (filled.reshape(len(others), -1).sum(axis=0) > 1).all())
        return cells.select(others)

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        bounds = np.cumsum([0, *pool.map(lambda span: count_lines(block(span)), spans)])
        check_shape(bounds[-1], len(types))
        values = np.empty((len(measured), bounds[-1]))
        text = pa.concat_tables(pool.map(fill, spans, pairwise(bounds)))
    columns = dict(zip([*measured, *others], [*values, *text.columns], strict=True))
    numbers = pd.DataFrame(values.T, columns=measured, copy=False)
    return pa.table({name: columns[name] for name in types}), numbers, gap_words


def _parsed(
    raw: bytes, types: dict[str, pa.DataType], options: ReadOptions, gap_words: list[str]
) -> pa.Table:
    delimiter, quoted = str(options["delimiter"]), not options["literal_quotes"]
    _require(b"\0" not in raw and not (quoted and is_padded(raw, delimiter)))
    return csv.read_csv(
        pa.py_buffer(raw),
        csv.ReadOptions(column_names=list(types), use_threads=False, block_size=len(raw) + 1),
        csv.ParseOptions(delimiter=delimiter, quote_char=quoted and '"', ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=types,
            null_values=["", *gap_words],
            strings_can_be_null=not gap_words,  # among labels, such a word gets a note
            decimal_point=options["decimal"],
        ),
    )
