"""Runs inside a report's kernel, before the first cell."""

import json
import os
import sys
import warnings
from contextlib import suppress
from functools import cache
from typing import Any
from weakref import WeakSet


def set_up(log: str, watched: bool) -> None:
    """`watched` is whether the command's standard error is a terminal."""
    _note_files(log)
    _tame_bars(watched)
    # Standard error goes to the command's, for notices. Warnings are for whoever edits the cells.
    warnings.showwarning = lambda *_, **__: None
    # Our threads each take a fold. BLAS's would compete with them, and could change the last digit.
    for library in ("OPENBLAS", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    import pandas as pd

    # Figures must reach the notebook whatever backend the shell names, and tables stay whole.
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    pd.options.display.max_columns = 200
    pd.options.display.max_rows = 1000
    pd.options.display.max_colwidth = None


def _tame_bars(watched: bool) -> None:
    """Make every tqdm bar plain text on standard error: one at a time, and only if it is seen."""
    import tqdm.std

    sys.modules["tqdm.autonotebook"] = tqdm.std  # else `tqdm.auto` would make a widget
    start, bars = tqdm.std.tqdm.__init__, WeakSet[Any]()

    def start_tamed(bar: Any, *arguments: Any, **options: Any) -> None:
        is_inner = any(not other.disable for other in bars)  # closing a bar disables it
        hidden = bool(options.get("disable")) or is_inner or not watched
        start(bar, *arguments, **options | {"file": sys.stderr, "disable": hidden, "leave": False})
        bars.add(bar)

    tqdm.std.tqdm.__init__ = start_tamed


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
