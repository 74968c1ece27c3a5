"""A table as plain data, which travels in a notebook's metadata to the writer of each format."""

import re
from collections.abc import Iterable
from itertools import accumulate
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
    outer: NotRequired[bool]  # an outer level of the index, blank where it repeats


class TableData(TypedDict):
    caption: str
    columns: list[Column]
    anchor: NotRequired[str]
    shown: NotRequired[list[int]]  # the rows of the short view, if any are folded away


def row_count(table: TableData) -> int:
    return max((len(column["cells"]) for column in table["columns"]), default=0)


def short_view(table: TableData) -> TableData:
    """The table with only the rows that are not folded away."""
    if (rows := table.get("shown")) is None:
        return table
    columns = []
    for column in table["columns"]:
        cells = column["cells"]
        if column.get("outer"):  # the row that carried a label may be gone
            cells = [*accumulate(cells, _or_above)]
        values = column["values"]
        columns.append(
            column | {"cells": [cells[i] for i in rows], "values": [values[i] for i in rows]}
        )
    return {"caption": table["caption"], "columns": columns}


def _or_above(above: str, cell: str) -> str:
    return cell or above


def as_notebook_html(table: TableData) -> str:
    if "shown" not in table:
        return as_html(table)
    short = as_html(short_view(table)) if table["shown"] else ""
    label = f"All {row_count(table):,} rows" if short else table["caption"] or "Table"
    whole = as_html(table | {"caption": ""})
    return f"{short}<details><summary>{escape_html(label)}</summary>{whole}</details>"


def as_html(table: TableData) -> str:
    columns = table["columns"]
    sides = [
        f' style="text-align:{"right" if column["numeric"] else "left"}"'
        + ' class="short"' * all(len(cell) <= LONGEST_UNWRAPPED for cell in column["cells"])
        for column in columns
    ]

    def row(tag: str, cells: Iterable[str]) -> str:
        pairs = zip(sides, cells, strict=True)
        return "<tr>" + "".join(f"<{tag}{s}>{_breakable(c)}</{tag}>" for s, c in pairs) + "</tr>"

    head = row("th", [column["heading"] for column in columns])
    head = re.sub(r"(?<=[a-z]_)(?=[a-z])", "<wbr>", head)  # long names may wrap
    body = "".join(row("td", cells) for cells in zip(*(c["cells"] for c in columns), strict=True))
    caption = f"<caption>{escape_html(table['caption'])}</caption>" if table["caption"] else ""
    return f"<table>{caption}<thead>{head}</thead><tbody>{body}</tbody></table>"


def _breakable(cell: str) -> str:
    """As HTML in which a long name wraps at its joints."""
    joints = r"(?<=\w_)(?=\w)|(?<=\w)(?=\[)"
    html = escape_html(cell)
    return re.sub(joints, "<wbr>", html) if len(cell) > LONGEST_UNWRAPPED else html


def as_text(table: TableData) -> str:
    """The short view, if there is one; a terminal has no folds."""
    padded, is_cut = [], bool(table.get("shown"))
    for column in (short_view(table) if is_cut else table)["columns"]:
        cells = [column["heading"], *column["cells"]]
        pad, width = str.rjust if column["numeric"] else str.ljust, max(map(len, cells))
        padded.append([pad(cell, width) for cell in cells])
    lines = ["  ".join(cells).rstrip() for cells in zip(*padded, strict=True)]
    if is_cut:
        lines.append(f"({len(lines) - 1:,} of {row_count(table):,} rows)")
    return "\n".join([table["caption"]] * bool(table["caption"]) + lines)
