"""Runs a notebook with papermill, in this environment's own kernel."""

import logging
import os
import re
import sys
import tempfile
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Thread
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode

from collinear_utils.errors import InputError, NotebookError
from collinear_utils.render.inputs import Reads, reads_in
from collinear_utils.render.waiting import wait_for

LONGEST_SOCKET_FOLDER = 70  # bytes: a socket's whole path may have about a hundred


def execute(notebook: NotebookNode, folder: Path) -> tuple[NotebookNode, Reads]:
    """The notebook with its outputs, having run in `folder`. Raises unless every cell ran."""
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    is_long = len(os.fsencode(tempfile.gettempdir())) > LONGEST_SOCKET_FOLDER
    parent = "/tmp" if is_long and os.name == "posix" else None
    with tempfile.TemporaryDirectory(dir=parent) as scratch:
        log = Path(scratch, "reads")
        sockets = {"transport": "ipc", "ip": str(Path(scratch, "k"))} if os.name == "posix" else {}
        started: list[AsyncKernelManager] = []

        class OwnKernel(AsyncKernelManager):
            """Ignores kernels registered by the user, one of which may also be called python3."""

            def __init__(self, **options: Any) -> None:
                specs = KernelSpecManager(kernel_dirs=[])
                super().__init__(kernel_spec_manager=specs, **sockets, **options)
                started.append(self)

        # Made before its thread, so that it can be stopped at whatever point an interrupt comes.
        run = Future[NotebookNode]()

        def work() -> None:
            if run.set_running_or_notify_cancel():
                try:
                    run.set_result(_run(notebook, folder, OwnKernel, log))
                except BaseException as error:
                    run.set_exception(error)

        try:
            # On the main thread, papermill would take SIGINT and SIGTERM and not hand them back.
            Thread(target=work).start()
            wait_for([run])
        finally:
            while not (run.cancel() or run.done()):
                if started and (process := getattr(started[0].provisioner, "process", None)):
                    process.kill()
                wait([run], timeout=0.1)
        return run.result(), reads_in(log.read_text("utf-8"), folder)


def _run(notebook: NotebookNode, folder: Path, kernel: type, log: Path) -> NotebookNode:
    arguments = str(log), sys.stderr.isatty()
    set_up = f"__import__('collinear_utils.render.kernel', fromlist='*').set_up{arguments!r}"
    reached = 0

    def follow(cell_index: int, **_: Any) -> None:
        nonlocal reached
        reached = cell_index

    try:
        done: NotebookNode = papermill.execute_notebook(
            notebook,
            None,
            kernel_name="python3",
            language="python",
            progress_bar=False,
            stderr_file=sys.stderr,
            request_save_on_cell_execute=False,
            kernel_manager_class=kernel,
            on_cell_execute=follow,
            extra_arguments=[
                f"--IPKernelApp.exec_lines={set_up}",
                "--InlineBackend.figure_formats=retina",
                "--IPKernelApp.log_level=CRITICAL",
            ],
            shutdown_kernel="immediate",
            resources={"metadata": {"path": str(folder)}},
        )
    except papermill.PapermillExecutionError as error:
        trace = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))
        line = re.search(rf"In\[{error.exec_count}\], line (\d+)", trace)
        failure: Exception = NotebookError(f"{error.ename}: {error.evalue}")
        if error.ename == "InputError":
            failure = InputError(error.evalue)
        failure.add_note(_place(notebook, error.cell_index, int(line[1]) if line else 0))
        raise failure from None
    except RuntimeError as error:
        failure = NotebookError(f"The kernel stopped before the last cell: {error}")
        failure.add_note(_place(notebook, reached))
        raise failure from None
    for cell in done.cells:
        outputs = cell.get("outputs", [])
        stopped = any(output.get("ename") == "SystemExit" for output in outputs)
        if stopped or cell.metadata.pop("papermill", {}).get("status") != "completed":
            failure = NotebookError("The notebook stopped before its last cell.")
            failure.add_note(_place(notebook, reached))
            raise failure
        cell.metadata.pop("execution", None)
        outputs[:] = [output for output in outputs if not _is_passing(output)]
    done.metadata.pop("papermill", None)
    return done


def _is_passing(output: NotebookNode) -> bool:
    """Notices and progress bars were for whoever waited. LAPACK also prints before an error, which
    either stops the notebook or was dealt with."""
    complaints = re.fullmatch(r"( \*\* On entry to .*\n)+", output.get("text", ""))
    return output.get("name") == "stderr" or bool(complaints)


def _place(notebook: NotebookNode, index: int, line: int = 0) -> str:
    """A cell as its author would look for it, and its code with an arrow at `line`."""
    prose = "\n".join(c.source for c in notebook.cells[:index] if c.cell_type == "markdown")
    under = "".join(f", under {title!r}" for title in re.findall(r"(?m)^#+ +(.+)", prose)[-1:])
    code = [
        f"{'-->' if number == line else '':3} {text}"
        for number, text in enumerate(notebook.cells[index].source.strip("\n").splitlines(), 1)
    ]
    return "\n".join([f"In cell {index + 1} of {len(notebook.cells)}{under}:", *code])
