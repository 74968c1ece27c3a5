"""Runs inside a report's kernel, before the first cell."""

import json
import os
import sys
from contextlib import suppress
from functools import cache
from typing import Any


def set_up(log: str) -> None:
    _note_files(log)
    import pandas as pd

    # Figures must reach the notebook whatever backend the shell names, and tables stay whole.
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    pd.options.display.max_columns = 200
    pd.options.display.max_rows = 1000
    pd.options.display.max_colwidth = None


def _note_files(log: str) -> None:
    """Append a line to `log` for each path that is used: how, as what, and in which folder."""
    descriptor = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    @cache
    def write(*entry: str) -> None:
        os.write(descriptor, f"{json.dumps(entry)}\n".encode())

    def note(use: str, path: Any) -> None:
        with suppress(TypeError, OSError):  # an open descriptor, or a folder since deleted
            write(use, os.fsdecode(path), os.getcwd())  # noqa: PTH109

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            note("write" if arguments[2] & (os.O_WRONLY | os.O_TRUNC) else "read", arguments[0])
        elif event == "sqlite3.connect":
            note("read", arguments[0])
        elif event in ("os.listdir", "os.scandir"):
            caller = sys._getframe(1).f_code.co_filename
            if "importlib" not in caller:  # which lists the notebook's folder for every import
                note("list", arguments[0] or ".")

    # Arrow, Polars and ReadStat open files in compiled code, which no hook sees, but each of them
    # expands `~` first.
    expand = os.path.expanduser

    def expanduser(path: Any) -> Any:
        note("name", expanded := expand(path))
        return expanded

    vars(os.path)["expanduser"] = expanduser
    sys.addaudithook(audit)
