"""The files that `--export` adds to a report."""

from collections.abc import Collection, Iterable, Iterator
from itertools import count
from typing import TypeVar

from collinear_utils.display.table_data import TableData
from collinear_utils.render.document import Document, Figure, Prose, Tabular
from collinear_utils.render.exports.latex import write_latex
from collinear_utils.render.exports.png import write_png
from collinear_utils.render.exports.spreadsheet import write_csv
from collinear_utils.render.exports.word import write_word
from collinear_utils.render.foreign_tables import label_of, plain_tables, table_data

Item = TypeVar("Item")


def exported(
    document: Document, name: str, formats: Collection[str]
) -> tuple[dict[str, bytes], list[str]]:
    """Each file's content by its name, and a warning for each figure that could not be drawn."""
    files, warnings = {}, []
    if "docx" in formats:
        files[f"{name}.docx"] = write_word(document)
    tables = _named(_tables(document), f"{name}-table") if {"tex", "csv"} & {*formats} else {}
    if "tex" in formats:
        files |= {f"{stem}.tex": content for stem, content in write_latex(tables).items()}
    if "csv" in formats:
        files |= {f"{stem}.csv": write_csv(table) for stem, table in tables.items()}
    if "png" in formats:
        figures = ((it.label, it) for it in document.elements if isinstance(it, Figure))
        for stem, figure in _named(figures, f"{name}-figure").items():
            if content := write_png(figure.kind, figure.image):
                files[f"{stem}.png"] = content
            else:
                warnings.append(f"Could not draw {stem}.png")
    return files, warnings


def _tables(document: Document) -> Iterator[tuple[str, TableData]]:
    for element in document.elements:
        if isinstance(element, Tabular):
            yield element.label, element.table
        elif isinstance(element, Prose):
            yield from ((label_of(it), table_data(it)) for it in plain_tables(element.html))


def _named(labelled: Iterable[tuple[str, Item]], prefix: str) -> dict[str, Item]:
    """By their numbers in the report."""
    others = count(1)
    return {
        f"{prefix}-{label.split()[-1] if label else f'unnumbered-{next(others)}'}": item
        for label, item in labelled
    }
