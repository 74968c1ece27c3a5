"""A table as CSV: every row, every digit, and no text that a spreadsheet would run."""

import csv
import io
import re
from typing import Any

from collinear_utils.display.table_data import TableData

# Where the list separator is a semicolon, a spreadsheet also starts a cell after one.
FORMULA = re.compile(r"^(?=\s*[=+\-@])|(?<=[;\t\r\n])(?=[=+\-@])")
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|-inf", re.IGNORECASE)


def write_csv(table: TableData) -> bytes:
    columns = []
    for column in table["columns"]:
        name = column["name"] or column["heading"]
        columns.append([name, *column["values"]])
        if "errors" in column:
            columns.append([f"{name}_se", *column["errors"]])
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in zip(*columns, strict=True))
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel assumes a local encoding


def _inert(value: Any) -> Any:
    is_text = isinstance(value, str) and not NUMBER.fullmatch(value)
    return FORMULA.sub("'", value) if is_text else value
