"""Reads a table as people save it."""

from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from collinear_utils.errors import InputError, check_choice
from collinear_utils.limits import MAX_FILE_BYTES, check_shape
from collinear_utils.options import with_options
from collinear_utils.reading import formats
from collinear_utils.reading.cells import type_columns
from collinear_utils.reading.frames import with_text_names
from collinear_utils.reading.layout import find_table
from collinear_utils.reading.options import ReadOptions


@with_options
def read_table(path: str | PathLike[str], **options: Unpack[ReadOptions]) -> pd.DataFrame:
    """Read a text table, a workbook, or a Parquet, SPSS, Stata or SAS file.

    Options are needed only where a file is ambiguous: `sheet` is a name or a position from 1,
    `decimal` is "." or ",", `missing` lists further spellings of a gap, and `dates` is "dmy" or
    "mdy". What was changed on the way in is listed in the result's `attrs["notes"]`.
    """
    given: dict[str, Any] = {
        k: v for k, v in options.items() if v or (k == "header" and v is not None)
    }
    sheet, decimal, dates = given.get("sheet"), given.get("decimal"), given.get("dates")
    encoding, delimiter = given.get("encoding"), given.get("delimiter")
    missing, exact_labels = given.get("missing", ()), given.get("exact_labels", False)
    file = Path(path).expanduser()
    if decimal is not None:
        check_choice("decimal mark", decimal, (".", ","))
    if dates is not None:
        check_choice("date order", dates, ("dmy", "mdy"))
    if not file.is_file():
        raise InputError(f"There is no file {str(path)!r}.")
    suffix = file.suffix.lower()
    notes: list[str] = []
    if suffix not in formats.PARQUET and file.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{file.name} is over the limit of {MAX_FILE_BYTES:,} bytes; use Parquet.")
    try:
        if suffix in formats.PARQUET:
            table = formats.read_parquet(file)
        elif suffix in formats.STATISTICAL:
            table = formats.read_statistical(file)
        elif suffix in formats.WORKBOOKS:
            grid, chosen = formats.read_workbook(file, sheet)
            table, notes = find_table(grid)
            notes += [f"The sheet read is {chosen!r}; --sheet picks another."] if chosen else []
        else:
            grid, delimiter = formats.read_text(file, encoding, delimiter)
            table, notes = find_table(grid)
    except InputError:
        raise
    except Exception as error:  # each reader has error types of its own
        raise InputError(f"{file.name} could not be read: {str(error).strip()}") from error
    check_shape(*table.shape)
    table, more = type_columns(
        with_text_names(table),
        delimiter=delimiter,
        decimal=decimal,
        missing=[missing] if isinstance(missing, str) else [str(code) for code in missing],
        dates=dates,
        exact_labels=exact_labels,
    )
    table.attrs = {"notes": notes + more} if notes + more else {}
    arguments = [repr(file.name), *(f"{name}={value!r}" for name, value in given.items())]
    table.attrs["loader"] = f"cu.read_table({', '.join(arguments)})"
    return table
