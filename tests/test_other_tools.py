"""The report's statsmodels and scikit-learn code runs, and gives the report's model."""

import numpy as np
import pandas as pd
import pytest
from helpers import METHODS, table
from numpy.testing import assert_allclose

import collinear_utils as cu
from collinear_utils.results.other_tools import in_other_tools

RESPONSES = {"gaussian": "y", "binomial": "ill?", "poisson": "n"}
LACKING = ["adaptive_lasso", "fused_lasso"]
CASES = [("gaussian", method) for method in METHODS if method not in LACKING] + [
    (family, method)
    for family in ("binomial", "poisson")
    for method in ("ols", "ridge", "lasso", "elastic_net", "stepwise", "drop_vif")
]
NAMES = ['it\'s "a"', "b (%)", "class", "x\\3", "k ind", "code"]


@pytest.fixture
def data():
    rng, data = np.random.default_rng(0), table(150, 4, rho=0.6)
    data = data.set_axis([*NAMES[:4], "y"], axis=1)
    data["k ind"], data["code"] = rng.choice(["p", "q", "r"], 150), rng.choice([2, 10, 30], 150)
    data["y"] += (data["k ind"] == "q") + (data["code"] == 10)
    data["w"], data["years"] = rng.uniform(1, 9, (2, 150))
    data["ill?"] = np.where(data["y"] + rng.logistic(size=150) > 1, "yes", "no")
    data["n"], data["unit"] = rng.poisson(data["years"] * np.exp(data["y"] / 4)), [*"abcde"] * 30
    data.loc[[3, 9], "b (%)"], data.loc[5, "k ind"], data.loc[7, "w"] = np.nan, None, np.nan
    return data


def run(data, model):
    *_, block = in_other_tools(model)
    names = {"data": data, "model": model}
    exec(block.strip("`").removeprefix("python"), names)
    other = names["other"]
    if hasattr(other, "steps"):
        predict = getattr(other, "predict_proba", other.predict)
        fitted = predict(names["x"]).reshape(model.rows_used, -1)[:, -1]
        fitted = fitted * names.get("exposure", 1)
    else:
        fitted = other.model.predict(other.params)
    assert_allclose(fitted, model.fitted, rtol=1e-3, atol=1e-4)
    return block, other


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(("family", "method"), CASES)
def test_same_fit_from_the_table_alone(data, family, method, weights):
    options = {"family": family, "weights": weights, "predictors": NAMES, "categorical": "code"}
    exposure = "years" if family == "poisson" else None
    model = cu.fit(data, RESPONSES[family], method, exposure=exposure, **options)
    if (weights and method in ("pcr", "pls")) or (exposure and method in ("lasso", "elastic_net")):
        assert in_other_tools(model)[-1].startswith("Neither")
        return
    block, other = run(data, model)
    assert "model." not in block.replace("linear_model.", "") and block.count("\n") <= 14
    if method == "ols":
        assert_allclose(other.params[NAMES[:4]], model.coef[NAMES[:4]], rtol=1e-6)


@pytest.mark.parametrize(
    ("target", "method", "options"),
    [
        ("log(years) ~ bs(y, df=4) + `k ind` * `b (%)`", "ols", {"weights": "w"}),
        ("y ~ lag(y) + center(years)", "ridge", {"time": "t"}),
        ("y ~ years + `b (%)` + `k ind`", "stepwise", {"absorb": "unit"}),
        ("n ~ y + log(w)", "ridge", {"exposure": "years"}),
        ("n ~ y + w", "ridge", {"family": "poisson"}),
        ("y", "ols", {"absorb": "unit", "predictors": NAMES}),
        ("n", "ols", {"absorb": "unit", "predictors": NAMES, "exposure": "years"}),
        ("y", "ols", {"predictors": ["day", "years"]}),
        ("y", "ols", {"predictors": ["order", "years"]}),
        ("y", "ols", {"predictors": NAMES, "weights": "some"}),
        ("y", "ols", {"predictors": ["years", "twice"]}),
        ("y", "ols", {"predictors": ["years"], "drop": ["years"]}),
        ("y", "lasso", {"predictors": NAMES, "penalty": 0}),
        ("ill?", "ols", {"predictors": NAMES, "event": "no"}),
    ],
)
@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_formulas_and_other_models(data, target, method, options):
    data = data.assign(t=range(150), day=pd.date_range("2020", periods=150), twice=2 * data.years)
    data["order"] = pd.Categorical(data["unit"], ["none", *"edcba"])
    run(data, cu.fit(data.assign(some=np.arange(150) % 3), target, method, **options))


@pytest.mark.parametrize("method", ["ols", "ridge", "lasso", "pls"])
def test_spectra(method):
    meats = cu.load_dataset("meats")
    run(meats, cu.fit(meats, "fat", method, exclude=["water", "protein"]))


@pytest.mark.parametrize("method", [*LACKING, "gls"])
def test_says_where_neither_has_the_method(method):
    model = cu.fit(table().assign(t=range(60)), "y", method, time="t")
    assert len(parts := in_other_tools(model)) == 1 and parts[0].startswith("Neither")
