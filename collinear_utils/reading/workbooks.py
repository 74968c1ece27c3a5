"""A workbook's sheet as a grid, indexed by row. Stored numbers stay numbers; the rest is text."""

import re
import warnings
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from collinear_utils.errors import unknown
from collinear_utils.reading.account import Account, Note
from collinear_utils.reading.numbers import Percent

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_workbook(path: Path, sheet: str | int | None, account: Account) -> pd.DataFrame:
    """The named sheet, or else the fullest visible one."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    suffix = path.suffix.lower()
    merges = suffix != ".ods"  # calamine cannot give OpenDocument's
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        every = book.sheet_names
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if sheet is not None:
            known = {str(i): name for i, name in enumerate(every, 1)}
            known |= {name.casefold(): name for name in every}
            if str(sheet).casefold() not in known:
                raise unknown("sheet", sheet, every)
            names = [known[str(sheet).casefold()]]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in names]
    grids = {s: np.array(s.to_python(skip_empty_area=False), object, ndmin=2) for s in sheets}
    chosen = max(grids, key=lambda s: (grids[s] != "").sum())
    account.notes += [Note("sheet", None, (chosen.name,))] * (len(every) > 1)
    cells = np.frompyfunc(_plain_cell, 1, 1)(grids[chosen])
    if suffix in (".xlsx", ".xlsm"):
        _show_percents(path, chosen.name, cells)
    for (top, left), (bottom, _) in chosen.merged_cell_ranges if merges else []:
        cells[top : bottom + 1, left : left + 1] = cells[top : top + 1, left : left + 1]
    account.lines = len(cells)
    return pd.DataFrame(cells, range(1, len(cells) + 1), dtype=object)


def _plain_cell(cell: object) -> object:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    if isinstance(cell, float):
        return cell if cell % 1 else int(cell)
    return str(cell)


def _show_percents(path: Path, sheet: str, cells: Any) -> None:
    """A stored 0.12 that is shown as 12% becomes 12%, as in the CSV that Excel would save."""
    from openpyxl import load_workbook  # calamine does not give formats

    def percents(last_row: int | None) -> list[Any]:
        rows = book[sheet].iter_rows(max_row=last_row)
        stored = (cell for row in rows for cell in row if type(cell.value) in (int, float))
        return [cell for cell in stored if re.search(r'(?<!["\\])%', cell.number_format)]

    with (
        warnings.catch_warnings(action="ignore"),
        closing(load_workbook(path, read_only=True, data_only=True)) as book,
    ):
        book[sheet].reset_dimensions()
        for cell in percents(200) and percents(None):
            cells[cell.row - 1, cell.column - 1] = Percent(f"{100 * cell.value:.15g}")
