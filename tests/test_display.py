import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from helpers import table

import collinear_utils as cu
from collinear_utils.display import text
from collinear_utils.display.equation import equation
from collinear_utils.display.table import Table, plus_minus


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.09996, "0.100"),
        (-1234.5678, "−1,235"),
        (2.5e-7, "2.50e−7"),
        (9.9996e8, "1.00e9"),
        (np.inf, "∞"),
        (0, "0"),
    ],
)
def test_numbers(value, shown):
    assert text.number(value) == shown


def test_values_follow_their_errors():
    assert [plus_minus(0.12345, 0.014), plus_minus(0.12345, 0.06), plus_minus(1234, 456)] == [
        "0.123 ± 0.014",
        "0.12 ± 0.06",
        "1,200 ± 500",
    ]


def test_a_users_column_is_never_taken_for_one_of_ours():
    frame = pd.DataFrame(
        [[0.0001, 2.0, 3.0]], columns=pd.Index(["p_value", "x", "x_se"], name="term")
    )
    assert [heading for heading, *_ in Table(frame).columns()] == ["p_value", "x", "x_se"]


def test_results_display_escaped_and_are_frozen():
    data = table().rename(columns={"x0": "<i>$a$\x1b[2J"})
    results = [
        cu.diagnose(data, "y"),
        cu.fit(data, "y"),
        cu.fit(data, "y", "lasso"),
        cu.compare(data, "y"),
        cu.simulate(0.5, [1, 1], reps=5),
    ]
    for result in results:
        assert "<table>" in result._repr_html_() and "<i>" not in result._repr_html_()
        assert "\x1b" not in repr(result)
        with pytest.raises(AttributeError):
            result.design = None


def test_plots_take_and_return_axes():
    data = table().rename(columns={"x0": "_lead", "x1": "cost_$_in_$"})
    ridge, diagnosis = cu.fit(data, "y", "ridge"), cu.diagnose(data, "y")
    plots = [
        ridge.plot_path,
        ridge.plot_cv,
        ridge.plot_vif,
        diagnosis.plot_vif,
        diagnosis.plot_correlations,
    ]
    plots += [
        cu.fit(data, "y", "pls").plot_cv,
        cu.compare(data, "y").plot,
        cu.simulate(0.5, [1, 1], reps=5).plot,
    ]
    for plot in plots:
        figure, ax = plt.subplots()
        assert plot(ax) is ax and ax.has_data()
        figure.canvas.draw()
    assert ridge.plot_path().get_legend().get_texts()[0].get_text() == "_lead"
    plt.close("all")


def test_large_residual_plot_says_that_it_bins():
    left, _ = cu.fit(table(5000), "y").plot_residuals()
    assert (
        left.get_title() == "All 5,000 rows, binned"
        and left.collections[0].get_array().sum() == 5000
    )
    plt.close("all")


def test_right_to_left_names_cannot_reorder_an_equation():
    assert equation("y", 0, {"الطول": 2, "b": -3}) == "y = 2.00 الطول\u200e − 3.00 b"
