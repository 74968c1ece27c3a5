"""A document for formats that cannot fold: what is folded moves to an appendix."""

from dataclasses import replace
from html import escape

from bs4 import BeautifulSoup

from collinear_utils.display.table_data import row_count, short_view
from collinear_utils.render.document import Code, Document, Element, Prose, Tabular


def on_paper(document: Document) -> Document:
    """Without code, and with a pointer in the place of each table that moved."""
    *body, footer = (it for it in document.elements if not isinstance(it, Code))
    elements: list[Element] = []
    appendix: list[Element] = []
    for element in body:
        if not (isinstance(element, Tabular) and "shown" in element.table):
            elements.append(element)
            continue
        table, label = element.table, element.label
        whole = replace(element, anchor=element.anchor or f"whole-{label.replace(' ', '-')}")
        appendix.append(whole)
        link = f'<a href="#{whole.anchor}">in the appendix</a>'
        if table["shown"]:
            elements.append(Tabular(short_view(table), label=label))
            words = f"{len(table['shown']):,} of {row_count(table):,} rows; all are {link}."
        else:
            words = f"<strong>{label}</strong> is {link}. {escape(table['caption'])}"
        elements.append(_prose(f"<p>{words}</p>", "pointer"))
    if appendix:
        tag = "h2" if document.heading else "h1"
        appendix.insert(0, _prose(f"<{tag}>Appendix: tables in full</{tag}>"))
    return replace(document, elements=[*elements, *appendix, footer])


def _prose(html: str, role: str = "") -> Prose:
    return Prose(BeautifulSoup(html, "html.parser"), role)
