"""Which rows and columns get used, and what is refused."""

import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import table
from numpy.testing import assert_allclose

import collinear_utils as cu


@pytest.fixture
def messy():
    rows = np.arange(60)
    return table(p=2).assign(
        customer_id=rows + 1000,
        name=[f"person{i}" for i in rows],
        comment=[f"this is remark number {i}" for i in rows],
        flat=1.5,
        sparse=np.where(rows < 10, rows, np.nan),
        seen=pd.date_range("2020-01-01", periods=60),
        year=1950 + rows,
        dose=rows**2,
        kind=[*"abc"] * 20,
    )


@pytest.mark.parametrize("target", ["y", "Y", "y ~ ."])
def test_unusable_columns_are_set_aside_by_name(messy, target):
    design = cu.diagnose(messy, target).design
    assert design.terms.names == ("x0", "x1", "year", "dose", "kind") and len(design.y) == 60
    reasons = {
        "customer_id": "identifier",
        "name": "identifier",
        "comment": "free text",
        "flat": "constant",
        "sparse": "empty in 50",
        "seen": "dates",
    }
    assert design.left_out.columns.keys() == reasons.keys()
    assert all(word in design.left_out.columns[name] for name, word in reasons.items())


def test_named_columns_are_always_used(messy):
    model = cu.fit(messy, "y", predictors=["sparse", "x0"])
    assert model.rows_used == 10 and model.coef.index.tolist() == ["sparse", "x0"]
    by_day, by_year = (cu.fit(messy, "y", predictors=name).coef.item() for name in ("seen", "year"))
    assert by_day == pytest.approx(by_year)


def test_every_lost_row_is_counted_once():
    data = table().astype({"x1": "Float64"})
    data.loc[:3, "y"], data.loc[2:5, "x0"], data.loc[9, "x1"] = np.nan, np.nan, pd.NA
    diagnosis = cu.diagnose(data, "y")
    assert diagnosis.design.left_out.rows == {
        ("missing", "y"): 4,
        ("missing", "x1"): 1,
        ("missing", "x0"): 2,
    }
    assert_allclose(diagnosis.vif, cu.diagnose(data.dropna(), "y").vif)


def test_a_last_row_with_imputed_means_is_kept():
    data = table().assign(kind=[*"ab"] * 30, owner=[*"ab"] * 29 + ["a", None])
    data.iloc[-1, :5] = data.iloc[:-1, :5].mean()
    assert cu.diagnose(data, "y", exclude="owner").rows_used == 60


def test_totals_row_in_a_dataframe():
    data = table().abs()
    model = cu.fit(pd.concat([data, data.sum().to_frame().T]), "y")
    assert_allclose(model.coef, cu.fit(data, "y").coef)
    assert "60 of 61 rows" in " ".join(repr(model).split())


@pytest.mark.parametrize("label", ["SD", "Total", "Average", "Min", "N"])
def test_a_level_that_is_named_like_a_summary_proves_nothing(label):
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.choice([0, 0, 0.3, 9], (600, 1)), (600, 12))
    data = pd.DataFrame(counts).assign(team=rng.choice([label, "LA", "NY", "SF"], 600))
    assert cu.diagnose(data, 0).rows_used == 600


@pytest.mark.parametrize("target", ["y", "y ~ x0 * kind + np.exp(x1)"])
def test_predict(messy, target):
    model = cu.fit(messy, target, "ridge")
    new = messy.iloc[[5, 2], ::-1].drop(columns="y")
    assert_allclose(model.predict(new), model.fitted[[5, 2]])
    assert_allclose(model.predict(new.assign(kind="C ")), model.fitted[[5, 2]])
    assert model.predict(new.assign(x0=[np.nan, 1])).isna().tolist() == [True, False]
    assert model.predict(new.assign(kind=[None, "a"])).isna().tolist() == [True, False]
    with pytest.raises(cu.InputError, match="'kind' has the label 'z'"):
        model.predict(new.assign(kind="z"))
    with pytest.raises(cu.InputError, match="no column 'x0'"):
        model.predict(new.drop(columns="x0"))
    with pytest.raises(cu.InputError, match="infinite"):
        model.predict(new.assign(x0=np.inf))


def test_new_level_of_a_formula_factor():
    data = table().assign(code=[1, 2, 3] * 20)
    with pytest.raises(cu.InputError):
        cu.fit(data, "y ~ C(code)").predict(data.assign(code=4))


