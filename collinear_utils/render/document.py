"""An executed notebook as one Markdown document, with raw blocks for the format being written."""

import base64
import re
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any

import pypandoc
from nbconvert import TemplateExporter
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from collinear_utils.display.markup import KEY, code, code_block
from collinear_utils.errors import NotebookError
from collinear_utils.render.parameters import INJECTED, has_tag
from collinear_utils.render.recognise import marked

TEMPLATES = Path(__file__).parent / "templates"
READER = (
    "commonmark+pipe_tables+tex_math_dollars+raw_attribute+gfm_auto_identifiers+smart+strikeout"
)
IMAGES = ("image/svg+xml", "image/png", "image/jpeg")
PACKAGES = (
    "collinear-utils",
    "numpy",
    "scipy",
    "pandas",
    "numba",
    "statsmodels",
    "scikit-learn",
    "papermill",
)


@dataclass(frozen=True)
class Document:
    notebook: NotebookNode
    name: str
    parameters: Mapping[str, Any]
    folder: Path  # where images in Markdown cells are looked for

    @property
    def title(self) -> str | None:
        """The only top-level heading, if the notebook opens with it."""
        prose = [c.source for c in self.notebook.cells if c.cell_type == "markdown"]
        headings = re.findall(r"^# (.+)", re.sub(r"(?s)```.*?```", "", "\n".join(prose)), re.M)
        first = self.notebook.cells[0].source if self.notebook.cells else ""
        return headings[0] if len(headings) == 1 and first.startswith(f"# {headings[0]}") else None

    @property
    def headline(self) -> str:
        return next((about["headline"] for about in marked(self.notebook, "answer")), "")

    @property
    def footer(self) -> str:
        settings = [
            code(f"{name}={_without_folders(name, value)!r}")
            for name, value in self.parameters.items()
            if name != "seed" and value not in ("", [], None) and value is not False
        ]
        hashes = [code(about["data_hash"]) for about in marked(self.notebook, "record")]
        versions = [f"Python {python_version()}", *(f"{name} {version(name)}" for name in PACKAGES)]
        seed = [code(self.parameters["seed"])] if "seed" in self.parameters else []
        parts = {"Parameters": settings, "Seed": seed, "Data SHA-256": hashes, "Versions": versions}
        return " ".join(
            f"**{name}:** {', '.join(items)}." for name, items in parts.items() if items
        )


def _without_folders(name: str, value: Any) -> Any:
    is_path = isinstance(value, str) and (name == "file" or Path(value).is_absolute())
    return Path(value).name if is_path else value


class Writer(ABC):
    """One output format. Each method returns Markdown."""

    def __init__(self, document: Document) -> None:
        self.document = document

    @abstractmethod
    def source(self, source: str) -> str: ...
    @abstractmethod
    def figure(self, kind: str, image: bytes, about: Mapping[str, Any]) -> str: ...
    @abstractmethod
    def html(self, html: str) -> str: ...
    @abstractmethod
    def box(self, kind: str, markdown: str) -> str:
        """`kind` is "answer" or "footer"."""

    def output(self, output: NotebookNode) -> str:
        data, about = output.get("data", {}), output.get("metadata", {}).get(KEY, {})
        if about.get("role") == "answer":
            return self.box("answer", data["text/markdown"])
        if about.get("role"):
            return ""
        for kind in IMAGES:
            if kind in data:
                image = data[kind].encode() if kind == IMAGES[0] else base64.b64decode(data[kind])
                return self.figure(kind, image, about)
        if "text/markdown" in data:
            return str(data["text/markdown"])
        if "text/html" in data:
            return self.html(data["text/html"])
        if "text/latex" in data:
            return str(data["text/latex"])
        text = strip_ansi(output.get("text", data.get("text/plain", ""))).rstrip()
        # A plotting call that ends a cell leaves its return value behind.
        return "" if re.match(r"\[?<(Axes|matplotlib|seaborn)|Text\(|$", text) else code_block(text)

    def markdown(self) -> str:
        exporter = TemplateExporter(
            raw_template=(TEMPLATES / "document.md.j2").read_text("utf-8"),
            filters={"source": self.source, "output": self.output, "attached": _attached},
        )
        notebook = NotebookNode(
            self.document.notebook | {"cells": _shown(self.document.notebook.cells)}
        )
        body, _ = exporter.from_notebook_node(notebook)
        return f"{body}\n\n{self.box('footer', self.document.footer)}\n"

    def convert(self, to: str, *options: str, folder: Path | None = None) -> str:
        document, markdown = self.document, self.markdown()
        if document.title:
            markdown = markdown.replace(f"# {document.title}", "", 1)
        title = f"--metadata=title:{document.title or document.name}"
        return pandoc(
            markdown, to, title, f"--resource-path={document.folder}", *options, folder=folder
        )


def _shown(cells: Sequence[NotebookNode]) -> list[NotebookNode]:
    """Without the parameters, which the footer lists, or sections that had nothing to say."""
    hidden = {
        i for i, cell in enumerate(cells) if has_tag(cell, "parameters") or has_tag(cell, INJECTED)
    }
    for i, cell in enumerate(cells[:-1]):
        if has_tag(cell, "if-output") and not cells[i + 1].get("outputs"):
            hidden |= {i, i + 1}
    shown: list[NotebookNode] = []
    for cell in (cell for i, cell in enumerate(cells) if i not in hidden):
        # Code that shows nothing shares the next cell's fold.
        if shown and shown[-1].cell_type == cell.cell_type == "code" and not shown[-1].outputs:
            cell = NotebookNode(cell | {"source": f"{shown.pop().source}\n\n{cell.source}"})
        shown.append(cell)
    return shown


def _attached(cell: NotebookNode) -> str:
    source = str(cell.source)
    for name, bundle in cell.get("attachments", {}).items():
        for kind, data in bundle.items():
            source = source.replace(f"attachment:{name}", f"data:{kind};base64,{data}")
    return source


def raw(kind: str, content: str) -> str:
    return code_block(content, f"{{={kind}}}")


def pandoc(
    text: str, to: str, *options: str, reader: str = READER, folder: Path | None = None
) -> str:
    command = [
        pypandoc.get_pandoc_path(),
        "-f",
        reader,
        "-t",
        to,
        "--wrap=none",
        "--fail-if-warnings",
    ]
    done = subprocess.run(
        [*command, *options], input=text, capture_output=True, encoding="utf-8", cwd=folder
    )
    if done.returncode:
        raise NotebookError(f"The notebook's text could not be typeset:\n{done.stderr.strip()}")
    return done.stdout
