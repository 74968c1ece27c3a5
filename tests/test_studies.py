"""Every study runs with other parameters, and says something else when it does."""

import re
from collections.abc import Iterator
from functools import cache

import nbformat
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, collinear, page
from matplotlib import pyplot as plt
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import collinear_utils as cu
from collinear_utils.display.plots.paths import slider_data
from collinear_utils.display.table import Table
from sources.ledger.entry import UNCHECKED
from sources.published import agrees

CASES = {
    "sample_size": (
        {"sizes": "12,1200", "slopes": "1,1,1", "correlations": "0.5", "sigma": "3", "reps": "40"},
        "with 12 rows and high noise",
        "miscalculation",
    ),
    "correlation_sweep": (
        {"correlations": "0.95", "slopes": "[[2, 2]]", "n": "30", "reps": "60"},
        "ridge pays in every design",
        "0.99",
    ),
    "bodyfat": (
        {"sizes": "252", "predictors": "abdomen,wrist", "methods": "stepwise", "repeats": "1"},
        "No remedy clearly beats OLS. With 252 rows stepwise",
        "25 rows",
    ),
    "boston": (
        {"drop": "age", "partner": "nox", "repeats": "1", "shares": "0.5,1"},
        "Dropping age lowers",
        "Dropping tax",
    ),
    "meteorology": (
        {
            "file": ROOT / "data/weather.csv",
            "monthly": "false",
            "start": "1980",
            "end": "1980",
            "predictors": "wind_speed,irradiation",
        },
        "366 rows from the file given",
        "Wageningen",
    ),
    "ridge_by_vif": (
        {"file": ROOT / "data/boston.csv", "target": "medv"},
        "keeps OLS",
        "fits ridge",
    ),
    "method_comparison": (
        {"redraws": "1", "variance": "0.99", "seed": "5"},
        "of 2 draws",
        "of 11 draws",
    ),
    "replication": ({"reps": "5", "seed": "3"}, "but 15 conclusions", "but 16 conclusions"),
}


@pytest.mark.parametrize("name", CASES)
def test_parameters_drive_the_answer(name, tmp_path):
    parameters, present, absent = CASES[name]
    options = (f"-p{key}={value}" for key, value in parameters.items())
    assert collinear("study", name, f"--out={tmp_path}", *options) == 0
    report = page(tmp_path / f"{name}.html")
    answer, text = report.find(class_="answer").get_text(), report.get_text()
    assert present in answer and absent not in answer
    assert re.search("(statsmodels|scikit-learn) gives the same", text)
    assert "does not give the same" not in text
    following = report.find(class_="answer").find_next_sibling()
    assert following.name == "figure" and following.img
    for entry in ledger():
        assert entry.study != name or len(report.find_all(id=entry.anchor)) == 1, entry.link


class Run:
    """A study's cells run in this process, which is quick: its words, tables and variables."""

    def __init__(self, name, **parameters):
        self.said, self.tables, self.points, self.names = [], {}, {}, {}
        self.anchored, self.sliders = {}, []
        with pytest.MonkeyPatch.context() as patch, plt.rc_context():
            patch.setattr(cu, "say", self.say)
            patch.setattr(cu, "show", self.show)
            patch.setattr(cu, "Answer", lambda: self)
            for cell in nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4).cells:
                if cell.cell_type == "code":
                    exec(cell.source, self.names)
                elif "if-output" not in cell.metadata.get("tags", ()):
                    self.say(cell.source)
                if "parameters" in cell.metadata.get("tags", ()):
                    assert set(parameters) <= set(self.names)
                    self.names |= parameters
        plt.close("all")

    def say(self, *sentences):
        self.said.append(" ".join(filter(None, sentences)))

    def show(self, item, caption="", *, statistics=False, anchor="", **options):
        self.say(caption)
        if isinstance(item, pd.DataFrame | pd.Series):
            assert statistics, f"Without it, digits and headings are pandas' own: {caption}"
            self.tables[caption] = item = pd.DataFrame(item)
            table = Table(item, "", options.get("formats", {}), options.get("decimals"))
            self.anchored[anchor] = repr(table)
        elif isinstance(item, Iterator):
            self.say(*map(str, item))
        elif isinstance(item, plt.Axes) and (slider := slider_data(item.figure)):
            self.sliders.append(slider)

    def headline(self, *sentences):
        self.lead = " ".join(filter(None, sentences))

    def add(self, topic, *sentences):
        self.points[topic] = " ".join(filter(None, sentences))

    @property
    def text(self):
        return "\n".join([self.lead, *self.points.values(), *self.said])


@cache
def ledger():
    return [entry for _, entry in Run("replication").names["entries"]]


