"""Logistic and Poisson models, against theory and statsmodels."""

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from helpers import standardised, table, words
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

import collinear_utils as cu
from collinear_utils.resampling import likelihood_training

FAMILIES = {"binomial": sm.families.Binomial(), "poisson": sm.families.Poisson()}
METHODS = ["ols", "ridge", "lasso", "elastic_net", "adaptive_lasso", "stepwise", "drop_vif"]
each_family = pytest.mark.parametrize("family", FAMILIES)


def outcomes(family, n=150, p=4, rho=0.8, seed=0, strength=1.0):
    data, rng = table(n, p, rho, seed, noise=0), np.random.default_rng(seed + 1)
    eta = strength * data["y"] / data["y"].std()
    drawn = rng.logistic(size=n) < eta if family == "binomial" else rng.poisson(np.exp(eta / 2))
    return data.assign(y=np.asarray(drawn, float))


def glm(data, family, columns=None, **options):
    x = sm.add_constant(data[columns] if columns is not None else data.drop(columns="y"))
    return sm.GLM(data["y"], x, FAMILIES[family], **options).fit(tol=1e-13)


@each_family
@pytest.mark.parametrize("method", ["ridge", "lasso", "elastic_net", "adaptive_lasso"])
@settings(max_examples=8)
@given(
    seed=st.integers(0, 999),
    shape=st.sampled_from([(150, 4), (40, 10), (25, 40)]),
    rho=st.sampled_from([0.3, 0.9999]),
)
def test_penalised_fits_are_optimal(family, method, seed, shape, rho):
    data = outcomes(family, *shape, rho, seed)
    model = cu.fit(data, "y", method, family=family, penalty=0.01)
    x, _, scale = standardised(data)
    slopes, errors = model.coef.to_numpy() * scale, model.residuals.to_numpy()
    assert abs(errors.mean()) < 1e-9 and (model.optimality or 0) < 1e-6
    bound = np.full(len(slopes), {"ridge": 0, "elastic_net": 0.005}.get(method, 0.01))
    gradient = x.T @ errors / len(x) - (0.01 - bound) * slopes
    if method == "adaptive_lasso":
        if shape[1] > shape[0]:
            assert cu.fit(data, "y", method, family=family, penalty=1e-5).selected
            return
        bound /= np.abs(cu.fit(data, "y", family=family).coef.to_numpy() * scale)
    assert_allclose(gradient[slopes != 0], (bound * np.sign(slopes))[slopes != 0], 1e-5, 1e-9)
    assert (np.abs(gradient) <= bound * (1 + 1e-5) + 1e-9).all()


@each_family
@pytest.mark.parametrize("method", ["ols", "ridge", "lasso", "adaptive_lasso", "drop_vif"])
def test_whole_weights_give_the_slopes_of_repeated_rows(family, method):
    data, times = outcomes(family), np.arange(150) % 3 + 1
    options = {"family": family} | ({} if method in ("ols", "drop_vif") else {"penalty": 0.02})
    repeated = cu.fit(data.loc[data.index.repeat(times)], "y", method, **options)
    for unit in (1, 1e-4):
        weighted = cu.fit(data.assign(w=times * unit), "y", method, weights="w", **options)
        assert_allclose(weighted.coef, repeated.coef, 1e-7, 1e-10)


@each_family
def test_clustered_errors_take_a_newton_step_without_each_cluster(family):
    data, site = outcomes(family), np.arange(150) // 10
    whole = glm(data, family)
    x, weights = whole.model.exog, FAMILIES[family].variance(whole.mu)
    steps = [
        np.linalg.solve(x[own].T * weights[own] @ x[own], whole.resid_response[own] @ x[own])
        for own in site != np.arange(15)[:, None]
    ]
    model = cu.fit(data.assign(site=site), "y", family=family, groups="site")
    own = whole.bse * np.sqrt(whole.pearson_chi2 / whole.df_resid if family == "poisson" else 1)
    assert_allclose(model.table["se"], np.maximum(np.linalg.norm(steps, axis=0), own), rtol=1e-7)


