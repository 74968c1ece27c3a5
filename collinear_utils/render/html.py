"""One self-contained HTML file: MathML, an embedded maths font, and no network request."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from copy import copy
from html import escape
from typing import Any
from urllib.parse import quote

from bs4 import BeautifulSoup, Tag
from jinja2 import Template

from collinear_utils.display.markup import escape_html
from collinear_utils.display.table_data import as_html, row_count, short_view
from collinear_utils.render.document import (
    TEMPLATES,
    Code,
    Document,
    Element,
    Figure,
    Prose,
    Tabular,
)
from collinear_utils.render.markdown import MATHS, highlighted
from collinear_utils.render.maths import Formula
from collinear_utils.render.prose import TOP, data_address
from collinear_utils.render.recognise import INDEX

BOXES = {"answer": "section", "footer": "footer"}


def write_html(document: Document, name: str = "", *, indexed: bool = False) -> bytes:
    """The page links to NAME.pdf beside it, and if it is `indexed`, to the index."""
    formulas = document.formulas
    title = f'<h1 id="{TOP}">{escape(document.title)}</h1>'
    return page(
        {"title": document.title, "headline": document.headline, "indexed": indexed},
        pdf=name and f"{quote(name)}.pdf",
        index=INDEX if indexed else "",
        heading=typeset(document.heading, formulas) if document.heading else title,
        contents=_contents(document),
        content="\n".join(_element(element, formulas) for element in document.elements),
    )


def _caption(label: str, words: str, tag: str = "figcaption") -> str:
    return label and f"<{tag}><b>{label}.</b> {escape_html(words)}</{tag}>"


def _id(element: Figure | Tabular) -> str:
    return element.anchor and f' id="{escape(element.anchor)}"'


def _figure(figure: Figure) -> str:
    slider, width = figure.slider, figure.width
    data = f' data-slider="{escape(json.dumps(slider))}"' if slider else ""
    address, words = data_address(figure.kind, figure.image), escape(figure.caption or "Figure")
    # A figure of the PDF's width just fills the column, and a smaller one keeps that scale.
    cap = f' style="--width:{1.13 * width:.0f}px"' if isinstance(width, int | float) else ""
    return (
        f"""<figure{' class="lead"' * figure.lead}{_id(figure)}{data}>"""
        f'<div class="frame"><div class="picture"{cap}><img src="{address}" alt="{words}"></div>'
        "</div>"
        f"{_caption(figure.label, figure.caption)}</figure>"
    )


def _table(element: Tabular) -> str:
    # A caption inside the table would scroll away with it on a phone.
    table, words = element.table | {"caption": ""}, element.table["caption"]
    above = _caption(element.label, words)
    body = f'<div class="scroll">{as_html(short_view(table))}</div>'
    if "shown" in table:
        rows, whole = row_count(table), f'<div class="scroll">{as_html(table)}</div>'
        if table["shown"]:
            summary = f"<summary>{len(table['shown']):,} of {rows:,} rows. Show all</summary>"
        else:
            summary, above, body = _caption(element.label, words, "summary"), "", ""
        body += f'<details class="fold">{summary}{whole}</details>'
    return f'<figure class="table"{_id(element)}>{above}{body}</figure>'


def _element(element: Element, formulas: Sequence[Formula]) -> str:
    match element:
        case Code(source):
            code = highlighted(source, "python")
            return f'<details class="code"><summary>Code</summary>{code}</details>'
        case Figure():
            return _figure(element)
        case Tabular():
            return _table(element)
        case Prose(html, "output"):
            html = copy(html)
            for inside in html.select("table > caption[data-label]"):
                above = _caption(str(inside["data-label"]), " ".join(inside.get_text().split()))
                inside.find_parents("table")[0].insert_before(BeautifulSoup(above, "html.parser"))
                inside.decompose()
            return typeset(html, formulas)
        case Prose(html, role):
            body = typeset(html, formulas)
            return f'<{tag} class="{role}">{body}</{tag}>' if (tag := BOXES.get(role)) else body


def typeset(html: Tag, formulas: Sequence[Formula]) -> str:
    html = copy(html)
    for element in html(MATHS):
        mathml = formulas[int(str(element["n"]))].mathml
        element.replace_with(BeautifulSoup(mathml, "html.parser"))
    for table in html("table"):
        table.wrap(Tag(name="div", attrs={"class": "scroll"}))
    return str(html)


def _contents(document: Document) -> list[dict[str, Any]]:
    """Headings down to the second level, each with its id, its level and its words as HTML."""
    prose = [it.html for it in document.elements if isinstance(it, Prose) and it.role != "output"]
    entries = []
    for heading in (copy(each) for html in prose for each in html(["h1", "h2"], id=True)):
        for link in heading("a"):
            link.unwrap()
        entry = {"id": heading["id"], "inner": heading.name == "h2" and not document.heading}
        heading.name, heading.attrs = "span", {}
        entries.append(entry | {"words": typeset(heading, document.formulas)})
    return entries


def page(about: Mapping[str, Any], *, heading: str, content: str, **more: Any) -> bytes:
    script = (TEMPLATES / "page.js").read_text("utf-8")
    font = (TEMPLATES / "stix-two-math.woff2").read_bytes() if "<math" in heading + content else b""
    page = Template((TEMPLATES / "page.html.j2").read_text("utf-8"), autoescape=True).render(
        title=about["title"],
        heading=heading,
        content=content,
        about=json.dumps(about, sort_keys=True),
        style=(TEMPLATES / "page.css").read_text("utf-8"),
        font=font and data_address("font/woff2", font),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **more,
    )
    return page.encode()
