"""A workbook's sheet as a grid of text, much as in the CSV that a spreadsheet would save."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

import numpy as np
import pyarrow as pa

from collinear_utils.errors import unknown
from collinear_utils.reading.account import Account
from collinear_utils.reading.arrow import TEXT
from collinear_utils.reading.grid import Grid, grid_of
from collinear_utils.reading.numbers import decimal_mark
from collinear_utils.reading.options import ReadOptions

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
Place = tuple[int, int]  # row and column, from 0
_PERCENT = re.compile(r'(?:"[^"]*"|[\\_].|[^"\\_])*%')  # a quoted or escaped sign scales nothing
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def read_workbook(path: Path, options: ReadOptions, account: Account) -> Grid:
    """The grid. Stored numbers get the decimal mark of its text, which is left in `options`."""
    parts = ZipFile(path).namelist() if is_zipfile(path) else []  # the suffix may be wrong
    is_excel = "content.xml" not in parts
    sheet, cells = _chosen_sheet(path, options["sheet"], account, with_merges=is_excel)
    percents, merges = (
        ([], sheet.merged_cell_ranges) if is_excel else _ods_formats(path, sheet.name)
    )
    if "xl/workbook.xml" in parts:
        percents = _excel_percents(path, sheet.name)
    elif is_excel and any(isinstance(cell, float) and cell % 1 for cell in cells.flat):
        account.note("percents", None, [path.suffix])
    typed_in = _table([[c if isinstance(c, str) else None for c in own] for own in cells.T])
    mark = options["decimal"] = options["decimal"] or decimal_mark(typed_in, None)
    text = np.frompyfunc(_spelt, 2, 1)(cells, mark)
    for place in percents:
        text[place] = f"{100 * cells[place]:.15g}%".replace(".", mark)
    for (top, left), (bottom, _) in merges:
        text[top : bottom + 1, left : left + 1] = text[top : top + 1, left : left + 1]
    return grid_of(_table(text.T), account)


def _table(columns: Any) -> pa.Table:
    from openpyxl.utils import get_column_letter

    return pa.table({get_column_letter(j): pa.array(c, TEXT) for j, c in enumerate(columns, 1)})


def _chosen_sheet(
    path: Path, wanted: str | int | None, account: Account, *, with_merges: bool
) -> tuple[Any, Any]:
    """The named sheet, or else the fullest visible one; and its cells."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        every = book.sheet_names
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if wanted is not None:
            known = {str(i): name for i, name in enumerate(every, 1)}
            known |= {name.casefold(): name for name in every}
            if str(wanted).casefold() not in known:
                raise unknown("sheet", wanted, every)
            names = [known[str(wanted).casefold()]]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=with_merges) for name in names]
    cells = {s: np.array(s.to_python(skip_empty_area=False), object, ndmin=2) for s in sheets}
    chosen = max(cells, key=lambda s: (cells[s] != "").sum())
    if len(every) > 1:
        account.note("sheet", None, [chosen.name])
    return chosen, cells[chosen]


def _spelt(cell: object, decimal: str) -> str | None:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    if isinstance(cell, float):
        return str(cell if cell % 1 else int(cell)).replace(".", decimal)
    return str(cell) or None


def _excel_percents(path: Path, sheet: str) -> list[Place]:
    from openpyxl import load_workbook  # calamine does not give formats

    def percents(last_row: int | None) -> Iterator[Place]:
        for row in book[sheet].iter_rows(max_row=last_row):
            for cell in row:
                if type(cell.value) in (int, float) and _PERCENT.match(cell.number_format):
                    yield cell.row - 1, cell.column - 1

    with (
        warnings.catch_warnings(action="ignore"),
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        book[sheet].reset_dimensions()
        return list(percents(200)) and list(percents(None))


def _ods_formats(path: Path, sheet: str) -> tuple[list[Place], list[tuple[Place, Place]]]:
    """The percentages, and the ends of each merged run of cells; calamine gives neither."""
    with ZipFile(path) as archive:
        tables = ElementTree.fromstring(archive.read("content.xml")).iter(f"{_TABLE}table")
    table = next(own for own in tables if own.get(f"{_TABLE}name") == sheet)
    percents, merges = [], []
    for rows, row in _repeated(table.iter(f"{_TABLE}table-row"), "rows"):
        for columns, cell in _repeated(row, "columns"):
            if cell.get(_VALUE_TYPE) == "percentage":
                percents += [(i, j) for i in rows for j in columns]
            if span := int(cell.get(f"{_TABLE}number-rows-spanned", 0)):
                merges += [((rows[0], j), (rows[0] + span - 1, j)) for j in columns]
    return percents, merges


def _repeated(elements: Any, axis: str) -> Iterator[tuple[range, Any]]:
    """Each row or cell, with the positions that it stands for."""
    end = 0
    for element in elements:
        start, end = end, end + int(element.get(f"{_TABLE}number-{axis}-repeated", 1))
        yield range(start, end), element
