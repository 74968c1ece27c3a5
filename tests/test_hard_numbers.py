"""Digits kept on numerically hard tables, against 100-digit arithmetic on the same floats."""

import json

import mpmath
import numpy as np
import pandas as pd
import pytest
from helpers import METHODS, ROOT, table
from numpy.testing import assert_allclose

import collinear_utils as cu

HARD = ROOT / "tests/data/hard"
EXACT = json.loads((HARD / "exact.json").read_text())


def exact(data):
    with mpmath.workdps(100):
        columns = [[mpmath.mpf(value) for value in data[name]] for name in data.columns.drop("y")]
        means = [mpmath.fsum(column) / len(data) for column in columns]
        x = mpmath.matrix(
            [[v - mean for v in column] for column, mean in zip(columns, means, strict=True)]
        )
        gram = x * x.T
        inverse = gram**-1
        slopes = inverse * (x * mpmath.matrix(data["y"].tolist()))
        return [*map(float, slopes)], [
            float(inverse[j, j] * gram[j, j]) for j in range(len(columns))
        ]


def polynomial(x, degree):
    noise = np.random.default_rng(1).normal(size=len(x))
    return pd.DataFrame({f"x{d}": x**d for d in range(1, degree + 1)}).assign(
        y=np.sin(x) + 0.1 * noise
    )


CASES = {
    "degree 10": polynomial(np.linspace(0, 10, 60), 10),
    "year cubed": polynomial(np.arange(2000.0, 2021), 3),
    "correlation 0.999999": table(rho=0.999999),
    "mixed units": table(p=3) * [1e-11, 1e9, 1, 1],
    "consecutive seconds": table(p=2).assign(time=1.7e9 + np.arange(60)),
    "nanoseconds": table(p=2).assign(time=1.7e18 + 1e9 * np.arange(60) ** 2),
    "many rows and columns": table(700, 34, rho=0.9999) + 1e4,
}


@pytest.mark.parametrize("name", CASES)
def test_seven_digits(name):
    slopes, vifs = exact(CASES[name])
    assert_allclose(cu.fit(CASES[name], "y").coef, slopes, rtol=1e-7)
    assert_allclose(cu.diagnose(CASES[name], "y").vif, vifs, rtol=1e-7)


@pytest.mark.parametrize("name", EXACT)
def test_stored_hard_tables(name):
    data = cu.read_table(HARD / f"{name}.csv")
    assert_allclose(cu.fit(data, "y").coef, EXACT[name]["coef"], rtol=1e-7)
    assert_allclose(cu.diagnose(data, "y").vif, EXACT[name]["vif"], rtol=1e-7)


@pytest.mark.parametrize("method", METHODS)
def test_grids_reach_least_squares_when_it_is_best(method):
    x = np.linspace(0, 10, 400)
    data = polynomial(x, 9).assign(y=np.sin(x))
    # The two that select terms have no grid; they get there when nothing is to be dropped.
    every_term = {"stepwise": {"direction": "backward"}, "drop_vif": {"threshold": 1e30}}
    model = cu.fit(data, "y", method, **every_term.get(method, {}))
    assert model.training_mse < 1.1 * cu.fit(data, "y").training_mse


def test_unidentified_slopes_get_no_test():
    data = cu.read_table(HARD / "dummy_trap.csv")
    result = cu.fit(data, "y").table
    assert result["p_value"].notna().tolist() == [False, False, False, False, True]
    assert_allclose(result.loc["x4"], cu.fit(data, "y", exclude="x1").table.loc["x4"])
    assert np.isinf(cu.diagnose(data, "y").vif).tolist() == [True, True, True, False]
    wide = cu.read_table(HARD / "more_columns_than_rows.csv")
    assert cu.fit(wide, "y").table["p_value"].isna().all()


@pytest.mark.parametrize("offset", [0, 1e4, 1e9])
def test_dependency_is_exact_despite_an_offset(offset):
    data = table(p=3) + offset
    data["total"] = data["x0"] + data["x1"]
    assert np.isinf(cu.diagnose(data, "y").vif).tolist() == [True, True, False, True]


def test_perfect_fit_has_no_p_values():
    model = cu.fit(table().assign(y=lambda frame: frame["x0"] / 3), "y")
    assert model.sigma == 0 and model.table["p_value"].isna().all()


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_magnitudes_that_would_overflow_are_refused(size):
    with pytest.raises(cu.InputError, match="change its units"):
        cu.fit(table(p=2) * [size, 1, 1], "y")


def test_a_column_that_is_left_out_has_no_part_in_a_nearly_singular_fit():
    data = table(200, 6)
    data["near"] = data["x0"] + data["x1"] + 1e-8 * table(200, 1, seed=1)["x0"]
    for name in ("x2", "x3", "x4"):
        dropped, absent = cu.fit(data, "y", drop=[name]), cu.fit(data, "y", exclude=[name])
        assert_allclose(dropped.se.drop(name), absent.se, rtol=1e-5)


def test_a_decomposition_that_does_not_converge_is_made_another_way(monkeypatch):
    def results():
        fit = cu.fit(table(), "y")
        return [*fit.coef, fit.f_test.f, *fit.bootstrap(5).to_numpy().ravel()]

    def fail(*_, **__):
        raise np.linalg.LinAlgError

    expected = results()
    monkeypatch.setattr(np.linalg, "svd", fail)
    assert_allclose(results(), expected, rtol=1e-9)
