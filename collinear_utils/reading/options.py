"""The options that settle an ambiguous file."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from collinear_utils.options import COLUMNS, SWITCH, Option


class ReadOptions(TypedDict, total=False):
    sheet: Annotated[str | int | None, Option("A workbook's sheet, by name or position from 1.")]
    decimal: Annotated[
        str | None,
        Option("The decimal mark: '.' or ','.", None, {"choices": [".", ","], "metavar": "MARK"}),
    ]
    missing: Annotated[
        str | Sequence[str],
        Option("Further spellings of a missing value.", (), COLUMNS | {"metavar": "TEXT"}),
    ]
    dates: Annotated[
        str | None,
        Option("The order in dates such as 01/02/2024.", None, {"choices": ["dmy", "mdy"]}),
    ]
    encoding: Annotated[str | None, Option("A text file's encoding.")]
    delimiter: Annotated[str | None, Option("The character between a text file's cells.")]
    exact_labels: Annotated[
        bool, Option("Keep labels apart that differ only in case.", False, SWITCH)
    ]
