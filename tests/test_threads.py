"""Results do not depend on how many threads share the work."""

import threading
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import collinear_utils as cu
from collinear_utils import parallel
from collinear_utils.linalg import blocks


def results(monkeypatch, family, cores):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(400, 6)) + 3 * rng.normal(size=(400, 1))
    y = x[:, 0] - x[:, 1] + rng.normal(size=400)
    data = pd.DataFrame(x).add_prefix("x")
    data = data.assign(kind=rng.choice(list("abc"), 400), y=y if family == "gaussian" else y > 0)
    monkeypatch.setattr(parallel, "cpu_count", lambda: cores)
    analysis = cu.analyse(data, "y")
    return analysis.to_dict(), analysis.model.bootstrap(60).to_numpy().tolist()


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_an_analysis_is_identical_on_one_thread_and_on_several(monkeypatch, family):
    monkeypatch.setattr(parallel, "SMALL_WORK", 0)
    monkeypatch.setattr(blocks, "LONG_READ", 0)
    monkeypatch.setattr("collinear_utils.resampling.bootstrap.SMALL_WORK", 0)
    np.testing.assert_equal(results(monkeypatch, family, 5), results(monkeypatch, family, 1))


def test_large_jobs_really_run_at_once_and_keep_their_order(monkeypatch):
    monkeypatch.setattr(parallel, "cpu_count", lambda: 3)
    together = threading.Barrier(3, timeout=60)

    def job(item):
        together.wait()
        return item

    assert parallel.in_parallel(job, range(6), "Waiting", parallel.SMALL_WORK) == [*range(6)]


def test_a_first_job_that_waits_for_the_compiler_foretells_no_long_run(monkeypatch, capsys):
    clock = iter([0.0, *(5 + 0.01 * np.arange(200))])
    monkeypatch.setattr(parallel, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    assert len([*parallel.with_progress(range(100), 100, "Searching")]) == 100
    assert not capsys.readouterr().err
