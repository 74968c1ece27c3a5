"""Reads a table as people save it."""

from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from collinear_utils.errors import InputError, check_choice
from collinear_utils.limits import check_bytes, check_shape
from collinear_utils.options import completed, with_options
from collinear_utils.reading import declared
from collinear_utils.reading.account import Account
from collinear_utils.reading.cells import type_cells
from collinear_utils.reading.frames import settled, with_text_names
from collinear_utils.reading.layout import find_table, without_skipped
from collinear_utils.reading.names import find_columns, listed
from collinear_utils.reading.numbers import decimal_mark, parse_numbers
from collinear_utils.reading.options import GAP_LEVEL, ReadOptions
from collinear_utils.reading.text import read_text
from collinear_utils.reading.totals import summary_rows
from collinear_utils.reading.workbooks import WORKBOOKS, read_workbook


@with_options
def read_table(path: Any, **options: Unpack[ReadOptions]) -> pd.DataFrame:
    """Read a table. Options are needed only where it is ambiguous, and an error then says which.

    Parameters
    ----------
    path : path, DataFrame or Arrow table
        Delimited text, which may be compressed; a workbook; a Parquet, Feather, SPSS, Stata or SAS
        file; a folder of Parquet files; or a table in memory.
    {options}

    Returns
    -------
    DataFrame
        Its ``attrs["reading"]`` accounts for every line, and ``attrs["notes"]`` says in words
        what was decided about cells.
    """
    given: dict[str, Any] = {k: v for k, v in options.items() if v or type(v) is int}
    options, account = completed(ReadOptions, given), Account()
    check_choice("decimal mark", options["decimal"] or ".", (".", ","))
    check_choice("date order", options["dates"] or "dmy", ("dmy", "mdy"))
    file = Path(path).expanduser() if isinstance(path, str | PathLike) else None
    if file and not file.exists():
        raise InputError(f"There is no file {str(path)!r}.")
    try:
        cells, is_grid = _load(file, options, account) if file else (with_text_names(path), False)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has error types of its own
        raise InputError(f"{file and file.name} could not be read: {str(error).strip()}") from error
    check_shape(*cells.shape)
    if not is_grid:
        levels = [name for name in cells.index.names if name is not None and name not in cells]
        cells = with_text_names(cells.reset_index(levels))
        account.lines, cells = len(cells), cells.set_axis(range(1, len(cells) + 1))
        cells = without_skipped(cells, options, account)

    def typed(rows: pd.DataFrame) -> pd.DataFrame:
        account.notes = notes.copy()
        return _amended(type_cells(rows, options, account) if is_grid else rows, options)

    notes = account.notes
    table = typed(cells)
    if not options["keep_rows"]:
        summaries, unproven = summary_rows(table, cells.index)
        if summaries.any():  # their labels may have stood among numbers
            table = typed(account.without(cells, summaries, "a total or other summary"))
        account.notes += unproven
    levelled = find_columns(options["gap_level"], list(table))
    account.written = {
        name: text.loc[table.index].reset_index(drop=True)
        for name, text in account.written.items()
        if name not in levelled
    }
    account.typed, account.rows = table.reset_index(drop=True), len(table)
    table = account.typed.copy(deep=False)
    table.attrs = {"reading": account, "notes": [note.sentence() for note in account.notes[:20]]}
    if file:
        arguments = [repr(file.name), *(f"{name}={value!r}" for name, value in given.items())]
        table.attrs["loader"] = f"cu.read_table({', '.join(arguments)})"
    return table


def _load(file: Path, options: ReadOptions, account: Account) -> tuple[pd.DataFrame, bool]:
    """The rows, and whether their cells have yet to be typed."""
    suffix = file.suffix.lower()
    if suffix in declared.ARROW or file.is_dir():
        return declared.read_arrow(file), False
    check_bytes(file.name, file.stat().st_size)
    if suffix in declared.STATISTICAL:
        return declared.read_statistical(file, options, account), False
    if suffix in WORKBOOKS:
        grid = read_workbook(file, options["sheet"], account)
    else:
        grid = read_text(file, options, account)
    grid = find_table(grid, options, account)
    options["decimal"] = options["decimal"] or decimal_mark(grid, options["delimiter"])
    return grid, True


def _amended(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """The options that hold in every format."""
    numeric, missing = find_columns(options["numeric"], list(table)), listed(options["missing"])
    table, decimal = table.copy(deep=False), options["decimal"] or "."
    codes = parse_numbers(pd.Series(missing, dtype="str"), decimal)[0].dropna() if missing else []
    for name, dtype in table.dtypes.items():
        if name in numeric and dtype.kind == "O":
            table[name] = parse_numbers(table[name], decimal)[0]
        if missing:
            table[name] = table[name].mask(table[name].isin([*missing, *codes]))
    table = settled(table, numeric, options["dates"])
    for name in find_columns(options["gap_level"], list(table)):
        labels = table[name].convert_dtypes().astype("category").cat.rename_categories(str)
        every = labels.cat.categories.union([GAP_LEVEL], sort=False)
        table[name] = labels.cat.set_categories(every).fillna(GAP_LEVEL)
    return table
