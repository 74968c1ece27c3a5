"""A table as HTML for pandoc, cut into panels that fit a page and repeat the first column."""

from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag

from collinear_utils.display.table_data import LONGEST_UNWRAPPED, Column, TableData, as_html

GAP = 3  # characters between two columns
LONGEST_WORD = 22  # a longer one may be broken


def _widths(column: Column) -> tuple[int, int]:
    """In characters: what a column needs if its words wrap, and what it would like."""
    cells = max(map(len, column["cells"]), default=0)
    word = max(map(len, " ".join([column["heading"], *column["cells"]]).split()), default=0)
    least = max(min(word + 1, LONGEST_WORD), min(cells, LONGEST_UNWRAPPED))
    return least + GAP, max(cells, len(column["heading"]), least) + GAP


def panels(table: TableData, line: int, *, self_sizing: bool = False) -> Iterator[Tag]:
    """`line` is how many characters fit across the page. Only the first panel has the caption.
    If the format is `self_sizing`, columns get widths only where they have to wrap."""
    groups = [table["columns"][:1]]
    for column in table["columns"][1:]:
        if sum(_widths(it)[0] for it in [*groups[-1], column]) > line and len(groups[-1]) > 1:
            groups.append(table["columns"][:1])
        groups[-1].append(column)
    for columns in filter(None, groups):
        caption = table["caption"] if columns is groups[0] else ""
        html = BeautifulSoup(as_html({"caption": caption, "columns": columns}), "html.parser")
        least, ideal = zip(*map(_widths, columns), strict=True)
        share = min(max(line - sum(least), 0) / max(sum(ideal) - sum(least), 1), 1)
        widths = [low + share * (high - low) for low, high in zip(least, ideal, strict=True)]
        if sum(ideal) > line or not self_sizing:
            html("thead")[0].insert_before(group := Tag(name="colgroup"))
            for width in widths:
                percent = 100 * width / max(line, sum(widths))
                group.append(Tag(name="col", attrs={"style": f"width: {percent:.1f}%"}))
        yield html("table")[0]
