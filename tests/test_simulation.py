import os
import re
import signal
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest
from helpers import table
from numpy.testing import assert_allclose
from tqdm import tqdm

import collinear_utils as cu
from collinear_utils import parallel
from collinear_utils.estimators.ols import Ols
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.resampling.simulation import run
from collinear_utils.resampling.simulation.scenarios import FixedDesignScenario
from collinear_utils.terms import Terms

DESIGN = {"corr": 0.9, "beta": [1.0, 0.0, -0.5], "sigma": 2.0, "n": 30}


def test_ols_agrees_with_theory():
    result = cu.simulate(**DESIGN, reps=4000, methods=["ols"])
    ols, n, p = result.summary.loc["ols"], 30, 3
    expected = {
        "coef_mse": 4 * np.trace(np.linalg.inv(result.scenario.corr)) / (n - p - 2),
        "prediction_mse": 4 * (1 + 1 / n) * (n - 2) / (n - p - 2),
        "training_mse": 4 * (n - p - 1) / n,
    }
    for name, value in expected.items():
        assert abs(ols[name] - value) < 3 * ols[f"{name}_se"] < 0.1 * value
    assert ols["coef_bias2"] + ols["coef_variance"] == pytest.approx(ols["coef_mse"])
    slopes = result.coefficients.loc["ols"]
    assert (slopes["bias"].abs() < 3 * slopes["bias_se"]).all() and (
        slopes["selection_rate"] == 1
    ).all()


def test_monte_carlo_errors_match_the_spread_between_seeds():
    runs = pd.DataFrame(
        [cu.simulate(**DESIGN, reps=200, seed=seed).summary.loc["lasso"] for seed in range(60)]
    )
    for name in runs.columns[::2]:
        assert runs[f"{name}_se"].mean() == pytest.approx(runs[name].std(), rel=0.3), name


def test_responses_drawn_into_factors_have_the_right_distribution():
    values = table(500, 3).to_numpy()
    blocks = Blocks.read(
        values[None, :, :3], values[None, :, 3], Terms.single("abc"), np.arange(500) % 10
    )
    result = run.run_replicates(FixedDesignScenario(blocks, np.ones((1, 3)), 2.0), [Ols()], 3000, 0)
    chi_squared = result.training_error * 500 / 4
    assert (chi_squared.mean(), chi_squared.var()) == (
        pytest.approx(496, abs=2),
        pytest.approx(992, rel=0.1),
    )
    assert result.excess_error.mean() * 500 / 4 == pytest.approx(4, rel=0.05)


def test_workers_do_not_change_the_result():
    one, three = (cu.simulate(**DESIGN, reps=450, workers=workers).replicates for workers in (1, 3))
    pd.testing.assert_frame_equal(one, three, check_exact=True)
    assert not one.equals(cu.simulate(**DESIGN, reps=450, seed=1).replicates)


def test_a_kernel_whose_bars_are_disabled_is_told_of_a_long_run(capsys, monkeypatch):
    monkeypatch.setattr(parallel, "QUIET_SECONDS", 0)
    monkeypatch.setattr(parallel, "LONG_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(parallel, "tqdm", lambda **_: tqdm(disable=True))
    cu.simulate(**DESIGN, reps=2000)
    assert "Simulating will take about" in capsys.readouterr().err


def test_a_terminal_gets_a_bar_and_a_log_one_line_but_only_on_long_runs(capsys, monkeypatch):
    cu.simulate(**DESIGN, reps=2000)
    assert not capsys.readouterr().err
    monkeypatch.setattr(parallel, "QUIET_SECONDS", 0)
    monkeypatch.setattr(parallel, "LONG_SECONDS", 0)
    cu.simulate(**DESIGN, reps=2000)
    assert re.fullmatch(r"Simulating will take about \d+ min more.\n", capsys.readouterr().err)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    cu.simulate(**DESIGN, reps=2000)
    assert "Simulating:   0%" in capsys.readouterr().err


def test_dask_gives_the_same_result_even_when_a_worker_dies():
    from distributed import Client, LocalCluster

    arguments = DESIGN | {"reps": 20_000, "progress": False}
    expected = cu.simulate(**arguments).replicates
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster, set_as_default=False) as client:
        address, victim = next(iter(client.run(os.getpid).items()))
        finished, killed = threading.Event(), threading.Event()

        def kill_while_busy():
            while not finished.is_set():
                worker = cluster.scheduler.workers[address]
                if worker.processing and cluster.scheduler.n_tasks > 10:
                    os.kill(victim, signal.SIGKILL)
                    return killed.set()
                time.sleep(0.005)

        killer = threading.Thread(target=kill_while_busy)
        killer.start()
        try:
            results = [
                cu.simulate(**arguments, scheduler=cluster.scheduler_address) for _ in range(2)
            ]
        finally:
            finished.set()
            killer.join()
    assert killed.is_set()
    for result in results:
        pd.testing.assert_frame_equal(result.replicates, expected, check_exact=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"corr": -0.9}, "eigenvalue"),
        ({"corr": np.eye(2)}, "shape"),
        ({"corr": 2 * np.eye(3)}, "diagonal"),
        ({"sigma": -1}, "sigma"),
        ({"reps": 1}, "reps"),
    ],
)
def test_bad_scenarios(change, message):
    with pytest.raises(cu.InputError, match=message):
        cu.simulate(**DESIGN | change)


def test_perfectly_correlated_predictors_share_their_slope():
    result = cu.simulate(1.0, [2, 0], 0.01, 50, reps=5, methods=["ols"])
    assert_allclose(result.coefficients["bias"], [-1, 1], atol=0.01)
