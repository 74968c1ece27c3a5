"""Sampling weights, against statsmodels and against repeating rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import METHODS, table
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

import collinear_utils as cu

FORMULA = "y ~ x0 + x1 + x2 + x3"


@pytest.fixture
def data():
    return table(80, 4).assign(w=np.random.default_rng(1).integers(1, 6, 80))


def repeated(data):
    return data.loc[data.index.repeat(data["w"])].drop(columns="w")


def test_least_squares_matches_statsmodels(data):
    wls = smf.wls(FORMULA, data, weights=data["w"]).fit()
    classical = cu.fit(data, "y", weights="w", errors="classical")
    assert_allclose(classical.table.iloc[:, :4].T, [wls.params, wls.bse, wls.tvalues, wls.pvalues])
    assert classical.r_squared == pytest.approx(wls.rsquared)
    assert_allclose(cu.fit(data, "y", weights="w").table["se"], wls.HC3_se)
    assert_allclose(cu.diagnose(wls).vif, cu.diagnose(repeated(data), "y").vif)


@pytest.mark.parametrize("method", [name for name in METHODS if name != "stepwise"])
def test_whole_weights_give_the_slopes_of_repeated_rows(data, method):
    """Stepwise is left out: repeating rows changes the n in its criterion, and weights do not."""
    folds = pd.Series(np.arange(80) % 5)
    model = cu.fit(data, "y", method, weights="w", folds=folds)
    many = repeated(data)
    again = cu.fit(many, "y", method, **model.settings)
    assert_allclose([model.intercept, *model.coef], [again.intercept, *again.coef], atol=1e-9)
    assert model.training_mae == pytest.approx(again.training_mae)


def test_folds_are_scored_with_the_weights(data):
    folds, many = np.arange(80) % 5, repeated(data)
    methods = {"ols": {}, "ridge": {"penalty": [1, 0.1, 0.01]}, "pls": {}, "sk": LinearRegression()}
    weighted = cu.compare(data, "y", methods, weights="w", folds=folds).table
    assert_allclose(
        weighted, cu.compare(many, "y", methods, folds=folds[many.index]).table, atol=1e-9
    )
    with pytest.raises(cu.InputError, match="sample_weight"):
        cu.compare(data, "y", [KNeighborsRegressor()], weights="w")


@pytest.mark.parametrize("options", [{}, {"groups": "g"}, {"time": "t"}])
def test_scale_of_the_weights_changes_nothing(data, options):
    data = data.assign(g=np.arange(80) // 4, t=np.arange(80))
    first, second = (
        cu.analyse(d, FORMULA, weights="w", methods=["ridge", "stepwise"], **options)
        for d in (data, data.assign(w=data["w"] * 1234.5))
    )
    pd.testing.assert_frame_equal(first.trust, second.trust)
    assert_allclose(first.diagnosis.vif_table, second.diagnosis.vif_table)
    assert_allclose(first.comparison.table, second.comparison.table, atol=1e-9)


def test_gls_whitens_and_then_weights(data):
    data = data.assign(t=np.arange(80.0), y=data["y"].cumsum(), one=1.0)
    model = cu.fit(data, FORMULA, "gls", time="t", weights="w")
    rho, columns = model.autocorrelation, data.drop(columns="w")
    whitened = (columns - rho * columns.shift()).fillna(columns * np.sqrt(1 - rho**2))
    wls = smf.wls("y ~ 0 + one + t + x0 + x1 + x2 + x3", whitened, weights=data["w"]).fit()
    assert_allclose(model.table["estimate"], wls.params, rtol=1e-6)


def test_rows_without_weight_are_accounted_for(data):
    data["w"] = data["w"].mask(data.index < 3, 0).mask(data.index == 9)
    diagnosis, w = cu.diagnose(data, "y", weights="w"), data["w"]
    text = " ".join(repr(diagnosis).split())
    assert diagnosis.rows_used == 76 and "weight of zero: 3 rows" in text and "`w` (1)" in text
    assert diagnosis.to_dict()["effective_rows"] == pytest.approx(w.sum() ** 2 / (w**2).sum())
    assert f"count as {w.sum() ** 2 / (w**2).sum():.0f}" in diagnosis.usage


@pytest.mark.parametrize(
    ("w", "message"),
    [(-1.0, "-1 in row 1"), (np.inf, "finite"), ("a", "numbers"), (0, "have a zero")],
)
def test_bad_weights(data, w, message):
    with pytest.raises(cu.InputError, match=message):
        cu.fit(data.assign(w=w), "y", weights="w")


@pytest.mark.parametrize("option", ["weights", "groups", "time"])
def test_values_in_place_of_a_name_are_refused(data, option):
    with pytest.raises(cu.InputError, match="name of a column"):
        cu.fit(data, "y", **{option: data["w"]})
