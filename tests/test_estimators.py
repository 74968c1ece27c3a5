"""Each estimator against an independent solver, its optimality conditions, or its definition."""

import cvxpy
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import standardised, table
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import ElasticNet, Ridge, RidgeCV

import collinear_utils as cu

SHAPES = [(60, 8), (15, 30)]


def awkward(seed, n, p):
    """Integer columns, so that ties abound, with a copy, a negation and a sum among them."""
    rng = np.random.default_rng(seed)
    x = rng.integers(-2, 3, size=(n, p)).astype(float)
    x[0], x[1] = 2, -2
    x = np.column_stack(
        [x, x[:, 0], -x[:, 1], x[:, 0] + x[:, 1], x[:, 2] + 1e-7 * rng.normal(size=n)]
    )
    return pd.DataFrame(x).add_prefix("x").assign(y=x[:, :3].sum(axis=1) + rng.integers(-1, 2, n))


def breach(data, slopes, l1, l2=0.0):
    """Of the optimality conditions, from the rows alone."""
    z, y, _ = standardised(data)
    gradient = z.T @ (y - z @ slopes) / len(y) - l2 * slopes
    return np.where(
        slopes == 0, np.abs(gradient) - l1, np.abs(gradient - l1 * np.sign(slopes))
    ).max()


def floor(y, slopes):
    """What doubles cannot resolve of a gradient, r - Rb, whose terms have these sizes. Storing
    them costs one rounding each; the solver and the check may each add two."""
    return 5 * np.finfo(float).eps * (y.std() + np.abs(slopes).sum())


@given(st.integers(0, 999), st.integers(5, 40), st.integers(3, 50), st.booleans())
@example(1, 5, 5, True)
def test_whole_lasso_path_is_optimal(seed, n, p, ties):
    data = awkward(seed, n, p) if ties else table(n, p, 0.99, seed)
    path = cu.fit(data, "y", "lasso").path * data["y"].std(ddof=0)
    for penalty, slopes in path[path.index > 0].iterrows():
        assert breach(data, slopes.to_numpy(), penalty) <= 1e-8 * penalty + floor(data["y"], slopes)


@pytest.mark.parametrize(
    ("name", "target"), [("seatpos", "hipcenter"), ("longley", "Employed"), ("meats", "fat")]
)
@pytest.mark.parametrize("method", ["lasso", "adaptive_lasso"])
def test_tuned_fits_to_real_data_are_optimal(name, target, method):
    data = cu.load_dataset(name).drop(columns=["water", "protein"], errors="ignore")
    model = cu.fit(data, target, method)
    # The adaptive lasso divides each slope's penalty by its size in least squares.
    lightest = 1 / np.abs(cu.fit(data, target).slopes).max() if method != "lasso" else 1
    rounding = floor(data[target], model.slopes) / (model.penalty * lightest)
    assert model.optimality <= 1e-8 + rounding < 1e-5 and not model.at_grid_edge


@given(
    st.integers(0, 999),
    st.integers(5, 30),
    st.integers(3, 40),
    st.sampled_from(["elastic_net", "fused_lasso"]),
)
@example(1, 15, 15, "fused_lasso")
def test_certificates_hold_with_ties(seed, n, p, method):
    for penalty in (1.0, 0.03, 0.001):
        assert (
            cu.fit(awkward(seed, n, p), "y", method, penalty=penalty, l1_ratio=0.4).optimality
            <= 1e-8
        )


def test_certificates_notice_a_wrong_answer():
    for method in ("lasso", "elastic_net", "adaptive_lasso", "fused_lasso"):
        model = cu.fit(table(), "y", method, penalty=0.05)
        wrong = model.tuned.slopes[0] * 1.01
        assert model.estimator.violation(model.problem, wrong, model.tuned.chosen) > 1e-3


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("penalty", [0.3, 0.01])
@pytest.mark.parametrize("method", ["elastic_net", "adaptive_lasso", "fused_lasso"])
def test_against_a_convex_solver(method, penalty, shape):
    data = table(*shape)
    z, y, scale = standardised(data)
    n, p = z.shape
    b, mixing = cvxpy.Variable(p), {"l1_ratio": 0.3}
    if method == "adaptive_lasso":
        pilot = np.linalg.solve(z.T @ z / n + (0.1 if p >= n else 0) * np.eye(p), z.T @ y / n)
        term, mixing = cvxpy.norm1(b / np.abs(pilot)), {}
    else:
        second = cvxpy.sum_squares(b) / 2 if method == "elastic_net" else cvxpy.norm1(cvxpy.diff(b))
        term = 0.3 * cvxpy.norm1(b) + 0.7 * second
    objective = cvxpy.sum_squares(y - z @ b) / (2 * n) + penalty * term
    cvxpy.Problem(cvxpy.Minimize(objective)).solve(
        "CLARABEL", tol_gap_abs=1e-12, tol_gap_rel=1e-12, tol_feas=1e-12
    )
    assert_allclose(
        cu.fit(data, "y", method, penalty=penalty, **mixing).coef * scale, b.value, atol=1e-6
    )


