"""Times a job beside its peers, checks that their answers agree, and prints a Markdown table.

A suite is a function that yields each row's name, and a function that measures it as a `Row`.
"""

import json
import os
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

Value = TypeVar("Value")
THREADS = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS", "LOKY_MAX_CPU_COUNT"]
SEED = 2027


@dataclass(frozen=True)
class Timing:
    seconds: float
    answers: Mapping[str, ArrayLike] = field(default_factory=dict)


@dataclass(frozen=True)
class Row:
    ours: Timing
    peers: Mapping[str, Timing | None]  # None for one that is not installed
    tolerances: Mapping[str, float]  # by answer, the relative gap allowed to every peer
    goal: float = 2  # the fastest peer's time over ours


Suite = Iterable[tuple[str, Callable[[], Row]]]


def timed(job: Callable[[], Value]) -> tuple[float, Value]:
    """The least processor time of two to thirty runs, and the job's result."""
    times: list[float] = []
    while len(times) < 2 or (sum(times) < 1 and len(times) < 30):  # the first may compile
        start, result = time.process_time(), job()
        times.append(time.process_time() - start)
    return min(times), result


def timed_elsewhere(command: Sequence[object], data: pd.DataFrame) -> Timing:
    """Runs a peer that times itself. Its last arguments are a file of doubles, row by row, and
    the table's shape. It prints a JSON object of `seconds` and its answers."""
    with tempfile.TemporaryDirectory() as folder:
        np.ascontiguousarray(data, float).tofile(path := Path(folder, "table.bin"))
        printed = subprocess.check_output([*map(str, [*command, path, *data.shape])], text=True)
    answers = json.loads(printed)
    return Timing(answers.pop("seconds"), answers)


def table(n: int, p: int) -> pd.DataFrame:
    """Predictors with correlation 0.9, ten of which matter, and then `y`."""
    rng = np.random.default_rng([SEED, n, p])
    x = np.sqrt(0.1) * rng.normal(size=(n, p)) + np.sqrt(0.9) * rng.normal(size=(n, 1))
    beta = rng.normal(size=p) * (np.arange(p) < 10)
    return pd.DataFrame(x).add_prefix("x").assign(y=x @ beta + rng.normal(size=n))


def gap(ours: ArrayLike, theirs: ArrayLike) -> float:
    """The length of their difference, over the length of ours."""
    return float(np.linalg.norm(np.asarray(ours) - np.asarray(theirs)) / np.linalg.norm(ours))


def agreement(row: Row) -> tuple[str, bool]:
    """Each answer's gap to the furthest peer that gives it, and whether all are allowed."""
    phrases, agreed = [], True
    for answer, tolerance in row.tolerances.items():
        gaps = {
            name: gap(row.ours.answers[answer], peer.answers[answer])
            for name, peer in row.peers.items()
            if peer and answer in peer.answers
        }
        if beyond := [f"{name} by {own:.2%}" for name, own in gaps.items() if not own <= tolerance]:
            phrases.append(f"**{answer} DIFFER**: {', '.join(beyond)}")
            agreed = False
        elif gaps:
            phrases.append(f"{answer} {max(*gaps.values(), 1e-4):.2%}")
    return "; ".join(phrases), agreed


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def print_cells(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*names: str) -> None:
    print_cells(*names)
    print("|---" * len(names) + "|")


def is_wanted(name: str, words: Sequence[str]) -> bool:
    return not words or any(word in name for word in words)


def run(suite: Suite, words: Sequence[str]) -> int:
    """Prints the rows whose name has any of the words. Returns 1 if any answers differ."""
    os.environ.update(dict.fromkeys(THREADS, "1"))
    warnings.simplefilter("ignore")  # the peers' convergence warnings
    print_header("Job", "Ours", "Fastest peer", "Its time", "Ratio", "Goal", "Others", "Gaps")
    absent, all_agree = set[str](), True
    for name, measure in suite:
        if not is_wanted(name, words):
            continue
        with threadpool_limits(1):
            row = measure()
        times = sorted((peer.seconds, own) for own, peer in row.peers.items() if peer)
        absent |= {own for own, peer in row.peers.items() if not peer}
        if not times:
            continue
        (seconds, fastest), ours = times[0], row.ours.seconds
        gaps, agreed = agreement(row)
        all_agree &= agreed
        goal = f"{row.goal:.2g}" + " **short**" * (seconds / ours < row.goal)
        others = ", ".join(f"{own} {_ratio(theirs / ours)}" for theirs, own in times[1:])
        ratio = _ratio(seconds / ours)
        print_cells(name, duration(ours), fastest, duration(seconds), ratio, goal, others, gaps)
    if absent:
        print(f"\nNot installed, and so not timed: {', '.join(sorted(absent))}.")
    return int(not all_agree)


def _ratio(value: float) -> str:
    return f"{float(f'{value:.2g}'):g}"
