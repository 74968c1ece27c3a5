"""Each file format's reader. Text and workbooks give a grid of cells; the rest are typed."""

import csv
import io
from collections import Counter
from functools import partial
from pathlib import Path

import pandas as pd

from collinear_utils.errors import InputError, unknown
from collinear_utils.limits import check_shape

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
STATISTICAL = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
DELIMITERS = [",", ";", "\t", "|", " "]
HEAD_LINES = 60


def read_text(path: Path, encoding: str | None, delimiter: str | None) -> tuple[pd.DataFrame, str]:
    """The grid, and the delimiter that was used."""
    import charset_normalizer
    import clevercsv

    with path.open("rb") as raw:
        lines_in_file = sum(chunk.count(b"\n") for chunk in iter(partial(raw.read, 1 << 20), b""))
    check_shape(lines_in_file - 1, 1)
    if encoding is None:
        guess = charset_normalizer.from_path(path, cp_isolation=ENCODINGS, threshold=1).best()
        if guess is None:
            raise InputError(f"{path.name} is not text in a known encoding; give --encoding.")
        encoding = guess.encoding
        del guess  # it holds the whole file
    with path.open(encoding=encoding) as file:
        head = [line for _ in range(HEAD_LINES) if (line := file.readline().lstrip("\ufeff"))]
    if delimiter is None:
        dialect = clevercsv.Sniffer().sniff("".join(head)[:100_000], delimiters=DELIMITERS)
        delimiter = (dialect and dialect.delimiter) or ","
    lines = io.StringIO("".join(line.strip(" \n") + "\n" for line in head))
    rows = [row for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) if row]
    if not rows:
        raise InputError(f"{path.name} is empty.")
    width = max(map(len, rows))
    check_shape(lines_in_file - 1, width)
    grid = pd.read_csv(
        path,
        sep=r"\s+" if delimiter == " " else delimiter,
        encoding=encoding,
        names=range(width),
        dtype="str",
        na_filter=False,
        skipinitialspace=True,
    )
    _align_header(grid, rows, delimiter)
    return grid, delimiter


def _align_header(grid: pd.DataFrame, rows: list[list[str]], delimiter: str) -> None:
    lengths = [len(row) for row in rows]
    usual = Counter(lengths).most_common(1)[0][0]
    first = lengths.index(usual)
    if first == 1 and lengths[0] == usual - 1 and any(row[-1] for row in rows[1:]):
        grid.iloc[0] = grid.iloc[0].shift()  # R writes no header above its row names
    width = max(lengths[: first + 1])
    for row in rows[first:]:
        if any(row[width:]) and delimiter != " " and any(cell[:1].isdigit() for cell in row):
            raise InputError(
                f"The row {delimiter.join(row)[:60]!r} has {len(row)} cells where the header has "
                f"{width}. A cell that contains {delimiter!r} needs quotes."
            )


def read_workbook(path: Path, sheet: str | int | None) -> tuple[pd.DataFrame, str | None]:
    """The grid of the named sheet, or else of the fullest; and its name if there was a choice."""
    with pd.ExcelFile(path, engine="calamine") as book:
        names = [str(name) for name in book.sheet_names]
        chosen = names
        if sheet is not None:
            by_name = {name.casefold(): name for name in names}
            by_name = {str(i): name for i, name in enumerate(names, 1)} | by_name
            if str(sheet).casefold() not in by_name:
                raise unknown("sheet", sheet, names)
            chosen = [by_name[str(sheet).casefold()]]
        grids = pd.read_excel(book, chosen, header=None, dtype=object, keep_default_na=False)
    name = max(grids, key=lambda name: grids[name].ne("").sum().sum())
    return grids[name], name if len(names) > 1 else None


def read_parquet(path: Path) -> pd.DataFrame:
    import pyarrow
    from pyarrow import parquet

    metadata = parquet.read_metadata(path)
    check_shape(metadata.num_rows, metadata.num_columns)
    # Converting column by column, and giving memory back, keeps the peak near one copy.
    columns = parquet.ParquetFile(path, pre_buffer=False).read()
    table: pd.DataFrame = columns.to_pandas(split_blocks=True, self_destruct=True)
    del columns
    pyarrow.default_memory_pool().release_unused()
    return table.reset_index(drop=not any(table.index.names))


def read_statistical(path: Path) -> pd.DataFrame:
    import pyreadstat

    read = getattr(pyreadstat, STATISTICAL[path.suffix.lower()])
    _, about = read(str(path), metadataonly=True)
    check_shape(about.number_rows or 0, about.number_columns)
    table, about = read(str(path))
    for name, labels in about.variable_value_labels.items():
        # Labels on only some values annotate a scale; labels on all of them make a factor.
        if table[name].dropna().isin(labels).all():
            table[name] = table[name].map(labels).astype("category")
    return pd.DataFrame(table)
