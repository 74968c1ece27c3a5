"""Tells a report's files from the user's by their content alone.

That is all there is to go on in a folder without a ledger: one written by version 0.1, or copied
without its hidden files.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat

from collinear_utils.display.markup import KEY
from collinear_utils.errors import InputError

INDEX = "index.html"
RESULTS = "results.json"


def results_name(report: str) -> str:
    return RESULTS if report == "report" else f"{report}.json"


def document_name(report: str, document: str) -> str:
    return f"{document}.json" if report == "report" else f"{report}.{document}.json"


def recorded_files(notebook: nbformat.NotebookNode, report: str) -> dict[str, Any]:
    """What the notebook gave to `record`, by the name of the JSON file that holds it."""
    files: dict[str, Any] = {}
    for about in marked(notebook, "record"):
        files |= {results_name(report): about["results"]} if about.get("results") else {}
        files |= {document_name(report, key): it for key, it in about.get("documents", {}).items()}
    return files


def results_text(results: Any) -> str:
    return json.dumps(results, indent=1, allow_nan=False)


def read_notebook(path: Path) -> nbformat.NotebookNode:
    try:
        notebook: nbformat.NotebookNode = nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{path.name} is not a notebook: {error}") from error
    return notebook


def marked(notebook: nbformat.NotebookNode, role: str) -> Iterator[Mapping[str, Any]]:
    """What the helper package attached to the outputs that have this role."""
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if (about := output.get("metadata", {}).get(KEY, {})).get("role") == role:
                yield about


def fingerprint(notebook: nbformat.NotebookNode) -> str:
    return hashlib.sha256("\0".join(cell.source for cell in notebook.cells).encode()).hexdigest()


def is_unedited(path: Path) -> bool:
    """Whether a report wrote this notebook, and its cells are as they were."""
    try:
        notebook = read_notebook(path)
    except (InputError, OSError):
        return False
    return bool(notebook.metadata.get(KEY, {}).get("sources") == fingerprint(notebook))


def read_about(path: Path) -> dict[str, Any] | None:
    """The title and headline of a page written earlier; None for any other file."""
    text = path.read_text("utf-8", "replace") if path.is_file() else ""
    found = re.search(r'(?m)^<meta name="collinear" content="(\{.*\})">$', text)
    return dict(json.loads(unescape(found[1]))) if found else None


def outline_of(index: Path) -> dict[str, Any]:
    """The title, opening line and sections of an index. That of version 0.1 has only its links."""
    listed = re.findall(r'<a href="([^"]+)\.html">HTML</a>', index.read_text("utf-8"))
    plain = {"title": "Reports", "about": "", "sections": [["", [*map(unquote, listed)]]]}
    return plain | (read_about(index) or {})


def looks_like_ours(path: Path) -> bool:
    if path.suffix == ".pdf":
        return _is_our_pdf(path)
    return _is_our_json(path) if path.suffix == ".json" else read_about(path) is not None


def _is_our_pdf(path: Path) -> bool:
    """It is Typst's, not annotated since, and has the title of the report beside it."""
    content = path.read_bytes()
    found = re.search(rb"<dc:title>.*?>([^<]+)</rdf:li>.*<xmp:CreatorTool>Typst ", content)
    if not found or content.count(b"%%EOF") != 1:
        return False
    titles = [(read_about(path.with_suffix(".html")) or {}).get("title", "")]
    if is_unedited(notebook := path.with_suffix(".ipynb")):
        titles += [cell.source.partition("\n")[0] for cell in read_notebook(notebook).cells[:1]]
    words = re.findall(r"\w+", unescape(found[1].decode(errors="replace")))
    return any(title and re.findall(r"\w+", title) == words for title in titles)


def _is_our_json(path: Path) -> bool:
    """It is laid out as we write it, and holds what the notebook beside it recorded."""
    try:
        results = json.loads(text := path.read_text("utf-8"))
        if text != results_text(results):
            return False
    except ValueError:
        return False
    for report in {"report", path.stem, Path(path.stem).stem}:
        if is_unedited(notebook := path.with_name(f"{report}.ipynb")):
            recorded = recorded_files(read_notebook(notebook), report)
            if path.name in recorded:
                return bool(recorded[path.name] == results)
    notebook = path.with_name("report.ipynb" if path.name == RESULTS else f"{path.stem}.ipynb")
    # An edited notebook may have been run again, so the page has to vouch for these.
    keys = {"schema_version", "rows_used", "seed"}
    is_analysis = isinstance(results, dict) and keys <= results.keys()
    return is_analysis and read_about(notebook.with_suffix(".html")) is not None