@pytest.mark.parametrize(
    ("method", "options"), [("ridge", {}), ("lasso", {}), ("elastic_net", {"l1_ratio": 0.4})]
)
def test_penalty_units_refit_in_other_tools(method, options):
    data = table(rho=0.5)
    z, y, scale = standardised(data)
    model = cu.fit(data, "y", method, penalty=0.02, **options)
    units = model.penalty_units
    peer = Ridge if method == "ridge" else ElasticNet
    assert_allclose(
        peer(**units["scikit-learn"], tol=1e-14).fit(z, y).coef_, model.coef * scale, atol=1e-9
    )
    refit = sm.OLS(y, z).fit_regularized(**units["statsmodels"], maxiter=1000, cnvrg_tol=1e-13)
    assert_allclose(refit.params, model.coef * scale, atol=1e-7)


def test_ridge_covariance_and_vifs():
    data, k = table(), 0.05
    z, y, scale = standardised(data)
    corr = z.T @ z / 60
    a = np.linalg.inv(corr + k * np.eye(5))
    variance = ((y - z @ a @ z.T @ y / 60) ** 2).sum() / (60 - 5 - 1)
    model = cu.fit(data, "y", "ridge", penalty=k, errors="classical")
    assert_allclose(model.vif, np.diag(a @ corr @ a))
    assert_allclose(model.covariance, variance / 60 * a @ corr @ a / np.outer(scale, scale))
    assert_allclose(model.se**2, np.diag(model.covariance))


def test_lasso_sandwich():
    data = table()
    z, _, scale = standardised(data)
    model = cu.fit(data, "y", "lasso", penalty=0.05)
    active = (model.coef != 0).to_numpy()
    assert 0 < active.sum() < 5
    gram = z[:, active].T @ z[:, active]
    bread = np.linalg.inv(gram + np.diag(60 * 0.05 / np.abs(model.coef * scale)[active]))
    expected = cu.fit(data, "y").sigma * np.sqrt(np.diag(bread @ gram @ bread)) / scale[active]
    assert_allclose(model.sandwich_se[active], expected)
    assert not model.sandwich_se[~active].any()


def test_ridge_rules_follow_their_definitions():
    data = table(40, 6)
    z, y, _ = standardised(data)
    values, vectors = np.linalg.eigh(z.T @ z)
    ols = sm.OLS(y, sm.add_constant(z)).fit()
    canonical, variance = vectors.T @ ols.params[1:], ols.mse_resid
    k = cu.ridge_rules(data, "y")["k"]
    assert k["hoerl_kennard"] * 40 == pytest.approx(variance / (canonical**2).max())
    assert k["hoerl_kennard_baldwin"] * 40 == pytest.approx(6 * variance / (canonical**2).sum())
    assert k["lawless_wang"] == pytest.approx(1 / ols.fvalue)
    assert k["smallest_eigenvalue"] * 40 == pytest.approx(values[0])
    assert cu.fit(data, "y", "ridge", penalty=k["vif"]).vif.max() == pytest.approx(5)
    assert k["one_se"] > k["min"]

    grid = cu.fit(data, "y", "ridge").cv.index[:-1].to_numpy()
    assert k["loo"] * 40 == pytest.approx(RidgeCV(grid * 40).fit(z, y).alpha_)
    hats = [z @ np.linalg.solve(z.T @ z + 40 * each * np.eye(6), z.T) for each in grid]
    scores = [((y - hat @ y) ** 2).sum() / (39 - np.trace(hat)) ** 2 for hat in hats]
    assert k["gcv"] == grid[np.argmin(scores)]


