"""The PDF, through pandoc and Typst. Tables and captions reach Typst as data, never as markup."""

import base64
import json
import re
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from pathlib import Path
from textwrap import shorten
from typing import Any

import typst
from bs4 import Tag

from collinear_utils.display.table_data import TableData, as_html
from collinear_utils.errors import NotebookError
from collinear_utils.render.document import (
    SVG,
    TEMPLATES,
    Document,
    Element,
    Figure,
    Prose,
    Tabular,
)
from collinear_utils.render.fonts import fonts, missing_fonts
from collinear_utils.render.foreign_tables import label_of, plain_tables, table_data
from collinear_utils.render.markdown import MATHS
from collinear_utils.render.maths import as_typst
from collinear_utils.render.pandoc import SEAM, convert_each
from collinear_utils.render.paper import on_paper
from collinear_utils.render.prose import HEADINGS, TOP

BOXES = ("answer", "footer", "pointer")
NO_LINKS = "#let link(..parts) = parts.pos().last()"
PLACE = SEAM.replace("seam", "place")  # followed by a number, it stands for a piece of Typst


def write_pdf(document: Document) -> tuple[bytes, list[str]]:
    """The file, and a warning for each thing that is marked in it as missing."""
    with tempfile.TemporaryDirectory() as folder:
        writer = _Writer(on_paper(document), Path(folder))
        return writer.write(), writer.warnings + missing_fonts(_all_text(document))


def _all_text(document: Document) -> str:
    texts = [document.title]
    for element in document.elements:
        match element:
            case Figure(kind, image, caption):
                texts += [caption, image.decode() if kind == SVG else ""]
            case Tabular(table):
                texts.append(as_html(table))
            case Prose(html):
                texts.append(html.get_text())
    return "".join(texts)


