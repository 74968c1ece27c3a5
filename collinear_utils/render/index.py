"""The page that lists a folder's reports, each with its finding and its picture."""

import re
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bs4 import BeautifulSoup

from collinear_utils.render.document import markdown_element
from collinear_utils.render.html import page, typeset
from collinear_utils.render.prose import Editor
from collinear_utils.render.publish import is_ours, publish
from collinear_utils.render.recognise import INDEX, outline_of, read_about

# The lead figure, or else the first.
THUMBNAILS = (r'<figure class="lead".*?<img src="([^"]+)"', r'class="picture".*?<img src="([^"]+)"')


def write_index(outline: Mapping[str, Any], scratch: Path) -> None:
    """List those of the outline's reports that are in the folder that is `locked`."""
    index = scratch.parent / INDEX
    content = _index_page(outline, index.parent)
    if not index.is_file() or index.read_bytes() != content:
        publish({INDEX: content}, scratch, {})


def refresh_index(scratch: Path) -> None:
    """If the folder has an index of ours, bring its entries up to date."""
    if is_ours(index := scratch.parent / INDEX):
        write_index(outline_of(index), scratch)


def _index_page(outline: Mapping[str, Any], folder: Path) -> bytes:
    editor = Editor(folder)

    def prose(markdown: str) -> str:
        return str(markdown_element(markdown, editor).html)

    parts = [prose(outline["about"])]
    for title, names in outline["sections"]:
        reports = {name: read_about(folder / f"{name}.html") for name in names}
        entries = [
            _entry(folder / f"{name}.html", about["title"], prose(about["headline"]))
            for name, about in reports.items()
            if about
        ]
        parts += [f"<h2>{escape(title)}</h2>"] * bool(title and entries) + entries
    body = BeautifulSoup("\n".join(parts), "html.parser")
    for link in body.select('a[href^="#"]'):  # a headline's link into its own report
        entry = link.find_parent("article")
        link["href"] = f"{entry('a')[0]['href'] if entry else ''}{link['href']}"
    editor.finish([body], None)
    heading = f"<h1>{escape(outline['title'])}</h1>"
    return page(outline, heading=heading, content=typeset(body, editor.formulas), kind="index")


def _entry(report: Path, title: str, headline: str) -> str:
    name, text = quote(report.stem), report.read_text("utf-8", "replace")
    found = next(filter(None, (re.search(pattern, text) for pattern in THUMBNAILS)), None)
    picture = found and (
        f'<a class="thumbnail" href="{name}.html" tabindex="-1" aria-hidden="true">'
        f'<img src="{found[1]}" alt=""></a>'
    )
    return (
        f'<article><div><h3><a href="{name}.html">{escape(title)}</a></h3>{headline}'
        f'<p class="formats"><a href="{name}.html">HTML</a> · <a href="{name}.pdf">PDF</a> · '
        f'<a href="{name}.ipynb">Notebook</a></p></div>{picture or ""}</article>'
    )