def test_plug_in_rules_refuse_wide_data():
    with pytest.raises(cu.InputError, match="more rows than predictors"):
        cu.fit(table(10, 20), "y", "ridge", rule="lawless_wang")
    k = cu.ridge_rules(table(10, 20), "y")["k"]
    assert k.isna().sum() == 3 and k["smallest_eigenvalue"] > 0


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("weighting", ["variance", "equal"])
def test_garthwaite(weighting, shape):
    data = table(*shape)
    v, u, _ = standardised(data)
    for components in range(1, 5):
        squares = (v**2).sum(axis=0)
        t = v @ (v.T @ u / squares * (squares if weighting == "variance" else 1))
        u, v = u - t * (t @ u) / (t @ t), v - np.outer(t, t @ v) / (t @ t)
        model = cu.fit(data, "y", "pls", components=components, weighting=weighting)
        assert_allclose(model.residuals, u, atol=1e-10)


@pytest.mark.parametrize("method", ["pcr", "pls"])
def test_components_stop_at_the_rank(method):
    data = table(p=2).assign(copy=lambda frame: frame["x0"])
    model = cu.fit(data, "y", method, components=3)
    slopes = cu.fit(data, "y ~ x0 + x1").coef
    assert model.components == 2
    assert_allclose(model.coef, [slopes["x0"] / 2, slopes["x1"], slopes["x0"] / 2])


def test_pcr_by_share_of_variance(boston):
    assert [cu.fit(boston, "medv", "pcr", variance=v).components for v in (0.899, 0.9, 1)] == [
        7,
        8,
        13,
    ]


@pytest.mark.parametrize("seed", range(5))
def test_stepwise_by_f_ends_where_no_test_moves_it(seed):
    data = table(50, 9, 0.7, seed, noise=2)
    inside = cu.fit(data, "y", "stepwise", criterion="f").selected

    def p_values(columns):
        return sm.OLS(data["y"], sm.add_constant(data[columns])).fit().pvalues

    assert (p_values(inside).iloc[1:] <= 0.10).all()
    assert all(
        p_values([*inside, name])[name] >= 0.05 for name in data.columns[:-1].difference(inside)
    )


def test_drop_vif_matches_the_plain_loop():
    data = table(80, 10, 0.93)
    for keep in ([], ["x3", "x7"]):
        left = list(data.columns[:-1])
        while (
            vifs := pd.Series(np.diag(np.linalg.inv(data[left].corr())), left).drop(keep)
        ).max() > 10:
            left.remove(vifs.idxmax())
        model = cu.fit(data, "y", "drop_vif", keep=keep)
        assert model.selected == left and 2 < len(left) < 10
        assert_allclose(model.coef[left], cu.fit(data, "y", predictors=left).coef)


@pytest.mark.parametrize("method", ["stepwise", "drop_vif"])
def test_kept_terms_survive_an_exact_copy(method):
    data = table().assign(copy=lambda frame: 2 * frame["x0"])
    selected = cu.fit(data, "y", method, keep=["copy"]).selected
    assert "copy" in selected and "x0" not in selected


def test_combine():
    data = pd.DataFrame({"a": [1.0, 2, 4], "b": [8.0, 4, 2], "y": [1, 2, 3]})
    assert cu.combine(data, ["a", "b"], "product")["a_b_product"].tolist() == [8, 8, 8]
    assert cu.combine(data, ["a", "b"], "ratio", name="r").to_dict("list") == {
        "y": [1, 2, 3],
        "r": [0.125, 0.5, 2],
    }
    expected = (stats.zscore(data["a"], ddof=1) - stats.zscore(data["b"], ddof=1)) / 2
    assert_allclose(cu.combine(data, ["a", "b"])["a_b_index"], expected)
    with pytest.raises(cu.InputError, match="zeros"):
        cu.combine(data.assign(b=0), ["a", "b"], "ratio")


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("laso", {}, "Did you mean 'lasso'"),
        ("ridge", {"penalti": 1}, "Did you mean 'penalty'"),
        ("ridge", {"penalty": -1}, "at least 0"),
        ("lasso", {"penalty": "big"}, "must be a number"),
        ("lasso", {"penalty": []}, "must be a number"),
        ("lasso", {"rule": "gcv"}, "no rule"),
        ("pls", {"components": 1.5}, "whole number"),
        ("elastic_net", {"l1_ratio": 2}, "from 0 to 1"),
        ("ridge", {"folds": 1}, "at least 2"),
        ("ridge", {"folds": [1, 2]}, "one label for each"),
        ("drop_vif", {"keep": ["nope"]}, "no term"),
    ],
)
def test_bad_options(method, options, message):
    with pytest.raises(cu.InputError, match=message):
        cu.fit(table(), "y", method, **options)
