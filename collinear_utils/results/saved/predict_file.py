"""`collinear predict`: a file's rows as they were written, with their predictions."""

import re
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collinear_utils.errors import InputError
from collinear_utils.reading.account import account_of
from collinear_utils.reading.arrow import TEXT, Text
from collinear_utils.reading.numbers import decimal_mark
from collinear_utils.reading.options import ReadOptions
from collinear_utils.reading.read import read_table
from collinear_utils.results.saved.model import load_model, replacing

ADDED = ("prediction", "low", "high", "unusual")


def predict_file(
    model: str | PathLike[str],
    file: str | PathLike[str],
    out: str | PathLike[str],
    **options: Unpack[ReadOptions],
) -> list[str]:
    """Write `file`'s rows and their predictions to `out` as CSV. Returns lines for the user."""
    loaded, out = load_model(model), Path(out).expanduser()
    # With a line to skip, though there is no line 0, the reader keeps even a large file's text.
    options["skip"] = options.get("skip") or "0"
    table = read_table(file, **options)
    if out.exists() and out.samefile(Path(file).expanduser()):
        raise InputError(f"{str(out)!r} is the file to predict from. Give another --out.")
    if out.suffix.lower() != ".csv":
        raise InputError(f"The predictions are written as CSV, so name --out {out.stem}.csv.")
    with replacing(out, _holds_predictions, "a file of predictions") as scratch:
        found = loaded.predict_interval(table)
        columns, decimal = _as_written(table, file, options)
        added = _free_names(list(columns))
        for name, own in zip(added, ADDED[:3], strict=False):
            text = pa.array(found[own], from_pandas=True).cast(TEXT)
            columns[name] = text if decimal == "." else pc.replace_substring(text, ".", decimal)
        columns[added[-1]] = _inert(pa.array(found["unusual"], TEXT))
        _write(pa.table(columns), scratch, "," if decimal == "." else ";")
    none, odd = found["prediction"].isna().sum(), (found["unusual"] != "").sum()
    lines = [
        repr(loaded),
        f"Rows: {len(found):,}. Unusual: {odd:,}. Without a prediction: {none:,}.",
    ]
    if tuple(added) != ADDED:
        lines.append(f"The file has such names already, so the new columns are {', '.join(added)}.")
    for why, numbers in getattr(account_of(table), "left_out", {}).items():
        if why != "the rest of a cell":
            listed = ", ".join(map(str, numbers[:10])) + ", ..." * (len(numbers) > 10)
            lines.append(f"Lines that are not rows ({why}): {listed}.")
    return [*lines, str(out)]


def _as_written(
    table: pd.DataFrame, file: Any, options: ReadOptions
) -> tuple[dict[str, Text], str]:
    """Each column's text, and the decimal mark that it has."""
    if options.get("missing") or options.get("gap_level"):  # these rewrite cells
        plain: ReadOptions = {**options, "missing": (), "gap_level": ()}
        table = again if len(again := read_table(file, **plain)) == len(table) else table
    written = getattr(account_of(table), "written", {})
    own = {name: text for name, text in written.items() if hasattr(text, "type")}
    numeric = [name for name, dtype in table.dtypes.items() if dtype.kind in "fiu"]
    columns = {}
    for name in table.columns:
        text = own[name] if name in own else pa.array(table[name].astype("str"), TEXT)
        if name not in numeric:
            text = _inert(text)
        elif (gaps := table[name].isna()).any():  # which may have been words
            text = pc.if_else(pa.array(gaps), _inert(text), text)
        columns[name] = text
    # Ambiguous marks have been settled by now, so the delimiter no longer matters.
    marked = pa.table({name: own[name] for name in numeric if name in own})
    return columns, (options.get("decimal") or decimal_mark(marked, ",")) if len(marked) else "."


def _inert(text: Text) -> Text:
    """With an apostrophe wherever a spreadsheet would start a formula."""
    plain = pc.match_substring_regex(text, r"^\s*(-+|[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)\s*$")
    marked = pc.replace_substring_regex(text, r"([;\t\r\n])([=+\-@])", r"\1'\2")
    return pc.if_else(plain, text, pc.replace_substring_regex(marked, r"^\s*[=+\-@]", r"'\0"))


def _free_names(names: list[str]) -> list[str]:
    taken = {name.casefold() for name in names}
    return [
        next(own for i in count(1) if (own := f"{name}_{i}" if i > 1 else name) not in taken)
        for name in ADDED
    ]


def _write(table: pa.Table, path: Path, delimiter: str) -> None:
    """pandas is slow at this, and Arrow's own writer would quote the numbers too."""

    def quoted(text: Text) -> Text:
        return pc.replace_substring_regex(
            pc.replace_substring(text, '"', '""'), rf'(?s)^.*["\r\n{delimiter}].*$', r'"\0"'
        )

    names = quoted(_inert(pa.array(table.column_names, TEXT))).to_pylist()
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # the mark is for Excel
        print(*names, sep=delimiter, file=file)
        for batch in table.to_batches(50_000):
            cells = [*map(quoted, batch.columns), pa.scalar(delimiter, TEXT)]
            lines = pc.binary_join_element_wise(*cells, null_handling="replace")
            file.writelines(f"{line}\n" for line in lines.to_pylist())


def _holds_predictions(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.readline(2**21).decode(errors="replace").rstrip()
    return re.search("".join(rf"[,;]{name}(_\d+)?" for name in ADDED) + "$", header) is not None
