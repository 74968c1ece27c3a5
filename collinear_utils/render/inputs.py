"""What a report was made from, and whether any of that has changed."""

import hashlib
import json
import os
import site
import sysconfig
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from collinear_utils.locations import PACKAGE

# Installed packages count by their versions, and the others are not data.
LIBRARIES = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
ELSEWHERE = tuple(
    f"{folder}{os.sep}"
    for folder in (*LIBRARIES, site.getusersitepackages(), PACKAGE, "/proc", "/sys", "/dev")
)
CACHES = (".pyc", ".nbi", ".nbc")


@dataclass(frozen=True)
class Reads:
    paths: set[Path]  # files, and folders whose list of names mattered
    local: bool  # whether any was found by way of the working folder


def reads_in(log: str, folder: Path) -> Reads:
    """What a kernel that started in `folder` read, from the log that `kernel.set_up` keeps."""
    entries = [json.loads(line) for line in log.splitlines()]
    paths: set[Path] = set()
    written: set[Path] = set()
    local = False
    # A path that was only named counts last, as it may have been named in order to be written.
    for use, name, working in sorted(entries, key=lambda entry: entry[0] == "name"):
        with suppress(ValueError):
            name = source_from_cache(name)
        path = Path(os.path.normpath(Path(working, name)))
        if use == "write":
            written.add(path)
        if path in written or path.suffix in CACHES:
            continue
        # A package beside the notebook shows by its `__init__.py`.
        is_beside = path.suffix == ".py" and folder in path.parents[:2] and path.parent != PACKAGE
        if str(path).startswith(ELSEWHERE) and not is_beside:
            continue
        found = {path}
        if use == "name" and not os.path.isfile(path):  # noqa: PTH113
            found = set() if folder.is_relative_to(path) else _partitions(path)
        paths |= found
        local |= any(map(os.path.exists, found)) and (is_beside or not Path(name).is_absolute())
    return Reads(paths, local)


def _partitions(folder: Path) -> set[Path]:
    files = {*folder.glob("*.parquet"), *folder.glob("*=*/**/*.parquet")}
    return files | {up for file in files for up in file.parents if up.is_relative_to(folder)}


def _state(path: Path) -> str:
    try:
        status = path.stat()
        if path.is_dir():
            names = sorted(each.name for each in path.glob("[!.]*") if each.name != "__pycache__")
            content = repr(names).encode()
        elif path.is_file() and status.st_size < 1e6:
            content = path.read_bytes()
        else:
            return f"{status.st_size} bytes at {status.st_mtime_ns}"
    except (OSError, ValueError):
        return "absent"
    return hashlib.sha256(content).hexdigest()


def stamp(source: Path, given: Mapping[str, Any]) -> str:
    """Changes with the notebook, its parameters, this package or any installed version."""
    code = [path for path in sorted(PACKAGE.rglob("*.*")) if path.suffix not in CACHES]
    installed = Path(sysconfig.get_path("purelib")).glob("*.dist-info")
    parts = [_state(path) for path in (source, *code)], sorted(path.name for path in installed)
    return hashlib.sha256(repr((parts, sorted(given.items()))).encode()).hexdigest()


def relative(path: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path, start.resolve())).as_posix()
    except ValueError:  # Windows has no relative path between drives
        return str(path)


def states(paths: Iterable[Path], out: Path, started: float) -> dict[str, str]:
    """Each path's state, by its name from `out`. A file saved during the run matches no state."""
    found = {}
    for path in sorted(paths):
        found[name := relative(path, out)] = _state(path)
        with suppress(OSError, ValueError):
            if path.is_file() and started < path.stat().st_mtime <= time.time():
                found[name] = "changing"
    return found


def unchanged(earlier: Mapping[str, str], out: Path) -> bool:
    return all(_state(out.resolve() / name) == state for name, state in earlier.items())
