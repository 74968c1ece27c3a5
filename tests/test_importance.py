"""Shapley shares, against every ordering fitted by statsmodels."""

import json
from functools import cache
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from helpers import ROOT, table
from scipy.linalg import orth

import collinear_utils as cu
from collinear_utils.resampling import shares

FAMILIES = {"binomial": sm.families.Binomial(), "poisson": sm.families.Poisson()}


def mixed(n=240, seed=0, family="gaussian"):
    rng = np.random.default_rng(seed)
    data = table(n, 3, 0.8, seed).drop(columns="y")
    data["kind"] = pd.cut(data["x0"] + rng.normal(size=n), [-9, -1, 0, 1, 9], labels=list("pqrs"))
    data = data.assign(w=rng.uniform(0.3, 3, n), unit=rng.integers(12, size=n))
    eta = data["x0"] - 0.4 * data["x1"] + 0.7 * (data["kind"] == "q") + data["unit"] % 3 / 2
    draws = {
        "gaussian": eta + rng.normal(size=n),
        "binomial": rng.binomial(1, 1 / (1 + np.exp(-eta))),
        "poisson": rng.poisson(np.exp(eta) * data["w"]),
    }
    return data.assign(y=draws[family])


def by_every_ordering(data, terms, family="gaussian", base="1", weights=None, exposure=None):
    @cache
    def deviance(subset):
        formula = " + ".join([f"y ~ {base}", *subset])
        if family == "gaussian":
            return smf.wls(formula, data, weights=data[weights] if weights else 1.0).fit().ssr
        x = smf.ols(formula, data).exog
        extra = {"var_weights": data[weights]} if weights else {}
        extra |= {"exposure": data[exposure]} if exposure else {}
        return sm.GLM(data["y"], orth(x, 1e-10), FAMILIES[family], **extra).fit(tol=1e-10).deviance

    gains = [
        {t: deviance(frozenset(o[:i])) - deviance(frozenset(o[: i + 1])) for i, t in enumerate(o)}
        for o in permutations(terms)
    ]
    return pd.DataFrame(gains).mean() / deviance(frozenset())


TERMS = ["x0", "x1", "x2", "kind"]


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("gaussian", {}),
        ("gaussian", {"weights": "w"}),
        ("gaussian", {"absorb": "unit"}),
        ("binomial", {}),
        ("binomial", {"weights": "w"}),
        ("poisson", {"exposure": "w"}),
        ("poisson", {"exposure": "w", "absorb": "unit"}),
    ],
)
def test_shares_are_the_mean_over_orderings(family, options):
    data = mixed(family=family)
    own = cu.importance(data, "y", predictors=TERMS, family=family, **options)
    roles = {name: options.get(name) for name in ("weights", "exposure")}
    truth = by_every_ordering(
        data, TERMS, family, "C(unit)" if "absorb" in options else "1", **roles
    )
    assert own.orderings == 0
    np.testing.assert_allclose(own.table["r_squared"][TERMS], truth[TERMS], atol=1e-8)


@pytest.mark.filterwarnings("ignore:The design matrix is rank")
@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_exact_dependencies(family):
    data = mixed(family=family).assign(copy=lambda d: 3 * d["x0"], gap=lambda d: d["x0"] - d["x1"])
    data["is_q"] = (data["kind"] == "q") * 1.0
    terms = ["x0", "x1", "copy", "gap", "kind", "is_q"]
    own = cu.importance(data, "y", predictors=terms).table
    truth = by_every_ordering(data, terms, family)
    np.testing.assert_allclose(own["r_squared"][terms], truth[terms], atol=1e-8)
    assert own.loc["x0", "best_rank"] == own.loc["copy", "best_rank"]


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_shares_are_within_strata(family):
    data = mixed(family=family)
    data["x2"] += 2 * data["unit"]
    diagnosis = cu.diagnose(data, "y ~ x0 + x1 + x2 + C(unit)", groups="unit", family=family)
    assert diagnosis.strata == ["C(unit)"]
    truth = by_every_ordering(data, TERMS[:3], family, "C(unit)")
    np.testing.assert_allclose(cu.importance(diagnosis).table["r_squared"][TERMS[:3]], truth, 1e-6)


@pytest.mark.parametrize("name", ["dummy_trap", "year_cubed", "epoch_seconds"])
def test_hard_tables_keep_their_digits(name):
    data = pd.read_csv(ROOT / f"tests/data/hard/{name}.csv")
    own = cu.importance(data, "y").table["r_squared"]
    shuffled = cu.importance(data.iloc[::-1, ::-1], "y").table["r_squared"]
    assert own.sum() == pytest.approx(cu.fit(data, "y").r_squared, abs=1e-7)
    np.testing.assert_allclose(own, shuffled[own.index], atol=1e-6)


def test_twenty_terms_are_exact():
    """Blocks that are orthogonal to each other share out their own gains."""
    rng = np.random.default_rng(1)
    basis = np.linalg.qr(sm.add_constant(rng.normal(size=(80, 20))))[0][:, 1:]
    x = basis @ np.kron(np.eye(5), np.eye(4) + 0.7)
    data = pd.DataFrame(x).add_prefix("x").assign(y=x @ rng.normal(size=20) + rng.normal(size=80))
    own, block = cu.importance(data, "y"), ["x8", "x9", "x10", "x11"]
    assert own.orderings == 0
    np.testing.assert_allclose(own.table["r_squared"][block], by_every_ordering(data, block), 1e-7)


