"""Runs independent jobs on all the cores, with the same result for any number of them."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")

QUIET_SECONDS = 2
LONG_SECONDS = 45
MANY_JOBS = 12
MOST_THREADS = 8  # each holds a batch of problems in memory
SMALL_WORK = 2e6  # of one job's decomposition; below it, threads would mostly wait for each other
CHUNK_CELLS = 65_536  # a few arrays of this size stay in a core's cache
LONG_PASS = 50  # chunks

_thread_pools = cache(ThreadpoolController)


def thread_count() -> int:
    return int(min(cpu_count(), MOST_THREADS))


def single_threaded() -> AbstractContextManager[Any]:
    """Threaded BLAS could change the last digit, and gains less than threads that each have a
    job."""
    return _thread_pools().limit(limits=1)


def with_progress(
    results: Iterable[Result], total: int, what: str, *, shown: bool = True
) -> Iterator[Result]:
    """A bar in a terminal or a notebook. A log gets one line, and only if the wait will be long."""
    start, watched = (
        time.monotonic(),
        sys.stderr.isatty() or "ipykernel" in type(sys.stderr).__module__,
    )
    with tqdm(
        total=total, desc=what, delay=QUIET_SECONDS, leave=False, disable=not (shown and watched)
    ) as bar:
        told = not (shown and bar.disable)  # a report's kernel disables the bars that go to a log
        untimed = 0
        for done, result in enumerate(results, 1):
            bar.update()
            if done == 1 and total > MANY_JOBS:  # the first may have waited for the compiler
                start, untimed = time.monotonic(), 1
            spent = time.monotonic() - start
            left = spent * (total - done) / max(done - untimed, 1)
            is_known = spent > QUIET_SECONDS and done >= thread_count() + untimed
            if not told and is_known and left > LONG_SECONDS:
                print(f"{what} will take about {left / 60:.0f} min more.", file=sys.stderr)
                told = True
            yield result


def in_parallel(
    job: Callable[[Item], Result], items: Sequence[Item], what: str, work: float
) -> list[Result]:
    """`work` is about the number of operations in one job's decomposition."""
    with single_threaded():
        if work < SMALL_WORK or len(items) < 2:
            return list(with_progress(map(job, items), len(items), what))
        threads = ThreadPoolExecutor(thread_count())
        try:
            return list(with_progress(threads.map(job, items), len(items), what))
        finally:
            threads.shutdown(cancel_futures=True)


def over_rows(
    job: Callable[[slice], Result], shape: tuple[int, ...], least: int = 256
) -> list[Result]:
    """The job's result on each chunk of a table's rows, so that it never copies the whole table."""
    size = max(CHUNK_CELLS // max(shape[1], 1), least)
    chunks = [slice(start, start + size) for start in range(0, max(shape[0], 1), size)]
    if len(chunks) < LONG_PASS:
        return [*map(job, chunks)]
    spans = [chunks[start : start + 10] for start in range(0, len(chunks), 10)]
    done = in_parallel(lambda span: [*map(job, span)], spans, "Reading rows", SMALL_WORK)
    return [result for span in done for result in span]
