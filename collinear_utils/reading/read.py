"""Reads a table as people save it."""

from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import pandas as pd
import pyarrow as pa

from collinear_utils.errors import InputError, check_choice
from collinear_utils.limits import check_bytes, check_shape
from collinear_utils.options import completed, with_options
from collinear_utils.reading import declared
from collinear_utils.reading.account import Account
from collinear_utils.reading.arrow import Text, taken
from collinear_utils.reading.cells import type_cells
from collinear_utils.reading.frames import as_frame, settled
from collinear_utils.reading.grid import Grid, grid_of
from collinear_utils.reading.large import read_large
from collinear_utils.reading.layout import find_table, note_rows_apart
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
    options = completed(ReadOptions, given)
    check_choice("decimal mark", options["decimal"] or ".", (".", ","))
    check_choice("date order", options["dates"] or "dmy", ("dmy", "mdy"))
    file = Path(path).expanduser() if isinstance(path, str | PathLike) else None
    if file and not file.exists():
        raise InputError(f"There is no file {str(path)!r}.")
    account = _read(file or path, options, quickly=True)
    table = account.typed.copy(deep=False)
    table.attrs = {"reading": account, "notes": [note.sentence() for note in account.notes[:20]]}
    if file:
        arguments = [repr(file.name), *(f"{name}={value!r}" for name, value in given.items())]
        table.attrs["loader"] = f"cu.read_table({', '.join(arguments)})"
    return table


def _read(source: Any, options: ReadOptions, *, quickly: bool) -> Account:
    try:
        grid = _load(source, options, quickly)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has error types of its own
        name, cause = source.name if isinstance(source, Path) else "The table", str(error).strip()
        if "field limit" in cause or "straddling" in cause:
            cause = "a cell never ends. Close its quote, or give --literal-quotes."
        raise InputError(f"{name} could not be read: {cause}") from error
    account = grid.account
    if isinstance(grid.cells, pa.Table):
        again = partial(_spellings, source.absolute(), options)
        account.written = dict.fromkeys(grid.cells.column_names, again)
    notes = account.notes.copy()
    table = _typed(grid, options)
    if not options["keep_rows"]:
        summaries, unproven = summary_rows(table, grid.lines[grid.kept])
        if summaries.any():  # their labels may have stood among numbers
            grid.leave_out(grid.rows[summaries], "a total or other summary")
            account.notes = notes
            table = _typed(grid, options)
        account.notes += unproven
        note_rows_apart(grid)
    for name in find_columns(options["gap_level"], table.columns.tolist()):
        account.written.pop(name, None)
    account.typed, account.rows = table, len(table)
    return account


def _spellings(file: Path, options: ReadOptions, values: pd.Series) -> Text:
    """The text of a column that was taken for measurements, and is now wanted as codes."""
    with suppress(InputError):
        again = _read(file, options, quickly=False)
        if values.equals(again.typed.get(values.name)):
            return again.written[str(values.name)]
    raise InputError(
        f"To use {values.name!r} as codes, its spelling is needed, but {file.name} has changed or "
        "gone since it was read. Read it again, or convert the column with .astype('category')."
    )


def _load(source: Any, options: ReadOptions, quickly: bool) -> Grid:
    """The rows of data under their names."""
    account = Account()
    if not isinstance(source, Path):
        grid = grid_of(_flat(as_frame(source)), account)
    elif (suffix := source.suffix.lower()) in declared.ARROW or source.is_dir():
        grid = grid_of(_flat(declared.read_arrow(source)), account)
    else:
        check_bytes(source.name, source.stat().st_size)
        if suffix in declared.STATISTICAL:
            grid = grid_of(declared.read_statistical(source, options, account), account)
        elif suffix in WORKBOOKS:
            grid = read_workbook(source, options, account)
        elif quickly and (large := read_large(source, options)):
            return large
        else:
            grid = read_text(source, options, account)
    grid.skip(listed(options["skip"]))
    if not isinstance(grid.cells, pd.DataFrame):
        find_table(grid, options)
    check_shape(int(grid.kept.sum()), grid.cells.shape[1])
    return grid


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    """With a named index as columns."""
    levels = [name for name in table.index.names if name is not None and name not in table]
    return as_frame(table.reset_index(levels))


def _typed(grid: Grid, options: ReadOptions) -> pd.DataFrame:
    """The grid's rows with their types, and the options that hold in every format."""
    cells = taken(grid.cells, grid.rows)
    if isinstance(cells, pd.DataFrame):
        table = cells.reset_index(drop=True)
    else:
        options["decimal"] = options["decimal"] or decimal_mark(cells, options["delimiter"])
        table = type_cells(cells, grid.gap_words, options, grid.account)
    if grid.measured is not None and grid.kept.all():  # a design can use one block without a copy
        others = table.drop(columns=grid.measured.columns)
        table = pd.concat([grid.measured, others], axis=1)[table.columns]
    names, decimal = table.columns.tolist(), options["decimal"] or "."
    numeric, missing = find_columns(options["numeric"], names), listed(options["missing"])
    for name in numeric:
        if table[name].dtype.kind == "O":
            table[name] = parse_numbers(table[name], decimal)[0]
    if missing:
        codes = parse_numbers(pd.Series(missing), decimal)[0].dropna()
        table = table.mask(table.isin([*missing, *codes]))
    table = settled(table, numeric, options["dates"])
    for name in find_columns(options["gap_level"], names):
        labels = table[name].convert_dtypes().astype("category").cat.rename_categories(str)
        every = labels.cat.categories.union([GAP_LEVEL], sort=False)
        table[name] = labels.cat.set_categories(every).fillna(GAP_LEVEL)
    return table
