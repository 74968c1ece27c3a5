"""The report as a Word file, by pandoc, with Word's own tables and equations."""

import base64
import io
import re
import tempfile
from collections.abc import Sequence
from copy import copy
from html import escape
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from bs4 import BeautifulSoup, Script, Tag

from collinear_utils.display.table_data import TableData
from collinear_utils.render.document import SVG, Document, Element, Figure, Prose, Tabular
from collinear_utils.render.exports.panels import panels
from collinear_utils.render.exports.png import write_png
from collinear_utils.render.foreign_tables import label_of, plain_tables, table_data
from collinear_utils.render.markdown import MATHS
from collinear_utils.render.maths import Formula
from collinear_utils.render.pandoc import pandoc
from collinear_utils.render.paper import on_paper
from collinear_utils.render.prose import TOP, data_address

LINE = 96  # characters of a table's type across the page
WIDEST = 576  # CSS pixels: six inches
OPENERS = {")": "(", "]": "[", "|": "|", "}": "{"}
# Words, optional arguments and brackets that have a size already are each passed over whole.
TOKEN = re.compile(
    r"\\(?:text[a-z]*|mbox|begin\{array\})\s*\{[^{}]*\}|\\(?:sqrt|\\|x[a-z]+arrow)\[[^]]*\]"
    r"|\\(?:left|right|middle|[bB]igg?[lrm]?)\s*[][()|]|\\[a-zA-Z]+|\\?.",
    re.DOTALL,
)
# Half-points, for pandoc's styles. It has no option for them, and sets tables in 12 points.
SIZES = {"Normal": 21, "Compact": 17, "Caption": 18, "VerbatimChar": 18, "Title": 40}


def write_word(document: Document) -> bytes:
    document = on_paper(document)
    body = "\n".join(_element(element, document.formulas) for element in document.elements)
    html = f'<head><title>{escape(document.title)}</title></head><a id="{TOP}"></a>{body}'
    shift = f"--shift-heading-level-by={-bool(document.heading)}"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.docx")
        pandoc(html, "html-auto_identifiers", "docx", shift, "--sandbox", f"--output={path}")
        return _resized(path)


def _element(element: Element, formulas: Sequence[Formula]) -> str:
    match element:
        case Figure(kind, image, caption, width=width, anchor=anchor, label=label):
            picture = _picture(kind, image, min(width or WIDEST, WIDEST), caption)
            below = label and f"<figcaption><b>{label}.</b> {escape(caption)}</figcaption>"
            html = f"<figure>{picture}{below}</figure>"
        case Tabular(table, anchor, label):
            html = _table(table, label)
        case Prose(prose, role):
            html, anchor = _prose(copy(prose), formulas, as_data=role == "output"), ""
    return f'<div id="{anchor}">{html}</div>' if anchor else html


def _picture(kind: str, image: bytes, width: object, words: object) -> str:
    if not (png := write_png(kind, image)):
        return "<code>[Could not show a picture]</code>"
    size = f' width="{escape(str(width))}"' if width else ""
    return f'<img src="{data_address("image/png", png)}" alt="{escape(str(words))}"{size}>'


def _table(table: TableData, label: str) -> str:
    caption = f"{label}. {table['caption']}" if label else table["caption"]
    return "".join(map(str, panels(table | {"caption": caption}, LINE)))


def _prose(html: Tag, formulas: Sequence[Formula], *, as_data: bool) -> str:
    for table in plain_tables(html) if as_data else ():
        table.replace_with(BeautifulSoup(_table(table_data(table), label_of(table)), "html.parser"))
    for element in html(MATHS):
        formula = formulas[int(str(element["n"]))]
        script = Tag(name="script", attrs={"type": "math/tex" + "; mode=display" * formula.display})
        script.append(Script(_paired(formula.tex).replace("</", "< /")))
        element.replace_with(script)
    for image in html("img", src=re.compile(re.escape(f"data:{SVG}"))):
        content = base64.b64decode(str(image["src"]).partition(",")[2])
        picture = _picture(SVG, content, image.get("width"), image.get("alt", ""))
        image.replace_with(BeautifulSoup(picture, "html.parser"))
    # pandoc sets the items of a tight list in the style of a table's cells.
    for item in html("li"):
        if not item(["p", "ul", "ol", "pre"]):
            item.name = "p"
            item.wrap(Tag(name="li"))
    return str(html)


def _paired(tex: str) -> str:
    """With \\left and \\right on each pair of brackets, as LibreOffice cannot read a lone one."""
    # It also takes the accent of \bar for an acute one.
    tokens = [r"\overline" if token == r"\bar" else token for token in TOKEN.findall(tex)]
    opened: list[int] = []
    for i, token in enumerate(tokens):
        if opened and tokens[opened[-1]] == OPENERS.get(token):
            first = opened.pop()
            if token != "}" and tokens[first - 1] not in "^_":
                tokens[first], tokens[i] = rf"\left{tokens[first]}", rf"\right{token}"
        elif token in OPENERS.values():
            opened.append(i)
        elif token in ("}", "&", r"\\") or token.startswith((r"\left", r"\right")):
            opened.clear()  # no pair may reach across these
    return "".join(tokens)


def _resized(path: Path) -> bytes:
    def resize(style: re.Match[str]) -> str:
        rest = re.sub(r"<w:sz(Cs)? [^>]*>", "", style[0]).removesuffix("</w:style>")
        size = f'<w:sz w:val="{SIZES[style[1]]}"/></w:rPr>'
        sized = rest.replace("</w:rPr>", size) if "</w:rPr>" in rest else f"{rest}<w:rPr>{size}"
        return f"{sized}</w:style>"

    pattern = rf'(?s)<w:style [^>]*w:styleId="({"|".join(SIZES)})".*?</w:style>'
    with ZipFile(path) as old, ZipFile(buffer := io.BytesIO(), "w", ZIP_DEFLATED) as new:
        for entry in old.infolist():
            content = old.read(entry)
            if entry.filename == "word/styles.xml":
                content = re.sub(pattern, resize, content.decode()).encode()
            new.writestr(entry, content)
    return buffer.getvalue()
