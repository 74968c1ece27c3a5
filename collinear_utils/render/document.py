"""An executed notebook as a list of elements, which the writer of each format takes in turn."""

import base64
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any

from bs4 import BeautifulSoup, Tag
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from PIL import Image

from collinear_utils.display.markup import KEY, code
from collinear_utils.display.table_data import TableData
from collinear_utils.render import home
from collinear_utils.render.markdown import to_html
from collinear_utils.render.maths import Formula
from collinear_utils.render.parameters import INJECTED, declared, has_tag
from collinear_utils.render.prose import TOP, Editor, curl_quotes
from collinear_utils.render.recognise import marked

TEMPLATES = Path(__file__).parent / "templates"
SVG = "image/svg+xml"
IMAGES = (SVG, "image/png", "image/jpeg", "image/gif")
SCRIPTED = ("application/javascript", "application/vnd.")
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
class Prose:
    html: BeautifulSoup
    role: str = ""  # "answer", "footer", or "output" for HTML that another library made


@dataclass(frozen=True)
class Code:
    source: str


@dataclass(frozen=True)
class Figure:
    kind: str
    image: bytes
    caption: str = ""
    slider: Mapping[str, Any] | None = None
    width: float | None = None  # in CSS pixels, where it is known
    anchor: str = ""
    lead: bool = False
    label: str = ""  # such as "Figure 2"; none without a caption


@dataclass(frozen=True)
class Tabular:
    table: TableData
    anchor: str = ""
    label: str = ""  # such as "Table 2"; none unless it has a caption or a fold


Element = Prose | Code | Figure | Tabular


@dataclass(frozen=True)
class Document:
    title: str  # plain text
    heading: Tag | None  # the only top-level heading, if the notebook opens with it
    headline: str  # Markdown
    elements: list[Element]
    formulas: list[Formula]
    warnings: list[str] = field(default_factory=list)
    files: set[Path] = field(default_factory=set)  # pictures that Markdown cells name


def read_document(notebook: NotebookNode, name: str, folder: Path) -> Document:
    """`folder` is where the notebook ran."""
    editor = Editor(folder)
    elements = [element for cell in _shown(notebook.cells) for element in _elements(cell, editor)]
    elements.append(markdown_element(_footer(notebook), editor, role="footer"))
    fragments = [element.html for element in elements if isinstance(element, Prose)]
    tops = [heading for fragment in fragments for heading in fragment("h1")]
    opens = len(tops) == 1 and isinstance(elements[0], Prose) and elements[0].html.find() is tops[0]
    anchors = [it.anchor for it in elements if isinstance(it, Figure | Tabular) and it.anchor]
    editor.finish(fragments, tops[0] if opens else None, anchors)
    heading = tops[0].extract() if opens else None
    answer: Mapping[str, str] = next(marked(notebook, "answer"), {})
    if answer.get("title"):
        heading = Tag(name="h1", attrs={"id": TOP})
        heading.string = answer["title"]
    title = " ".join(heading.get_text().split()) if heading else name
    return Document(
        title,
        heading,
        answer.get("headline", ""),
        list(_labelled(_lead_first(elements))),
        editor.formulas,
        editor.warnings,
        editor.files,
    )


def _lead_first(elements: list[Element]) -> list[Element]:
    """The first figure that is marked as the lead moves under the answer box, or else the title."""
    lead = next((it for it in elements if isinstance(it, Figure) and it.lead), None)
    if lead is None:
        return elements
    rest = [
        replace(it, lead=False) if isinstance(it, Figure) else it
        for it in elements
        if it is not lead
    ]
    boxes = (i + 1 for i, it in enumerate(rest) if isinstance(it, Prose) and it.role == "answer")
    place = next(boxes, 0)
    return [*rest[:place], lead, *rest[place:]]


def _labelled(elements: list[Element]) -> Iterator[Element]:
    """Numbered once, so that every format agrees. Other libraries' captions count too."""
    numbers: Counter[str] = Counter()

    def label(kind: str) -> str:
        numbers[kind] += 1
        return f"{kind} {numbers[kind]}"

    for element in elements:
        match element:
            case Figure(caption=caption) if caption:
                element = replace(element, label=label("Figure"))
            case Tabular(table) if table["caption"] or "shown" in table:
                element = replace(element, label=label("Table"))
            case Prose(html, "output"):
                for inside in html.select("table > caption"):
                    if inside.get_text(strip=True):
                        inside["data-label"] = label("Table")
        yield element


def markdown_element(
    markdown: str, editor: Editor, attachments: Any = None, *, role: str = ""
) -> Prose:
    html = editor.fragment(to_html(markdown), attachments or {})
    curl_quotes(html)
    return Prose(html, role)


def _about(output: NotebookNode) -> Mapping[str, Any]:
    return dict(output.get("metadata", {}).get(KEY, {}))


def _outputs(cell: NotebookNode) -> list[NotebookNode]:
    """Without those that repeat, for Jupyter's sake, what a report shows elsewhere."""
    outputs = cell.get("outputs", [])
    return [output for output in outputs if _about(output).get("role") in (None, "answer")]


