"""Delimited text as a grid: indexed by line, "" where a cell is empty, NaN past a line's end."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice, zip_longest
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.io.common import get_handle
from pyarrow import csv as arrow_csv

from collinear_utils.errors import InputError
from collinear_utils.limits import MAX_FILE_BYTES, check_bytes, check_shape
from collinear_utils.reading.account import Account
from collinear_utils.reading.layout import EDGE, header_line, trimmed
from collinear_utils.reading.options import ReadOptions

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_text(path: Path, options: ReadOptions, account: Account) -> pd.DataFrame:
    """The grid. The delimiter that was used is left in `options`."""
    with get_handle(path, "rb", compression="infer", is_text=False) as file:
        raw = file.handle.read(MAX_FILE_BYTES + 1)
    check_bytes(path.name, len(raw))
    if options["encoding"]:
        raw = raw.decode(options["encoding"]).encode()
    elif not raw.isascii() or b"\0" in raw[:100]:
        from charset_normalizer import from_bytes

        if (guess := from_bytes(raw, cp_isolation=ENCODINGS, threshold=1).best()) is None:
            raise InputError(f"{path.name} is not text in a known encoding; give --encoding.")
        raw = str(guess).encode()
    raw = raw.removeprefix(BOM_UTF8).replace(b"\0", b"")
    stream = io.TextIOWrapper(io.BytesIO(raw), "utf-8")
    head = list(islice(stream, EDGE + 1))
    options["delimiter"] = (options["delimiter"] or _delimiter(head[:30])).replace("\\t", "\t")
    if len(head) > EDGE:
        account.lines = int(np.count_nonzero(np.frombuffer(raw, np.uint8)[:-1] == ord("\n"))) + 1
        check_shape(account.lines - 1, head[0].count(options["delimiter"] or ",") + 1)
        if (body := _even_body(raw, head, options, account)) is not None:
            return body
    lines = [*head, *stream]
    account.lines = len(lines)
    return _grid(lines, options, account)


def _delimiter(head: list[str]) -> str:
    import clevercsv

    dialect = clevercsv.Sniffer().sniff("".join(head)[:20_000], delimiters=list(",;\t|"))
    found = dialect and dialect.delimiter
    words = [len(re.findall(r'".*?"|\S+', line)) for line in head if line.strip()] or [0]
    even = words.count(mode(words)) > 0.6 * len(words) and re.search(r"\s\W?\d", "".join(head))
    stray_tabs = found == "\t" and "\t" not in head[0] and words[0] == mode(words)
    return " " if even and (stray_tabs or not found) else found or ","


def _even_body(
    raw: bytes, head: list[str], options: ReadOptions, account: Account
) -> pd.DataFrame | None:
    """The quick way: the lines below the header, if each is a row and all have one length."""
    top, delimiter = trimmed(_grid(head, options, Account())), options["delimiter"]
    padded = delimiter == " " or (b'"' in raw and f'{delimiter} "'.encode() in raw)
    if padded or options["literal_quotes"] or options["skip"] or options["header"] is not None:
        return None
    line = header_line(top)
    sample = top.loc[line + 1 :].to_numpy(object, na_value="").T
    names, text = [str(j) for j in top], pa.large_string()
    typed = [pa.float64() if _is_measured(cells, options) else text for cells in sample]
    for types in (typed, [text] * len(names)):  # a word may stand among the later numbers
        with suppress(pa.ArrowInvalid):
            body: pd.DataFrame = arrow_csv.read_csv(
                pa.py_buffer(raw),
                arrow_csv.ReadOptions(column_names=names, skip_rows=line),
                arrow_csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(
                    column_types=dict(zip(names, types, strict=True)), null_values=[""]
                ),
            ).to_pandas(split_blocks=True)
            if (
                len(body) != account.lines - line
                or head[line - 1].count(str(delimiter)) < len(names) - 1
            ):
                return None
            account.header = line
            account.left_out |= {"above the header": [*range(1, line)]} if line > 1 else {}
            return body.set_axis(top.loc[line], axis=1).set_axis(range(line + 1, account.lines + 1))
    return None


def _is_measured(cells: Iterable[str], options: ReadOptions) -> bool:
    """Whether Arrow may type a column. Codes, such as 1.1 and 1.10, must keep their text."""
    spelt = "\n".join(cells) + "\n"
    plain = not re.search(r"[^-+.e\d\n]", spelt) and options["decimal"] != ","
    pointed = re.search(r"\." if options["delimiter"] == "," else r"\.(\d\d?|\d{4,})\n", spelt)
    padded = re.search(r"\.\d+0\n", spelt) and len({*map(len, re.findall(r"\.\d+", spelt))}) > 1
    return bool(plain and pointed and not padded and 3 * len(set(cells)) > 2 * EDGE)


def _grid(lines: list[str], options: ReadOptions, account: Account) -> pd.DataFrame:
    delimiter = options["delimiter"] or ","
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    quoting: Any = csv.QUOTE_NONE if options["literal_quotes"] else csv.QUOTE_MINIMAL
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, quoting=quoting)
    rows: dict[int, list[str]] = {}
    line = 1
    for row in reader:
        if swallowed := lines[line : reader.line_num]:
            marks = lines[line - 1].count(delimiter)
            full = sum(0 < marks == own.count(delimiter) for own in swallowed)
            if 2 * full > len(swallowed) and marks >= len(next(iter(rows.values()), row)) - 1:
                raise InputError(
                    f"Line {line}, {lines[line - 1].strip()[:60]!r}, opens a quote that swallows "
                    "the rows below it. Close it, or read quotes as text with --literal-quotes."
                )
            more = range(line + 1, reader.line_num + 1)
            account.left_out.setdefault("the rest of a cell", []).extend(more)
        rows[line], line = row, reader.line_num + 1
    check_shape(len(rows) - 1, max(map(len, rows.values()), default=0))
    return pd.DataFrame(dict(enumerate(zip_longest(*rows.values()))), list(rows), dtype="str")
