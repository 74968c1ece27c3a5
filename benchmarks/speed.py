"""Times each fit beside its peers, on one thread, and checks that the answers agree.

make bench                  every row
make bench JOBS="lasso"     those whose name contains any of these words
"""

import sys
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

import collinear_utils as cu
from benchmarks import family_speed, peers
from benchmarks.harness import Row, Suite, Timing, gap, run, table, timed

SLOPES = 1e-3  # the relative gap allowed
# Where slopes are compared. Each is far from least squares, as a tuned setting may not be.
SETTINGS = {
    "lasso": {"penalty": 0.05},
    "ridge": {"penalty": 0.05},
    "elastic_net": {"penalty": 0.05},
    "pcr": {"components": 3},
    "pls": {"components": 2},
}


def tuned(method: str, n: int, p: int) -> Row:
    data = table(n, p)
    folds, (setting,) = peers.folds(data), SETTINGS[method].values()

    def job() -> dict[str, ArrayLike]:
        model = cu.fit(data, "y", method, folds=folds)
        return {"tuned slopes": model.coef, "error": model.cv["mse"].min()}

    seconds, answers = timed(job)
    slopes = cu.fit(data, "y", method, **SETTINGS[method]).coef
    if gap(slopes, cu.fit(data, "y").coef) < 20 * SLOPES:
        raise ValueError(f"Least squares could pass for {method} at {setting}.")
    hopeless = {"LassoCV"} if p > n else {"R pls"} if n > 10_000 else set()  # and slow to show it
    rivals = {
        k: peer(data, setting) for k, peer in peers.TUNED[method].items() if k not in hopeless
    }
    ours = Timing(seconds, answers | {"slopes": slopes})
    return Row(ours, rivals, {"slopes": SLOPES, "error": 0.01})


def stepwise(n: int, p: int) -> Row:
    data = table(n, p)
    seconds, slopes = timed(lambda: cu.fit(data, "y", "stepwise", direction="forward").coef)
    rivals = {
        "leaps": peers.in_r("leaps", "leaps", data),
        "step": peers.in_r("stats", "step", data),
    }
    return Row(Timing(seconds, {"slopes": slopes}), rivals, {"slopes": 1e-8})


def simulation(n: int) -> Row:
    corr, beta, reps = np.where(np.eye(4), 1, 0.9), np.array([1, 0.5, 0, -0.5]), 500
    seconds, errors = timed(lambda: cu.simulate(corr, beta, 1.0, n, reps=reps).summary["coef_mse"])
    rivals = {"scikit-learn loop": peers.replicate_loop(corr, beta, n, reps)}
    return Row(Timing(seconds, {"error": errors}), rivals, {"error": 0.2}, 30)


def boston() -> pd.DataFrame:
    return cu.load_dataset("boston").rename(columns={"medv": "y"})


def nested() -> Row:
    data, methods = boston(), ["ols", "ridge", "lasso", "pcr", "pls"]
    folds = peers.folds(data)
    seconds, errors = timed(lambda: cu.compare(data, "y", methods, folds=folds).table["mse"])
    ours = Timing(seconds, {"error": errors[methods]})
    return Row(ours, {"the fastest paths above": peers.nested_paths(data)}, {"error": 0.02})


def bootstrap() -> Row:
    data = boston()
    seconds, errors = timed(lambda: cu.fit(data, "y", "lasso", penalty=0.05).bootstrap_se(1000))
    rivals = {"lars_path_gram loop": peers.bootstrap_loop(data, 0.05, 1000)}
    return Row(Timing(seconds, {"standard errors": errors}), rivals, {"standard errors": 0.1})


def diagnosis(n: int, p: int, *, printed: bool) -> Row:
    data = table(n, p)

    def job() -> pd.Series:
        result = cu.diagnose(data, "y")
        if printed:
            repr(result)
        return result.vif

    seconds, vifs = timed(job)
    rivals = {"inv(corrcoef)": peers.inverse_correlations(data)}
    return Row(Timing(seconds, {"VIFs": vifs}), rivals, {"VIFs": 1e-8}, 1 / (15 if printed else 3))


def rows() -> Suite:
    for n, p in [(500, 13), (5000, 100), (200_000, 50), (2000, 400), (100, 5000)]:
        yield f"lasso, {n:,} x {p:,}", partial(tuned, "lasso", n, p)
    for method in ("ridge", "elastic_net", "pcr", "pls"):
        for n, p in [(400, 15), (80_000, 60)]:
            yield f"{method}, {n:,} x {p}", partial(tuned, method, n, p)
    for n, p in [(400, 15), (8000, 40)]:
        yield f"stepwise, {n:,} x {p}", partial(stepwise, n, p)
    yield "compare, five methods on Boston", nested
    yield "bootstrap, 1,000 lasso refits on Boston", bootstrap
    for n in (50, 1000):
        yield f"simulate, 500 replicates of {n:,} rows", partial(simulation, n)
    for n, p in [(5000, 100), (1_000_000, 50)]:
        yield f"diagnose as printed, {n:,} x {p}", partial(diagnosis, n, p, printed=True)
        yield f"diagnose, .vif alone, {n:,} x {p}", partial(diagnosis, n, p, printed=False)


if __name__ == "__main__":
    sys.exit(run(chain(rows(), family_speed.rows()), sys.argv[1:]))