@pytest.mark.parametrize(
    ("no", "yes"), [(0, 1), (1, 2), (False, True), ("No", "Yes"), ("alive", "dead")]
)
def test_any_two_values_are_logistic(no, yes):
    data = outcomes("binomial")
    expected, named = glm(data, "binomial"), data.assign(y=np.where(data["y"], yes, no))
    for target in ("y", "y ~ ."):
        assert_allclose(cu.fit(named, target).coef, expected.params[1:], rtol=1e-8)
    assert_allclose(cu.fit(named, "y").predict(named), expected.mu, rtol=1e-8)
    assert f"the event is that `y` is `{yes}`" in words(cu.diagnose(named, "y"))
    assert_allclose(cu.fit(named, "y", event=no).coef, -expected.params[1:], rtol=1e-8)


def test_yes_is_the_event_wherever_it_is_listed():
    data = outcomes("binomial")
    named = data.assign(y=pd.Categorical(np.where(data["y"], "yes", "no"), ["yes", "no"]))
    assert_allclose(cu.fit(named, "y").coef, cu.fit(data, "y").coef)


def test_a_comparison_in_a_formula_is_a_response():
    data = table(150, 3, noise=3)
    expected = cu.fit(data.assign(y=data["y"] > 0), "y").coef
    for target in ("y > 0 ~ x0 + x1 + x2", "I(y > 0) ~ x0 + x1 + x2"):
        assert_allclose(cu.fit(data, target).coef, expected)


def is_separated(data):
    """By a linear programme: some direction gains on a row and loses on none."""
    rows = sm.add_constant(data.drop(columns="y")).mul(2 * data["y"] - 1, axis=0).to_numpy()
    return -linprog(-rows.sum(axis=0), -rows, np.zeros(len(rows)), bounds=(-1, 1)).fun > 1e-6


def can_run_off(data, coefficient, side):
    rows = sm.add_constant(data.drop(columns="y")).mul(2 * data["y"] - 1, axis=0).to_numpy()
    aim = -side * np.eye(rows.shape[1])[coefficient]
    return -linprog(aim, -rows, np.zeros(len(rows)), bounds=(-1, 1)).fun > 1e-6


@pytest.mark.parametrize("seed", [716, 1017, 1647])
def test_separated_rows_are_counted_when_others_are_far_ahead(monkeypatch, seed):
    """In these draws, no Newton step is itself a direction of separation."""
    conditions, solve = [], np.linalg.solve
    monkeypatch.setattr(
        np.linalg, "solve", lambda a, b: conditions.append(np.linalg.cond(a)) or solve(a, b)
    )
    rng = np.random.default_rng(seed)
    n, p = rng.choice([30, 100, 600]), rng.integers(2, 8)
    x = rng.integers(-3, 4, size=(n, p)).astype(float)
    x[:, 0] = rng.normal(size=n) * rng.choice([1, 10])
    x[:, -1] = rng.random(n) < rng.choice([0.05, 0.5])
    eta = x[:, 1:] @ rng.integers(-2, 3, p - 1) + x[:, 0] * rng.choice([0, 0, 1])
    y = eta + rng.logistic(size=n) * rng.choice([1e-9, 0.1, 1]) > 0
    rows = sm.add_constant(x) * np.where(y, 1, -1)[:, None]
    bounds = [(None, None)] * (p + 1) + [(0, 1)] * n  # each row's gain counts up to 1
    most = linprog(
        -np.repeat([0, 1], [p + 1, n]), np.hstack([-rows, np.eye(n)]), np.zeros(n), bounds=bounds
    )
    found = cu.diagnose(pd.DataFrame(x).assign(y=y), "y").to_dict()["separation"]
    assert found["rows"] == round(-most.fun)
    assert max(conditions) < 1e15  # past that, a step is noise, or cannot be taken


def test_outcomes_that_a_factor_fixes_leave_no_series_to_whiten():
    data = pd.DataFrame({"kind": [*"abcd"] * 20, "t": np.random.default_rng(0).permutation(80)})
    analysis = cu.analyse(data.assign(y=data["kind"] < "c"), "y", time="t")
    assert set(analysis.trust["verdict"]) == {"separates"} and analysis.trust["low"].isna().all()


