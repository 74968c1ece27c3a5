"""Which reports a folder of notebooks makes, and how its index presents them."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from collinear_utils.display.markup import checked_name
from collinear_utils.errors import InputError, unknown
from collinear_utils.render.parameters import FILE

PLAN = "index.toml"


class _Example(BaseModel, extra="forbid"):
    notebook: str
    parameters: dict[str, Any] = {}


class _Plan(BaseModel, extra="forbid"):
    title: str = "Reports"
    about: str = ""
    sections: dict[str, list[str]] = {}
    examples: dict[str, _Example] = {}


@dataclass(frozen=True)
class Job:
    name: str
    source: Path
    parameters: Mapping[str, str] = field(default_factory=dict)  # as `-p` takes them


def read_plan(folder: Path) -> tuple[list[Job], dict[str, Any]]:
    """The reports in reading order, and the index's title, opening line and sections."""
    path = folder / PLAN
    try:
        plan = _Plan(**tomllib.loads(path.read_text("utf-8-sig") if path.exists() else ""))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, it['loc']))}: {it['msg']}" for it in error.errors())
        raise InputError(f"In {PLAN}, {'; '.join(faults)}.") from None
    except ValueError as error:
        raise InputError(f"{PLAN} is not valid TOML: {error}") from None
    notebooks = {path.stem: path for path in sorted(folder.glob("[!.]*.ipynb"))}
    if not notebooks:
        raise InputError(f"There are no notebooks in {str(folder)!r}.")
    jobs = {name: Job(name, source) for name, source in notebooks.items()}
    for name, example in plan.examples.items():
        if checked_name(name, "An example's name").lower() in map(str.lower, jobs):
            raise InputError(f"In {PLAN}, the example {name!r} has another report's name.")
        if example.notebook not in notebooks:
            raise unknown(f"notebook for the example {name!r} called", example.notebook, notebooks)
        jobs[name] = Job(name, notebooks[example.notebook], _as_text(example.parameters, folder))
    # A name with no report is passed over, so that a notebook can simply be deleted.
    listed = [name for names in plan.sections.values() for name in names if name in jobs]
    rest = {"Other reports" if listed else "": [name for name in jobs if name not in listed]}
    sections = [*plan.sections.items(), *rest.items()]
    outline = {"title": plan.title, "about": plan.about, "sections": sections}
    return [jobs[name] for name in dict.fromkeys([*listed, *jobs])], outline


def _as_text(parameters: Mapping[str, Any], folder: Path) -> dict[str, str]:
    texts = {
        name: json.dumps(value, default=str) if isinstance(value, list | bool) else str(value)
        for name, value in parameters.items()
    }
    if texts.get(FILE):
        texts[FILE] = str((folder / Path(texts[FILE]).expanduser()).resolve())
    return texts
