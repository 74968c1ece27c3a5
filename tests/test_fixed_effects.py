"""Absorbed factors, factors that act as such, and lags."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from helpers import table, words
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import collinear_utils as cu
from collinear_utils.inference import jackknife

MODEL = "y ~ x0 + x1 + x2"


def panel(firms=20, years=8, seed=0):
    """Firms differ in size far more than they change, which tangles nothing within them."""
    data = table(firms * years, 3, 0.2, seed)
    firm, year = np.divmod(data.index, years)
    size = 30 * np.random.default_rng(seed).normal(size=firms)[firm]
    return data.add(size + year / 2, axis=0).assign(firm=firm, year=2000 + year)


@settings(max_examples=15)
@given(seed=st.integers(0, 999), factors=st.integers(1, 3), weighted=st.booleans())
def test_absorbing_gives_the_fit_with_indicators(seed, factors, weighted):
    data, rng = panel(seed=seed).sample(frac=0.7, random_state=seed), np.random.default_rng(seed)
    data = data.assign(kind=rng.integers(4, size=112), w=rng.lognormal(size=112) ** weighted)
    absorb = ["year", "firm", "kind"][:factors]
    expected = smf.wls(
        " + ".join([MODEL, *map("C({})".format, absorb)]), data, weights=data["w"]
    ).fit()
    model = cu.fit(data, MODEL, absorb=absorb, weights="w", errors="classical")
    assert_allclose(model.coef, expected.params[-3:], rtol=1e-8)
    assert_allclose(model.se, expected.bse[-3:], rtol=1e-8)
    assert_allclose(model.predict(data), expected.fittedvalues, rtol=1e-8)


def test_levels_that_nothing_links_cost_fewer_degrees_of_freedom():
    data = panel().eval("cell = firm // 10 * 100 + year")
    rank = np.linalg.matrix_rank(smf.ols(f"{MODEL} + C(firm) + C(cell)", data).exog)
    assert cu.fit(data, MODEL, absorb=["firm", "cell"]).inference.df == len(data) - rank


def test_vifs_and_remedies_are_within_the_levels():
    data = panel()
    within = data.iloc[:, :4] - data.groupby("firm").transform("mean").iloc[:, :4]
    assert_allclose(cu.diagnose(data, MODEL, absorb="firm").vif, cu.diagnose(within, "y").vif)
    for method in ("ridge", "lasso"):
        own = cu.fit(data, MODEL, method, absorb="firm", penalty=0.1)
        assert_allclose(own.coef, cu.fit(within, "y", method, penalty=0.1).coef)


def test_absorbed_predictors_are_named_and_exact_ties_survive():
    data = panel().sample(frac=0.8, random_state=0)
    data = data.eval("age = year - 3 * firm").eval("tied = x0 + x1 + firm ** 2 - year ** 0.5")
    diagnosis = cu.diagnose(data, "y", absorb=["firm", "year"])
    assert "They absorb `age`" in words(diagnosis) and "age" not in diagnosis.vif
    assert diagnosis.groups[0].kind == "exact" and np.isfinite(diagnosis.vif["x2"])
    model = cu.fit(data, "y", "ridge", absorb=["firm", "year"])
    assert_allclose(model.predict(data), model.fitted)
    with pytest.raises(cu.InputError, match="not seen when fitting"):
        model.predict(data.assign(firm=99))


def test_validation_predicts_each_row_from_the_rest_of_its_level():
    data, errors = panel(), []
    for fold in range(4):
        slopes = cu.fit(data[data["firm"] % 4 != fold], MODEL, absorb="firm").coef
        held = data[data["firm"] % 4 == fold]
        left = held["y"] - held[slopes.index] @ slopes
        errors += list(left - (left.groupby(held["firm"]).transform("sum") - left) / 7)
    comparison = cu.compare(data, MODEL, ["ols"], absorb="firm", folds=data["firm"] % 4)
    assert comparison.table["mse"]["ols"] == pytest.approx(np.mean(np.square(errors)))


@pytest.mark.parametrize("options", [{}, {"groups": "firm"}, {"groups": "firm", "time": "year"}])
def test_indicators_in_a_formula_do_not_mislead(options):
    data = panel(years=12)
    analysis = cu.analyse(data, f"{MODEL} + C(firm) + C(year)", methods=["ridge"], **options)
    diagnosis, within = analysis.diagnosis, cu.diagnose(data, MODEL, absorb=["firm", "year"])
    assert diagnosis.vif["x0"] > 100 and not diagnosis.is_collinear and not diagnosis.groups
    assert_allclose(diagnosis.judged_vif[:3], within.vif)
    assert analysis.comparison.table["rmse"]["ols"] < 1.3  # the noise is 1, and firms differ by 30


@pytest.mark.parametrize("absorb", [[], ["firm", "year"]])
def test_light_clusters_get_the_same_errors_sooner(absorb, monkeypatch):
    data = table(24_000, 3).assign(firm=np.arange(24_000) // 3, year=np.arange(24_000) % 3)
    quick = cu.fit(data, MODEL, groups="firm", absorb=absorb).table
    monkeypatch.setattr(jackknife, "LIGHT", 0)
    exact = cu.fit(data, MODEL, groups="firm", absorb=absorb).table
    assert_allclose(quick["se"], exact["se"], rtol=1e-7)
    assert (
        ((quick["high"] - quick["low"]) / (exact["high"] - exact["low"]))
        .between(1, 1.006, "neither")
        .all()
    )


def test_one_predictor_that_the_states_explain_is_enough():
    data = panel(firms=30).assign(x1=np.sin(range(240)), x2=np.cos(range(240)))
    diagnosis = cu.diagnose(data, f"{MODEL} + C(firm)")
    assert diagnosis.strata == ["C(firm)"] and not diagnosis.groups


def test_counts_leave_out_levels_without_any_and_offer_no_remedies():
    data = panel().assign(**table(160, 3).round({"y": 0}).clip(lower=0))
    data.loc[data["firm"] == 3, "y"] = 0
    analysis = cu.analyse(data, MODEL, absorb="firm", family="poisson")
    expected = smf.glm(
        f"{MODEL} + C(firm)", data.query("firm != 3"), family=sm.families.Poisson()
    ).fit()
    assert_allclose(analysis.trust["estimate"], expected.params[-3:], rtol=1e-6)
    assert "only counts of zero" in words(analysis) and "recommended" not in analysis.to_dict()
    with pytest.raises(cu.InputError, match="but not shrunk"):
        cu.fit(data, MODEL, "ridge", absorb="firm", family="poisson")


def test_lags_follow_each_series_in_time_whatever_the_order_or_the_gaps():
    data = panel().eval("size = exp(x1 / 50)")
    data.loc[10, "y"] = np.nan  # its predictors still serve the row after
    by_firm = data.groupby("firm")
    made = data.assign(
        a=by_firm["x0"].shift(2), b=np.log(data["size"]).groupby(data["firm"]).diff()
    )
    made["y"] = by_firm["y"].diff()
    gapped = data.drop(20).sample(frac=1, random_state=0)
    model = cu.fit(gapped, "diff(y) ~ lag(x0, 2) + diff(log(size))", groups="firm", time="year")
    assert list(model.coef.index) == ["lag(x0, 2)", "diff(log(size))"]
    assert_allclose(model.coef, cu.fit(made.drop([20, 21, 22]), "y ~ a + b").coef)
    assert_allclose(model.predict(gapped)[model.fitted.index], model.fitted)


def test_monday_follows_friday_when_there_are_no_weekends():
    data = table(40, 2).assign(day=pd.bdate_range("2024-01-03", periods=40))
    model = cu.fit(data, "y ~ lag(x0)", time="day")
    assert_allclose(model.coef, cu.fit(data.assign(x0=data["x0"].shift()), "y ~ x0").coef)


def test_a_lagged_response_with_fixed_effects_is_called_biased():
    options = {"absorb": "firm", "time": "year"}
    assert "Nickell" in words(cu.diagnose(panel(), "y ~ lag(y) + x0", **options))
    assert "Nickell" not in words(cu.diagnose(panel(), "y ~ lag(x1) + x0", **options))


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ lag(x0)", {}, "needs the rows' order"),
        ("y ~ lag(x0)", {"time": "year"}, "row 9 repeats the 'year'"),
        ("y ~ lag(center(x0))", {"time": "year", "groups": "firm"}, "outside it"),
        ("y ~ lag(x0", {"time": "year"}, "not closed"),
        ("firm ~ x0", {"absorb": "firm"}, "does not vary within"),
        ("y ~ firm", {"absorb": "firm"}, "the fixed effects absorb it"),
    ],
)
def test_refusals(formula, options, message):
    with pytest.raises(cu.InputError, match=message):
        cu.fit(panel(), formula, **options)


@pytest.mark.parametrize("absorb", [["firm", "year"], ["year", "firm"]])
def test_a_panel_is_clustered_by_its_unit_however_long_it_is(absorb):
    data = panel(firms=6, years=30)
    expected = cu.fit(data, MODEL, absorb=absorb, groups="firm").se
    assert_allclose(cu.fit(data, MODEL, absorb=absorb).se, expected)
    assert "share `firm` are taken as a cluster" in words(cu.diagnose(data, MODEL, absorb=absorb))
