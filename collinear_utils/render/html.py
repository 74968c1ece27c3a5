"""One self-contained HTML file: MathML, an embedded maths font, and no network request."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Template

from collinear_utils.display.markup import code_block, escape_html
from collinear_utils.render.document import TEMPLATES, Document, Writer, pandoc, raw


class HtmlWriter(Writer):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._figures = self._tables = 0

    def source(self, source: str) -> str:
        if not source.strip():
            return ""
        opening = raw("html", '<details class="code"><summary>Code</summary>')
        return f"{opening}\n{code_block(source, 'python')}\n{raw('html', '</details>')}"

    def figure(self, kind: str, image: bytes, about: Mapping[str, Any]) -> str:
        self._figures += 1
        caption = about.get("caption", "")
        slider = (
            f' data-slider="{escape(json.dumps(about["slider"]))}"' if about.get("slider") else ""
        )
        picture = f'<img src="{_data_address(kind, image)}" alt="{escape(caption or "Figure")}">'
        return raw(
            "html",
            f'<figure{slider}><div class="picture">{picture}</div>'
            f"<figcaption><b>Figure {self._figures}.</b> "
            f"{escape_html(caption)}</figcaption></figure>",
        )

    def html(self, html: str) -> str:
        if "<table" not in html:
            return raw("html", html)
        self._tables += 1
        # A caption inside the table would scroll away with it on a phone.
        inside = re.search("(?s)<caption>(.*?)</caption>", html)
        caption = (
            f"<figcaption><b>Table {self._tables}.</b> {inside[1] if inside else ''}</figcaption>"
        )
        table = html.replace(inside[0], "", 1) if inside else html
        return raw(
            "html", f'<figure class="table">{caption}<div class="scroll">{table}</div></figure>'
        )

    def box(self, kind: str, markdown: str) -> str:
        tag = "footer" if kind == "footer" else "section"
        opening, closing = raw("html", f'<{tag} class="{kind}">'), raw("html", f"</{tag}>")
        return f"{opening}\n\n{markdown}\n\n{closing}"


def _data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _page(title: str, content: str, about: Mapping[str, str]) -> str:
    script = (TEMPLATES / "slider.js").read_text("utf-8") if "data-slider" in content else ""
    font = (TEMPLATES / "stix-two-math.woff2").read_bytes() if "<math" in content else b""
    return Template((TEMPLATES / "page.html.j2").read_text("utf-8"), autoescape=True).render(
        title=title,
        content=content,
        about=json.dumps(about),
        style=(TEMPLATES / "page.css").read_text("utf-8"),
        font=font and _data_address("font/woff2", font),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def write_html(document: Document, path: Path) -> None:
    template = f"--template={TEMPLATES / 'body.html'}"
    options = "--mathml", "--toc", "--toc-depth=2", "--embed-resources", template
    content = HtmlWriter(document).convert("html5", *options)
    title = document.title or document.name
    about = {"title": title, "headline": document.headline}
    path.write_text(_page(title, content, about), "utf-8", newline="\n")


def index_page(reports: Mapping[str, Mapping[str, str]]) -> str:
    """`reports` maps each name to what `read_about` gives."""
    entries = [
        f"## [{about['title']}]({quote(name)}.html)\n\n{about['headline']}\n\n"
        f"[HTML]({quote(name)}.html) · [PDF]({quote(name)}.pdf) · [Notebook]({quote(name)}.ipynb)"
        for name, about in reports.items()
    ]
    title = "Regression with collinear predictors"
    lead = "Each study's main finding, as computed when it was last built."
    body = pandoc("\n\n".join([f"# {title}", lead, *entries]), "html5", "--mathml")
    return _page(title, f'<main class="index">{body}</main>', {})
