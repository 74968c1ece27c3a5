import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from helpers import R, table
from numpy.testing import assert_allclose
from scipy import stats

import collinear_utils as cu


def test_measures_follow_their_definitions():
    data = table(50, 4) + 3
    x, diagnosis = data.drop(columns="y"), cu.diagnose(data, "y")
    assert_allclose(diagnosis.correlations, data.corr())
    assert diagnosis.correlation_p_values["x0"]["y"] == pytest.approx(
        stats.pearsonr(x["x0"], data["y"]).pvalue
    )
    assert_allclose(diagnosis.eigenvalues, np.linalg.eigvalsh(x.corr())[::-1])
    statistic = -(50 - 1 - 13 / 6) * np.log(np.linalg.det(x.corr()))
    test = diagnosis.farrar_glauber
    assert_allclose([test.chi_squared, test.p_value], [statistic, stats.chi2.sf(statistic, 6)])
    auxiliary = np.array(
        [sm.OLS(x[c], sm.add_constant(x.drop(columns=c))).fit().rsquared for c in x]
    )
    assert_allclose(diagnosis.tolerance, 1 - auxiliary)
    assert diagnosis.klein.tolist() == list(
        auxiliary > sm.OLS(data["y"], sm.add_constant(x)).fit().rsquared
    )

    full = sm.add_constant(x).to_numpy()
    _, singular, directions = np.linalg.svd(full / np.linalg.norm(full, axis=0))
    parts = directions**2 / singular[:, None] ** 2
    assert_allclose(diagnosis.variance_proportions, parts / parts.sum(axis=0), atol=1e-12)
    assert_allclose(diagnosis.variance_proportions.index, singular[0] / singular)


def test_seatpos_answers():
    analysis = cu.analyse(cu.load_dataset("seatpos"), "hipcenter", errors="classical")
    (group,), (effect,) = analysis.diagnosis.groups, analysis.group_effects
    assert set(analysis.trust.index) - set(group.members) == {"Age"}
    assert effect.anchor == "Ht" and effect.test.p_value == pytest.approx(1e-5, rel=0.5)
    assert_allclose([effect.estimate, effect.low, effect.high], [-4.17, -5.31, -3.02], atol=0.005)
    assert analysis.diagnosis.signs.f_without_t and "Ht" in analysis.diagnosis.signs.reversed


def test_hitters_has_season_and_career_groups():
    career, season = (
        set(g.members) for g in cu.diagnose(cu.load_dataset("hitters"), "Salary").groups
    )
    assert {"CAtBat", "CHits", "CRuns", "CRBI"} <= career and {"AtBat", "Hits"} <= season


def independent(n=200, p=4):
    return table(n, p, rho=0)


@pytest.mark.parametrize(
    ("extra", "kind", "members"),
    [
        (lambda d: {"z": d["x0"]}, "duplicate", ["x0", "z"]),
        (lambda d: {"z": 32 + 1.8 * d["x0"]}, "units", ["x0", "z"]),
        (lambda d: {"z": (32 + 18 * d["x0"]).round(1)}, "units", ["x0", "z"]),
        (lambda d: {"z": d["x0"] + d["x1"]}, "exact", ["x0", "x1", "z"]),
        (
            lambda d: dict(pd.get_dummies(d.index % 3, prefix="d")),
            "dummy_trap",
            ["d_0", "d_1", "d_2"],
        ),
        (lambda d: {"x0": d["x0"] + 10, "z": (d["x0"] + 10) ** 2}, "structural", ["x0", "z"]),
        (
            lambda d: {"z": d["x0"] + 0.1 * d["x1"].sample(frac=1, random_state=0).to_numpy()},
            "near",
            ["x0", "z"],
        ),
        (
            lambda d: {"a": np.array([*"pqr"])[d.index % 3], "b": np.array([*"uvv"])[d.index % 3]},
            "overlap",
            ["a", "b"],
        ),
    ],
)
def test_kinds_of_group(extra, kind, members):
    data = independent()
    (group,) = cu.diagnose(data.assign(**extra(data)), "y").groups
    assert (group.kind, group.members) == (kind, members)


@pytest.mark.parametrize("curve", [np.square, np.log])
def test_a_curve_in_whole_years_is_no_change_of_units(curve):
    age = np.random.default_rng(0).integers(21, 36, 500)
    data = pd.DataFrame({"age": age, "curved": curve(age)})
    assert [each.kind for each in cu.diagnose(data).groups[0].relations] == ["near"]


