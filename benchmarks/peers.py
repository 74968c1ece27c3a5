"""The same jobs in other tools, written to be as fast as those tools allow.

A table's last column is `y`. A tuned peer is timed on ten folds and a last fit. It answers with its
lowest cross-validated `error`, and with its `slopes` at a given setting, in our convention.
"""

import os
import shutil
import subprocess
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import (
    ElasticNet,
    ElasticNetCV,
    LassoLars,
    LassoLarsCV,
    LinearRegression,
    RidgeCV,
    lars_path_gram,
)
from sklearn.model_selection import PredefinedSplit

from benchmarks.harness import Timing, timed, timed_elsewhere
from collinear_utils.arrays import Floats, Ints

HERE = Path(__file__).parent
ADELIE = HERE.parent / ".venv/adelie" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PENALTIES = np.geomspace(1e-6, 1e3, 100)
Tuner = Callable[[Floats, Floats], tuple[float, Floats]]  # the lowest error, and the slopes there


def folds(rows: pd.DataFrame | Floats) -> Ints:
    return np.arange(len(rows)) % 10


def standardised(values: pd.DataFrame | Floats) -> tuple[Floats, Floats, Floats]:
    """The predictors, the centred response, and the predictors' spreads."""
    values = np.asarray(values)
    centred = values - values.mean(axis=0)
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred)[:-1] / len(values))
    return centred[:, :-1] / spread, centred[:, -1], spread


def in_python(
    tune: Tuner, slopes_at: Callable[..., Floats], data: pd.DataFrame, setting: float
) -> Timing:
    seconds, (error, _) = timed(lambda: tune(*standardised(data)[:2]))
    x, y, spread = standardised(data)
    return Timing(seconds, {"error": error, "slopes": slopes_at(x, y, setting) / spread})


def along(path: Callable[[Floats, Floats], Floats], x: Floats, y: Floats) -> tuple[float, Floats]:
    """Tunes a `path`, which gives a column of slopes for each setting from centred rows."""
    errors = 0
    for train, test in PredefinedSplit(folds(y)).split():
        own, level = x[train], y[train].mean()
        own -= (centre := own.mean(axis=0))
        misses = (x[test] - centre) @ path(own, y[train] - level) - (y[test] - level)[:, None]
        errors += np.einsum("ij,ij->j", misses, misses) / len(y)
    return float(np.min(errors)), path(x, y)[:, np.argmin(errors)]


def ridge_path(x: Floats, y: Floats, penalties: Floats = PENALTIES) -> Floats:
    u, d, vt = np.linalg.svd(x, full_matrices=False)
    return vt.T @ ((d * (y @ u))[:, None] / (d[:, None] ** 2 + len(y) * penalties))


def gram_ridge_path(x: Floats, y: Floats, penalties: Floats = PENALTIES) -> Floats:
    """Quicker than the SVD on tall tables, but X'X loses twice as many digits."""
    values, vectors = np.linalg.eigh(x.T @ x)
    return vectors @ ((y @ x @ vectors)[:, None] / (values[:, None] + len(y) * penalties))


def pcr_path(x: Floats, y: Floats) -> Floats:
    """From the eigenvectors of X'X, as scikit-learn's PCA does on tall tables."""
    values, vectors = np.linalg.eigh(x.T @ x)
    return (vectors * (y @ x @ vectors / values))[:, ::-1].cumsum(axis=1)


def _searched(search: type, x: Floats, y: Floats, **options: float) -> tuple[float, Floats]:
    model = search(cv=PredefinedSplit(folds(y)), **options).fit(x, y)
    return float(np.nanmin(model.mse_path_.mean(axis=1))), model.coef_


def _l1_ratio(y: Floats) -> float:
    return float(y.std() / (1 + y.std()))  # our default, and glmnet's alpha = 0.5


def _net_slopes(x: Floats, y: Floats, penalty: float, l1_ratio: float | None = None) -> Floats:
    model = ElasticNet(penalty, l1_ratio=l1_ratio or _l1_ratio(y), max_iter=100_000, tol=1e-6)
    return model.fit(x, y).coef_


def _pls_slopes(x: Floats, y: Floats, components: int) -> Floats:
    from ikpls.numpy import PLS

    model = PLS(algorithm=2, center_X=False, center_Y=False, scale_X=False, scale_Y=False)
    model.fit(x, y, components)
    return model.B[-1, :, 0]


def _tuned_pls(x: Floats, y: Floats) -> tuple[float, Floats]:
    from ikpls.fast_cross_validation.numpy import PLS

    def squares(true: Floats, fitted: Floats) -> Floats:
        return ((true - fitted) ** 2).sum(axis=(1, 2))

    with redirect_stdout(None):  # it announces every run
        each = PLS(algorithm=2).cross_validate(
            x, y[:, None], x.shape[1], folds(y), squares, n_jobs=1, verbose=0
        )
    errors = np.sum(list(each.values()), axis=0) / len(y)
    return float(np.nanmin(errors)), _pls_slopes(x, y, int(np.nanargmin(errors)) + 1)