def numbers(text):
    return re.findall(r"-?\d[\d,]*(?:\.\d+)?(?:e-\d+)?", text.replace("−", "-"))


@pytest.mark.parametrize("name", [name for name in CASES if name != "replication"])
def test_each_ledger_link_lands_on_a_table_with_the_numbers_that_it_quotes(name):
    anchored, own = Run(name).anchored, [entry for entry in ledger() if entry.study == name]
    assert own
    for entry in own:
        shown = [float(it.replace(",", "")) for it in numbers(anchored[entry.anchor])]
        # Whole numbers are counts and sizes, and a tolerance is no result.
        quoted = numbers(re.sub(r"within \S+", "", entry.found))
        for text in filter(lambda it: "." in it, quoted):
            found = (agrees(text.replace(",", ""), value, 1e-3) for value in shown)
            assert any(found), (entry.item, text)


def test_every_verdict_has_its_own_evidence():
    assert all(entry.link for entry in ledger() if entry.verdict != UNCHECKED)
    anchors = [entry.link for entry in ledger() if entry.table is not None]
    assert len(anchors) == len(set(anchors))


def test_no_tolerance_lets_zero_agree_with_a_printed_number():
    cells = pd.concat(entry.compared for entry in ledger())
    nonzero = cells[pd.to_numeric(cells["text"], errors="coerce").abs() > 0]
    assert (nonzero["tolerance"] > 0).any()
    assert not [it for it in nonzero.itertuples() if agrees(it.text, 0.0, it.tolerance)]


def sweep(**parameters):
    return Run("correlation_sweep", **{"reps": 300} | parameters)


def test_sweep_draws_no_headline_from_ties():
    run = sweep(correlations=[0, 0.3])
    ratios = run.names["grid"].xs((0.3, "ridge"), level=[1, 2])["coef_mse_ratio"]
    assert ratios.min() < 1 < ratios.max()
    assert "No single correlation" not in run.lead and "ties with OLS" in run.lead


@pytest.mark.parametrize(
    ("slopes", "headline"),
    [
        ([[1, 1], [1, -1]], "the true slopes decide"),
        ([], "pays in every design"),
        ([[9, -9]], "pays in some of the designs"),
    ],
)
def test_sweep_headline_counts_clear_wins_and_losses(slopes, headline):
    assert headline in sweep(correlations=[0.99], slopes=slopes).lead


@pytest.mark.parametrize(
    ("parameters", "headline", "costs"),
    [
        ({"sizes": [25, 1000]}, "Only with high noise, and the gain is gone by 1,000 rows", True),
        ({"sizes": [25]}, "Only with high noise.", True),
        ({"sigma": 3.0, "noisy_sigma": 0.001, "sizes": [20]}, "Only with high noise.", True),
        ({"sigma": 1.0, "sizes": [20, 50]}, "better in every setting", False),
        ({"sigma": 0.001, "noisy_sigma": 0.002, "sizes": [200]}, "No: neither", False),
    ],
)
def test_sample_size_headline_follows_the_wins(parameters, headline, costs):
    run = Run("sample_size", reps=200, **parameters)
    assert headline in run.lead and ("Shrinkage can also cost" in run.points) == costs
    assert ("At best" in run.lead) != headline.startswith("No")
    limit = float(numbers(run.points["Prediction"])[0]) / 100
    assert 0 <= limit - (run.names["shrunk"]["prediction_mse_ratio"] - 1).abs().max() < 0.001


@pytest.mark.parametrize(
    ("parameters", "headline"),
    [
        ({}, "predicts worse than OLS"),
        ({"threshold": 50, "target_vif": 40}, "There is no need"),
        ({"file": str(ROOT / "data/boston.csv"), "target": "medv"}, "Unproven: on your table"),
    ],
)
def test_ridge_by_vif_headline_follows_the_test(parameters, headline):
    run = Run("ridge_by_vif", **parameters)
    assert headline in run.lead and ("no doubt about any slope" in run.text) != (
        "file" in parameters
    )


def test_meteorology_says_no_where_the_rule_clearly_loses():
    assert "No: on later dates" in Run("meteorology", ks=[1], response="max_temperature").lead


def test_method_comparison_does_not_call_a_shared_lead_a_loss():
    run = Run("method_comparison", redraws=0)
    assert "1 of 1 draw" in run.lead and "not alone" in run.lead


@pytest.mark.parametrize("drop", ["indus", "AGE"])
def test_boston_with_an_insignificant_predictor_dropped(drop):
    run = Run("boston", drop=drop, partner="nox", repeats=1, shares=[1.0])
    assert list(run.tables["The reduced models."].index[1:-1]) == [
        f"Without {drop.lower()}",
        "Without indus and age",
    ]
    assert "no remedy beats OLS" in run.lead and "From 506 to 506" not in run.text
    assert re.search("lowers .* too small", run.points["Deleting a predictor"])


