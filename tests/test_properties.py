"""What must hold for every method."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import METHODS, table
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import collinear_utils as cu

seeds = st.integers(0, 9999)
shapes = st.sampled_from([(40, 5), (30, 2), (12, 18)])
every_method = pytest.mark.parametrize("method", METHODS)
few = settings(max_examples=8)


def fitted(data, method, folds):
    return cu.fit(data, "y", method, folds=folds).predict(data).to_numpy()


@every_method
@few
@given(seed=seeds, shape=shapes)
def test_units_offsets_and_row_order_do_not_matter(method, seed, shape):
    data, rng = table(*shape, seed=seed), np.random.default_rng(seed)
    folds, order = np.arange(len(data)) % 4, rng.permutation(len(data))
    units = 10.0 ** rng.integers(-8, 9, data.shape[1])
    offsets = rng.normal(size=data.shape[1]) * 1000
    changed = ((data + offsets) * units).iloc[order]
    result = fitted(changed, method, folds[order]) / units[-1] - offsets[-1]
    assert_allclose(result, fitted(data, method, folds)[order], atol=1e-7)


@pytest.mark.parametrize("method", [name for name in METHODS if name != "fused_lasso"])
@few
@given(seed=seeds, shape=shapes)
def test_column_order_does_not_matter(method, seed, shape):
    data = table(*shape, rho=0.95, seed=seed)
    shuffled = data.sample(frac=1, axis=1, random_state=seed)
    first, second = (cu.fit(frame, "y", method).coef for frame in (data, shuffled))
    assert_allclose(second[first.index], first, atol=1e-8)


def test_comparison_does_not_depend_on_row_order_given_the_folds():
    data, folds = table(), np.arange(60) % 5
    order = np.random.default_rng(0).permutation(60)
    first = cu.compare(data, "y", METHODS, folds=folds).table
    assert_allclose(
        cu.compare(data.iloc[order], "y", METHODS, folds=folds[order]).table, first, atol=1e-9
    )


DEFECTS = {
    "duplicate": lambda data: data.assign(copy=data["x0"]),
    "dummy trap": lambda data: data.join(pd.get_dummies(data.index % 3, prefix="d")),
    "constant column": lambda data: data.assign(flat=0.1),
    "perfect fit": lambda data: data.assign(y=2 * data["x0"] - 1),
    "constant in a fold": lambda data: data.assign(once=(data.index == 1) * 1.0),
    "rare level": lambda data: data.assign(kind=pd.Categorical(["rare", *"ab" * 50][: len(data)])),
    "response constant in a fold": lambda data: data.assign(y=(data.index == 0) * 1.0),
}
some_defects = st.lists(st.sampled_from(list(DEFECTS)), unique=True, max_size=3)


def damaged(n, p, seed, defects):
    data = table(n, p, seed=seed)
    for name in defects:
        data = DEFECTS[name](data)
    return data


@every_method
@settings(max_examples=20)
@given(
    seed=seeds,
    n=st.sampled_from([3, 4, 7, 25]),
    p=st.sampled_from([1, 3, 12]),
    defects=some_defects,
)
def test_degenerate_tables_get_finite_answers(method, seed, n, p, defects):
    data = damaged(n, p, seed, defects)
    model = cu.fit(data, "y", method, family="gaussian")
    assert np.isfinite([model.intercept, *model.coef]).all()
    assert cu.fit(data, "y", family="gaussian").r_squared + 1e-9 >= model.r_squared >= -1e-9
    assert np.mean((data["y"] - model.predict(data)) ** 2) == pytest.approx(
        model.training_mse, abs=1e-9
    )
    assert np.isfinite(cu.compare(data, "y", [method], family="gaussian").table["rmse"]).all()
    assert repr(model)


@settings(max_examples=40)
@given(
    seed=seeds,
    n=st.sampled_from([3, 5, 14, 40]),
    p=st.sampled_from([1, 2, 6]),
    defects=some_defects,
)
def test_degenerate_tables_get_a_whole_analysis(seed, n, p, defects):
    data = damaged(n, p, seed, defects)
    analysis = cu.analyse(data, "y", keep=["x0"] * (seed % 2))
    prose = " ".join(part for part in analysis.parts() if isinstance(part, str))
    assert "x0" in repr(analysis) and f" {n} rows" in prose
    # Only a table's cell may be undefined. A dash after a digit is a range.
    assert not re.search(rf"(?i)\bnan\b|(?<!\w){cu.text.number(np.nan)}", prose)
    assert analysis.to_dict()["rows_used"] == n


@every_method
def test_constant_response_is_refused(method):
    with pytest.raises(cu.InputError, match="'y' is constant"):
        cu.fit(table().assign(y=0.1), "y", method)


@every_method
def test_every_method_simulates_wide_data(method):
    summary = cu.simulate(0.5, np.r_[1, np.zeros(11)], n=10, reps=4, methods=[method]).summary
    assert np.isfinite(summary).all(axis=None)


def test_results_do_not_change_when_the_table_later_does():
    data = table()
    model = cu.fit(data, "y")
    before = model.residuals
    data.iloc[:, 0] = 0.0
    data.loc[3, "y"] = 99.0
    assert_allclose(model.residuals, before)
