"""Agreement with R's stored answers; tests/r/answers.R made them."""

import numpy as np
import pandas as pd
import pytest
from helpers import R
from numpy.testing import assert_allclose

import collinear_utils as cu


@pytest.fixture(params=list(R["tables"]))
def case(request):
    answers = R["tables"][request.param]
    return pd.DataFrame(answers["data"]), answers


def test_lm(case):
    data, r = case
    model = cu.fit(data, "y", errors="classical")
    assert_allclose(model.table, r["lm"], rtol=1e-9)
    assert model.f_test.f == pytest.approx(r["f"], rel=1e-9)


def test_car(case):
    data, r = case
    assert_allclose(cu.diagnose(data, "y").vif, r["vif"], rtol=1e-9)
    ols = cu.fit(data, "y", errors="classical").inference
    assert ols.joint_test(np.arange(2)).f == pytest.approx(r["joint_f"], rel=1e-9)


def test_lars(case):
    data, r = case
    for penalty, expected in zip(r["penalties"], r["lars"], strict=True):
        assert_allclose(cu.fit(data, "y", "lasso", penalty=penalty).coef, expected, rtol=1e-8)


@pytest.mark.parametrize("method", ["pcr", "pls"])
def test_pls_package(case, method):
    data, r = case
    for components, expected in enumerate(r[method], 1):
        assert_allclose(cu.fit(data, "y", method, components=components).coef, expected, rtol=1e-8)


def test_penalty_in_glmnet_units(case):
    data, r = case
    for stored in r["glmnet"]:
        l1 = stored["lambda"] * stored["alpha"]
        penalty = l1 + stored["lambda"] * (1 - stored["alpha"]) / data["y"].std(ddof=0)
        method = {0: "ridge", 1: "lasso"}.get(stored["alpha"], "elastic_net")
        mixing = {"l1_ratio": l1 / penalty} if method == "elastic_net" else {}
        model = cu.fit(data, "y", method, penalty=penalty, **mixing)
        assert_allclose([model.intercept, *model.coef], stored["coef"], rtol=1e-7)
        assert model.penalty_units["glmnet"] == pytest.approx(
            {k: stored[k] for k in ("lambda", "alpha")}
        )


def assert_same_steps(data, expected):
    for criterion, directions in expected.items():
        for direction, terms in directions.items():
            model = cu.fit(data, "y", "stepwise", criterion=criterion, direction=direction)
            assert set(model.selected) == set(terms), (criterion, direction)


def test_step(case):
    assert_same_steps(case[0], case[1]["step"])


@pytest.fixture
def cars():
    data = pd.DataFrame(R["tables"]["mtcars"]["data"])[
        ["y", "cyl", "hp", "am", "wt", "gear", "qsec"]
    ]
    return data.astype({"cyl": "category", "gear": "category"})


def test_factors_are_whole_terms(cars):
    gvif, df, adjusted = np.transpose(R["factors"]["gvif"])
    for diagnosis in cu.diagnose(cars, "y"), cu.diagnose(cars, "y ~ ."):
        assert_allclose(diagnosis.vif, gvif, rtol=1e-9)
        assert_allclose(diagnosis.adjusted_vif, adjusted**2, rtol=1e-9)
        assert_allclose(diagnosis.vif_table["df"], df)
    assert_same_steps(cars, R["factors"]["step"])


def test_pls2():
    data = pd.DataFrame(R["tables"]["mtcars"]["data"])[
        ["y", "qsec", "cyl", "disp", "hp", "drat", "wt"]
    ]
    responses = data[["y", "qsec"]]
    fitted = cu.fit(data, ["y", "qsec"], "pls", components=2).predict(data)
    assert_allclose((fitted - responses.mean()) / responses.std(), R["pls2"], rtol=1e-7)
    assert 1 <= cu.fit(data, ["y", "qsec"], "pls").components <= 5


@pytest.mark.parametrize("method", ["ridge", "lasso"])
def test_boston_is_glmnet_converged(boston, method):
    stored = R["boston"][method]
    penalty = stored["lambda"] / (boston["medv"].std(ddof=0) if method == "ridge" else 1)
    model = cu.fit(boston, "medv", method, penalty=penalty)
    assert_allclose([model.intercept, *model.coef], stored["coef"], rtol=1e-7)