def _shown(cells: Sequence[NotebookNode]) -> list[NotebookNode]:
    """Without the parameters, which the footer lists, or sections that had nothing to say."""
    tags = ("parameters", INJECTED, home.TAG)
    hidden = {i for i, cell in enumerate(cells) if any(has_tag(cell, tag) for tag in tags)}
    for i, cell in enumerate(cells[:-1]):
        if has_tag(cell, "if-output") and not _outputs(cells[i + 1]):
            hidden |= {i, i + 1}
    shown: list[NotebookNode] = []
    for cell in (cell for i, cell in enumerate(cells) if i not in hidden and cell.source.strip()):
        # Code that shows nothing shares the next cell's fold.
        if shown and shown[-1].cell_type == cell.cell_type == "code" and not _outputs(shown[-1]):
            cell = NotebookNode(cell | {"source": f"{shown.pop().source}\n\n{cell.source}"})
        shown.append(cell)
    return shown


def _elements(cell: NotebookNode, editor: Editor) -> Iterator[Element]:
    if cell.cell_type == "markdown":
        yield markdown_element(cell.source, editor, cell.get("attachments"))
    elif cell.cell_type == "raw":
        yield _preformatted(cell.source)
    else:
        yield Code(cell.source)
        for output in _outputs(cell):
            yield from _output_elements(output, editor)


def _output_elements(output: NotebookNode, editor: Editor) -> Iterator[Element]:
    data, about = output.get("data", {}), _about(output)
    if about.get("role") == "answer":
        if about["markdown"]:
            yield markdown_element(about["markdown"], editor, role="answer")
    elif "parts" in about:
        for part in about["parts"]:
            yield markdown_element(part, editor) if isinstance(part, str) else _tabular(part)
    elif kind := next((kind for kind in IMAGES if kind in data), None):
        image = data[kind].encode() if kind == SVG else base64.b64decode(data[kind])
        width = output.metadata.get(kind, {}).get("width") or _own_width(kind, image)
        known = {key: about[key] for key in ("caption", "slider", "anchor", "lead") if key in about}
        yield Figure(kind, image, width=width, **known)
    elif "text/markdown" in data:
        yield markdown_element(data["text/markdown"], editor)
    elif "text/html" in data:
        html = editor.fragment(data["text/html"], {})
        is_blank = not (html.get_text(strip=True) or html(["img", "svg"]))
        is_scripted = is_blank and html.find(["div", "span"]) and "<script" in data["text/html"]
        yield _interactive(editor) if is_scripted else Prose(html, "output")
    elif "text/latex" in data:
        latex = re.sub(r"(?s)^\$\\displaystyle(.*)\$$", r"$$\1$$", data["text/latex"])
        # Here, unlike in Markdown, these delimiters have one backslash.
        yield markdown_element(re.sub(r"(?<!\\)\\[\[\]()]", r"\\\g<0>", latex), editor)
    elif any(kind.startswith(SCRIPTED) for kind in data):
        yield _interactive(editor)
    else:
        text = strip_ansi(output.get("text", data.get("text/plain", ""))).rstrip()
        # A plotting call that ends a cell leaves its return value behind.
        is_litter = "data" in output and re.match(r"\[?<(Axes|matplotlib|seaborn)|Text\(", text)
        if text and not is_litter:
            yield _preformatted(text)


def _tabular(table: TableData) -> Tabular:
    return Tabular(table, table.get("anchor", ""))


def _own_width(kind: str, image: bytes) -> float | None:
    if kind == SVG:
        found = re.search(rb'<svg[^>]* width="([\d.]+)(pt|px)?"', image)
        return float(found[1]) * (4 / 3 if found[2] == b"pt" else 1) if found else None
    try:
        return Image.open(io.BytesIO(image)).width
    except OSError:  # the PDF's writer reports it
        return None


def _preformatted(text: str) -> Prose:
    return Prose(BeautifulSoup(f"<pre><code>{escape(text)}</code></pre>", "html.parser"))


def _interactive(editor: Editor) -> Prose:
    html = BeautifulSoup("<p><span></span></p>", "html.parser")
    editor.mark(html("span")[0], "an output that needs JavaScript", "")
    return Prose(html)


def _footer(notebook: NotebookNode) -> str:
    parameters = {name: parameter.value for name, parameter in declared(notebook).items()}
    settings = [
        code(f"{name}={_without_folders(name, value)!r}")
        for name, value in parameters.items()
        if name != "seed" and value not in ("", [], None) and value is not False
    ]
    hashes = [code(about["data_hash"]) for about in marked(notebook, "record")]
    versions = [f"Python {python_version()}", *(f"{name} {version(name)}" for name in PACKAGES)]
    seed = [code(parameters["seed"])] if "seed" in parameters else []
    parts = {"Parameters": settings, "Seed": seed, "Data SHA-256": hashes, "Versions": versions}
    return " ".join(f"**{name}:** {', '.join(items)}." for name, items in parts.items() if items)


def _without_folders(name: str, value: Any) -> Any:
    is_path = isinstance(value, str) and (name == "file" or Path(value).is_absolute())
    return Path(value).name if is_path else value