def test_names_are_never_evaluated(tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    data = table(p=4).set_axis([trap, "a`b\nc", 2020, "x ~ 1", "y"], axis=1)
    for target in ("y", "y ~ ."):
        assert_allclose(cu.fit(data, target).coef, cu.fit(table(p=4), "y").coef)
    assert (
        cu.fit(data, 2020).design.response == "2020"
        and cu.fit(data, "x ~ 1").design.response == "x ~ 1"
    )
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("data", "target", "message"),
    [
        (table(), "yy", "Did you mean 'y'"),
        (table(), "y ~ x9", "no column 'x9'"),
        (table(), "y ~ 0 + x0", "without an intercept"),
        (table(), "y ~ x0 - 1", "without an intercept"),
        (table(), "y ~ 1", "No predictor"),
        (table(), "y ~ y + x0", "is the response"),
        (table(), "y ~ log(x0)", "undefined in row"),
        (table(), "y ~ (x0", "formula"),
        (table(), "y ~ I(x0 * nope)", "nope"),
        (table().head(2), "y", "At least 3"),
        (table().head(0), "y", "At least 3"),
        (table().assign(x1=[np.inf, *range(59)]), "y", "'x1' is infinite in row 1"),
        (table().assign(x1=[*map(str, range(59)), "many"]), "y", "row 60 has 'many'"),
        (table().assign(y=[*"abc"] * 20), "y", "holds 3 different labels"),
        (table().rename(columns={"x1": "x0"}), "y", "named 'x0'"),
        (table().to_numpy(), "y", "DataFrame"),
        (table(1500, 1).assign(zip=[f"z{i % 600}" for i in range(1500)]), "y", "limit is 500"),
        (table(400, 2), "y ~ C(x0):C(x1)", "limit is 10,000"),
        (pd.DataFrame(np.zeros((3, 10_001))), 0, "limit is 10,000"),
    ],
)
def test_refusals(data, target, message):
    with pytest.raises(cu.InputError, match=message):
        cu.fit(data, target)


def test_nested_values_are_labels():
    data = table().assign(tags=[[1, 2], [3]] * 30)
    assert cu.diagnose(data, "y").design.encoder.levels["tags"] == ("[1, 2]", "[3]")
    cu.record(data)


def test_names_may_be_listed_with_commas():
    data = table(p=4).rename(columns={"x3": "x0,x1"})
    assert cu.fit(data, "y", exclude="x0,x1").coef.index.tolist() == ["x0", "x1", "x2"]
    assert cu.fit(data, "y", exclude="x1, x2").coef.index.tolist() == ["x0", "x0,x1"]


@pytest.mark.parametrize(
    ("fitted", "new"),
    [
        ([1.0, 2.5, 4.0], [4.0, 4.0]),
        ([1, 2, 3], [3.0, np.nan]),
        ([1.5, 2.0, 3.0], [3, 3]),
        (["01", "02", "03"], [3, 3]),
        ([False, False, True], [True, None]),
        ([False, None, True], [True, True]),
        ([False, False, True], ["TRUE", None]),
    ],
)
@pytest.mark.parametrize("categorical", [(), "k"])
def test_new_rows_need_not_share_the_fitted_dtype(fitted, new, categorical):
    data = table().assign(k=fitted * 20)
    model = pickle.loads(pickle.dumps(cu.fit(data, "y", categorical=categorical).design))
    expected = model.x[np.isin(model.rows, [2, 5])]
    expected[pd.isna(new)] = np.nan
    assert_allclose(model.encoder.encode(data.iloc[[2, 5]].assign(k=new)), expected)


