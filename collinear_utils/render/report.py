"""One notebook to one report: check, run, write, publish."""

import re
import time
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import nbformat

from collinear_utils.display.markup import KEY, markdown_bundle
from collinear_utils.errors import InputError, unknown
from collinear_utils.locations import NOTEBOOKS
from collinear_utils.render import home, inputs
from collinear_utils.render.exports import EXPORTS
from collinear_utils.render.parameters import (
    FILE,
    INJECTED,
    absorb_injected,
    assign,
    checked,
    declared,
    has_tag,
)
from collinear_utils.render.publish import (
    check_folder,
    earlier_files,
    is_ours,
    locked,
    origin,
    publish,
)
from collinear_utils.render.recognise import (
    INDEX,
    document_name,
    fingerprint,
    outline_of,
    read_notebook,
    recorded_files,
    results_name,
    results_text,
)


@dataclass(frozen=True)
class Report:
    files: list[Path]
    warnings: list[str]


def find_notebook(name: str) -> Path:
    """A shipped study by its name, or any notebook by its path."""
    if name.endswith(".ipynb") and Path(name).is_file():
        return Path(name)
    studies = {path.stem: path for path in sorted(NOTEBOOKS.glob("*.ipynb"))}
    if name not in studies:
        raise unknown("study", name, studies)
    return studies[name]


def files_of(notebook: nbformat.NotebookNode, name: str, exports: Collection[str]) -> list[str]:
    """The files that a notebook's report will have, as far as its code tells before it runs."""
    if f"{name.lower()}.html" == INDEX:
        raise InputError("Rename index.ipynb: its report would replace the index of all reports.")
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    records = any(re.search(r"(?s)\brecord\(.*\bresults\s*=", source) for source in code)
    documents = re.findall(r"""\bdocuments\s*=\s*\{\s*["']([\w-]+)""", "\n".join(code))
    return [
        *(f"{name}.{kind}" for kind in ("html", "pdf", "ipynb", *{"docx"} & {*exports})),
        *[results_name(name)] * records,
        *(document_name(name, document) for document in documents),
    ]


def is_current(
    source: Path,
    out: Path,
    name: str | None = None,
    given: Mapping[str, Any] | None = None,
    exports: Collection[str] = (),
) -> bool:
    """Whether `build_report` with these arguments could change nothing."""
    name = name or source.stem
    earlier = origin(out, name)
    return (
        earlier is not None
        and earlier["stamp"] == inputs.stamp(source, given or {})
        and set(exports) <= set(earlier["exports"])
        and earlier["indexed"] == _is_indexed(out, name)
        and inputs.unchanged(earlier["inputs"], out)
    )


def _is_indexed(out: Path, name: str) -> bool:
    sections = outline_of(out / INDEX)["sections"] if is_ours(out / INDEX) else []
    return any(name in names for _, names in sections)


def _still_ours(earlier: list[Path]) -> set[str]:
    """The formats that were exported before, and in which the user has changed no file."""
    changed = {path.suffix[1:] for path in earlier if not is_ours(path)}
    return {path.suffix[1:] for path in earlier}.intersection(EXPORTS) - changed


def build_report(
    source: Path,
    given: Mapping[str, Any],
    out: Path,
    name: str | None = None,
    exports: Collection[str] = (),
) -> Report:
    """Write NAME.html, .pdf and .ipynb. Nothing in `out` changes unless all of them were made.

    What was exported before is renewed too, so that no file tells of an earlier run.
    """
    name, started = name or source.stem, time.time()
    stamp, notebook = inputs.stamp(source, given), read_notebook(source)
    folder = home.take_home(notebook, source.resolve().parent)
    absorb_injected(notebook)
    values = checked(given, declared(notebook))
    earlier = earlier_files(out, name)
    exports = _still_ours(earlier).union(exports)
    planned = files_of(notebook, name, exports)
    planned += [it.name for it in earlier if it.suffix[1:] in exports and it.name not in planned]
    data = _data_file(notebook, values, folder, [out / file for file in planned])
    check_folder(out, planned)
    assign(notebook, values | ({FILE: str(data)} if data else {}))

    from collinear_utils.render.execute import execute

    with ThreadPoolExecutor(1) as pool:
        pool.submit(import_module, "collinear_utils.render.pdf")  # while the kernel works
        notebook, reads = execute(notebook, folder)

    from collinear_utils.render.document import read_document
    from collinear_utils.render.exports.files import exported
    from collinear_utils.render.html import write_html
    from collinear_utils.render.index import refresh_index
    from collinear_utils.render.pdf import write_pdf

    document, indexed = read_document(notebook, name, folder), _is_indexed(out, name)
    pdf, warnings = write_pdf(document)
    files = {f"{name}.html": write_html(document, name, indexed=indexed), f"{name}.pdf": pdf}
    _make_portable(notebook, data, folder if reads.local or document.files else out.resolve(), out)
    files[f"{name}.ipynb"] = f"{nbformat.writes(notebook)}\n".encode()
    for file, content in recorded_files(notebook, name).items():
        files[file] = results_text(content).encode()
    further, failures = exported(document, name, exports)
    used = reads.paths | document.files | ({data, *data.rglob("*")} if data else set())
    made_from = {
        "stamp": stamp,
        "inputs": inputs.states(used, out, started),
        "exports": sorted(exports),
        "indexed": indexed,
    }
    with locked(out) as scratch:
        placed = publish(files | further, scratch, {name: made_from})
        for path in set(earlier) - set(placed):  # such as a model, if this run fitted none
            if (
                path.suffix[1:] in {"json", *exports}
                and path.resolve() not in used
                and is_ours(path)
            ):
                path.unlink()
        refresh_index(scratch)
    return Report(placed, document.warnings + warnings + failures)


def _data_file(
    notebook: nbformat.NotebookNode, values: Mapping[str, Any], folder: Path, outputs: list[Path]
) -> Path | None:
    """Where `file` points: from here if it was given, and from `folder` if the notebook sets it."""
    own = declared(notebook).get(FILE)
    name = values.get(FILE, own.value if own and own.literal else None)
    if not (name and isinstance(name, str)):
        return None
    path = ((Path() if FILE in values else folder) / Path(name).expanduser()).resolve()
    if not path.exists():
        if FILE in values:
            raise InputError(f"There is no file {name!r}.")
        return None  # the notebook knows what it means by it
    if any(output.exists() and output.samefile(path) for output in outputs):
        raise InputError(
            f"The report would overwrite its own input, {path.name}. Give another --out."
        )
    return path


def _make_portable(
    notebook: nbformat.NotebookNode, data: Path | None, working: Path, out: Path
) -> None:
    """Let the executed notebook run again from where it is published, and notice later edits."""
    notebook.cells = [
        cell
        for cell in notebook.cells
        if cell.source or not (has_tag(cell, INJECTED) or has_tag(cell, home.TAG))
    ]
    if data:
        assign(notebook, {FILE: inputs.relative(data, working)})
    if working != out.resolve():
        home.add_home(notebook, working, out)
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if (about := output.get("metadata", {}).get(KEY, {})).get("role") == "answer":
            output.data = markdown_bundle(about["markdown"])  # all these outputs are of one run
    notebook.metadata[KEY] = {"sources": fingerprint(notebook)}
