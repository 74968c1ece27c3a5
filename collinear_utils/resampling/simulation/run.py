"""Runs a scenario's replicates, in chunks that do not depend on who runs them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed, parallel_config

from collinear_utils.arrays import Floats
from collinear_utils.errors import InputError
from collinear_utils.estimators.base import Estimator
from collinear_utils.parallel import single_threaded, with_progress
from collinear_utils.resampling.simulation.scenarios import Scenario

MOST_PER_CHUNK = 100
CELLS_PER_CHUNK = 200_000


@dataclass(frozen=True)
class Replicates:
    truth: Floats  # (replicates, p)
    coef: Floats  # (replicates, methods, p)
    excess_error: Floats  # (replicates, methods): the loss on a new row, above that of the truth
    training_error: Floats  # (replicates, methods)


def run_chunk(
    scenario: Scenario, estimators: Sequence[Estimator], count: int, seed: np.random.SeedSequence
) -> tuple[Floats, ...]:
    keep_rows = scenario.has_rows and any(estimator.needs_rows for estimator in estimators)
    stacks, truth = scenario.draw(count, np.random.default_rng(seed), keep_rows=keep_rows)
    scores = []
    for training, own in zip(stacks, np.split(truth, len(stacks)), strict=True):
        results = [scenario.score(training, training.tune(each), own) for each in estimators]
        scores.append([np.stack(parts, axis=1) for parts in zip(*results, strict=True)])
    return truth, *map(np.concatenate, zip(*scores, strict=True))


def run_replicates(
    scenario: Scenario,
    estimators: Sequence[Estimator],
    reps: int,
    seed: int,
    *,
    workers: int = 1,
    scheduler: str | None = None,
    progress: bool = True,
) -> Replicates:
    size = int(np.clip(CELLS_PER_CHUNK // scenario.cells, 1, MOST_PER_CHUNK))
    counts = [min(size, reps - start) for start in range(0, reps, size)]
    seeds = np.random.SeedSequence(seed).spawn(len(counts))
    jobs = (
        delayed(run_chunk)(scenario, estimators, *job) for job in zip(counts, seeds, strict=True)
    )
    with _backend(workers, scheduler):
        results = Parallel(return_as="generator")(jobs)
        chunks = list(with_progress(results, len(counts), "Simulating", shown=progress))
    return Replicates(*map(np.concatenate, zip(*chunks, strict=True)))


@contextmanager
def _backend(workers: int, scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        # The kernels release the interpreter lock.
        with parallel_config("threading", n_jobs=workers), single_threaded():
            yield
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)
    except ImportError as error:
        raise InputError("A scheduler needs Dask: install this package's `dask` extra.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answered at {scheduler!r}: {error}") from error
    with client, parallel_config("dask", n_jobs=-1):
        yield
