"""Factor-based resampling against plain loops over rows."""

import numpy as np
import pandas as pd
import pytest
from helpers import table
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import collinear_utils as cu
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.resampling.splits import Validation
from collinear_utils.terms import Terms


def ridge_errors(train, test, k):
    model = make_pipeline(StandardScaler(), Ridge(k * len(train), solver="svd"))
    return test["y"] - model.fit(train.drop(columns="y"), train["y"]).predict(
        test.drop(columns="y")
    )


@pytest.mark.parametrize("shape", [(43, 4), (1500, 40), (12, 30), (33, 30)])
def test_curve_rescales_inside_each_fold(shape):
    data, folds, grid = table(*shape) ** 3, np.arange(shape[0]) % 5, [1.0, 0.01]
    expected = [
        np.mean(
            pd.concat([ridge_errors(data[folds != f], data[folds == f], k) for f in range(5)]) ** 2
        )
        for k in grid
    ]
    assert_allclose(cu.fit(data, "y", "ridge", penalty=grid, folds=folds).cv["mse"], expected)


def test_one_se_rule():
    model = cu.fit(table(), "y", "lasso", rule="one_se")
    best = model.cv.loc[model.cv["mse"].idxmin()]
    assert (
        model.penalty == model.cv.index[model.cv["mse"] <= best.sum()].max() > model.choice("min")
    )


def test_nested_comparison_matches_a_loop_that_never_sees_the_test_rows():
    data, folds = table(40, 6), np.arange(40) % 5
    methods = ["ols", "ridge", "lasso", "pls", "stepwise"]
    errors = pd.DataFrame(index=data.index, columns=methods, dtype=float)
    for method in methods:
        for held in (folds == f for f in range(5)):
            model = cu.fit(data[~held], "y", method, folds=folds[~held])
            errors.loc[held, method] = data["y"][held] - model.predict(data[held])
    result = cu.compare(data, "y", methods, folds=folds).table
    assert_allclose(result["mse"], (errors**2).mean())
    assert_allclose(result["mae"], errors.abs().mean())
    by_fold = (errors**2).groupby(folds).mean()
    corrected = np.sqrt(by_fold.sub(by_fold["ols"], axis=0).var() * (1 / 5 + 1 / 4))
    assert_allclose(result["change_se"], corrected / result["mse"]["ols"], atol=1e-12)


def test_leave_one_out_on_boston(boston):
    methods = {"ols": {}, "no tax": {"method": "ols", "drop": ["tax"]}}
    assert cu.compare(boston, "medv", methods, folds="loo").table["rmse"].round(3).tolist() == [
        4.871,
        4.918,
    ]


@pytest.mark.parametrize("shape", [(30, 3), (8, 12)])
def test_weighted_blocks_equal_repeated_rows(shape):
    values = table(*shape).to_numpy()
    counts = np.random.default_rng(0).integers(0, 4, (7, shape[0]))
    terms = Terms.single(list("abcdefghijkl")[: shape[1]])
    problems = Blocks.read(
        values[None, :, :-1], values[None, :, -1], terms, np.arange(shape[0])
    ).decompose(counts)
    for i, own in enumerate(counts):
        rows = np.repeat(values, own, axis=0)
        assert_allclose(problems.correlation[i], np.corrcoef(rows[:, :-1].T), atol=1e-12)
        assert_allclose(problems.mean[i], rows.mean(axis=0))


@pytest.mark.parametrize("n", [2000, 20_000])
def test_bootstrap_errors_match_theory(n):
    model = cu.fit(table(n), "y", "ridge", penalty=1e-3)
    assert_allclose(model.bootstrap_se(), model.se, rtol=0.17)


def all_splits(validation):
    labels, outer = validation.draw(np.random.default_rng(0), nested=True)
    for counts, test in zip(outer.train, outer.test, strict=True):
        yield counts[labels] > 0, test[labels] > 0
        inner = validation.inner(counts)
        assert not (inner.train + inner.test)[:, test > 0].any()
        yield from zip(inner.train[:, labels] > 0, inner.test[:, labels] > 0, strict=True)


@pytest.mark.parametrize("folds", [2, 10, "loo", "holdout", "bootstrap"])
def test_groups_are_never_split(folds):
    unit = np.arange(200) % 23
    for train, test in all_splits(Validation(200, folds, unit)):
        assert train.any() and test.any() and not set(unit[train]) & set(unit[test])


@pytest.mark.parametrize("folds", [2, 10, "holdout"])
def test_time_only_runs_forwards(folds):
    unit = np.random.default_rng(0).permutation(300) // 2
    for train, test in all_splits(Validation(300, folds, unit, forwards=True)):
        assert unit[train].max() < unit[test].min()


def test_grouped_folds_expose_memorised_groups():
    data = (
        table(20, 15, rho=0, noise=5)
        .loc[np.repeat(np.arange(20), 10)]
        .rename_axis("who")
        .reset_index()
    )
    data["y"] += np.random.default_rng(0).normal(size=200) / 10
    leaky = cu.compare(data, "y", ["ols"], exclude="who").table["mse"]["ols"]
    assert cu.compare(data, "y", ["ols"], groups="who").table["mse"]["ols"] > 5 * leaky


def test_time_column_sets_the_order_whatever_the_rows():
    data = table().assign(when=pd.date_range("2020-01-01", periods=60).strftime("%d %b %Y"))
    first, second = (
        cu.compare(d, "y", time="when").table for d in (data, data.sample(frac=1, random_state=0))
    )
    assert_allclose(first, second, atol=1e-9)


@pytest.mark.parametrize("folds", ["loo", "holdout", "bootstrap"])
def test_every_scheme_estimates_the_noise(folds):
    data, methods = table(400), {"ols": {}, "lasso": {}, "loo": {"method": "ridge", "rule": "loo"}}
    assert_allclose(cu.compare(data, "y", methods, folds=folds).table["rmse"], 1, atol=0.15)
    assert cu.fit(data, "y", "ridge", folds=folds).cv["mse"].min() == pytest.approx(1, abs=0.3)
