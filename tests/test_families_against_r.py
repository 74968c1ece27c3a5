"""Logistic, Poisson, weighted and fixed-effects fits against R; tests/r/families.R made its
answers."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from numpy.testing import assert_allclose

import collinear_utils as cu

R = json.loads((ROOT / "tests/r/families.json").read_text())


def cases(section):
    return pytest.mark.parametrize("r", R[section].values(), ids=R[section])


def model_of(r):
    options = {name: r.get(name) for name in ("family", "exposure", "groups", "absorb")}
    return pd.DataFrame(r["data"]), options


@cases("likelihoods")
def test_glm_and_car(r):
    data, options = model_of(r)
    model = cu.fit(data, "y", errors="classical", **options)
    assert_allclose(model.table[["estimate", "se", "t", "p_value"]], r["table"], 1e-7, 1e-12)
    assert model.r_squared == pytest.approx(1 - r["deviance"][0] / r["deviance"][1], rel=1e-9)
    assert_allclose(cu.diagnose(data, "y", **options).vif, r["vif"], rtol=1e-7)


@cases("likelihoods")
def test_sandwich(r):
    data, options = model_of(r)
    model = cu.fit(data, "y", **options)
    if r["groups"]:  # the jackknife corrects the plain sandwich upwards
        assert (model.table["se"] > r["cr0"]).all()
        return
    inference, scale = model.inference, model.dispersion if r["family"] == "poisson" else 1
    robust = inference.covariance.robust.matrix(inference.slope_contrasts)
    assert_allclose(robust, np.array(r["hc3"])[1:, 1:], rtol=1e-7)
    own = scale * np.array(r["table"])[:, 1] ** 2
    assert_allclose(model.table["se"] ** 2, np.maximum(np.diag(r["hc3"]), own), rtol=1e-7)


@cases("likelihoods")
@pytest.mark.parametrize("method", ["ridge", "elastic_net", "lasso"])
def test_glmnet(r, method):
    data, options = model_of(r)
    for penalty, expected in zip(r["penalties"], r[method], strict=True):
        model = cu.fit(data, "y", method, penalty=penalty, **options)
        assert_allclose([model.intercept, *model.coef], expected, rtol=1e-6, atol=1e-8)
        assert model.penalty_units["glmnet"]["lambda"] == pytest.approx(penalty)


@cases("likelihoods")
def test_cross_validated_glmnet(r):
    data, options = model_of(r)
    options |= {"groups": None, "exclude": [r["groups"]] * bool(r["groups"])}
    folds = np.arange(1, len(data) + 1) % 5
    model = cu.fit(data, "y", "lasso", penalty=r["penalties"], folds=folds, **options)
    assert_allclose(model.cv["deviance"], r["cv"], rtol=1e-4)  # folds stop early, by design
    assert cu.fit(data, "y", "lasso", **options).cv.index[0] == pytest.approx(r["top"])


@pytest.mark.parametrize("name", ["births", "diabetes", "infertility"])
def test_step(name):
    r = R["likelihoods"][name]
    assert set(cu.fit(pd.DataFrame(r["data"]), "y", "stepwise").selected) == set(r["step"])


@cases("firth")
def test_logistf(r):
    model = cu.fit(pd.DataFrame(r["data"]), "y")
    assert model.separating
    assert_allclose([model.intercept, *model.coef], r["coef"], rtol=1e-6)


@cases("weighted")
def test_survey(r):
    data, options = model_of(r)
    units = data[r["groups"]].nunique() if r["groups"] else len(data)
    linear = cu.fit(data, "y", weights="w", **options).table
    assert_allclose(linear["estimate"], r["coef"], rtol=1e-9)
    assert_allclose(linear["se"] * np.sqrt(1 - 1 / units), r["se"], rtol=1e-8)
    logistic = cu.fit(data.eval("y = y > 650"), "y", weights="w", **options)
    assert_allclose(logistic.table["estimate"], r["logistic"], rtol=1e-7)
    if not r["groups"]:
        robust = logistic.inference.covariance.robust.matrix(logistic.inference.slope_contrasts)
        assert_allclose(np.sqrt(np.diag(robust)), r["logistic_se"][1:], rtol=1e-7)


@cases("absorbed")
def test_fixest(r):
    data, options = model_of(r)
    model = cu.fit(data, "y", errors="classical", **options)
    assert_allclose(model.coef, r["coef"], rtol=1e-7)
    assert_allclose(model.se, r["se"], rtol=1e-6)
    assert_allclose(model.fitted, r["fitted"], rtol=1e-7)
    assert_allclose(model.predict(data.loc[model.fitted.index]), r["fitted"], rtol=1e-7)


@pytest.mark.parametrize(("name", "tolerance"), [("belts", 1e-8), ("cars", 1e-8), ("ozone", 0.03)])
def test_errors_are_those_of_deleting_each_unit(name, tolerance):
    """Exactly for one factor or a balanced pair, and nearly for an unbalanced one."""
    r = R["absorbed"][name]
    model = cu.fit(pd.DataFrame(r["data"]), "y", absorb=r["absorb"])
    assert_allclose(model.se, r["jackknife"], rtol=tolerance)