@pytest.mark.parametrize(
    ("family", "n"), [("gaussian", 240), ("binomial", 400), ("poisson", 400), ("binomial", 6000)]
)
def test_sampled_shares_are_within_their_stated_error(family, n, monkeypatch):
    data = mixed(n, 1, family).join(table(n, 3, 0.6).add_prefix("z").iloc[:, :3])
    data = data.assign(zx0=data["zx0"] + data["x0"], total=data["x0"] + data["x1"])
    diagnosis = cu.diagnose(data, "y", exclude=["w", "unit"], family=family)
    monkeypatch.setattr(shares, "BUDGET", 5.0)
    exact = cu.importance(diagnosis)
    assert exact.orderings == 0
    truth = exact.table["r_squared"]
    monkeypatch.setattr(shares, "BUDGET", 0.06)
    monkeypatch.setattr(shares, "MOST_EXACT_TERMS", 0)
    drawn = [cu.importance(diagnosis, seed=seed) for seed in range(5)]
    misses = pd.concat([(d.table["r_squared"] - truth).abs() / d.table["error"] for d in drawn])
    assert all(d.orderings and "random orders" in repr(d) for d in drawn)
    assert (misses <= 1).mean() >= 0.85 and misses.median() > 0.1
    assert drawn[0].table["r_squared"].sum() == pytest.approx(cu.fit(diagnosis).r_squared)


def test_runs_repeat_and_column_order_plays_no_part():
    data = table(200, 24)
    own, other = (cu.importance(each, "y").table for each in (data, data.iloc[:, ::-1]))
    pd.testing.assert_frame_equal(own, cu.importance(data, "y").table, check_exact=True)
    pd.testing.assert_frame_equal(own, other, atol=1e-7)


def test_a_group_has_the_sum_of_its_members():
    data = table(300, 3, 0.95).assign(**{"Group A": np.random.default_rng(5).normal(size=300)})
    own = cu.importance(data, "y")
    assert own.groups["members"].map(sorted).tolist() == [["x0", "x1", "x2"], ["Group A"]]
    assert own.groups["r_squared"].iloc[0] == pytest.approx(own.table["r_squared"][:3].sum())
    assert json.loads(json.dumps(own.to_dict(), allow_nan=False))["importance"]["orderings"] == 0


def test_intervals_cover_and_chance_earns_nothing():
    """Independent terms have their own R² as their share. The factor's is zero."""
    rng, truth = np.random.default_rng(3), pd.Series({"a": 4 / 9, "b": 1 / 9, "c": 0, "level": 0})
    covered = []
    for _ in range(40):
        data = pd.DataFrame(rng.normal(size=(150, 3)), columns=list("abc"))
        data["level"] = rng.choice(list("abcdefghijklmno"), 150)
        data["y"] = 2 * data["a"] + data["b"] + 2 * rng.normal(size=150)
        own = cu.importance(data, "y").table.loc[truth.index]
        covered.append((own["low"] <= truth) & (truth <= own["high"]))
        assert own.loc["level", "r_squared"] > 0.01 and own.loc["a", "worst_rank"] < 4
    assert pd.DataFrame(covered).mean().min() >= 0.85


def test_intervals_follow_clusters():
    data = table(30, 3, 0.3)
    repeated = data.loc[data.index.repeat(16)].reset_index(names="school")
    repeated[data.columns] += 0.01 * np.random.default_rng(0).normal(size=(480, 4))
    alone = cu.importance(data, "y").table
    clustered = cu.importance(repeated, "y", groups="school").table
    np.testing.assert_allclose(clustered[["low", "high"]], alone[["low", "high"]], atol=0.01)


def test_a_drifting_series_gets_no_intervals_and_no_claim_of_order():
    steady = table(120, 3, 0.3)
    assert cu.importance(steady.assign(t=range(120)), "y", time="t").table["low"].notna().all()
    own = cu.importance((steady + 0.3).cumsum().assign(t=range(120)), "y", time="t")
    walk = steady.assign(y=(steady["y"] + 1).cumsum(), t=range(120))
    assert cu.importance(walk, "y", time="t").table["low"].isna().all()
    assert own.table["low"].isna().all() and "drift" in repr(own) and "clearly" not in repr(own)


def test_the_reading_names_the_ranks_that_are_unclear():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(2000, 4)), columns=list("abcd"))
    data["y"] = data @ [3, 1, 1, 0] + rng.normal(size=2000)
    mirrored = data.rename(columns={"b": "c", "c": "b"})  # so that these two tie
    own = cu.importance(pd.concat([data, mirrored], ignore_index=True), "y")
    assert own.table["best_rank"].tolist() == [1, 2, 2, 4]
    assert "`a` has clearly the largest" in own.summary
    words = " ".join(repr(own).split())
    assert "within ranks 2–3" in words and words.count("not an effect") == 1


def test_too_few_rows_give_no_shares():
    own = cu.importance(table(12, 10), "y")
    assert own.table.empty and own.groups.empty and own.to_dict() == {"importance": None}
    assert "only 12 rows" in own.summary and list(own.parts()) == [own.summary]
    with pytest.raises(cu.InputError, match="response"):
        cu.importance(table())


def test_the_figure_shows_the_largest_shares():
    own = cu.importance(table(300, 30), "y")
    bars = sorted(own.plot().patches, key=lambda bar: bar.get_y())
    np.testing.assert_allclose([bar.get_width() for bar in bars], own.table["r_squared"][:20])