def test_separation_is_found_just_when_it_is_there():
    found = []
    for seed in range(60):
        data = outcomes("binomial", 30, 3, 0.5, seed, strength=5)
        data["rare"] = (np.arange(30) < 3) * 1.0 if seed % 2 else data["x0"] ** 2
        model = cu.fit(data, "y")
        found.append(bool(model.separating))
        assert found[-1] == is_separated(data), seed
        assert not found[-1] or is_separated(data[[*model.separating, "y"]]), seed
        for j, (_, own) in enumerate(model.table.iterrows()):
            assert not (np.isfinite(own["low"]) and can_run_off(data, j, -1)), seed
            assert not (np.isfinite(own["high"]) and can_run_off(data, j, 1)), seed
    assert 15 < sum(found) < 55


def test_a_response_that_one_column_defines_leaves_no_slope_usable():
    analysis = cu.analyse(table(150, 4).eval("y = x0 > 0"), "y", methods=["ridge"])
    assert analysis.diagnosis.separating == ["x0"] and set(analysis.trust["verdict"]) == {
        "separates"
    }
    assert analysis.trust[["se", "p_value", "low", "high"]].isna().all(axis=None)
    assert "multiplied by" not in words(analysis)


@each_family
def test_a_level_without_events_is_named_and_limited_on_one_side(family):
    data = outcomes(family).assign(kind=[*"ab"] * 70 + ["z"] * 10)
    data.loc[140:, "y"] = 0.0
    analysis = cu.analyse(data, "y", family=family, methods=["ridge"])
    own = analysis.trust.loc["kind[z]"]
    assert analysis.diagnosis.separating == ["kind[z]"] and own["verdict"] == "separates"
    assert own["low"] == -np.inf and own["estimate"] < own["high"] < np.inf
    assert np.isfinite(analysis.trust.drop("kind[z]")[["low", "high"]]).all(axis=None)
    assert "the outcome of 10 rows perfectly" in words(analysis)


def test_firth_adds_a_half_to_each_cell_of_a_table():
    counts = pd.DataFrame({"x": [0] * 8 + [1] * 5, "y": [1, 2, 0, 3, 1, 0, 4, 2] + [0] * 5})
    assert cu.fit(counts, "y", family="poisson").coef["x"] == pytest.approx(
        np.log(0.1 / (13.5 / 8))
    )
    events = counts.assign(y=counts["y"] > 0)
    assert cu.fit(events, "y").coef["x"] == pytest.approx(np.log(0.5 / 5.5 / (6.5 / 2.5)))


@each_family
@settings(max_examples=15)
@given(seed=st.integers(0, 999), n=st.sampled_from([25, 200]), strength=st.sampled_from([1, 3]))
def test_firths_slopes_solve_his_equations(family, seed, n, strength):
    data = outcomes(family, n, 6, 0.95, seed, strength).assign(rare=np.arange(n) < 3)
    data.loc[data["rare"], "y"] = 0
    model = cu.fit(data, "y", family=family)
    x, mean = sm.add_constant(data.drop(columns="y").to_numpy(float)), model.fitted.to_numpy()
    roots = np.sqrt(FAMILIES[family].variance(mean))
    leverage = (np.linalg.qr(x * roots[:, None])[0] ** 2).sum(axis=1)
    prior = leverage * (0.5 - mean * (family == "binomial"))
    assert model.separating
    assert_allclose(x.T @ (data["y"] - mean + prior), 0, atol=1e-6)


def test_a_fold_gets_firths_fit_just_when_its_own_rows_are_separated():
    data, folds = outcomes("binomial"), np.arange(150) % 5
    data["rare"] = data.index.isin([0, 5, 10])  # all in the first fold
    data.loc[data["rare"], "y"] = 0
    chances, separated = np.empty(150), []
    for fold in range(5):
        rest = cu.fit(data[folds != fold], "y")
        chances[folds == fold] = rest.predict(data[folds == fold])
        separated.append(bool(rest.separating))
    assert separated == [False, True, True, True, True]
    score = cu.compare(data, "y", ["ols"], folds=folds).table.loc["ols", "log_loss"]
    assert score == pytest.approx(log_loss(data["y"], chances), rel=1e-4)


def test_held_out_scores_are_those_of_refitting():
    data, folds = outcomes("binomial"), np.arange(150) % 5
    chances = np.empty(150)
    for fold in range(5):
        rest = glm(data[folds != fold], "binomial")
        chances[folds == fold] = rest.predict(
            sm.add_constant(data[folds == fold].drop(columns="y"))
        )
    expected = [score(data["y"], chances) for score in (log_loss, roc_auc_score, brier_score_loss)]
    same = LogisticRegression(C=1e12, tol=1e-10, max_iter=1000)
    scores = cu.compare(data, "y", ["ols", same], folds=folds).table
    assert_allclose(scores[["log_loss", "auc", "brier"]], [expected] * 2, rtol=1e-4)


