"""A table as plain data, which travels in a notebook's metadata to the writer of each format."""

import re
from collections.abc import Iterable
from typing import Any, NotRequired, TypedDict

from collinear_utils.display.markup import escape_html

LONGEST_UNWRAPPED = 18  # characters: short labels read better on one line


class Column(TypedDict):
    name: str  # as in the DataFrame
    heading: str
    numeric: bool  # whether it is set to the right
    cells: list[str]  # plain text, as it is to be printed
    values: list[Any]  # unrounded; None for a gap, and "inf" for infinity
    errors: NotRequired[list[Any]]  # where the cells read "value ± error"


class TableData(TypedDict):
    caption: str
    columns: list[Column]


def as_html(table: TableData) -> str:
    columns = table["columns"]
    sides = [
        f' style="text-align:{"right" if column["numeric"] else "left"}"'
        + ' class="short"' * all(len(cell) <= LONGEST_UNWRAPPED for cell in column["cells"])
        for column in columns
    ]

    def row(tag: str, cells: Iterable[str]) -> str:
        pairs = zip(sides, cells, strict=True)
        return "<tr>" + "".join(f"<{tag}{s}>{escape_html(c)}</{tag}>" for s, c in pairs) + "</tr>"

    head = row("th", [column["heading"] for column in columns])
    head = re.sub(r"(?<=[a-z]_)(?=[a-z])", "<wbr>", head)  # long names may wrap
    body = "".join(row("td", cells) for cells in zip(*(c["cells"] for c in columns), strict=True))
    caption = f"<caption>{escape_html(table['caption'])}</caption>" if table["caption"] else ""
    return f"<table>{caption}<thead>{head}</thead><tbody>{body}</tbody></table>"


def as_text(table: TableData) -> str:
    padded = []
    for column in table["columns"]:
        cells = [column["heading"], *column["cells"]]
        pad, width = str.rjust if column["numeric"] else str.ljust, max(map(len, cells))
        padded.append([pad(cell, width) for cell in cells])
    lines = ["  ".join(cells).rstrip() for cells in zip(*padded, strict=True)]
    return "\n".join([table["caption"]] * bool(table["caption"]) + lines)