@pytest.mark.parametrize(
    ("methods", "present", "absent"),
    [
        (["ols"], "compares no remedy", ["beats OLS", "Ridge adds", "PCR", "bootstrap", "paired"]),
        (["lasso"], "The lasso adds", ["Ridge adds", "Ridge's", "PCR", "PLS"]),
    ],
)
def test_bodyfat_reports_only_on_methods_that_it_ran(methods, present, absent):
    run = Run("bodyfat", methods=methods, sizes=[60], predictors=["Hip", "neck"], repeats=1)
    assert present in run.text and not [words for words in absent if words in run.text]


def opening(run):
    """What the study's one slider reads before it is moved."""
    (slider,) = run.sliders
    return {
        name: float(values[slider["start"]].replace(",", "")) for name, values in slider["readings"]
    }


@pytest.mark.parametrize("target_vif", [5, 2.5])
def test_ridge_by_vif_slider_opens_at_the_chosen_k(target_vif):
    assert opening(Run("ridge_by_vif", target_vif=target_vif))["Largest VIF"] == target_vif


@pytest.mark.parametrize("ks", [[0, 1], [0.0123], list(np.arange(150, 200, 4) / 1e4)])
def test_meteorology_scores_the_rule_that_it_states(ks):
    run = Run("meteorology", ks=ks, folds=2)
    months = run.names["data"]
    x, y = months.drop(columns="rainfall"), months["rainfall"]

    def rule(rows):
        r = rows.corr().to_numpy()
        inverses = {k: np.linalg.inv(r + k * np.eye(len(r))) for k in ks}
        return next((k for k, a in inverses.items() if np.diag(a @ r @ a).max() < 10), ks[-1])

    def mse(choose):
        errors = []
        for first in (48, 72):
            model = make_pipeline(StandardScaler(), Ridge(alpha=first * choose(x[:first])))
            later = slice(first, first + 24)
            errors += list(model.fit(x[:first], y[:first]).predict(x[later]) - y[later])
        return np.mean(np.square(errors))

    change = mse(rule) / mse(lambda _: 0) - 1
    assert run.names["change"] == pytest.approx(change)
    verb, size = re.search(r"(lowers|raises) the MSE by ([\d.]+)%", run.lead).groups()
    assert agrees(size, 100 * abs(change)) and (verb == "lowers") == (change < 0)
    assert f"{rule(x):g}, where the largest VIF" in run.text
    assert opening(run)["Penalty"] == pytest.approx(rule(x))


def test_meteorology_at_no_penalty_describes_no_line_and_no_bias():
    run = Run("meteorology", predictors=["wind_speed", "irradiation"])
    assert "chooses no penalty" in run.lead
    assert "dashed" not in run.text and "bias" not in run.text


def test_meteorology_averages_temperatures_and_sums_rain_whichever_is_the_response():
    months = Run("meteorology", response="Max_Temperature").names["data"]
    january = cu.load_dataset("weather").query("'1992-01-01' <= date < '1992-02-01'")
    assert months["max_temperature"].iloc[0] == pytest.approx(january["max_temperature"].mean())
    assert months["rainfall"].iloc[0] == pytest.approx(january["rainfall"].sum())


def test_wageningen_months():
    run = Run("meteorology")
    assert "Not the paper's Sulaimani record, but 96 months" in run.points["Data"]
    assert "VIF is 67.4," in run.text and "eigenvalue ratio of 462.0" in run.text


@pytest.mark.parametrize(
    ("name", "parameters", "cause"),
    [
        ("boston", {"drop": "taxes"}, "taxes"),
        ("boston", {"drop": "rad"}, "two of"),
        ("boston", {"shares": [2.0]}, "shares"),
        ("bodyfat", {"sizes": [300]}, "252"),
        ("bodyfat", {"predictors": ["waist"]}, "waist"),
        ("correlation_sweep", {"correlations": [1.0]}, "correlation"),
        ("correlation_sweep", {"correlations": []}, "correlation"),
        ("sample_size", {"correlations": [-0.9]}, "impossible"),
        ("sample_size", {"sizes": [4]}, "at least 7"),
        ("meteorology", {"response": "snow"}, "snow"),
        ("meteorology", {"date_column": "wind_speed"}, "no column of dates"),
        ("meteorology", {"start": "2020"}, "1976-01 to 1999-12"),
        ("meteorology", {"start": "spring"}, "2012-01"),
        ("meteorology", {"ks": []}, "ks"),
    ],
)
def test_a_bad_parameter_is_named(name, parameters, cause):
    with pytest.raises(cu.InputError, match=cause):
        Run(name, **parameters)


