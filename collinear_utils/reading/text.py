"""Delimited text as a grid."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pandas.io.common import get_handle
from pyarrow import csv as arrow_csv

from collinear_utils.arrays import Ints
from collinear_utils.errors import InputError
from collinear_utils.limits import MAX_FILE_BYTES, check_bytes, check_shape
from collinear_utils.reading.account import Account
from collinear_utils.reading.arrow import EDGE, TEXT
from collinear_utils.reading.grid import Grid
from collinear_utils.reading.options import ReadOptions

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
BLOCK = 2**21  # bytes that Arrow parses at a time, and so the longest row


def read_text(path: Path, options: ReadOptions, account: Account) -> Grid:
    return grid_of_text(_utf8(path, options["encoding"]), options, account)


def grid_of_text(raw: bytes, options: ReadOptions, account: Account) -> Grid:
    """The delimiter that was used is left in `options`."""
    delimiter = (options["delimiter"] or _delimiter(raw)).replace("\\t", "\t")
    options["delimiter"] = delimiter
    quoted = b'"' in raw and not options["literal_quotes"]
    if (quoted and is_padded(raw, delimiter)) or delimiter == " " or not delimiter.isascii():
        cells, lengths = _split(_plain_csv(raw, delimiter, quoted), ",", quoted=True)
    else:
        cells, lengths = _split(raw, delimiter, quoted)
    spans = np.ones(len(cells), int)
    if quoted and count_lines(raw) != len(cells):
        for column in cells.columns:
            spans += pc.count_substring_regex(column, r"\r\n?|\n").fill_null(0).to_numpy()
    grid = Grid(cells, spans.cumsum() - spans + 1, lengths, account)
    account.lines = int(spans.sum())
    if account.lines > len(cells):
        _account_for_long_cells(grid, spans, list(_lines(raw)), delimiter)
    return grid


def is_padded(raw: bytes, delimiter: str) -> bool:
    """Arrow does not see a quote that follows a space."""
    return b'"' in raw and b" " in raw and f'{delimiter} "'.encode() in raw


def _utf8(path: Path, encoding: str | None) -> bytes:
    with get_handle(path, "rb", compression="infer", is_text=False) as file:
        raw: bytes = file.handle.read(MAX_FILE_BYTES + 1 if file.compression["method"] else -1)
    check_bytes(path.name, len(raw))
    if encoding:
        raw = raw.decode(encoding).encode()
    elif not raw.isascii() or b"\0" in raw[:100]:
        from charset_normalizer import from_bytes

        if (guess := from_bytes(raw, cp_isolation=ENCODINGS, threshold=1).best()) is None:
            raise InputError(f"{path.name} is not text in a known encoding; give --encoding.")
        raw = str(guess).encode()
    raw = raw.removeprefix(BOM_UTF8).replace(b"\0", b"")
    if not raw or raw.isspace():
        raise InputError("The file is empty.")
    return raw


def _lines(raw: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(raw), "utf-8")


def _delimiter(raw: bytes) -> str:
    head = _lines(raw).readlines(10_000)[:30]
    marks = {"".join(re.findall(r"[,;\t|]", line)) for line in head}
    if len(marks) == 1 and len(set(every_line := marks.pop())) == 1:  # nothing else can be meant
        return every_line[0]
    import clevercsv

    dialect = clevercsv.Sniffer().sniff("".join(head), delimiters=list(",;\t|"))
    found = dialect and dialect.delimiter
    if found and found != "\t":
        return str(found)
    words = [len(re.findall(r'".*?"|\S+', line)) for line in head if line.strip()] or [0]
    even = words.count(mode(words)) > 0.6 * len(words) and re.search(r"\s\W?\d", "".join(head))
    stray_tabs = "\t" not in head[0] and words[0] == mode(words)
    return " " if even and (stray_tabs or not found) else found or ","


def count_lines(raw: bytes) -> int:
    blocks = np.array_split(np.frombuffer(raw, np.uint8)[:-1], len(raw) // BLOCK + 1)
    return 1 + sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)


def _rows(lines: Iterable[str], delimiter: str, quoted: bool) -> Iterator[list[str]]:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True)


def _plain_csv(raw: bytes, delimiter: str, quoted: bool) -> bytes:
    """The same lines, with commas between their cells and no padding."""
    lines: Iterable[str] = _lines(raw)
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    out = io.StringIO()
    csv.writer(out).writerows(_rows(lines, delimiter, quoted))
    return out.getvalue().encode()


def _split(raw: bytes, delimiter: str, quoted: bool) -> tuple[pa.Table, Ints]:
    """The cells, and each row's length. Arrow takes the rows that have the usual length."""
    width = mode(map(len, islice(filter(None, _rows(_lines(raw), delimiter, quoted)), EDGE)))
    check_shape(count_lines(raw) - 1, width)
    others: dict[int, list[str]] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        others[row.number - 1] = next(_rows([row.text], delimiter, quoted))
        return "skip"

    names = [str(j) for j in range(width)]
    parsing = arrow_csv.ParseOptions(
        delimiter=delimiter,
        quote_char=quoted and '"',
        newlines_in_values=quoted,
        ignore_empty_lines=False,
    )
    as_text = arrow_csv.ConvertOptions(
        column_types=dict.fromkeys(names, TEXT),
        null_values=[""],
        strings_can_be_null=True,
        check_utf8=False,
    )
    reading = arrow_csv.ReadOptions(column_names=names, block_size=BLOCK)
    try:
        cells = arrow_csv.read_csv(pa.py_buffer(raw), reading, parsing, as_text)
    except pa.ArrowInvalid:  # only without threads does Arrow number the other rows
        reading.use_threads, parsing.invalid_row_handler = False, set_aside
        cells = arrow_csv.read_csv(pa.py_buffer(raw), reading, parsing, as_text)
    lengths = np.full(len(cells) + len(others), width)
    if not others:
        return cells, lengths
    lengths[list(others)] = [len(row) for row in others.values()]
    check_shape(len(lengths) - 1, lengths.max())
    columns = zip_longest(*others.values())
    rest = pa.table({str(j): pa.array(column, TEXT) for j, column in enumerate(columns)})
    usual = np.delete(np.arange(len(lengths)), list(others))
    both = pa.concat_tables([cells, rest], promote_options="default")
    return both.take(np.argsort(np.append(usual, list(others)), kind="stable")), lengths


def _account_for_long_cells(grid: Grid, spans: Ints, lines: list[str], delimiter: str) -> None:
    """A cell may run over several lines, but not over lines that are plainly rows."""
    width = grid.lengths[0]
    rest = grid.account.left_out["the rest of a cell"] = []
    for line, span in zip(grid.lines[spans > 1], spans[spans > 1], strict=True):
        first, *swallowed = lines[line - 1 : line - 1 + span]
        marks = first.count(delimiter)
        like_rows = sum(0 < marks == own.count(delimiter) for own in swallowed)
        if 2 * like_rows > len(swallowed) and marks >= width - 1:
            raise InputError(
                f"Line {line}, {first.strip()[:60]!r}, opens a quote that swallows the rows "
                "below it. Close it, or read quotes as text with --literal-quotes."
            )
        rest.extend(range(line + 1, line + span))
