"""Tables as LaTeX, by pandoc, with the digits that the report prints."""

import re
from collections.abc import Mapping

from collinear_utils.display.table_data import TableData
from collinear_utils.render.exports.panels import panels
from collinear_utils.render.pandoc import convert_each

LINE = 86  # characters of small type across the text of a standard article
NEEDS = "% Needs \\usepackage{array,booktabs,calc,longtable}"
# pdfLaTeX takes these only as mathematics: operators, and Greek letters that stand alone.
SIGN = re.compile(r"[\u2190-\u22ff]|(?<![Ͱ-Ͽ])[Α-ω](?![Ͱ-Ͽ])")


def write_latex(tables: Mapping[str, TableData]) -> dict[str, bytes]:
    texts = convert_each([*map(_html, tables.values())], "html", "latex")
    return {
        name: f"{NEEDS}\n{{\\small\n{_standalone(text)}\n}}\n".encode()
        for name, text in zip(tables, texts, strict=True)
    }


def _html(table: TableData) -> str:
    html = "".join(map(str, panels(table, LINE, self_sizing=True)))
    html = html.replace("<wbr/>", "\u200b")  # which pandoc passes on as a place to break
    return SIGN.sub(r"<math><mi>\g<0></mi></math>", html)


def _standalone(text: str) -> str:
    """For a table with no caption, pandoc counts on a counter of its own template."""
    return text.replace(r"\def\LTcaptype{none}", r"\addtocounter{table}{-1}")
