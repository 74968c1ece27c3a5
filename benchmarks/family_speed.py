"""Rows of `make bench` for logistic and Poisson lassos, and for fixed effects.

Every lasso takes 50 penalties. The peers keep their own tolerances, which are looser than ours.
"""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import PredefinedSplit

import collinear_utils as cu
from benchmarks import peers
from benchmarks.harness import SEED, Row, Suite, Timing, table, timed

PENALTY = 0.01  # where slopes are compared
GLUM_CELLS = 1_000_000  # past this it takes minutes, and it is far behind the others before


def outcomes(family: str, n: int, p: int) -> pd.DataFrame:
    data, rng = table(n, p), np.random.default_rng([SEED, n])
    signal = data.iloc[:, :10].to_numpy() @ rng.normal(size=10)
    signal /= signal.std()
    if family == "binomial":
        return data.assign(y=(rng.logistic(size=n) < 1.5 * signal) * 1.0)
    return data.assign(y=rng.poisson(np.exp(0.5 + 0.6 * signal)) * 1.0)


def glum(data: pd.DataFrame, family: str) -> Timing:
    from glum import GeneralizedLinearRegressor, GeneralizedLinearRegressorCV

    (x, _, spread), y = peers.standardised(data), data["y"].to_numpy()
    search = GeneralizedLinearRegressorCV(
        family=family,
        l1_ratio=1,
        n_alphas=50,
        min_alpha_ratio=1e-4,
        cv=PredefinedSplit(peers.folds(y)),
    )
    seconds, _ = timed(lambda: search.fit(x, y))
    exact = GeneralizedLinearRegressor(family=family, l1_ratio=1, alpha=PENALTY, gradient_tol=1e-9)
    return Timing(seconds, {"slopes": exact.fit(x, y).coef_ / spread})


def lasso(family: str, n: int, p: int) -> Row:
    data = outcomes(family, n, p)
    fit = partial(cu.fit, data, "y", "lasso", family=family)
    seconds, error = timed(lambda: fit(folds=peers.folds(data)).cv["deviance"].min())
    rivals = {
        "cv.glmnet": peers.in_r("glmnet", "lasso", data, PENALTY, family),
        "adelie": peers.adelie(data, PENALTY, family),
    }
    rivals |= {"glum": glum(data, family)} if n * p <= GLUM_CELLS else {}
    ours = Timing(seconds, {"error": error, "slopes": fit(penalty=PENALTY).coef})
    return Row(ours, rivals, {"slopes": 2e-3, "error": 0.005}, 3)


def absorbed(n: int, p: int, workers: int, firms: int) -> Row:
    import pyfixest

    data, rng = table(n, p), np.random.default_rng([SEED, workers])
    worker, firm = rng.integers(workers, size=n), rng.integers(firms, size=n)
    effects = rng.normal(size=workers)[worker] + rng.normal(size=firms)[firm]
    data = data.assign(x0=data["x0"] + effects, y=data["y"] + effects, worker=worker, firm=firm)
    formula = f"y ~ {' + '.join(data.columns[:p])} | worker + firm"

    def ours() -> dict[str, ArrayLike]:
        own = cu.fit(data, "y", absorb=["worker", "firm"], groups="worker").table
        return {"slopes": own["estimate"], "standard errors": own["se"]}

    def theirs() -> dict[str, ArrayLike]:
        model = pyfixest.feols(
            formula, data, {"CRV1": "worker"}, copy_data=False, store_data=False, lean=True
        )
        return {"slopes": model.coef(), "standard errors": model.se()}

    rivals = {"pyfixest": Timing(*timed(theirs))}
    return Row(Timing(*timed(ours)), rivals, {"slopes": 1e-6, "standard errors": 0.02})


def rows() -> Suite:
    for family, name in [("binomial", "logistic"), ("poisson", "Poisson")]:
        for n, p in [(500, 13), (5000, 100), (200_000, 50)]:
            yield f"{name} lasso, {n:,} x {p}", partial(lasso, family, n, p)
    for workers, firms in [(1000, 50), (50_000, 2000)]:
        name = f"absorb {workers:,} and {firms:,} levels, clustered, 500,000 x 10"
        yield name, partial(absorbed, 500_000, 10, workers, firms)