def test_equation_is_in_the_users_units():
    data = independent().eval("total = x0 + 1000 * x1")
    assert "total = 1.00 x0 + 1,000 x1" in repr(cu.diagnose(data, "y"))


def test_interaction_is_told_apart_by_centring():
    diagnosis = cu.diagnose(pd.DataFrame(R["tables"]["mtcars"]["data"]), "y ~ wt * hp")
    assert diagnosis.vif.round(1).tolist() == [10.3, 19.2, 43.1]
    assert diagnosis.groups[0].kind == "structural"
    assert diagnosis.groups[0].centred_vif == pytest.approx(1.80, abs=0.005)


def test_rare_reference_level_is_no_collinearity():
    data = independent().assign(kind=["a", "a", *"bc" * 99])
    assert cu.diagnose(data, "y").groups == []


def test_rows_that_create_or_hide_collinearity():
    created, hidden = independent(), table(200, 2, rho=0.99)
    created.loc[7, ["x0", "x1"]] = 80
    hidden.loc[7, ["x0", "x1"]] = [6, -6]
    for data, verb in [(created, "creates"), (hidden, "hides")]:
        diagnosis = cu.diagnose(data, "y")
        found = diagnosis.influential_rows
        assert found.rows.tolist() == [7] and f"One row {verb}" in repr(diagnosis)
        assert found.vif_without == pytest.approx(cu.diagnose(data.drop(7), "y").vif[found.term])
    assert cu.diagnose(independent(), "y").influential_rows is None


def test_large_vif_with_a_clear_slope_is_usable():
    data = table(4000, 2, rho=0.998).assign(
        y=lambda d: 2 * d["x0"] + np.random.default_rng(5).normal(size=4000)
    )
    trust = cu.analyse(data, "y").trust
    assert trust["vif"].min() > 200 and trust["verdict"].tolist() == ["usable", "tangled"]


def test_intervals_widen_for_grouped_rows():
    data = table(30, 3).loc[np.repeat(np.arange(30), 16)].rename_axis("who").reset_index()
    naive = cu.analyse(data, "y", exclude="who", errors="classical").trust["se"]
    assert_allclose(cu.analyse(data, "y", groups="who").trust["se"] / naive, 4.3, rtol=0.35)


def test_statsmodels_results():
    data = table().assign(kind=[*"abc"] * 20)
    expected = cu.diagnose(data, "y ~ kind + x0 + x1").vif
    assert_allclose(
        cu.diagnose(smf.ols("y ~ kind + x0 + x1", data).fit()).vif[expected.index], expected
    )
    arrays = sm.OLS(data["y"].to_numpy(), sm.add_constant(data[["x0", "x1"]].to_numpy())).fit()
    assert_allclose(cu.diagnose(arrays).vif, cu.diagnose(data, "y ~ x0 + x1").vif)
    with pytest.raises(cu.InputError, match="no intercept"):
        cu.diagnose(smf.ols("y ~ 0 + x0 + x1", data).fit())


@pytest.mark.parametrize(("target", "reason"), [("y", "holds 3 labels"), (None, "no response")])
def test_without_a_model_the_predictors_are_described_alone(target, reason):
    analysis = cu.analyse(table().assign(y=[*"abc"] * 20), target, exclude=["y"] * (not target))
    assert reason in " ".join(repr(analysis).split()) and "recommended" not in analysis.to_dict()
    assert_allclose(analysis.diagnosis.vif, cu.diagnose(table(), "y").vif)


def test_no_collinearity_makes_a_short_report():
    text, tangled = (repr(cu.analyse(data, "y")) for data in (independent(), table(200, 4)))
    assert "not a problem" in text
    assert all(said in tangled and said not in text for said in ("Group A", "bootstrap samples"))


def test_suspicious_columns_are_pointed_out():
    data = independent().eval("leak = 3 * y + 0.01 * x0 * x1")
    data.loc[5, "x2"] = -999
    text = " ".join(repr(cu.diagnose(data, "y")).split())
    assert "`leak` all but restates `y`" in text and "`x2` has the value −999" in text


@pytest.mark.parametrize("jitter", [0, 1e-6, 1e-3])
def test_vif_limits_stay_near_one_for_an_orthogonal_design(jitter):
    runs = pd.MultiIndex.from_product([[-1.0, 0, 1]] * 3, names=list("abc")).to_frame(index=False)
    rng = np.random.default_rng(0)
    data = (runs + jitter * rng.normal(size=runs.shape)).assign(y=rng.normal(size=27))
    limits = cu.diagnose(data, "y").vif_table
    assert (limits["low"] == 1).all() and limits["high"].between(1, 2).all()