@pytest.mark.parametrize("folds", [10, "holdout"])
def test_folds_share_out_rare_events(folds):
    data = table(400, 3).assign(y=np.arange(400) < 20)
    validation = cu.fit(data, "y", folds=folds).regression.validation
    labels, splits = validation.draw(np.random.default_rng(1), nested=True)
    events = np.bincount(labels, data["y"])
    assert set(splits.test @ events) == {2 if folds == 10 else 4}
    assert (validation.inner(splits.train[0]).test @ events).max() <= 3


@each_family
def test_tuning_on_the_working_problem_scores_as_exact_tuning_does(family, monkeypatch):
    data, methods = outcomes(family, 2600, 20), ["ridge", "lasso", "adaptive_lasso"]
    quick = cu.compare(data, "y", methods, family=family, folds=4).table.iloc[:, 0]
    monkeypatch.setattr(likelihood_training, "QUADRATIC_CELLS", np.inf)
    exact = cu.compare(data, "y", methods, family=family, folds=4).table.iloc[:, 0]
    assert not quick.equals(exact)
    assert_allclose(quick, exact, rtol=2e-3)


def test_dropping_by_vif_leaves_the_models_own_vifs_under_the_limit():
    data = outcomes("binomial", 300, 8, 0.9, strength=3)
    kept = cu.fit(data, "y", "drop_vif", threshold=3)
    assert (
        1 < len(kept.selected) < 8
        and cu.diagnose(data, "y", predictors=kept.selected).vif.max() <= 3
    )
    assert_allclose(kept.coef[kept.selected], glm(data, "binomial", kept.selected).params[1:])


def test_exposure_is_an_offset_and_scales_predictions():
    data, years = outcomes("poisson"), np.linspace(0.5, 4, 150)
    model = cu.fit(data.assign(years=years), "y", exposure="years")
    expected = glm(data, "poisson", exposure=years)
    assert_allclose(model.table["ratio"], np.exp(expected.params), rtol=1e-8)
    assert_allclose(model.predict(data.assign(years=2 * years)), 2 * expected.mu, rtol=1e-8)
    assert model.dispersion == pytest.approx(expected.pearson_chi2 / expected.df_resid)


def test_a_report_tries_both_models_on_counts():
    steep = outcomes("poisson", 300, strength=3)
    negative = (LinearRegression().fit(x := steep.iloc[:, :-1], steep["y"]).predict(x) < 0).sum()
    diagnosis = cu.analyse(steep, "y").diagnosis
    assert diagnosis.family == "poisson" and f"predicts {negative} negative" in words(diagnosis)
    assert diagnosis.to_dict()["schema_version"] == 2 and cu.fit(steep, "y").family == "gaussian"
    sizes = np.exp(1.3 * table(300)["x0"])  # a count in proportion to a size is no exponential
    proportional = pd.DataFrame({"size": sizes, "y": (50 * sizes - 8).clip(0).round()})
    diagnosis = cu.analyse(proportional, "y").diagnosis
    assert diagnosis.regression.count_trial.negative and diagnosis.family == "gaussian"
    straight = table(300).eval("y = 10 * y + 90").round({"y": 0})
    diagnosis = cu.analyse(straight, "y").diagnosis
    assert diagnosis.family == "gaussian" and "both models were tried" in words(diagnosis)
    assert diagnosis.to_dict()["schema_version"] == 1


