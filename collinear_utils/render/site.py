"""A folder of notebooks to a folder of reports, with an index."""

import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tqdm import tqdm

from collinear_utils.errors import InputError, NotebookError
from collinear_utils.locations import NOTEBOOKS
from collinear_utils.render.index import write_index
from collinear_utils.render.plan import PLAN, Job, read_plan
from collinear_utils.render.publish import check_folder, locked
from collinear_utils.render.recognise import INDEX, read_notebook
from collinear_utils.render.report import files_of, is_current
from collinear_utils.render.waiting import wait_for

# With a notebook on every core, threaded linear algebra would only compete with itself.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def build_site(
    folder: Path,
    out: Path,
    tell: Callable[[str], object],
    *,
    force: bool = False,
    exports: Collection[str] = (),
) -> Path:
    """Rebuild the reports that are out of date, or all if `force`. Returns the index."""
    jobs, outline = read_plan(folder)

    def stale() -> list[Job]:
        return [
            job
            for job in jobs
            if force or not is_current(job.source, out, job.name, job.parameters, exports)
        ]

    check_folder(out, [INDEX, *(file for job in stale() for file in _planned(job, exports))])
    with locked(out) as scratch:
        write_index(outline, scratch)  # first: each report links to it, and enters itself in it
    if failed := _build_all(stale(), out, exports, tell):
        raise NotebookError(
            f"Not rebuilt: {', '.join(failed)}. Their earlier reports are untouched."
        )
    return out / INDEX


def _planned(job: Job, exports: Collection[str]) -> list[str]:
    try:
        notebook = read_notebook(job.source)
    except InputError:  # its own run says so, and the others go ahead
        return []
    return files_of(notebook, job.name, exports)


def _command(job: Job, out: Path, exports: Collection[str]) -> list[str]:
    return [
        *(sys.executable, "-m", "collinear_utils.cli", "study", str(job.source.resolve())),
        f"--out={out}",
        *[f"--as={job.name}"] * (job.name != job.source.stem),
        *(f"-p{name}={value}" for name, value in job.parameters.items()),
        *(f"--export={kind}" for kind in exports),
    ]


def _build_all(
    jobs: list[Job], out: Path, exports: Collection[str], tell: Callable[[str], object]
) -> list[str]:
    """Run each in a process of its own, one to a core. Returns the names of those that failed."""
    running: list[subprocess.Popen[str]] = []
    stopping = threading.Event()
    bar = tqdm(total=len(jobs), unit=" reports", leave=False, disable=None)

    def say(job: Job, words: str) -> None:
        if not stopping.is_set():
            with tqdm.external_write_mode():
                tell(f"{job.name}: {words}")

    def build(job: Job) -> bool:
        with subprocess.Popen(
            _command(job, out, exports),
            env=ONE_THREAD | dict(os.environ) | {"PYTHONIOENCODING": "utf-8"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as process:
            running.append(process)
            if stopping.is_set():
                process.terminate()
            for line in process.stderr or ():
                say(job, line.rstrip())
        bar.update()
        say(job, "FAILED" if process.returncode else "built")
        return process.returncode == 0

    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        builds = {pool.submit(build, job): job.name for job in jobs}
        wait_for(builds)
        return [name for built, name in builds.items() if not built.result()]
    finally:
        stopping.set()
        pool.shutdown(wait=False, cancel_futures=True)
        for process in running:
            process.terminate()
        pool.shutdown()
        bar.close()


def copy_notebooks(folder: Path) -> list[Path]:
    """Copy out the shipped notebooks, their plan and the packages they import, but over no file."""
    packages = [path.parent for path in NOTEBOOKS.glob("*/__init__.py")]
    shipped = [*NOTEBOOKS.glob("*.ipynb"), *(path for p in packages for path in p.rglob("*"))]
    copies = []
    for path in sorted([*shipped, NOTEBOOKS / PLAN]):
        inside = path.relative_to(NOTEBOOKS)
        is_litter = any(part.startswith((".", "__pycache__")) for part in inside.parts)
        if path.is_file() and not is_litter and not os.path.lexists(folder / inside):
            (folder / inside).parent.mkdir(parents=True, exist_ok=True)
            copies.append(Path(shutil.copyfile(path, folder / inside)))
    return copies
