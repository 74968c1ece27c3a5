"""A notebook's parameters, checked before anything runs.

papermill itself ignores a misspelt name and guesses types, turning `007` into 7. Here the
annotations in the cell tagged `parameters` decide.
"""

import ast
import json
import typing
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode
from pydantic import ConfigDict, TypeAdapter, ValidationError

from collinear_utils.errors import InputError, unknown

FILE = "file"  # the parameter that names a data file or folder
INJECTED = "injected-parameters"


@dataclass(frozen=True)
class Parameter:
    annotation: str
    value: Any  # or, if it is not a literal, the code that computes it
    literal: bool = True


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def _assignments(cell: NotebookNode) -> Iterator[tuple[str, ast.expr | None, ast.expr]]:
    """The name, annotation and value of each parameter that a cell sets."""
    if not (has_tag(cell, "parameters") or has_tag(cell, INJECTED)):
        return
    try:
        statements = ast.parse(cell.source).body
    except SyntaxError as error:
        raise InputError(f"The parameters cell is not valid Python: {error}") from error
    for statement in statements:
        match statement:
            case ast.AnnAssign(ast.Name(name), annotation, ast.expr() as value):
                yield name, annotation, value
            case ast.Assign([ast.Name(name)], value):
                yield name, None, value


def declared(notebook: NotebookNode) -> dict[str, Parameter]:
    """Each parameter's type, and the value that the notebook gives it last."""
    found: dict[str, Parameter] = {}
    for cell in notebook.cells:
        for name, annotation, expression in _assignments(cell):
            value = _value(expression)
            kind = type(value).__name__.replace("NoneType", "Any")
            kind = found[name].annotation if name in found else kind
            literal = value != ast.unparse(expression)
            found[name] = Parameter(ast.unparse(annotation) if annotation else kind, value, literal)
    return found


def assign(notebook: NotebookNode, values: Mapping[str, Any]) -> None:
    """Write `values` into the parameters cell itself, so that there is one place to edit them."""
    for cell in notebook.cells:
        for name, _, old in reversed(list(_assignments(cell))):
            if name in values:
                lines = cell.source.encode().splitlines(keepends=True)  # offsets count bytes
                before = b"".join(lines[: old.lineno - 1]) + lines[old.lineno - 1][: old.col_offset]
                after = b"".join(lines[(old.end_lineno or 1) - 1 :])[old.end_col_offset :]
                cell.source = f"{before.decode()}{values[name]!r}{after.decode()}"


def absorb_injected(notebook: NotebookNode) -> None:
    """Move what papermill injected in an earlier run up to the parameters, and empty its cell."""
    own = declared(NotebookNode(cells=[c for c in notebook.cells if not has_tag(c, INJECTED)]))
    for cell in (cell for cell in notebook.cells if has_tag(cell, INJECTED)):
        injected = declared(NotebookNode(cells=[cell]))
        values = {name: it.value for name, it in injected.items() if it.literal and name in own}
        if len(values) == len(ast.parse(cell.source).body):  # else the user has added to it
            cell.source = ""
            assign(notebook, values)


def _value(expression: ast.expr) -> Any:
    try:
        return ast.literal_eval(expression)
    except ValueError:
        return ast.unparse(expression)


def checked(given: Mapping[str, Any], parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """`given` in the declared types. Text may be JSON, or for a list, items between commas."""
    values = {}
    for name, value in given.items():
        if name not in parameters:
            raise unknown("parameter", name, parameters)
        annotation = parameters[name].annotation
        # The annotation is the notebook's own code, which is about to run anyway.
        adapter = TypeAdapter(
            eval(annotation, dict(vars(typing))), config=ConfigDict(allow_inf_nan=False)
        )
        for reading in _readings(value, annotation):
            with suppress(ValidationError):
                values[name] = adapter.validate_python(reading)
                break
        else:
            raise InputError(f"Parameter {name!r} must be {annotation}, and {value!r} is not.")
    return values


def _readings(value: Any, annotation: str) -> list[Any]:
    if not isinstance(value, str):
        return [value]
    if "None" in annotation and value in ("None", "null"):
        return [None]
    if "list" not in annotation:
        return [value]
    readings: list[Any] = [[item.strip() for item in value.split(",") if item.strip()]]
    with suppress(ValueError):
        readings.insert(0, json.loads(value))
    return readings
