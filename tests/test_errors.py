"""Standard errors against R, statsmodels and their definitions; tests/r/errors.R made R's."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import ROOT, R, table, words
from numpy.testing import assert_allclose
from scipy import linalg, stats

import collinear_utils as cu
from collinear_utils.inference import jackknife

STORED = json.loads((ROOT / "tests/r/errors.json").read_text())


def test_default_is_hc3():
    model = cu.fit(pd.DataFrame(R["tables"]["savings"]["data"]), "y")
    expected = np.array(STORED["hc3"])
    assert_allclose(model.covariance, expected[1:, 1:], rtol=1e-8)
    assert_allclose(model.table["se"], np.sqrt(np.diag(expected)), rtol=1e-8)
    assert "robust (HC3)" in words(model)


@pytest.mark.parametrize("name", STORED["clustered"])
def test_clusters_match_club_sandwich(name):
    r = STORED["clustered"][name]
    model = cu.fit(pd.DataFrame(r["data"]), r["formula"], groups=r["groups"])
    assert_allclose(model.table["se"], np.sqrt(np.diag(r["covariance"])), rtol=1e-8)
    assert_allclose(model.inference.slope_margins.df, r["df"][1:], rtol=1e-7)


@pytest.mark.parametrize("name", STORED["serial"])
def test_gls_matches_nlme(name):
    r = STORED["serial"][name]
    data = pd.DataFrame(r["data"]).sample(frac=1, random_state=0)
    model = cu.fit(data, "y", "gls", time="month", errors="classical")
    assert model.autocorrelation == pytest.approx(r["rho"], abs=1e-5)  # both stop near a flat top
    assert_allclose(model.table.iloc[:, :3], np.array(r["table"])[:, :3], rtol=1e-4)
    by_hand = model.intercept + model.trend * data["month"] + data[model.coef.index] @ model.coef
    assert_allclose(model.predict(data), by_hand)
    assert_allclose(model.fitted, by_hand)


def by_definition(x, y, labels, contrasts):
    """The refitted jackknife, debiased; and the degrees of freedom that match its variance."""
    pinv, n = np.linalg.pinv(x), len(y)
    # Each deletion's change in the contrasts is linear in y.
    maps = np.array([np.linalg.pinv(x * (labels != g)[:, None]) - pinv for g in set(labels)])
    root = linalg.inv(linalg.sqrtm(contrasts @ pinv @ pinv.T @ contrasts.T))
    maps = root @ contrasts @ maps
    maps = linalg.inv(linalg.sqrtm(np.einsum("gsi,gti->st", maps, maps))) @ maps
    forms = np.einsum("gsi,gtj->stij", maps, maps).reshape(-1, n, n)
    variance = (2 * ((forms + forms.mT) / 2) ** 2).sum()
    moves, estimate, q = maps @ y, root @ contrasts @ pinv @ y, len(contrasts)
    return estimate @ linalg.solve(moves.T @ moves, estimate), q * (q + 1) / variance


@pytest.mark.parametrize("sizes", [[1] * 40, [14, 9, 5, 5, 3, 3, 2, 2, 2, 1, 1, 1], [4] * 12])
def test_intervals_and_joint_tests_follow_their_definition(sizes):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    data = table(len(labels), 4, rho=0.6) ** [1, 3, 1, 1, 1]
    x, y = sm.add_constant(data.iloc[:, :4]).to_numpy(), data["y"].to_numpy()
    model = cu.fit(data.assign(g=labels), "y", groups="g")
    for j, row in enumerate(model.table.itertuples()):
        wald, df = by_definition(x, y, labels, np.eye(5)[[j]])
        assert row.p_value == pytest.approx(stats.f.sf(wald, 1, df))
        assert row.high - row.estimate == pytest.approx(
            stats.t.ppf(0.975, df) * abs(row.estimate) / wald**0.5
        )
    wald, df = by_definition(x, y, labels, np.eye(5)[[1, 3]])
    test = model.inference.joint_test(np.array([0, 2]))
    assert_allclose([test.f, test.residual_df], [wald * (df - 1) / (2 * df), df - 1])


def test_only_far_rows_cost_further_degrees_of_freedom():
    def both(data):
        fits = cu.fit(data, "y"), cu.fit(data.assign(g=range(len(data))), "y", groups="g")
        return (fit.inference.slope_margins.df for fit in fits)

    data = pd.DataFrame(np.random.default_rng(0).uniform(size=(100, 3)), columns=["a", "b", "y"])
    assert_allclose(*both(data))
    data.loc[:2, "a"] = 3
    wary, plain = both(data)
    assert wary[0] < 0.7 * plain[0] and wary[1] > 0.9 * plain[1]


@pytest.mark.parametrize("groups", [None, "g"])
def test_large_tables_get_slightly_fewer_degrees_of_freedom(groups, monkeypatch):
    data = table(400, 4).assign(g=np.arange(400) // 10, rare=(np.arange(400) % 100 == 0) * 1.0)
    data.loc[1, "x0"] = 3

    def df():
        inference = cu.fit(data, "y", groups=groups, exclude="g").inference
        return np.append(inference.slope_margins.df, inference.overall_test().residual_df)

    exact = df()
    monkeypatch.setattr(jackknife, "EXACT_WORK", 0)
    assert (df() < exact).all()
    assert_allclose(stats.t.ppf(0.975, df()[:-1]), stats.t.ppf(0.975, exact[:-1]), rtol=0.02)


@pytest.mark.parametrize(
    "options", [{}, {"groups": "g"}, {"time": "t"}, {"groups": "g", "time": "u"}]
)
def test_fit_analyse_and_group_effects_share_their_errors(options):
    data = table(120, 3, 0.95).assign(
        g=np.arange(120) % 12, t=np.arange(120), u=np.arange(120) // 12
    )
    options = options | {"predictors": ["x0", "x1", "x2"]}
    analysis = cu.analyse(data, "y", **options)
    model = cu.fit(data, "y", analysis.diagnosis.explain_with, **options)
    assert_allclose(analysis.trust[model.table.columns], model.table.loc[model.coef.index])
    # Taking the partners' usual moves out of them makes the anchor's own slope the combined effect.
    (effect,) = analysis.group_effects
    partners = {k: data[k] - v * data[effect.anchor] for k, v in effect.along.items()}
    moved = data.assign(**partners | {effect.anchor: data[effect.anchor]})
    row = cu.fit(moved, "y", model.method, **options).table.loc[effect.anchor]
    assert_allclose(
        [effect.estimate, effect.low, effect.high], row[["estimate", "low", "high"]], rtol=1e-5
    )


def test_ridge_errors_are_robust_too():
    data = table()
    ridge, ols = cu.fit(data, "y", "ridge", penalty=0.1), cu.fit(data, "y")
    spread = np.cov(data.iloc[:, :-1].T, ddof=0)
    shrink = np.linalg.solve(spread + 0.1 * np.diag(np.diag(spread)), spread)
    assert_allclose(ridge.covariance, shrink @ ols.covariance.to_numpy() @ shrink.T)
    assert_allclose(ridge.se**2, np.diag(ridge.covariance))


def test_level_with_one_row_has_no_interval_and_harms_no_other():
    data = table(61, 2).assign(kind=[*"ab"] * 30 + ["z"])
    data.loc[60, "y"] += 50
    analysis = cu.analyse(data, "y")
    trust = analysis.trust
    assert "fits row 61 exactly" in words(analysis.explanation)
    assert trust["verdict"]["kind[z]"] == "unreplicated" and np.isnan(trust["low"]["kind[z]"])
    without = cu.fit(data[:60], "y").table.iloc[1:]
    assert_allclose(trust.loc[without.index, without.columns], without)


def test_level_inside_one_cluster_has_no_interval():
    data = table(120, 2).assign(g=np.arange(120) // 10, kind=["z"] * 4 + [*"ab"] * 58)
    assert cu.fit(data, "y", groups="g").se.isna().tolist() == [False, False, False, True]


@pytest.mark.parametrize("rare", ["a", "z"])
@pytest.mark.parametrize("options", [{}, {"method": "ridge", "penalty": 1e-4}])
def test_draw_that_lacks_a_level_is_no_slope_of_zero(rare, options):
    data = table(102, 2).assign(kind=[*"mn"] * 50 + [rare] * 2)
    data["y"] += 100 * (data["kind"] == rare)
    model = cu.fit(data, "y", **options)
    assert model.bootstrap(300).isna().any().tolist() == [False, False, rare == "a", True]
    assert model.bootstrap_se(300).max() < 1.5


def test_rows_that_decide_a_slope_are_named():
    data = table(90, 2, rho=0).assign(
        y=lambda d: d["x0"] + np.random.default_rng(1).normal(size=90)
    )
    assert cu.analyse(data, "y").explanation.decisive_rows == []
    data.loc[76, ["x0", "y"]] = 25, 0
    analysis = cu.analyse(data, "y")
    found = next(each for each in analysis.explanation.decisive_rows if each.column == "x0")
    assert found.without == pytest.approx(cu.fit(data.drop(76), "y").coef["x0"])
    assert "Without row 77, the slope of `x0`" in words(analysis)


def test_copies_add_no_precision():
    data = table(40, 3)
    once, thrice = cu.fit(data, "y"), cu.fit(pd.concat([data] * 3), "y")
    assert_allclose(thrice.table, once.table)
    assert_allclose(
        cu.compare(pd.concat([data] * 3), "y", ["ols"]).table, cu.compare(data, "y", ["ols"]).table
    )


@pytest.mark.parametrize("zeros", [0, 0.93])
def test_ties_in_an_experiment_are_not_copies(zeros):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.integers(0, 2, (200, 2)), columns=["a", "b"])
    data["y"] = (data["a"] + rng.integers(1, 6, 200)) * (rng.random(200) >= zeros)
    expected = sm.OLS(data["y"], sm.add_constant(data[["a", "b"]])).fit(cov_type="HC3").bse
    assert_allclose(cu.fit(data, "y").table["se"], expected)


def test_copies_leave_no_degrees_of_freedom_in_a_wide_table():
    meats = cu.load_dataset("meats").head(60).drop(columns=["water", "protein"])
    analysis = cu.analyse(meats, "fat")
    assert np.isnan([effect.low for effect in analysis.group_effects]).all()
    assert not any(r.exact for group in analysis.diagnosis.groups for r in group.relations)
    assert "cannot give separate effects" in words(analysis.explanation)


def walks(seed=0, n=150):
    steps = np.random.default_rng(seed).normal(size=(n, 4))
    return pd.DataFrame(steps.cumsum(axis=0), columns=[*"abc", "y"])


@pytest.mark.parametrize("when", [pd.date_range("2001", periods=150, freq="MS"), range(1850, 2000)])
def test_one_row_for_each_date_is_a_series_unasked(when):
    data = walks().assign(year=when).sample(frac=1, random_state=0)
    asked, unasked = cu.analyse(data, "y", time="year"), cu.analyse(data, "y", exclude="year")
    pd.testing.assert_frame_equal(asked.trust, unasked.trust)
    assert_allclose(asked.comparison.table, unasked.comparison.table)
    assert "treated as a series" in words(unasked) and "GLS coefficients" in words(unasked)
    assert (
        "usable" not in unasked.trust["verdict"].array
        and asked.diagnosis.vif_table["low"].isna().all()
    )
    results = unasked.to_dict()
    assert results["gls"]["coefficients"]["a"]["estimate"] == unasked.trust["estimate"]["a"]
    expected = sm.OLS(data["y"], sm.add_constant(data[[*"abc"]])).fit().params["a"]
    assert results["coefficients"]["a"]["estimate"] == pytest.approx(expected)


def test_vifs_beside_gls_slopes_are_those_of_the_whitened_predictors():
    data = walks(3).assign(b=lambda d: d["a"] + d["b"] / 4, t=np.arange(150.0))
    analysis = cu.analyse(data, "y", time="t")
    rho, columns = analysis.explanation.fit.autocorrelation, sm.add_constant(data[[*"tabc"]])
    whitened = (columns - rho * columns.shift()).fillna(columns * np.sqrt(1 - rho**2))
    net = sm.OLS(whitened[[*"abc"]], whitened[["const", "t"]]).fit().resid.to_numpy()
    assert_allclose(analysis.trust["vif"], np.diag(net.T @ net) * np.diag(linalg.inv(net.T @ net)))


def test_chance_makes_no_trend_that_takes_a_real_slope():
    lost = []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        days = rng.choice(15_000, 100, replace=False)
        people = pd.DataFrame({"born": pd.to_datetime(days, unit="D"), "x": (20_000 - days) // 365})
        years = pd.DataFrame(
            {"year": range(100), "x": np.arange(100) / 5 + rng.normal(size=100) / 5}
        )
        for data in (people, years):
            model = cu.fit(data.assign(y=data["x"] / 2 + rng.normal(size=100)), "y ~ x")
            lost.append(model.table["low"]["x"] < 0)
    assert np.mean(lost) < 0.03


@pytest.mark.parametrize("waves", [2, 4])
def test_short_panel_keeps_the_slopes_that_shared_shocks_cannot_touch(waves):
    rng = np.random.default_rng(0)
    wave, firm = np.divmod(np.arange(300 * waves), 300)
    data = pd.DataFrame({"size": rng.normal(size=300)[firm], "wave": wave, "firm": firm})
    data["y"] = (
        data["size"] + rng.normal(size=300)[firm] + (-1) ** wave + rng.normal(size=len(firm))
    )
    panel = cu.analyse(data, "y", groups="firm", time="wave", methods=["ridge"])
    clustered = cu.fit(data, "y ~ size", groups="firm").table.loc["size"]
    assert_allclose(
        panel.trust.loc["size", ["low", "high"]].tolist(), clustered[["low", "high"]], atol=0.03
    )
    assert np.isfinite(panel.comparison.table["rmse"]).all()


def test_dummies_for_the_clusters_get_no_interval_however_collinear():
    site = np.arange(200) // 10
    data = table(200, 1).assign(x0=lambda d: d["x0"] + 9 * site, site=site)
    assert (
        cu.fit(data, "y ~ x0 + C(site)", groups="site").se.notna().tolist() == [True] + [False] * 19
    )


@pytest.mark.parametrize("seed", range(20))
def test_degenerate_times_get_an_answer(seed):
    data = table(40, 1, seed=seed)
    assert repr(cu.fit(data.assign(t=np.arange(40) // 20), "y", time="t"))
    assert repr(cu.analyse(data.assign(y=range(40), year=range(40)), "y ~ x0").explanation)


def test_clock_times_are_not_taken_for_an_order():
    minutes = (570 + 10 * np.arange(100)) % 1440
    assert (
        cu.diagnose(walks(n=100).assign(time=minutes // 60 * 100 + minutes % 60), "y").explain_with
        == "ols"
    )


def test_options_are_never_silently_ignored():
    data = table().assign(g=np.arange(60) // 5)
    clustered = cu.fit(data, "y", groups="g")
    assert_allclose(cu.ridge_by_vif(data, "y", groups="g").ols.se, clustered.se)
    with pytest.raises(cu.InputError, match="same rows, predictors and options"):
        clustered.explain(cu.diagnose(data, "y", exclude="g"))
    with pytest.raises(cu.InputError, match="pass the DataFrame"):
        cu.diagnose(sm.OLS(data["y"], sm.add_constant(data["x0"])).fit(), exclude="x0")


def test_dates_alone_make_no_series():
    data = table(100).assign(born=pd.date_range("1960", periods=100, freq="100D"))
    assert_allclose(cu.fit(data, "y").table, cu.fit(data.drop(columns="born"), "y").table)


def test_serial_rows_in_no_known_order_open_the_answer():
    opening = words(cu.analyse(walks(), "y"))
    assert opening.startswith("The rows do not look independent") and "`--time`" in opening[:400]
    ranked = cu.analyse(table(150, 2, noise=3).sort_values("y"), "y")
    assert "not look independent" not in words(ranked) and ranked.diagnosis.explain_with == "ols"


def test_column_that_clusters_the_residuals_is_named():
    rng = np.random.default_rng(0)
    site = rng.integers(20, size=300)
    data = table(300, 2).assign(site_id=site, y=lambda d: d["y"] + 2 * rng.normal(size=20)[site])
    assert "`site_id`" in cu.diagnose(data, "y").headline
    assert cu.diagnose(data, "y", groups="site_id").likeness is None


def test_count_that_the_residuals_follow_is_not_taken_for_clusters():
    visits = np.random.default_rng(0).poisson(8, 300)
    data = table(300, 2).assign(visits=visits, y=lambda d: d["y"] + visits)
    assert cu.diagnose(data, "y", exclude=["visits"]).likeness is None


def test_count_whose_rare_values_mark_noisy_rows_is_not_taken_for_clusters():
    for seed in range(20):
        size = np.random.default_rng(seed).lognormal(2, 1.3, 300).astype(int)
        noise = np.random.default_rng([seed, 1]).normal(size=300) * (1 + size)
        data = table(300, 2).assign(size=size, y=noise)
        assert cu.diagnose(data, "y", exclude=["size"]).likeness is None


def test_undeclared_panel_is_named_whatever_the_order_of_its_rows():
    data = pd.concat(
        [walks(seed, 12).assign(firm=f"f{seed}", year=range(12)) for seed in range(15)]
    )
    headline = cu.diagnose(data.sample(frac=1, random_state=0), "y").headline
    assert "Give `firm` as `--groups` and `year` as `--time`." in headline


def test_series_that_only_grows_is_not_taken_for_a_sorted_table():
    assert cu.diagnose(walks().diff().abs().cumsum(), "y").likeness.is_strong


def test_leave_one_out_respects_groups_and_time():
    data = table(60, 3).assign(g=np.arange(60) // 5)
    for unit in ({"groups": "g"}, {"time": "g"}):
        loo = cu.fit(data, "y", "ridge", rule="loo", **unit)
        assert_allclose(loo.cv, cu.fit(data, "y", "ridge", folds=12, **unit).cv)
        pair = {"loo": {"method": "ridge", "rule": "loo"}, "ridge": {}}
        assert_allclose(*cu.compare(data, "y", pair, **unit).table["mse"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "gls"}, "time="),
        ({"errors": "hc3"}, "robust, classical"),
        ({"groups": "same"}, "two different values"),
        ({"time": "same"}, "two different values"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(cu.InputError, match=message):
        cu.fit(table().assign(same=1), "y", **options)
