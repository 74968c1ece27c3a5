"""The ways that spare a long table time and memory give what the plain ways give."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import table, words
from numpy.testing import assert_allclose
from statsmodels.stats.diagnostic import het_breuschpagan

import collinear_utils as cu
from collinear_utils import parallel
from collinear_utils.diagnostics.influence import influential_rows
from collinear_utils.linalg import basis
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.reading import totals
from collinear_utils.terms import Terms


@pytest.mark.parametrize("p", [1, 7, 10, 11, 12, 13, 40])
@pytest.mark.parametrize("order", ["C", "F"])
def test_each_blocks_factor_has_its_rows_cross_products(p, order):
    rng = np.random.default_rng(p)
    labels = rng.permutation(np.repeat(range(5), [1, p + 2, p + 3, 512, 1300]))
    x = np.asarray(rng.normal(size=(len(labels), p)), order=order)
    x[labels == 4, p // 2], x[:, -1] = 0, x[:, 0]
    y, weights = rng.normal(size=len(x)), rng.uniform(0.1, 3, len(x))
    blocks = Blocks.read(x[None], y[None], Terms.single(range(p)), labels, weights=weights)
    rows = np.column_stack([np.ones(len(x)), np.column_stack([x, y]) - blocks.shift])
    for block, factor in enumerate(np.split(blocks.columns[0], blocks.starts[1:-1], axis=1)):
        own = rows[labels == block] * np.sqrt(weights[labels == block, None])
        assert_allclose(factor @ factor.T, own.T @ own, atol=1e-9)


@pytest.mark.parametrize("gap", 10.0 ** -np.arange(0, 18))
def test_a_triangles_inverse_never_overrules_the_spectrum(gap):
    data = table(80, 4).assign(near=lambda d: d["x1"] + gap * table(80, 4, seed=1)["x1"])
    problem = cu.diagnose(data, "y").problem
    assert problem.rank == problem.spectrum.rank
    assert problem.triangular_inverse is not None or gap < 1e-11


@pytest.mark.parametrize("weighted", [False, True])
def test_errors_from_rows_worked_out_in_chunks_are_hc3(monkeypatch, weighted):
    monkeypatch.setattr(basis, "MOST_KEPT", 0)
    monkeypatch.setattr(parallel, "CHUNK_CELLS", 1)
    data = table(20_000, 3).assign(y=lambda d: d["y"] * (2 + np.sin(d["x1"])))
    weights = np.random.default_rng(1).uniform(0.5, 2, len(data)) ** weighted
    fit = cu.fit(data.assign(w=weights), "y", weights="w")
    truth = sm.WLS(data["y"], sm.add_constant(data.drop(columns="y")), weights).fit(cov_type="HC3")
    assert_allclose(fit.table["se"], truth.bse, rtol=1e-9)
    assert "whole" not in vars(fit.inference.basis.scores)


def test_a_long_analysis_is_the_same_in_any_chunks(monkeypatch):
    def results():
        analysis = cu.analyse(table(14_000, 4), "y")
        model = analysis.model.portable
        limits = [model.region.farthest, *model.region.low, model.spread.below]
        return [*analysis.comparison.table["rmse"], *analysis.diagnosis.vif_table["high"], *limits]

    whole = results()
    monkeypatch.setattr(parallel, "CHUNK_CELLS", 1)
    monkeypatch.setattr(parallel, "LONG_PASS", 2)
    assert_allclose(results(), whole, rtol=1e-9)


def test_printed_limits_are_those_of_the_whole_table():
    data = table(300, 30).assign(kind=lambda d: pd.qcut(d["x1"], 4, labels=[*"abcd"]))
    diagnosis = cu.diagnose(data, "y", keep="kind")
    shown = next(diagnosis.vif_parts()).frame.drop(columns="group")
    assert "kind" in shown.index and len(shown) < len(diagnosis.vif)
    assert_allclose(shown, diagnosis.vif_table.loc[shown.index], rtol=1e-9)


def test_rounding_error_does_not_order_rows_of_equal_leverage():
    data = table(30, 3, rho=0)
    data.loc[[5, 20], ["x1", "x2", "x3"]] = [[30.0, 30.0, 0.0], [0.0, 0.0, 0.0]]
    diagnosis, leverage = cu.diagnose(data, "y"), np.full(30, 0.05)
    for error in (-1e-14, 1e-14):
        leverage[[5, 20]] = 0.9, 0.9 + error
        found = influential_rows(diagnosis.design, diagnosis.problem, leverage, 2)
        assert found.rows.tolist() == [5]


def test_residual_checks_are_those_of_statsmodels():
    data = table(200, 3).assign(y=lambda d: d["y"] + 0.1 * d["x1"] ** 2)
    fit = cu.fit(data, "y", "ridge", penalty=0.5)
    powers = np.vander(fit.fitted, 3, increasing=True)
    curved, checks = sm.OLS(fit.residuals.to_numpy(), powers).fit(), fit.residual_checks
    assert checks.curvature_p == pytest.approx(curved.pvalues[2])
    assert checks.spread_p == pytest.approx(het_breuschpagan(fit.residuals, powers[:, :2])[1])


def test_a_sorted_table_is_not_judged_by_its_first_rows():
    data = table(15_000, 3).assign(y=lambda d: (d["y"] - d["y"].quantile(0.7)).clip(0))
    rare = np.random.default_rng(1).normal(size=len(data)) * (data["y"] > 0)
    data = data.assign(a=rare.round(6), b=(3 * rare + 0.1 * data["x0"] * (rare != 0)).round(6))
    for rows in (data, data.sort_values("y")):
        analysis = cu.analyse(rows, "y", methods=["ridge"])
        assert "takes only" not in words(analysis) and "family=" not in words(analysis)
        assert "units" not in {group.kind for group in analysis.diagnosis.groups}


def test_a_level_named_like_a_summary_is_given_up_on_but_the_summary_is_found(monkeypatch):
    tried, chance = [], totals._chance
    monkeypatch.setattr(totals, "_chance", lambda *given: tried.append(1) or chance(*given))
    data = table(3000, 3).round(3).assign(state=["SD", "ND", "MN"] * 1000)
    last = data.std(numeric_only=True).round(3).to_dict() | {"state": "SD"}
    read = cu.read_table(pd.concat([data, pd.DataFrame([last])]))
    assert len(read) == 3000 and len(tried) < 100


def test_a_pickled_fit_does_not_rely_on_its_stored_workings():
    fit = cu.fit(table(), "y")
    expected = words(fit.review())
    vars(fit.inference)["basis"] = "as another version laid it out"
    assert words(pickle.loads(pickle.dumps(fit)).review()) == expected
