"""The same jobs in other tools, written to be as fast as those tools allow.

Each tuned job takes a table whose last column is `y`, and returns its lowest cross-validated MSE.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import (
    ElasticNetCV,
    LassoCV,
    LassoLars,
    LassoLarsCV,
    LinearRegression,
    Ridge,
    RidgeCV,
)
from sklearn.model_selection import GridSearchCV, KFold, PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from statsmodels.stats.outliers_influence import variance_inflation_factor

from collinear_utils.arrays import Floats

PENALTIES = np.geomspace(1e-6, 1e3, 100)


def folds(table: pd.DataFrame) -> np.ndarray:
    return np.arange(len(table)) % 10


def arrays(table: pd.DataFrame) -> tuple[Floats, Floats]:
    return scale(table.iloc[:, :-1].to_numpy()), table["y"].to_numpy()


def _splits(table: pd.DataFrame) -> Iterator[tuple[Floats, Floats, Floats, Floats]]:
    x, y = arrays(table)
    for train, test in PredefinedSplit(folds(table)).split():
        yield x[train], y[train], x[test], y[test]


def _path_search(model: type, table: pd.DataFrame, **options: float) -> float:
    fitted = model(cv=PredefinedSplit(folds(table)), **options).fit(*arrays(table))
    return float(np.nanmin(fitted.mse_path_.mean(axis=1)))


def lasso_lars_cv(table: pd.DataFrame) -> float:
    return _path_search(LassoLarsCV, table)


def lasso_cv(table: pd.DataFrame) -> float:
    return _path_search(LassoCV, table)


def elastic_net_cv(table: pd.DataFrame) -> float:
    return _path_search(ElasticNetCV, table, l1_ratio=0.5)


def ridge_path(table: pd.DataFrame) -> float:
    """One SVD a fold for all penalties; RidgeCV(cv=10) refits for each, and is far slower."""
    errors = []
    for x, y, new_x, new_y in _splits(table):
        model = Ridge(PENALTIES * len(y), solver="svd").fit(x, np.tile(y[:, None], 100))
        errors.append(((model.predict(new_x) - new_y[:, None]) ** 2).mean(axis=0))
    return float(np.mean(errors, axis=0).min())


def pca_path(table: pd.DataFrame) -> float:
    errors = []
    for x, y, new_x, new_y in _splits(table):
        pca = PCA()
        scores = pca.fit_transform(x)
        parts = pca.transform(new_x) * (y @ scores / (scores**2).sum(axis=0))
        errors.append(((y.mean() + parts.cumsum(axis=1) - new_y[:, None]) ** 2).mean(axis=0))
    return float(np.mean(errors, axis=0).min())


def ikpls_fast_cv(table: pd.DataFrame) -> float:
    from ikpls.fast_cross_validation.numpy import PLS

    x, y = table.iloc[:, :-1].to_numpy(), table[["y"]].to_numpy()
    with redirect_stdout(None):  # it announces every run
        errors = PLS(algorithm=2).cross_validate(
            x,
            y,
            x.shape[1],
            folds(table),
            lambda true, fitted: ((true - fitted) ** 2).mean(axis=(1, 2)),
            n_jobs=1,
            verbose=0,
        )
    return float(np.nanmin(np.mean(list(errors.values()), axis=0)))


def forward_selection(table: pd.DataFrame) -> float:
    """Returns the selected model's training MSE."""
    x, y = arrays(table)
    selector = SequentialFeatureSelector(
        LinearRegression(), tol=1e-4, cv=PredefinedSplit(folds(table))
    )
    x = selector.fit_transform(x, y)
    return float(((LinearRegression().fit(x, y).predict(x) - y) ** 2).mean())


def replicate_loop(corr: Floats, beta: Floats, n: int, reps: int) -> float:
    """Returns the mean squared slope error. RidgeCV is left at leave-one-out, its fastest form."""
    rng, root, errors = np.random.default_rng(1), np.linalg.cholesky(corr).T, []
    for _ in range(reps):
        x = rng.normal(size=(n, len(beta))) @ root
        y = x @ beta + rng.normal(size=n)
        for model in (LinearRegression(), RidgeCV(PENALTIES[::5] * n), LassoLarsCV(cv=10)):
            errors.append(((model.fit(x, y).coef_ - beta) ** 2).sum())
    return float(np.mean(errors))


def nested_pipelines(table: pd.DataFrame) -> float:
    """Returns the mean held-out MSE of the five methods."""
    inner, counts = KFold(10, shuffle=True, random_state=0), range(1, table.shape[1])
    scoring = "neg_mean_squared_error"
    models = [
        LinearRegression(),
        RidgeCV(PENALTIES[::5] * len(table)),
        LassoLarsCV(cv=inner),
        GridSearchCV(
            make_pipeline(PCA(), LinearRegression()),
            {"pca__n_components": counts},
            cv=inner,
            scoring=scoring,
        ),
        GridSearchCV(PLSRegression(), {"n_components": counts}, cv=inner, scoring=scoring),
    ]
    x, y = table.iloc[:, :-1].to_numpy(), table["y"].to_numpy()
    return -float(
        np.mean(
            [
                cross_val_score(make_pipeline(StandardScaler(), m), x, y, cv=inner, scoring=scoring)
                for m in models
            ]
        )
    )


def bootstrap_loop(table: pd.DataFrame, penalty: float, draws: int) -> float:
    """Returns the mean standard error."""
    rng, values, slopes = np.random.default_rng(1), table.to_numpy(), []
    for _ in range(draws):
        rows = values[rng.integers(len(values), size=len(values))]
        spread = rows[:, :-1].std(axis=0)
        slopes.append(LassoLars(penalty).fit(rows[:, :-1] / spread, rows[:, -1]).coef_ / spread)
    return float(np.std(slopes, axis=0).mean())


def vif_loop(table: pd.DataFrame) -> float:
    x = np.column_stack([np.ones(len(table)), table.iloc[:, :-1]])
    return float(np.mean([variance_inflation_factor(x, j) for j in range(1, x.shape[1])]))


@cache
def has_r() -> bool:
    check = ["Rscript", "-e", "library(glmnet); library(pls)"]
    return (
        bool(shutil.which("Rscript")) and subprocess.run(check, capture_output=True).returncode == 0
    )


def in_r(job: str, table: pd.DataFrame) -> tuple[float, float]:
    """Seconds, without R's start-up or reading the table, and the job's answer."""
    with tempfile.TemporaryDirectory() as folder:
        np.ascontiguousarray(table).tofile(path := Path(folder, "table.bin"))
        command = [
            "Rscript",
            Path(__file__).with_name("peers.R"),
            job,
            path,
            *map(str, table.shape),
        ]
        seconds, answer = subprocess.check_output(command, text=True).split()
    return float(seconds), float(answer)