@pytest.mark.parametrize(
    "fitted",
    [
        lambda f, d: smf.logit(f, d.eval("y = 1 * (y > 0)")).fit(disp=0, tol=1e-12),
        lambda f, d: smf.poisson(f, d, exposure=1 + d.index % 3).fit(disp=0, tol=1e-12),
        lambda f, d: smf.glm(f, d, family=sm.families.Poisson(), var_weights=1 + d.index % 3).fit(
            tol=1e-13
        ),
        lambda f, d: smf.glm(
            f, d.eval("y = y + 1"), family=sm.families.Gamma(sm.families.links.Log())
        ).fit(tol=1e-13),
    ],
)
def test_a_statsmodels_fit_is_diagnosed_as_it_was_fitted(fitted):
    with warnings.catch_warnings(action="ignore"):
        result = fitted("y ~ x0 + x1 + x2 + x3", outcomes("poisson"))
    covariance = result.cov_params().to_numpy()[1:, 1:]
    expected = np.diag(covariance) * np.diag(np.linalg.inv(covariance))
    diagnosis = cu.diagnose(result)
    assert_allclose(diagnosis.vif, expected, rtol=1e-6)
    assert "those of the fitted model" in words(diagnosis)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"method": "pls"}, "PLS fits only a linear model"),
        ({}, {"method": "ridge", "rule": "gcv"}, "with rule='gcv' fits only a linear"),
        ({}, {"method": "gls", "time": "x0"}, "GLS fits only a linear"),
        ({}, {"event": "maybe"}, "never 'maybe'"),
        ({}, {"family": "gamma"}, "no family 'gamma'"),
        ({"g": np.arange(150) % 9}, {"absorb": "g"}, "cannot absorb"),
        ({"y": [*"abc"] * 50}, {}, "holds 3 different labels"),
        ({"y": np.arange(150)}, {"family": "binomial"}, "needs a response with two values"),
        ({"y": np.arange(150) - 1}, {"family": "poisson"}, "holds the value -1"),
        ({"t": -1.0}, {"exposure": "t"}, "Exposures must be finite and not negative"),
        ({"t": 0.0}, {"exposure": "t"}, "has a count in 'y' but no 't'"),
        ({"t": 1.0}, {"exposure": "t", "family": "gaussian"}, "belongs to a Poisson"),
    ],
)
def test_what_is_not_covered_is_refused(change, options, message):
    with pytest.raises(cu.InputError, match=message):
        cu.fit(outcomes("binomial").assign(**change), "y", **options)


def test_linear_methods_sit_out_and_say_so():
    data = outcomes("binomial")
    comparison = cu.compare(data, "y")
    assert list(comparison.table.index) == ["ols", "ridge", "lasso"]
    assert "linear models only: PCR and PLS" in words(comparison) and "OLS" not in words(comparison)
    with pytest.raises(cu.InputError, match="PLS fits only"):
        cu.compare(data, "y", ["ols", "pls"])
    with pytest.raises(cu.InputError, match="gives no probabilities"):
        cu.compare(data, "y", ["ols", LinearRegression()])


@pytest.mark.parametrize("method", METHODS)
def test_classifier(method):
    if method in ("ols", "lasso"):
        check_estimator(cu.Classifier(method, folds=3), on_skip=None)
    data = outcomes("binomial")
    classifier = cu.Classifier(method).fit(
        x := data.drop(columns="y"), data["y"].map({0: "a", 1: "b"})
    )
    assert_allclose(classifier.predict_proba(x)[:, 1], cu.fit(data, "y", method).fitted)


@each_family
def test_simulated_errors_are_those_of_theory(family):
    """With no true slopes, each has variance 1 / (n v (1 - r^2)), and each costs 1 / n of
    deviance."""
    simulated = cu.simulate(0.6, [0, 0], n=400, reps=300, methods=["ols"], family=family)
    own, variance = simulated.summary.loc["ols"], {"binomial": 0.25, "poisson": 1}[family]
    assert abs(own["coef_mse"] - 2 / (400 * variance * 0.64)) < 3 * own["coef_mse_se"]
    assert abs(own["excess_deviance"] - 3 / 400) < 3 * own["excess_deviance_se"]


def test_a_huge_exposure_is_flagged_and_its_rate_is_no_better_known():
    data = outcomes("poisson").assign(years=1.0)
    model = cu.fit(data, "y", exposure="years")
    near, far = (model.predict_interval(data[:1].assign(years=n)).iloc[0] for n in (1e3, 1e6))
    assert "far above" in far["unusual"]
    assert far["high"] / far["prediction"] == pytest.approx(near["high"] / near["prediction"], 0.01)


def test_weights_that_may_count_rows_are_pointed_out():
    cells = pd.DataFrame({"x": [*"aabbcc"], "y": [0, 1] * 3, "people": [50, 9, 30, 40, 7, 60]})
    assert "repeat each row" in words(cu.diagnose(cells, "y", weights="people"))
