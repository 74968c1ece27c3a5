"""Markdown to HTML, by the parser that nbconvert uses. Formulas are left in <tex-math> elements."""

import re
from html import escape, unescape
from typing import Any

from mistune import HTMLRenderer
from nbconvert.filters.markdown_mistune import MarkdownWithMath, MathBlockParser, MathInlineParser
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

MATHS = "tex-math"
_RULES = ("block_math_tex", "block_math_latex", "inline_math_tex", "inline_math_latex")
# The parser does not look inside a block of HTML, as Jupyter does. Tags and code are passed over.
_IN_HTML = re.compile(
    r"(?s:<(?P<tag>code|pre|script|style)\b.*?</(?P=tag)>|<[a-zA-Z/!][^>]*>)|(?P<maths>"
    + "|".join(MathInlineParser.SPECIFICATION[rule] for rule in (*_RULES, "latex_environment"))
    + ")"
)
_CODE = re.compile(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)")
_ATTACHED = re.compile(_CODE.pattern + r'|\]\((?P<address>attachment:(?:[^()\n"]|\([^()\n]*\))+)\)')
_IN_TABLE_ROW = re.compile(_CODE.pattern + r"|(?P<maths>\$[^\s$`](?:[^$`]*[^\s$`])?\$(?!\d))")


def highlighted(source: str, language: str) -> str:
    try:
        body = highlight(source, get_lexer_by_name(language), HtmlFormatter(nowrap=True))
    except ClassNotFound:
        body = escape(source)
    return f"<pre><code>{body.rstrip()}</code></pre>\n"


class _BlockParser(MathBlockParser):
    def parse_multiline_math(self, m: re.Match[str], state: Any) -> int:
        """Dollars in a code span, such as a column's name, open no formula."""
        start = state.src.rfind("\n", 0, m.start()) + 1
        if any(it.start() < m.start() < it.end() for it in _CODE.finditer(state.src, start)):
            return 0  # the line is then plain prose
        return super().parse_multiline_math(m, state)


class _Renderer(HTMLRenderer):
    def block_code(self, code: str, info: str | None = None) -> str:
        return highlighted(code, (info or "").partition(" ")[0])

    def block_math(self, body: str) -> str:
        return f"<{MATHS} display>{escape(body)}</{MATHS}>"

    def inline_math(self, body: str) -> str:
        return f"<{MATHS}>{escape(body)}</{MATHS}>"

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")

    def block_html(self, html: str) -> str:
        def typeset(found: re.Match[str]) -> str:
            if not found["maths"] or "</" in found[0]:
                return found[0]
            return to_html(unescape(found[0])).strip().removeprefix("<p>").removesuffix("</p>")

        return super().block_html(_IN_HTML.sub(typeset, html))

    def image(self, text: str, url: str, title: Any = None) -> str:
        # Any address will do, as what it points to is embedded only if it is a picture.
        return f'<img src="{escape(unescape(url))}" alt="{re.sub("<.*?>", "", text)}">'


def to_html(markdown: str) -> str:
    # Jupyter writes an attachment's name as it is, and Markdown allows no space in an address.
    markdown = _ATTACHED.sub(
        lambda it: f"](<{it['address']}>)" if it["address"] else it[0], markdown
    )
    markdown = re.sub(
        r"(?m)^ *\|.*", lambda row: _IN_TABLE_ROW.sub(_without_bars, row[0]), markdown
    )
    return MarkdownWithMath(_Renderer(escape=False), _BlockParser()).render(markdown)


def _without_bars(found: re.Match[str]) -> str:
    """A bar in a formula would end its table cell."""
    if not found["maths"]:
        return found[0]
    return found[0].replace(r"\|", r"\Vert ").replace("|", r"\vert ")