class _Writer:
    """pandoc converts the prose. What it would get wrong is set aside as pieces, ready in Typst."""

    def __init__(self, document: Document, folder: Path) -> None:
        self.warnings: list[str] = []
        self._document, self._folder, self._files = document, folder, 0
        self._formulas = as_typst(document.formulas)
        self._pieces: list[tuple[str, str]] = []  # the Typst, and what to call it if it fails
        self._template = (TEMPLATES / "page.typ").read_text("utf-8")

    def write(self) -> bytes:
        document = self._document
        heading = copy(document.heading) or Tag(name="p")
        heading.name, heading.attrs = "p", {}
        if not document.heading:
            heading.string = document.title
        html = [self._prose(heading), *map(self._element, document.elements)]
        texts = convert_each(html, "html-auto_identifiers", "typst-smart")
        try:
            return self._compile(self._source(texts))
        except typst.TypstError:  # find out what is to blame, and do without it
            self._pieces = [(self._sound(*piece), "") for piece in self._pieces]
            texts = [self._sound(text, f"the text: {text}") for text in map(self._filled, texts)]
        with suppress(typst.TypstError):
            return self._compile(self._source(texts))
        self.warnings.append("The PDF's links are plain text, as one of them could not be placed")
        try:
            return self._compile(f"{NO_LINKS}\n{self._source(texts)}")
        except typst.TypstError as error:
            raise NotebookError(f"The PDF could not be typeset: {error}") from None

    def _source(self, texts: list[str]) -> str:
        title, *rest = map(self._filled, texts)
        plain = self._json(self._document.title)
        parts = [f"#show: report.with({plain})[{title}]", f"#metadata(none) <{TOP}>"]
        opening = 0  # the contents follow the answer box and the lead figure
        for element, text in zip(self._document.elements, rest, strict=True):
            role = element.role if isinstance(element, Prose) else ""
            if isinstance(element, Figure | Tabular) and element.anchor:
                text = f"#block(sticky: true, below: 0pt)[#metadata(none)<{element.anchor}>]{text}"
            parts.append(f"#{role}[\n{text}\n]" if role in BOXES else text)
            if role == "answer" or (isinstance(element, Figure) and element.lead):
                opening = len(parts)
        parts.insert(opening or 2, "#contents")
        return "\n\n".join(parts)

    def _filled(self, text: str) -> str:
        return re.sub(rf"{PLACE}(\d+)x", lambda found: self._pieces[int(found[1])][0], text)

    def _compile(self, source: str) -> bytes:
        (path := self._folder / "report.typ").write_text(f"{self._template}\n{source}", "utf-8")
        return bytes(typst.compile(str(path), font_paths=fonts()))

    def _sound(self, source: str, what: str) -> str:
        """`source` if it compiles by itself, else a mark."""
        try:
            self._compile(f"{NO_LINKS}\n{source}")
        except typst.TypstError:
            self.warnings.append(words := shorten(f"The PDF could not show {what}", 300))
            return f"#highlight(raw({self._json(f'[{words}]')}));"
        return source

    def _place(self, source: str, what: str) -> str:
        self._pieces.append((source, what))
        return f"{PLACE}{len(self._pieces) - 1}x"

    def _save(self, kind: str, content: bytes) -> str:
        self._files += 1
        name = f"{self._files}.{kind.rpartition('/')[2].removesuffix('+xml')}"
        (self._folder / name).write_bytes(content)
        return name

    def _json(self, data: str | Mapping[str, Any]) -> str:
        return f'json("{self._save("json", json.dumps(data).encode())}")'

    def _element(self, element: Element) -> str:
        match element:
            case Figure(kind, image, caption, label=label):
                file = self._save(kind, image)
                data = self._json({"file": file, "caption": caption, "label": label})
                return f"<p>{self._place(f'#picture({data})', f'a figure. {caption}'.strip())}</p>"
            case Tabular(table, label=label):
                return f"<p>{self._table(table, label)}</p>"
            case Prose(html, role):
                return self._prose(copy(html), as_data=role == "output")
        return ""

    def _table(self, table: TableData, label: str) -> str:
        def breakable(text: str) -> str:
            # A long name wraps, at an underscore if it can, before its table is cut into panels.
            text = re.sub(r"\S{25,}", lambda name: name[0].replace("_", "_\u200b"), text)
            return re.sub(r"([^\s\u200b]{36})(?=\S{3})", "\\1\u200b", text)

        columns = [
            {
                "heading": breakable(column["heading"]),
                "cells": [*map(breakable, column["cells"])],
                "numeric": column["numeric"],
            }
            for column in table["columns"]
        ]
        data = self._json({"caption": table["caption"], "label": label, "columns": columns})
        return self._place(f"#data-table({data});", f"a table. {table['caption']}".strip())

    def _prose(self, html: Tag, *, as_data: bool = False) -> str:
        for style in html("style"):
            style.decompose()
        for table in plain_tables(html) if as_data else ():
            table.replace_with(self._table(table_data(table), label_of(table)))
        for element in html(MATHS):
            n = int(str(element["n"]))
            typed = self._document.formulas[n].typed
            element.replace_with(self._place(self._formulas[n], f"the formula: {typed}"))
        for image in html(["img", "svg"]):
            image.replace_with(self._inline_picture(image))
        for heading in html(HEADINGS) if self._document.heading else ():
            heading.name = f"h{int(heading.name[1]) - 1}"
        for element in html(id=True):
            if element.name not in HEADINGS:  # pandoc loses the label of an empty anchor
                name = str(element.attrs.pop("id"))
                if element.name in ("a", "span", "div", "p") and re.fullmatch(r"[\w-]+", name):
                    element.insert(0, self._place(f"#metadata(none)<{name}>", "an anchor"))
            element.attrs.pop("name", None)
        return str(html)

    def _inline_picture(self, image: Tag) -> str:
        if image.name == "svg":
            image["xmlns"] = "http://www.w3.org/2000/svg"
            kind, content = SVG, str(image).replace("viewbox=", "viewBox=").encode()
        else:
            kind, _, encoded = str(image["src"]).removeprefix("data:").partition(";base64,")
            content = base64.b64decode(encoded)
        sizes = {"width": "auto", "height": "auto"}
        for side in sizes:
            given = f"{side}:{image.get(side, '')};{image.get('style', '')}"
            if found := re.findall(rf"(?<![\w-]){side}: *(\d+(?:\.\d+)?)(%|px|(?=;))", given):
                amount, unit = found[-1]
                sizes[side] = f"{amount}%" if unit == "%" else f"{0.75 * float(amount)}pt"
        call = f'#inline-picture("{self._save(kind, content)}", {", ".join(sizes.values())});'
        return self._place(call, f"a picture. {image.get('alt', '')}".strip())