PEOPLE = ["Ann Lee", "Bob Okafor", "Cy de Vries", "Di Wu"]


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        *((name, PEOPLE) for name in ["Patient name", "name", "Customer", "seen_by", "FullName"]),
        *(
            (name, ["Quill Adeyemi", "Zofia Brandt", "Teuvo Lahti", "Xiu Ying Ho"])
            for name in ["Clinician name", "Display name", "Names", "Name.1", "Coach", "patient1"]
        ),
        ("surgeon", ["Lee", "Okafor", "Vries", "Wu"]),
        ("surname", ["Lee", "Okafor", "Vries", "Wu"]),
        ("who", ["Dr. Lee", "Dr. Okafor", "Dr. Vries", "Dr. Wu"]),
        ("login", ["alee", "bokafor", "cvries", "diwu"]),
        ("from", [f"user{i}@example.org" for i in range(4)]),
        ("call", [f"(555) 010-123{i}" for i in range(4)]),
        ("phone", [5550101230 + i for i in range(4)]),
        ("patient_id", [f"PX-{i}7" for i in range(4)]),
        ("MRN", [88123407 + i for i in range(4)]),
    ],
)
def test_names_and_identifiers_are_not_shown_unasked(tmp_path, name, labels):
    data = table().assign(**{name: labels * 15})
    data.loc[0, name] = labels[0].upper() if isinstance(labels[0], str) else labels[0]
    (tmp_path / "t.csv").write_text(f"For {labels[1]}\n{data.to_csv(index=False)}\nBy {labels[2]}")
    for source in (data, cu.read_table(tmp_path / "t.csv")):
        diagnosis = cu.diagnose(source, "y")
        shown = repr(diagnosis) + str(diagnosis.to_dict()) + repr(cu.fit(source, "y"))
        assert name in diagnosis.design.left_out.columns
        assert not any(str(label).lower() in shown.lower() for label in labels)
    assert name in cu.diagnose(data, "y", categorical=name).vif


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("species name", ["Iris setosa", "Iris virginica", "Iris versicolor"]),
        ("state", ["New York", "New Jersey", "North Dakota"]),
        ("Product Name", ["Big Box", "Small Box", "Tin"]),
        ("subject", ["Maths", "Art", "History", "Music"]),
        ("student", ["Yes", "No"]),
        ("phone", ["yes", "no"]),
        ("agent", ["Placebo", "Aspirin", "Ibuprofen", "Naproxen"]),
        ("Type of customer", ["retail", "trade", "online", "gov"]),
        ("Education of teacher", ["BA", "MA", "PhD", "Other"]),
        ("owner", ["First Owner", "Second Owner", "Third Owner", "Fourth Owner"]),
        ("driver", ["fwd", "rwd", "4wd", "awd"]),
        ("Paid by", ["Credit Card", "Debit Card"]),
        ("fluid", ["oil", "water"]),
    ],
)
def test_ordinary_factors_are_used(name, labels):
    assert name in cu.diagnose(table().assign(**{name: np.resize(labels, 60)}), "y").vif


def test_the_summary_says_what_may_change_the_answer():
    data = table().assign(respid=np.arange(60), weight=np.linspace(0.4, 1.6, 60))
    data.loc[3, "x0"], data.loc[10:29, "x1"] = -999, np.nan
    usage = cu.diagnose(data, "y").usage
    assert "`x0` has the value −999" in usage and "excluding `x1` brings back 20" in usage
    assert "`respid` was used" in usage and "`weight` was used" in usage
    assert cu.diagnose(table(), "y").usage == "Used all 60 rows and 5 predictors."


def test_the_summary_names_a_factor_that_gaps_leave_with_a_level_for_most_rows():
    data = table().assign(visit=[f"v{row % 24}" for row in range(60)])
    assert "visit" not in cu.diagnose(data, "y").usage
    data.loc[30:, "y"] = np.nan
    diagnosis = cu.diagnose(data, "y")
    assert "visit" in diagnosis.vif and "`visit` has 24 levels in 30 rows" in diagnosis.usage


def test_a_response_that_gaps_leave_constant_is_refused_with_the_cause():
    data = table().assign(y=np.arange(60) < 20)
    data.loc[data["y"], "x1"] = np.nan
    with pytest.raises(cu.InputError, match=r"constant in the 40 usable rows.* 20 lack 'x1'"):
        cu.fit(data, "y")


def test_a_state_amid_the_rows_is_not_called_a_summary():
    data = table().assign(state=[*"abcdefgh", "SD", *"ijklmnopqrstuvwxyzABC"] * 2)
    assert "summary" not in cu.diagnose(data, "y").usage


def test_a_stray_word_is_counted_by_cells_and_placed_by_its_first_row():
    cells = [str(i % 4) for i in range(40)]
    cells[5] = cells[9] = cells[30] = "oops"
    with pytest.raises(cu.InputError, match=r"row 6 has 'oops' \(cells like it: 3\)"):
        cu.fit(pd.DataFrame({"x": cells, "y": range(40)}), "y")
