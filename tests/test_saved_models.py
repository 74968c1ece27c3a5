"""model.json, its intervals and flags, and predictions for a file."""

import csv
import datetime
import hashlib
import json
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import METHODS, ROOT, table
from numpy.testing import assert_allclose

import collinear_utils as cu
from collinear_utils.results.saved import calibration
from collinear_utils.results.saved.model import load_model
from collinear_utils.results.saved.predict_file import predict_file

PLAIN = {"predictors": ["x0", "x1", "b c", "kind"]}
PANEL = {"groups": "unit", "time": "day"}
MODELS = [
    *(("y", method, PLAIN) for method in METHODS),
    *(("ill", method, PLAIN) for method in ("ols", "lasso")),
    *(("n", method, PLAIN | {"exposure": "years"}) for method in ("ols", "ridge")),
    *(("y", "gls", PLAIN | {"groups": "unit", "time": time}) for time in ("day", "t", "stage")),
    ("y", "ridge", PLAIN | {"absorb": ["unit", "day"], "weights": "years"}),
    ("n", "ols", PLAIN | {"absorb": "unit", "exposure": "years"}),
    ("y", "ols", {"predictors": ["x0", "t"], "absorb": "day"}),
    ("y", "ols", {"predictors": ["x0", "day", "code"], "categorical": "code"}),
    ("y ~ center(x0) * scale(x1) + poly(`b c`, 3)", "ols", {}),
    ("y ~ bs(x0, df=5) + cr(x.2, df=4) + cc(x1, df=3)", "ridge", {}),
    ("y ~ C(code) + x0:kind + C(unit, contr.sum) + I(x1 > 0) + C(x0 > 0)", "ols", {}),
    ("y ~ C(kind, Treatment('b')) + scale(poly(x0, 2)) + Q('b c') + {x1 * np.pi}", "ols", {}),
    ("log(years) ~ center(day) + sqrt(abs(x0)) + np.maximum(x1, 0) + I(kind == 'a')", "ols", {}),
    (
        "y ~ lag(y) + diff(x0, 2) + center(lag(log(years))) + lag(kind) + lag(diff(x.2))",
        "ols",
        PANEL,
    ),
]


def panel():
    rng = np.random.default_rng(0)
    data = table(120, 4, rho=0.7).rename(columns={"x2": "x.2", "x3": "b c"})
    t = np.repeat(np.arange(20), 6)
    return data.assign(
        t=t,
        day=pd.date_range("2020", periods=20, freq="MS")[t],
        stage=pd.Categorical.from_codes(t, [f"s{i}" for i in range(20)], ordered=True),
        unit=[*"uvwxyz"] * 20,
        kind=rng.choice([*"abc"], 120),
        code=rng.choice([2, 10, 30], 120),
        years=rng.uniform(1, 5, 120),
        y=data["y"] + 0.2 * t,
        ill=np.where(data["y"] + rng.logistic(size=120) > 0, "yes", "no"),
        n=rng.poisson(3 * np.exp(data["x0"] / 3)),
    )


def python(script, *arguments):
    command = [sys.executable, "-W", "error", "-c", script, *map(str, arguments)]
    subprocess.run(command, check=True, cwd=ROOT)


def test_a_new_process_predicts_as_the_fit_does(tmp_path):
    data = panel()
    new = data.iloc[30:90].assign(x0=lambda rows: rows["x0"] + 0.3).reset_index(drop=True)
    new.loc[40, "x0"] = np.nan
    new.to_csv(tmp_path / "new.csv", index=False, date_format="%d %b %Y")
    fits = [cu.fit(data, target, method, **options) for target, method, options in MODELS]
    for i, fit in enumerate(fits):
        fit.save(tmp_path / f"{i}.json")
        assert_allclose(fit.predict(data).iloc[fit.design.rows], fit.fitted, atol=1e-9)
    python(
        "import sys, pathlib\n"
        "from collinear_utils.results.saved.predict_file import predict_file\n"
        "for model in pathlib.Path(sys.argv[1]).glob('*.json'):\n"
        "    predict_file(model, model.with_name('new.csv'), model.with_suffix('.csv'))",
        tmp_path,
    )
    for i, fit in enumerate(fits):
        found, expected = pd.read_csv(tmp_path / f"{i}.csv"), fit.predict_interval(new)
        assert_allclose(found["prediction"], fit.predict(new), atol=1e-9, err_msg=str(MODELS[i]))
        assert_allclose(found[["low", "high"]], expected[["low", "high"]], atol=1e-9)
        assert found["unusual"].fillna("").tolist() == expected["unusual"].tolist()
        assert found["prediction"].notna().sum() >= 40
        assert found["low"].notna().any() == (fit.family != "binomial")


