"""Formulas, the printed equation, and fits that leave the process."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import METHODS, ROOT, table
from numpy.testing import assert_allclose

import collinear_utils as cu


def case(name):
    return cu.read_table(ROOT / f"tests/formulas/{name}.csv")


def test_centring_removes_the_inflation_of_a_product():
    vif = cu.diagnose(case("formula_transforms"), "crop ~ center(temp) * center(rain)").vif
    assert_allclose(vif, [1.009, 1.004, 1.007], atol=5e-4)


@pytest.mark.parametrize(
    ("ours", "patsy"),
    [
        ("center(temp) * scale(rain)", "temp * rain"),
        ("poly(temp, 2) + sqrt(rain)", "temp + I(temp**2) + np.sqrt(rain)"),
        ("bs(temp, df=4) + rain", "bs(temp, df=4) + rain"),
        ("I(center(temp)**2) + temp", "I(temp**2) + temp"),
        ("log(rain.mm) + center(temp) + rain.mm", "np.log(rain) + temp + rain"),
        ("scale(`air temp`) + Q('rain.mm')", "temp + rain"),
    ],
)
def test_transforms_remember_the_rows_fitted(ours, patsy):
    data = case("formula_transforms")
    expected = smf.ols(f"crop ~ {patsy}", data).fit().fittedvalues
    data = data.assign(**{"rain.mm": data["rain"], "air temp": data["temp"]})
    model = pickle.loads(pickle.dumps(cu.fit(data, f"crop ~ {ours}")))
    assert_allclose(model.predict(data[:3]), expected[:3])


@pytest.mark.parametrize("term", ["(temp - temp.mean())**2", "temp / temp.max()", "temp.rank()"])
def test_term_that_reads_other_rows_predicts_only_the_rows_fitted(term):
    data = case("predict_recentres")
    model = cu.fit(data, f"crop ~ rain + I({term})")
    assert_allclose(model.predict(data), model.fitted)
    with pytest.raises(cu.InputError, match=r"center\(\)"):
        model.predict(data[:3])


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("temp^2", "I(temp**2)"),
        ("temp**3", "I(temp**3)"),
        ("temp:temp", "I(temp**2)"),
        ("log(temp)^2", "I(log(temp)**2)"),
        ("I(temp^2)", "I(temp ** 2)"),
        ("center(tmep)", "Did you mean 'temp'"),
        ("sqr(temp)", "'sqr' is not defined"),
    ],
)
def test_misleading_spellings_are_refused(term, message):
    with pytest.raises(cu.InputError, match=re.escape(message)):
        cu.fit(case("power_dropped"), f"crop ~ rain + {term}")


def test_splines_are_identified_and_reach_past_the_range_fitted():
    data = case("formula_transforms")
    for spline in ("cr", "bs"):
        model = cu.fit(data, f"crop ~ {spline}(temp, df=4) + rain")
        assert model.se.notna().all()
        assert model.predict(data.assign(temp=data["temp"] + 1)).notna().all()


def test_report_gives_the_constants_of_its_transforms():
    data = case("formula_transforms")
    text = " ".join(repr(cu.analyse(data, "crop ~ scale(temp) + rain", methods=["ridge"])).split())
    assert f"subtracts {data['temp'].mean():.12g} and divides by {data['temp'].std():.12g}" in text


def test_powers_of_sums_still_cross_their_terms():
    assert list(cu.fit(table(p=2), "y ~ (x0 + x1)^2").coef.index) == ["x0", "x1", "x0:x1"]
    vif = cu.diagnose(case("power_dropped"), "crop ~ rain + temp + I(temp**2)").vif
    assert_allclose(vif.iloc[1:], [82.207, 82.106], atol=5e-4)


def evaluated(equation, data):
    right = re.split("[=≈]", equation)[1].replace(",", "").replace("−", "-")
    return data.eval(re.sub(r"(?<=\d) (?=[a-z])", " * ", right))


@pytest.fixture
def years():
    rng, year = np.random.default_rng(0), np.arange(1990.0, 2024)
    y = 3e4 + 90 * (year - 1988) ** 2 + 900 * rng.normal(size=len(year))
    return pd.DataFrame({"year": year, "square": year**2, "y": y})


@pytest.mark.parametrize("method", METHODS)
def test_printed_equation_predicts_as_the_fit_does(years, method):
    model = cu.fit(years, "y", method)
    error = evaluated(model.equation(), years) - model.predict(years)
    assert error.abs().max() <= 1e-3 * model.training_mse**0.5


def test_printed_equation_of_gls_has_its_trend():
    data = table().assign(t=np.arange(1900, 1960), y=lambda d: d["y"] + 0.1 * d["t"])
    model = cu.fit(data, "y", "gls", time="t")
    assert_allclose(evaluated(model.equation(), data), model.predict(data), atol=2e-3)


def test_printed_relation_holds(years):
    diagnosis = cu.diagnose(years, "y")
    equation = re.search("`([^`]*≈[^`]*)`", " ".join(repr(diagnosis).split()))[1]
    left = years[equation.split()[0]]
    assert (evaluated(equation, years) - left).std() < 0.01 * left.std()
    assert abs((evaluated(equation, years) - left).mean()) < 0.01 * left.std()


def test_stated_moves_give_the_stated_effect():
    rng = np.random.default_rng(0)
    kind = rng.integers(3, size=300)
    data = pd.DataFrame({name: kind * 4 + rng.normal(size=300) for name in ("a", "b")})
    data = data.assign(kind=np.array([*"pqr"])[kind], y=data["a"] + 9 * kind + rng.normal(size=300))
    analysis = cu.analyse(data, "y")
    (effect,), slopes = analysis.group_effects, analysis.trust["estimate"]
    moves = re.findall(r"`([^`]+)` by (−?[\d.]*\d)", " ".join(repr(analysis.explanation).split()))
    slopes = slopes.rename(analysis.diagnosis.design.label)
    total = sum(slopes[name] * float(move.replace("−", "-")) for name, move in moves)
    assert len(moves) == 3
    assert total + slopes[effect.anchor] == pytest.approx(effect.estimate, rel=0.01)


@pytest.mark.parametrize("method", [*METHODS, "gls"])
def test_fits_can_be_pickled(method):
    data = table().assign(kind=[*"abc"] * 20, t=range(60))
    model = cu.fit(data, "y", method, time="t")
    text = repr(model)  # so that everything cached is pickled too
    again = pickle.loads(pickle.dumps(model))
    assert_allclose(again.predict(data), model.fitted)
    assert repr(again) == text


def test_statsmodels_model_whose_factor_replaces_the_intercept():
    data = table().assign(g=[*"abc"] * 20)
    with_intercept = cu.diagnose(smf.ols("y ~ g + x0", data).fit()).vif
    assert_allclose(cu.diagnose(smf.ols("y ~ 0 + g + x0", data).fit()).vif, with_intercept)
