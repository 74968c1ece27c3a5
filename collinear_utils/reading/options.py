"""The options that settle an ambiguous file."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from collinear_utils.options import COLUMNS, SWITCH, Option

GAP_LEVEL = "(none)"
Words = str | Sequence[str]
_LINE = {"type": int, "metavar": "LINE"}
_LINES, _TEXTS = COLUMNS | {"metavar": "LINES"}, COLUMNS | {"metavar": "TEXT"}
_MARK, _ORDER = {"choices": [".", ","], "metavar": "MARK"}, {"choices": ["dmy", "mdy"]}


class ReadOptions(TypedDict, total=False):
    sheet: Annotated[str | int | None, Option("A workbook's sheet, by name or position from 1.")]
    header: Annotated[int | None, Option("The line of column names; 0 for none.", None, _LINE)]
    skip: Annotated[Words, Option("Lines to leave out, such as 2 or 30-35.", (), _LINES)]
    keep_rows: Annotated[bool, Option("Keep totals and notes as rows.", False, SWITCH)]
    decimal: Annotated[str | None, Option("The decimal mark: '.' or ','.", None, _MARK)]
    missing: Annotated[Words, Option("Further spellings of a missing value.", (), _TEXTS)]
    gap_level: Annotated[Words, Option("Columns in which a gap is a level.", (), COLUMNS)]
    numeric: Annotated[Words, Option("Read these as numbers; a word is a gap.", (), COLUMNS)]
    dates: Annotated[str | None, Option("The order in dates such as 01/02/2024.", None, _ORDER)]
    encoding: Annotated[str | None, Option("A text file's encoding.")]
    delimiter: Annotated[str | None, Option("The character between a text file's cells.")]
    literal_quotes: Annotated[bool, Option("Quotation marks enclose nothing.", False, SWITCH)]
    exact_labels: Annotated[bool, Option("Never merge spellings of a label.", False, SWITCH)]