@pytest.fixture
def station(tmp_path):
    """A year and five days of weather as a station might export it, and the table behind it."""
    rng, dates = np.random.default_rng(0), pd.date_range("2012-01-01", "2013-01-05")
    days = pd.DataFrame(rng.gamma(2, size=(len(dates), 3)).round(1), dates)
    days.columns = ["Rainfall", "sunshine", "wind"]
    days.loc["2012-01-02":"2012-01-11", "Rainfall"] = np.nan  # dry days
    days.loc["2012-02-03", ["sunshine", "wind"]] = np.nan
    days.loc["2012-03", "wind"] = np.nan
    days.loc["2012-04-04", "wind"] = -999
    path = tmp_path / "station.csv"
    days.assign(observer="AB").to_csv(path, index_label="Date", date_format="%d/%m/%Y")
    return days, {"file": str(path), "start": "2012-01", "end": ""}


def test_meteorology_accounts_for_every_day_of_a_file(station):
    days, parameters = station
    run = Run("meteorology", **parameters, missing=["-999"], folds=2)
    months = run.names["data"]
    assert [month.month for month in months.index] == [1, 2, *range(4, 13)]
    for month, row in months.iterrows():
        own = days.loc[f"{month:%Y-%m}"].replace(-999, np.nan)
        assert list(row) == pytest.approx([*own.iloc[:, :2].sum(), own["wind"].mean()])
    assert "371 rows, less 5 in months with fewer than 25 days, leave 366" in run.points["Data"]
    assert "335 of 366 rows" in run.points["Data"] and "lacking `wind` (31)" in run.text
    assert "10 empty cells counted as zero" in run.text and "skip 3 empty cells" in run.text
    assert "not used: `observer`" in run.text
    assert not re.search("Not the paper|no copy|different records", run.text)


def test_meteorology_notices_a_code_that_monthly_means_would_hide(station):
    assert "−999" in Run("meteorology", **station[1], folds=2).points["Data"]


def test_ridge_by_vif_says_which_rows_it_left_out(tmp_path):
    path = tmp_path / "cement.csv"
    cement = cu.load_dataset("cement").astype(str)
    cement.loc[:1, "x1"] = "lost"
    cement.to_csv(path, index=False)
    run = Run("ridge_by_vif", file=str(path), target="y", missing=["lost"])
    assert "11 of 13 rows" in run.points["Data"] and "lacking `x1` (2)" in run.text


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("ridge_by_vif", {"target": "rainfall", "exclude": ["date"]}),
        ("meteorology", {"monthly": False, "folds": 2}),
    ],
)
def test_a_response_of_zeros_and_ones_is_fitted_by_least_squares(name, parameters, tmp_path):
    days = cu.load_dataset("weather").query("'1992-01-01' <= date < '1992-07-01'")
    days = days.assign(rainfall=(days["rainfall"] > 0).astype(int))
    days.to_csv(tmp_path / "days.csv", index=False)
    run = Run(name, file=str(tmp_path / "days.csv"), **parameters)
    slopes = LinearRegression().fit(days.drop(columns=["date", "rainfall"]), days["rainfall"]).coef_
    assert list(run.names["ols"].coef) == pytest.approx(slopes) and "OLS" in run.lead


def test_ridge_by_vif_with_a_target_that_needs_no_ridge():
    run = Run("ridge_by_vif", threshold=50, target_vif=40)
    assert "k is 0 and ridge is OLS" in run.text and "R² goes from" not in run.text


def test_meteorology_with_too_few_months_for_ols_compares_no_errors():
    run = Run("meteorology", end="1992-05")
    assert "scikit-learn gives the same" in run.text
    assert "statsmodels" not in run.text and "smaller standard error" not in run.text


@pytest.mark.parametrize(
    ("column", "cells", "refusal", "option"),
    [
        ("wind_speed", ["calm", *range(1, 36)], "'calm'.*--missing", {"missing": ["calm"]}),
        (
            "date",
            [f"01/{1 + i % 12:02}/{1992 + i // 12}" for i in range(36)],
            "--dates",
            {"dates": "dmy"},
        ),
    ],
)
def test_meteorology_asks_about_an_unclear_column(column, cells, refusal, option, tmp_path):
    path = tmp_path / "months.csv"
    months = cu.load_dataset("weather").query("date.dt.day == 1 and date >= '1992'").head(36)
    months.assign(**{column: cells}).to_csv(path, index=False)
    parameters = {"file": str(path), "monthly": False, "folds": 2}
    with pytest.raises(cu.InputError, match=refusal):
        Run("meteorology", **parameters)
    run = Run("meteorology", **parameters, **option)
    assert "5 predictors" in run.points["Data"] and "to December 1994" in run.text