STEPS = np.arange(60) * 7 % 60
DAYS = pd.date_range("2020", periods=60)[STEPS]
TYPED_WHEN_FITTED = {
    "durations as text": [f"{hours}:15:07" for hours in STEPS],
    "timedeltas": np.array([datetime.timedelta(hours=int(hours)) for hours in STEPS]),
    "times of day": [datetime.time(9, minute) for minute in STEPS],
    "decimals": [Decimal(int(step)) / 8 for step in STEPS],
    "integer objects": STEPS.astype(object),
    "weeks": pd.period_range("2020", periods=60, freq="W")[STEPS],
    "fiscal quarters": pd.period_range("2020", periods=60, freq="Q-MAR")[STEPS],
    "20200131": DAYS.strftime("%Y%m%d").astype(int),
    "202001": pd.date_range("2020", periods=60, freq="MS").strftime("%Y%m").astype(int)[STEPS],
    "Arrow dates": pd.array(DAYS.date, dtype="date32[pyarrow]"),
}


@pytest.mark.parametrize("kind", TYPED_WHEN_FITTED)
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x0 + c", {}),
        ("y ~ x0 + lag(c)", {"time": "t"}),
        ("y ~ x0 + lag(x1)", {"time": "c"}),
        ("y ~ x0", {"time": "c", "method": "gls"}),
    ],
)
def test_new_rows_are_typed_as_those_fitted_were(tmp_path, kind, formula, options):
    data = table(p=2).assign(t=np.arange(60), y=lambda rows: rows["y"] + STEPS)
    data["c"] = pd.Series(TYPED_WHEN_FITTED[kind], dtype=object if "deltas" in kind else None)
    fit = cu.fit(data.set_axis(data.index // 2), formula, **options)
    fit.save(tmp_path / "model.json")
    for model in (fit, load_model(tmp_path / "model.json")):
        assert_allclose(model.predict(data).iloc[fit.design.rows], fit.fitted, atol=1e-8)
        if "lag" not in formula:
            assert_allclose(model.predict(data[:1]), fit.fitted[:1], atol=1e-8)


def test_a_duration_is_not_taken_for_the_plain_number_that_was_fitted():
    with pytest.raises(cu.InputError, match="held numbers when fitting, but now has '7:42:12'"):
        cu.fit(table(p=2), "y").predict(table(p=2).assign(x0="7:42:12"))


def test_a_plain_model_needs_no_heavy_library(tmp_path):
    cu.fit(panel(), "n", absorb="unit", exposure="years", **PLAIN).save(tmp_path / "m.json")
    panel().to_csv(tmp_path / "new.csv", index=False)
    python(
        "import sys\n"
        "from collinear_utils.results.saved.predict_file import predict_file\n"
        "predict_file(*sys.argv[1:])\n"
        "assert not {'numba', 'scipy', 'statsmodels', 'sklearn', 'formulaic'} & {*sys.modules}",
        *(tmp_path / name for name in ("m.json", "new.csv", "out.csv")),
    )


@pytest.mark.parametrize("name", ["formula", "trend", "counts"])
def test_files_of_format_1_still_predict_the_same(name):
    folder = ROOT / "tests/data/models"
    then = pd.read_csv(folder / f"{name}.csv")
    now = load_model(folder / f"{name}.json").predict_interval(then)
    assert_allclose(now.iloc[:, :3], then[["prediction", "low", "high"]], rtol=1e-9)
    assert now["unusual"].tolist() == then["unusual"].fillna("").tolist()


def resealed(content, path):
    body = {key: it for key, it in content.items() if key not in ("format", "version", "sha256")}
    digest = hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()
    path.write_text(json.dumps(content | {"sha256": digest}))
    return path


@pytest.mark.parametrize("place", ["term", "lag"])
@pytest.mark.parametrize(
    "expression",
    [
        "open('made', 'w')",
        "I(open('made', 'w'))",
        "np.save('made', x0)",
        "x0.to_csv('made')",
        "`x0`.to_csv('made')",
        "I(x0.values)",
        "I(x0[0])",
        "I([x0 for _ in x0])",
        "(lambda: x0)()",
        "C(x0, open)",
        "center(x0, _state=x0)",
        "center(**x0)",
        "center(x0, 'a\"b')",
        "I(f'{x0}')",
        "I(x0",
    ],
)
def test_only_known_transforms_load(tmp_path, monkeypatch, place, expression):
    monkeypatch.chdir(tmp_path)
    content = cu.fit(panel(), "y ~ center(x0) + lag(x0 * 2)", **PANEL).portable.to_dict()
    load_model(resealed(content, tmp_path / "m.json"))
    if place == "term":
        content["rule"]["formula"]["terms"][1][0][1] = expression
    else:
        content["rule"]["shifts"]["shifts"][0]["expression"] = expression
    with pytest.raises(cu.InputError, match="known transforms"):
        load_model(resealed(content, tmp_path / "m.json"))
    assert not list(tmp_path.glob("made*"))


@pytest.mark.parametrize(
    ("term", "message"), [("np.sinh(x0)", "known transforms"), ("I(x0 - x0.mean())", "other rows")]
)
def test_a_formula_that_cannot_be_saved_stops_no_report(tmp_path, term, message):
    comparison = cu.compare(diagnosis := cu.diagnose(table(), f"y ~ x1 + {term}"), methods=["ols"])
    review = comparison.review(fit := cu.fit(diagnosis))
    assert review.model_document is None and message in " ".join(repr(review).split())
    with pytest.raises(cu.InputError, match=message):
        fit.save(tmp_path / "m.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [{}, PANEL, {"groups": "unit"}, {"absorb": "unit"}])
def test_a_review_gives_the_same_file_without_cross_validating(monkeypatch, options):
    diagnosis = cu.diagnose(panel(), "y", **PLAIN, **options)
    fit = cu.fit(diagnosis, method="ridge")
    expected = fit.portable.to_dict()["spread"]
    review = cu.compare(diagnosis, repeats=3).review(fit)
    monkeypatch.delattr(calibration, "nested_errors")
    for key, value in review.model_document["spread"].items():
        assert value == pytest.approx(expected[key])


def test_damaged_and_newer_files(tmp_path):
    path = tmp_path / "m.json"
    cu.fit(table(), "y").save(path)
    text = path.read_text()
    for changed, message in [
        (text[:-30], "damaged"),
        ("", "damaged"),
        ("[1]", "not a saved model"),
        ('{"schema_version": 1}', "not a saved model"),
        (text.replace('"version":1', '"version":2'), "newer"),
        (text.replace('"level":', '"level":1e9,"was":'), "changed since"),
    ]:
        path.write_text(changed)
        with pytest.raises(cu.InputError, match=message):
            load_model(path)
    for *parents, key in [
        ("rule", "coef"),
        ("rule", "inputs"),
        ("region", "low"),
        ("region", "cloud", "directions"),
        ("region", "cloud", "scale"),
        ("spread", "knots"),
    ]:
        part = content = json.loads(text)
        for parent in parents:
            part = part[parent]
        part[key].pop()
        with pytest.raises(cu.InputError, match="damaged"):
            load_model(resealed(content, path))
    path.write_text(json.dumps(json.loads(text), indent=2, sort_keys=True))
    assert_allclose(load_model(path).predict(table()), cu.fit(table(), "y").fitted)


def test_save_replaces_only_a_model(tmp_path):
    fit, path = cu.fit(table(), "y"), tmp_path / "m.json"
    cu.fit(table(), "x0").save(path)
    fit.save(path)
    assert load_model(path).rule.response == "y"
    for text in ("a,b\n1,2\n", '{"mine": 1}'):
        path.write_text(text)
        with pytest.raises(cu.InputError, match="not a saved model"):
            fit.save(path)
        assert path.read_text() == text


def test_the_file_gives_no_row_away(tmp_path):
    data = table(30, 2000)
    cu.fit(data, "y", "ridge").save(tmp_path / "m.json")
    assert (tmp_path / "m.json").stat().st_size < 400_000
    cloud = load_model(tmp_path / "m.json").region.cloud
    z, axes = (data.to_numpy()[:, :-1] - cloud.centre) / cloud.scale, np.array(cloud.directions)
    assert (np.linalg.norm(z - z @ axes.T @ axes, axis=1) > 0.1 * np.sqrt(2000)).all()
    for lone in "az":  # a level's covariances with the rest are its only row's values
        data = table(p=2).assign(kind=[lone, *"mn" * 29, "m"])
        fit = cu.fit(data, "y")
        assert len(fit.portable.region.cloud.columns) == 2 + (lone == "z")


def test_interval_is_near_the_textbook_one_where_that_holds():
    data = table(3000)
    x, fit = sm.add_constant(data.drop(columns="y")), cu.fit(data[:2000], "y")
    exact = sm.OLS(data["y"][:2000], x[:2000]).fit().get_prediction(x[2000:]).conf_int(obs=True)
    found = fit.predict_interval(data[2000:])[["low", "high"]]
    assert np.abs(found - exact).to_numpy().mean() < 0.15


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_coverage_holds_at_both_ends_of_an_unequal_spread(family):
    rng, data = np.random.default_rng(1), table(12_000, 3)
    mean = np.exp(1.5 + 0.6 * data["x0"])
    noisy = 3 * data["x0"] + mean * rng.normal(size=len(data)) / 4
    data["y"] = noisy if family == "gaussian" else rng.poisson(mean * rng.gamma(4, 0.25, len(data)))
    new = data[2000:]
    found = cu.fit(data[:2000], "y", family=family).predict_interval(new)
    inside = new["y"].between(found["low"], found["high"])
    assert inside.groupby(pd.qcut(new["x0"], 3)).mean().between(0.925, 0.99).all()
    assert (found["unusual"] != "").mean() < 0.025
    if family == "poisson":
        assert (found["low"] >= 0).all() and not (found[["low", "high"]] % 1).any(axis=None)


def test_too_few_groups_give_predictions_without_an_interval():
    data = table().assign(g=[1, 2] * 30)
    model = cu.fit(data, "y", "ridge", groups="g").portable
    assert model.predict_interval(data).notna().all().tolist() == [True, False, False, True]
    assert "no interval" in repr(model)


def test_each_kind_of_unusual_row():
    data = table(200, 3, rho=0.98).assign(kind=[*"ab"] * 100, code=[1, 2, 3, 4] * 50, size=2.0)
    data = data.assign(unit=np.repeat([*"uvwxy"], 40), size=np.linspace(1, 2, 200))
    fit = cu.fit(data, "y ~ x0 + x1 + x2 + kind + C(code) + log(size)", absorb="unit")
    usual = {"x0": 0.0, "x1": 0.0, "x2": 0.0, "kind": "a", "code": 1, "size": 1.5, "unit": "w"}
    cases = [
        ({}, ""),
        ({"x1": 30.0}, "x1 is out of range"),
        ({"x0": 1.0, "x1": -1.0}, "breaks the relations among the predictors"),
        ({"kind": "c"}, "kind has a level not seen when fitting"),
        ({"code": 9}, "C(code) has a level not seen when fitting"),
        ({"unit": "z"}, "unit has a level not seen when fitting"),
        ({"x2": np.nan, "kind": None}, "x2 is missing; kind is missing"),
        (
            dict.fromkeys(["x0", "x1", "x2", "size"]),
            "x0 is missing; x1 is missing; x2 is missing; and more",
        ),
        ({"size": -1.0}, "log(size) is undefined"),
        ({"x0": np.inf}, "x0 is undefined"),
    ]
    new = pd.DataFrame([usual | change for change, _ in cases], index=[7] * len(cases))
    found = fit.predict_interval(new)
    assert found["unusual"].tolist() == [why for _, why in cases] and found.index.equals(new.index)
    assert found["prediction"].notna().tolist() == [True] * 3 + [False] * 7
    widths = (found["high"] - found["low"]).to_numpy()
    assert widths[1] > 2 * widths[0]
    for i in range(len(new)):
        assert fit.predict_interval(new.iloc[[i]])["unusual"].item() == cases[i][1]
    assert fit.predict_interval(new[:0]).empty


@pytest.mark.parametrize("rows", [40, 170])
def test_reversed_spectra_are_flagged(rows):
    meats = cu.load_dataset("meats").sample(frac=1, random_state=0)
    channels = meats.columns.drop(["water", "fat", "protein"])
    fit, new = cu.fit(meats[:rows], "fat", "pls", predictors=channels), meats[170:][channels]
    assert (fit.predict_interval(new)["unusual"] != "").mean() < 0.15
    assert (fit.predict_interval(new.set_axis(channels[::-1], axis=1))["unusual"] != "").all()


@pytest.fixture
def model(tmp_path):
    cu.fit(table(p=2), "y").save(tmp_path / "m.json")
    return tmp_path / "m.json"


def predicted(model, text, delimiter=",", **options):
    model.with_name("new.csv").write_text(text, "utf-8")
    lines = predict_file(model, model.with_name("new.csv"), model.with_name("out.csv"), **options)
    with model.with_name("out.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter)), lines


def test_a_file_keeps_its_cells_and_its_own_columns(model):
    text = (
        'id,x0,x1,Low,=note\n007,1.50,-1e0,3,"é, ""b"""\n008,NA,2,4,=1+1\n009,-999,0,-5,"@x\ny"\n'
    )
    rows, lines = predicted(model, text, missing="-999")
    assert [row[:5] for row in rows] == [
        ["id", "x0", "x1", "Low", "'=note"],
        ["007", "1.50", "-1e0", "3", 'é, "b"'],
        ["008", "NA", "2", "4", "'=1+1"],
        ["009", "-999", "0", "-5", "'@x\ny"],
    ]
    assert rows[0][5:] == ["prediction", "low_2", "high", "unusual"] and "low_2" in lines[2]
    fit = cu.fit(table(p=2), "y")
    assert float(rows[1][5]) == pytest.approx(fit.intercept + fit.coef @ [1.5, -1])
    assert rows[2][5:] == rows[3][5:] == ["", "", "", "x0 is missing"]


def test_decimal_commas_stay(model):
    rows, _ = predicted(model, "x0;x1\n0,5;0,25\n1,5;1,25\n", ";")
    assert rows[1][:2] == ["0,5", "0,25"] and "," in rows[1][2] and "." not in rows[1][2]


def test_a_large_file_keeps_its_spelling(model):
    text = table(120_000, 2).to_csv(index=False, float_format="%.12f")
    rows, _ = predicted(model, text)
    assert [",".join(row[:3]) for row in rows] == text.splitlines()


def test_only_earlier_predictions_are_replaced(model):
    for _ in range(2):
        rows, _ = predicted(model, "x0,x1\n1,2\n")
    assert len(rows) == 2
    new, out, mine = map(model.with_name, ["new.csv", "out.csv", "mine.csv"])
    mine.write_text("a,b\n")
    before = {path: path.read_bytes() for path in model.parent.iterdir()}
    for file, target in [(new, new), (out, out), (new, mine), (new, model), (mine, out)]:
        with pytest.raises(cu.InputError):
            predict_file(model, file, target)
    assert {path: path.read_bytes() for path in model.parent.iterdir()} == before
