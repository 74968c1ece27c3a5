import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from helpers import table

import collinear_utils as cu
from collinear_utils.display import notebook, text
from collinear_utils.display.equation import equation
from collinear_utils.display.parts import Picture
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
    assert list(printed(Table(frame))) == ["p_value", "x", "x_se"]


def printed(table):
    return {column["heading"]: column["cells"] for column in table.data()["columns"]}


@pytest.fixture
def shown(monkeypatch):
    """What is handed to Jupyter."""
    items = []
    monkeypatch.setattr(notebook, "display", lambda item, **_: items.append(item))
    return items


def test_show_leaves_a_users_table_its_meaning(shown):
    frame = pd.DataFrame(
        {
            "high": [2019.5, np.nan],
            "change": [1.5, -0.25],
            "change_se": [1e-9, 2.0],
            "year": [1999, 2020],
            "built": [1850.0, np.nan],
            "id": pd.array([2**62 + 1, None], dtype="Int64"),
            "day": pd.to_datetime(["2020-01-31", None]),
            "sold": [True, False],
        },
        index=pd.Index(["ols", "pls"], name="method"),
    )
    cu.show(frame)
    assert printed(shown[0]) == {
        "method": ["ols", "pls"],
        "high": ["2019.5", "–"],
        "change": ["1.50", "−0.25"],
        "change_se": ["1.000000e−09", "2.000000e+00"],
        "year": ["1999", "2020"],
        "built": ["1850", "–"],
        "id": ["4611686018427387905", "–"],
        "day": ["2020-01-31", "–"],
        "sold": ["True", "False"],
    }
    cu.show(frame[["high", "change", "id"]], decimals=2, formats={"change": "{:+}".format, "id": 0})
    assert printed(shown[1])["high"][0] == "2019.50" and printed(shown[1])["change"][0] == "+1.5"
    cu.show(pd.Series([5, 6, 7])[1:])
    assert [column["cells"] for column in shown[2].data()["columns"]] == [["1", "2"], ["6", "7"]]


def test_our_tables_keep_their_conventions_and_their_values_whole(shown):
    frame = pd.DataFrame(
        {"change": [1 / 3, 0], "change_se": [0.01, np.nan], "df": [12.345, 40], "vif": [np.inf, 1]}
    )
    cu.show(frame, statistics=True)
    assert printed(shown[0]) == {
        "Change in MSE": ["+33.3% ± 1.0%", "0.0%"],
        "df": ["12.3", "40"],
        "VIF": ["∞", "1.00"],
    }
    change, df, vif = json.loads(json.dumps(shown[0].data(), allow_nan=False))["columns"]
    assert (change["values"], change["errors"]) == ([1 / 3, 0], [0.01, None])
    assert (df["values"], vif["values"]) == ([12.345, 40], ["inf", 1])


def test_show_takes_any_figure_parts_or_object(shown):
    import seaborn as sns

    data = table(p=2)
    figures = [
        plt.subplots()[1],
        plt.subplots(2, 2)[1],
        plt.figure(),
        cu.panels(2),
        sns.relplot(data, x="x0", y="y"),
        sns.jointplot(data, x="x0", y="y"),
    ]
    for figure in figures:
        shown.clear()
        cu.show(figure)
        assert [next(iter(bundle)) for bundle in shown] == ["image/svg+xml"]
    assert not plt.get_fignums()
    parts = ["*a*", Table(data), Picture(cu.panels, "")]
    for given in parts, iter(parts):
        shown.clear()
        cu.show(given)
        assert shown[0]["text/markdown"] == "*a*" and shown[1].frame is data and len(shown) == 3
    for other in data.style, np.arange(3), [1, 2], {"a": 1}, 0, []:
        shown.clear()
        cu.show(other, "Mine.")
        assert shown[0] is other and "Mine." in shown[1]["text/html"]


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
