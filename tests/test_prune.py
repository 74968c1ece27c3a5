"""What `prune` guarantees, checked by statsmodels and NumPy."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import table
from scipy.stats.contingency import association
from statsmodels.stats.outliers_influence import variance_inflation_factor

import collinear_utils as cu


def tangled(seed, n=120, p=10):
    rng = np.random.default_rng(seed)
    loadings = rng.normal(size=(4, p)) * (rng.random((4, p)) < 0.6)
    x = rng.normal(size=(n, 4)) @ loadings + rng.uniform(0.2, 1, p) * rng.normal(size=(n, p))
    data = pd.DataFrame(x).add_prefix("x")
    return data.assign(total=data["x0"] + data["x1"], copy=-2 * data["x2"])


def meets(x, vif, correlation, weights=None):
    if x.shape[1] == 1:
        return True
    weights = np.ones(len(x)) if weights is None else np.asarray(weights)
    z = (x - np.average(x, axis=0, weights=weights)).to_numpy() * np.sqrt(weights)[:, None]
    if np.linalg.matrix_rank(z) < z.shape[1]:
        return False
    z = np.vstack([z, -z]) / np.linalg.norm(z, axis=0)  # centred, and with the same products
    vifs = [variance_inflation_factor(z, j) for j in range(z.shape[1])]
    return max(vifs) <= vif and np.abs(np.triu(np.corrcoef(z.T), 1)).max() <= correlation


def assert_guarantees(own, x, vif, correlation, weights=None):
    assert meets(x[own.kept], vif, correlation, weights)
    for term in own.dropped.index:  # it clashes with terms that came before it
        before = [name for name in own.order[: own.order.index(term)] if name in own.kept]
        assert not meets(x[[*before, term]], vif, correlation, weights)
        assert not meets(x[[*own.kept, term]], vif, correlation, weights)


@pytest.mark.parametrize("seed", range(12))
def test_the_kept_meet_the_limits_and_none_could_be_added(seed):
    rng = np.random.default_rng(seed)
    x = tangled(seed, *[(120, 10), (12, 25)][seed % 2])
    vif, correlation = rng.choice([2, 5, 10]), rng.choice([0.5, 0.7, 1])
    prefer = rng.choice(x.columns, seed % 4, replace=False).tolist()
    options = {"threshold": vif, "max_correlation": correlation, "prefer": prefer}
    data, target = (x.assign(y=x["x3"] + rng.normal(size=len(x))), "y") if seed % 3 else (x, None)
    own = cu.prune(data, target, **options)
    assert own.order[: len(prefer)] == prefer and len(own.dropped)
    assert_guarantees(own, x, vif, correlation)
    assert cu.prune(data.iloc[::-1, ::-1], target, **options).kept == own.kept[::-1]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_it_follows_the_kept_models_working_weights(family, seed):
    x, rng = tangled(seed, 400), np.random.default_rng(seed)
    eta = (x["x0"] + x["x4"]) / (x["x0"] + x["x4"]).std()
    y = rng.poisson(np.exp(eta)) if family == "poisson" else (2 * eta > rng.logistic(size=400)) * 1
    own = cu.prune(x.assign(y=y), "y", family=family, threshold=3)
    kind = getattr(sm.families, family.title())()

    def holds(terms, fitted_on):
        fit = sm.GLM(y, sm.add_constant(x[fitted_on]), kind).fit()
        return meets(x[terms], 3, 0.7, kind.variance(fit.mu))

    assert holds(own.kept, own.kept)
    for more in ([*own.kept, term] for term in own.dropped.index):
        assert not (holds(more, own.kept) and holds(more, more))


def test_it_follows_weights_and_fixed_effects():
    x, rng = tangled(1), np.random.default_rng(0)
    weights, unit = rng.gamma(1, size=len(x)), np.arange(len(x)) % 12
    assert_guarantees(cu.prune(x.assign(w=weights), weights="w"), x, 5, 0.7, weights)
    panel = x.add(5.0 * unit, axis=0).assign(unit=unit, y=rng.normal(size=len(x)))
    own = cu.prune(panel, "y", absorb="unit")
    assert_guarantees(own, x - x.groupby(unit).transform("mean"), 5, 0.7)
    separate = panel.drop(columns=["total", "copy"])
    as_strata = cu.prune(separate, "y", categorical="unit")
    assert as_strata.kept == [*cu.prune(separate, "y", absorb="unit").kept, "unit"]


def test_stand_ins_explain_as_much_as_is_said():
    x = tangled(2)
    own = cu.prune(x, max_correlation=1, threshold=20, prefer=["x0", "x1", "x2"])
    assert own.dropped.loc["copy", "stand_ins"] == ["x2"]
    for term, row in own.dropped.iterrows():
        for columns, said in [
            (row["stand_ins"], row["r_squared"]),
            (own.kept, row["r_squared_all"]),
        ]:
            assert sm.OLS(x[term], sm.add_constant(x[columns])).fit().rsquared == pytest.approx(
                said
            )
    assert json.loads(json.dumps(own.to_dict()))["subset"]["kept"] == own.kept
    assert "changes what the kept slopes mean" in repr(own)


def test_factors_are_whole_terms():
    rng = np.random.default_rng(0)
    size = rng.normal(size=300)
    data = pd.DataFrame({"size": size, "band": pd.qcut(size, 4, list("abcd"))})
    data["like"] = data["band"].where(rng.random(300) < 0.6, rng.choice(list("abcd"), 300))
    eta = np.sqrt(data.groupby("band")["size"].transform("mean").var() / data["size"].var())
    cramer = association(pd.crosstab(data["band"], data["like"]))
    for pair, value in [(["band", "size"], eta), (["band", "like"], cramer)]:
        options = {"predictors": pair, "threshold": 100, "prefer": "band"}
        assert cu.prune(data, max_correlation=value - 1e-6, **options).kept == ["band"]
        assert len(cu.prune(data, max_correlation=value + 1e-6, **options).kept) == 2
    own = cu.prune(data, threshold=100, max_correlation=1)
    np.testing.assert_allclose(own.vif, cu.diagnose(data).adjusted_vif)


def test_keep_outranks_the_limits_and_says_so():
    x = tangled(3).assign(alone=np.random.default_rng(9).normal(size=120))
    own = cu.prune(x, keep=["x2", "copy"])
    assert {"x2", "copy", "alone"} <= set(own.kept) and own.over_limits == ["copy"]
    assert "but for `copy`" in own.summary
    assert meets(x[own.kept].drop(columns="copy"), np.inf, 0.7)


def test_a_term_that_is_not_collinear_stays():
    """Tried last, each would nudge the pair's VIFs further towards the limit."""
    data = table(60, 2, 0.5).join(table(60, 12, 0, seed=1).add_prefix("z").iloc[:, :12])
    pair = cu.diagnose(data[["x0", "x1"]]).vif.max()
    vifs = cu.diagnose(data, "y").vif
    limit = max(pair, vifs.filter(like="z").median()) + 0.01
    assert set(vifs.index[vifs <= limit]) <= set(cu.prune(data, "y", threshold=limit).kept)


def test_a_diagnosis_brings_its_threshold():
    data = table(rho=0.8)
    own = cu.prune(cu.diagnose(data, "y", threshold=50), max_correlation=1)
    assert own.dropped.empty and "no VIF is over 50" in own.summary


@pytest.mark.parametrize(
    "options", [{"threshold": 0.5}, {"max_correlation": 70}, {"prefer": ["x9"]}, {"keep": "y"}]
)
def test_bad_options_are_named(options):
    with pytest.raises(cu.InputError, match=r"threshold|max_correlation|no term"):
        cu.prune(table(), "y", **options)
