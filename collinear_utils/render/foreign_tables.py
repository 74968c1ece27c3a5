"""Reads the HTML tables of other libraries, such as pandas, so that wide ones can be split."""

from bs4 import Tag

from collinear_utils.display.table_data import Column, TableData


def _span(cell: Tag, name: str) -> range:
    return range(int(given) if (given := str(cell.get(name))).isdecimal() else 1)


def _grid(rows: list[Tag], *, repeat: bool) -> list[list[Tag | None]]:
    """Cells by position. A spanning cell fills its span if `repeat`, else its first place."""
    places: dict[tuple[int, int], Tag | None] = {}
    for i, row in enumerate(rows):
        j = 0
        for cell in row(["th", "td"]):
            while (i, j) in places:
                j += 1
            for down in _span(cell, "rowspan"):
                for across in _span(cell, "colspan"):
                    places[i + down, j + across] = cell if repeat or not down + across else None
    width = max((j + 1 for _, j in places), default=0)
    return [[places.get((i, j)) for j in range(width)] for i in range(len(rows))]


def _words(cell: Tag | None) -> str:
    return " ".join(cell.get_text().split()) if cell else ""


def plain_tables(html: Tag) -> list[Tag]:
    """Those that hold only text, and are not part of another."""
    return [
        table
        for table in html("table")
        if not (table(["table", "img", "svg"]) or table.find_parent("table"))
    ]


def label_of(table: Tag) -> str:
    """Its number in the report, such as "Table 2", if it has one."""
    return str(table.caption.get("data-label", "")) if table.caption else ""


def table_data(table: Tag) -> TableData:
    rows = list(table("tr"))
    headed = sum(row.parent is not None and row.parent.name == "thead" for row in rows)
    head, body = _grid(rows[:headed], repeat=True), _grid(rows[headed:], repeat=False)
    columns: list[Column] = []
    for j in range(max((len(row) for row in head + body), default=0)):
        cells = [row[j] if j < len(row) else None for row in body]
        first = next((cell for cell in cells if cell), None)
        numeric = first is not None and first.name == "td" and "left" not in str(first.get("style"))
        heading = " ".join(filter(None, (_words(row[j]) for row in head if j < len(row))))
        words = [_words(cell) for cell in cells]
        columns.append(
            Column(name=heading, heading=heading, numeric=numeric, cells=words, values=words)
        )
    return {"caption": _words(table.caption), "columns": columns}
