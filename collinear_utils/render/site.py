"""A folder of notebooks to a folder of reports, with an index."""

import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from collinear_utils.errors import InputError, NotebookError
from collinear_utils.locations import NOTEBOOKS
from collinear_utils.render.index import write_index
from collinear_utils.render.publish import check_folder, locked
from collinear_utils.render.recognise import read_notebook
from collinear_utils.render.report import INDEX, files_of, is_current

READING_ORDER = (
    "your_data",
    "replication",
    "boston",
    "sample_size",
    "correlation_sweep",
    "bodyfat",
    "meteorology",
    "ridge_by_vif",
    "method_comparison",
)
# With a notebook on every core, threaded linear algebra would only compete with itself.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def build_site(
    folder: Path, out: Path, tell: Callable[[str], object], *, force: bool = False
) -> Path:
    """Rebuild the reports that are out of date, or all if `force`. Returns the index."""
    order = {name: position for position, name in enumerate(READING_ORDER)}
    notebooks = sorted(folder.glob("[!.]*.ipynb"), key=lambda p: (order.get(p.stem, len(order)), p))
    if not notebooks:
        raise InputError(f"There are no notebooks in {str(folder)!r}.")
    stale = [path for path in notebooks if force or not is_current(path, out)]
    check_folder(out, [INDEX, *(file for path in stale for file in _planned(path))])
    failed = _build_all(stale, out, tell)
    with locked(out) as scratch:
        write_index([path.stem for path in notebooks], scratch)
    if failed:
        raise NotebookError(
            f"Not rebuilt: {', '.join(failed)}. Their earlier reports are untouched."
        )
    return out / INDEX


def _planned(source: Path) -> list[str]:
    try:
        notebook = read_notebook(source)
    except InputError:  # its own run says so, and the others go ahead
        return []
    return files_of(notebook, source.stem)


def _build_all(notebooks: list[Path], out: Path, tell: Callable[[str], object]) -> list[str]:
    """Run each in a process of its own, one to a core. Returns the names of those that failed."""
    running: list[subprocess.Popen[str]] = []
    stopping = threading.Event()

    def build(path: Path) -> bool:
        command = [sys.executable, "-m", "collinear_utils.cli", "study", f"--out={out}"]
        process = subprocess.Popen(
            [*command, str(path.resolve())],
            env=ONE_THREAD | dict(os.environ) | {"PYTHONIOENCODING": "utf-8"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        running.append(process)
        if stopping.is_set():
            process.terminate()
        said = process.communicate()[1]
        if not stopping.is_set():
            tell(f"{path.stem}: {'FAILED' if process.returncode else 'built'}\n{said}".strip())
        return process.returncode == 0

    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        results = zip(notebooks, pool.map(build, notebooks), strict=True)
        return [path.stem for path, built in results if not built]
    finally:
        stopping.set()
        pool.shutdown(wait=False, cancel_futures=True)
        for process in running:
            process.terminate()
        pool.shutdown()


def copy_notebooks(folder: Path) -> list[Path]:
    """Copy out the shipped notebooks and the packages that they import, but over no file."""
    packages = [path.parent for path in NOTEBOOKS.glob("*/__init__.py")]
    shipped = [*NOTEBOOKS.glob("*.ipynb"), *(path for p in packages for path in p.rglob("*"))]
    copies = []
    for path in sorted(shipped):
        inside = path.relative_to(NOTEBOOKS)
        is_litter = any(part.startswith((".", "__pycache__")) for part in inside.parts)
        if path.is_file() and not is_litter and not os.path.lexists(folder / inside):
            (folder / inside).parent.mkdir(parents=True, exist_ok=True)
            copies.append(Path(shutil.copyfile(path, folder / inside)))
    return copies
