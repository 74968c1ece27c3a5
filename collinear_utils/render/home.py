"""Lets a published notebook find the modules and data that lay beside the original."""

import ast
import re
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from collinear_utils.render.inputs import relative

TAG = "working-folder"
OPENING = (
    "import os\n\n"
    "# This copy uses modules or data from the original's folder, named here from its own.\n"
    "os.chdir(os.path.join(_dh[0], "
)


def take_home(notebook: NotebookNode, own: Path) -> Path:
    """The folder to run in. If a cell of ours names one, the cell is emptied."""
    for cell in notebook.cells:
        if found := re.fullmatch(rf"""{re.escape(OPENING)}('.*'|".*")\)\)""", cell.source):
            cell.source = ""
            home = (own / ast.literal_eval(found[1])).resolve()
            return home if home.is_dir() else own
    return own


def add_home(notebook: NotebookNode, home: Path, out: Path) -> None:
    """Put a cell that changes to `home` before the first code."""
    cell = new_code_cell(f"{OPENING}{relative(home, out)!r}))", metadata={"tags": [TAG]})
    first = next((i for i, each in enumerate(notebook.cells) if each.cell_type == "code"), 0)
    notebook.cells.insert(first, cell)
