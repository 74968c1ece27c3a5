"""What to predict with, and whether its gain is proven."""

import numpy as np
import pandas as pd
import pytest
from helpers import table
from numpy.testing import assert_allclose
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression

import collinear_utils as cu
from collinear_utils.estimators.catalogue import make_estimators
from collinear_utils.families import GAUSSIAN
from collinear_utils.resampling.advice import Contest
from collinear_utils.resampling.held_out import HeldOut

NOISE = np.tile([1.0, -1], 5)


def contest(rows_per_column=3, **fold_errors):
    squared = np.column_stack([np.ones(10) * e for e in (*fold_errors.values(), 100)])
    splits = [(np.zeros(1), np.sqrt(fold)[None], np.ones(1)) for fold in squared]
    errors = HeldOut(GAUSSIAN, splits, np.full(10, 9), rows_per_column, False)
    return Contest(errors, make_estimators(list(fold_errors)), 0)


def test_one_huge_error_condemns_ols_though_it_proves_nothing():
    judged = contest(ols=np.r_[np.ones(9), 6], ridge=1)
    assert judged.proven().method == "ols"
    assert (judged.recommended().method, judged.recommended().reason) == ("ridge", "unproven")


def test_erratic_method_must_prove_itself_against_the_steady_ones():
    assert contest(ols=2, ridge=1, stepwise=0.9 + 0.5 * NOISE).recommended().method == "ridge"
    assert contest(ols=2, ridge=1, stepwise=0.9 + 0.01 * NOISE).recommended().method == "stepwise"


@pytest.mark.parametrize(
    ("rows", "ridge", "expected"), [(50, 0.99, "ols"), (3, 0.99, "ridge"), (50, 0.96, "ridge")]
)
def test_ols_stays_on_a_tie_with_many_rows(rows, ridge, expected):
    assert contest(rows, ols=1, ridge=ridge + 0.1 * NOISE).recommended().method == expected


def test_real_tables(boston):
    assert cu.compare(boston, "medv").recommended == "ols"
    assert cu.compare(cu.load_dataset("hitters"), "Salary", repeats=3).proven == "ols"
    assert cu.compare(cu.load_dataset("seatpos"), "hipcenter", repeats=3).proven != "ols"
    assert cu.compare(table(15, 30), "y").advice.reason == "baseline_unusable"


def test_pure_noise_is_called_so():
    tables = [pd.DataFrame(np.random.default_rng(s).normal(size=(50, 6))) for s in range(30)]
    said = [cu.compare(each, 0).verdict.startswith("**No model clearly") for each in tables]
    assert np.mean(said) >= 0.9 and "No model" not in cu.compare(table(), "y").verdict


def test_wide_table_gets_no_advice_to_explain_with_ols():
    text = " ".join(repr(cu.analyse(table(20, 40), "y", methods=["ridge"])).split())
    assert "cannot give separate effects" in text and "use OLS" not in text


@pytest.mark.parametrize("options", [{}, {"folds": "bootstrap"}, {"groups": "g"}, {"time": "g"}])
def test_scikit_learn_regressors_share_the_folds(options):
    data = table().assign(g=np.arange(60) // 3)
    errors = cu.compare(data, "y", ["ols", LinearRegression()], exclude="g", **options).table
    assert_allclose(errors.loc["LinearRegression"], errors.loc["ols"], atol=1e-9)


def test_regressor_may_win_but_the_choice_is_one_that_fit_takes():
    data = table(200, 2, rho=0).assign(y=lambda d: d["x0"].abs())
    trees = ExtraTreesRegressor(10, random_state=0)
    comparison = cu.compare(data, "y", {"ols": {}, "trees": trees})
    assert comparison.recommended == "trees" and comparison.choice == {"method": "ols"}
    assert not hasattr(trees, "estimators_")


def test_methods_and_threshold_are_options_of_the_analysis():
    analysis = cu.analyse(table(200, 3, rho=0.85), "y", methods=["pls", "lasso"], threshold=3)
    assert list(analysis.comparison.table.index) == ["ols", "pls", "lasso"]
    assert (
        analysis.diagnosis.groups
        and not cu.diagnose(table(200, 3, rho=0.85), "y", threshold=9).groups
    )


def test_simulation_tunes_a_leave_one_out_rule_on_its_folds():
    methods = {"ridge": {}, "loo": {"method": "ridge", "rule": "loo"}}
    errors = cu.analyse(table(200, 3), "y", methods=methods).recovery["coef_mse"].unstack()
    assert_allclose(errors["loo"], errors["ridge"])