def ikpls(data: pd.DataFrame, components: int) -> Timing:
    """It scales for itself, in each fold."""
    seconds, (error, _) = timed(lambda: _tuned_pls(data.iloc[:, :-1].to_numpy(), data["y"].values))
    x, y, spread = standardised(data)
    return Timing(seconds, {"error": error, "slopes": _pls_slopes(x, y, components) / spread})


@cache
def _r_has(package: str) -> bool:
    check = ["Rscript", "-e", f"library({package})"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(check, capture_output=True).returncode
    )


def in_r(
    package: str, job: str, data: pd.DataFrame, setting: float = 0, family: str = "gaussian"
) -> Timing | None:
    """A job of peers.R, without R's start-up; None if R lacks the package."""
    command = ["Rscript", HERE / "peers.R", package, job, setting, family]
    return timed_elsewhere(command, data) if _r_has(package) else None


def adelie(data: pd.DataFrame, penalty: float, family: str = "gaussian") -> Timing | None:
    command = [ADELIE, HERE / "peers_adelie.py", penalty, family]
    return timed_elsewhere(command, data) if (ADELIE.parents[1] / "ready").exists() else None


def _ridge(path: Callable[..., Floats]) -> Callable[[pd.DataFrame, float], Timing]:
    return partial(in_python, partial(along, path), lambda x, y, k: path(x, y, k)[:, 0])


_lars, _pcr = partial(_searched, LassoLarsCV), partial(along, pcr_path)
TUNED: dict[str, dict[str, Callable[[pd.DataFrame, float], Timing | None]]] = {
    "lasso": {
        "LassoLarsCV": partial(in_python, _lars, lambda x, y, k: LassoLars(k).fit(x, y).coef_),
        "LassoCV": partial(
            in_python,
            partial(_searched, ElasticNetCV, l1_ratio=1),
            partial(_net_slopes, l1_ratio=1),
        ),
        "cv.glmnet": partial(in_r, "glmnet", "lasso"),
        "adelie": adelie,
    },
    "ridge": {"NumPy SVD path": _ridge(ridge_path), "NumPy eigh path": _ridge(gram_ridge_path)},
    "elastic_net": {
        "ElasticNetCV": partial(
            in_python,
            lambda x, y: _searched(ElasticNetCV, x, y, l1_ratio=_l1_ratio(y)),
            _net_slopes,
        ),
        "cv.glmnet": partial(in_r, "glmnet", "elastic_net"),
    },
    "pcr": {
        "NumPy eigh path": partial(in_python, _pcr, lambda x, y, k: pcr_path(x, y)[:, k - 1]),
        "R pls": partial(in_r, "pls", "pcr"),
    },
    "pls": {"ikpls": ikpls, "R pls": partial(in_r, "pls", "pls")},
}


def nested_paths(data: pd.DataFrame) -> Timing:
    """The held-out errors of OLS, ridge, the lasso, PCR and PLS, each tuned inside each fold."""
    tuners = [partial(along, gram_ridge_path), _lars, _pcr, _tuned_pls]

    def job() -> Floats:
        values, errors = data.to_numpy(float), np.zeros(5)
        for train, test in PredefinedSplit(folds(values)).split():
            x, y, spread = standardised(values[train])
            slopes = [np.linalg.lstsq(x, y)[0]]
            slopes += [tune(x, y)[1] for tune in tuners]
            new = values[test] - values[train].mean(axis=0)
            errors += ((new[:, :-1] / spread @ np.transpose(slopes) - new[:, -1:]) ** 2).sum(axis=0)
        return errors / len(values)

    seconds, errors = timed(job)
    return Timing(seconds, {"error": errors})


def replicate_loop(corr: Floats, beta: Floats, n: int, reps: int) -> Timing:
    """Each method's squared slope error. RidgeCV is left at leave-one-out, its fastest form."""

    def job() -> Floats:
        rng, root, slopes = np.random.default_rng(1), np.linalg.cholesky(corr).T, []
        for _ in range(reps):
            x = rng.normal(size=(n, len(beta))) @ root
            y = x @ beta + rng.normal(size=n)
            models = (LinearRegression(), RidgeCV(PENALTIES[::5] * n), LassoLarsCV(cv=10))
            slopes.append([model.fit(x, y).coef_ for model in models])
        return ((np.array(slopes) - beta) ** 2).sum(axis=2).mean(axis=0)

    seconds, errors = timed(job)
    return Timing(seconds, {"error": errors})


def bootstrap_loop(data: pd.DataFrame, penalty: float, draws: int) -> Timing:
    def job() -> Floats:
        rng, values, slopes = np.random.default_rng(1), data.to_numpy(float), []
        for _ in range(draws):
            x, y, spread = standardised(values[rng.integers(len(values), size=len(values))])
            path = lars_path_gram(
                y @ x, x.T @ x, n_samples=len(y), alpha_min=penalty, method="lasso"
            )
            slopes.append(path[2][:, -1] / spread)
        return np.std(slopes, axis=0)

    seconds, errors = timed(job)
    return Timing(seconds, {"standard errors": errors})


def inverse_correlations(data: pd.DataFrame) -> Timing:
    x = data.iloc[:, :-1].to_numpy()
    seconds, inverse = timed(lambda: np.linalg.inv(np.corrcoef(x, rowvar=False)))
    return Timing(seconds, {"VIFs": np.diag(inverse)})
