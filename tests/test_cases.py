"""Small files, each of a kind that is easy to misread, and their right results."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from numpy.testing import assert_allclose

import collinear_utils as cu
from collinear_utils.cli import main

CASES = ROOT / "tests/data/cases"
SUMMARY = "a total or other summary"


def read(name, **options):
    return cu.read_table(CASES / name, **options)


def levels(table, name, **options):
    return cu.diagnose(table, "y", **options).design.encoder.levels[name]


@pytest.mark.parametrize(
    ("name", "rows", "left_out"),
    [
        (
            "summary_block_blank_corner.csv",
            24,
            {"empty": [26], "the header again": [27], SUMMARY: [*range(28, 36)]},
        ),
        ("second_block_extra_column.csv", 34, {"the header again": [26]}),
        ("year_headers_blank_corner.csv", 24, {}),
        ("numeric_headers_stray.csv", 24, {}),
        ("survey_three_headers.csv", 24, {"units or a further header": [2, 3]}),
        ("two_row_header_full.csv", 24, {"above the header": [1]}),
        ("spaces_then_tab.txt", 16, {}),
        ("mean_sd_n.csv", 24, {SUMMARY: [26, 27, 28]}),
        ("total_first_with_rates.csv", 24, {SUMMARY: [2]}),
        ("subtotals_with_rates.csv", 24, {SUMMARY: [14, 27, 28]}),
        ("last_person_Max.csv", 24, {}),
        ("last_state_SD.csv", 24, {}),
        ("last_company_Total.csv", 24, {}),
        ("doubling.csv", 12, {}),
        ("tail_label_only.csv", 24, {}),
        ("hidden_sheet.xlsx", 24, {}),
    ],
)
def test_which_lines_are_data(name, rows, left_out):
    table = read(name)
    account = table.attrs["reading"]
    assert len(table) == rows and account.left_out == left_out
    assert account.header == 1 + len(left_out.get("above the header", []))


@pytest.mark.parametrize(
    ("name", "target", "reading", "model", "rows", "vifs"),
    [
        ("no_header.csv", "x4", {"header": 0}, {}, 14, [22.260, 22.328, 1.064]),
        ("survey_three_headers.csv", "Q4", {}, {}, 24, [7.975, 7.882, 1.040]),
        ("repeated_unused_name.csv", "Q4", {}, {}, 20, [13.955, 13.658, 1.104]),
        ("repeated_unused_name.csv", "Q4 ~ Q1 + Q2 + Q3", {}, {}, 20, [13.955, 13.658, 1.104]),
        ("spaces_then_tab.txt", "economy", {}, {}, 15, []),
        ("ditto_marks.tsv", "y", {"literal_quotes": True}, {}, 24, []),
        ("total_first_with_rates.csv", "y", {}, {}, 24, [4.944]),
        ("subtotals_with_rates.csv", "y", {}, {}, 24, [4.944]),
        ("yyyymmdd_dates.csv", "tmean", {}, {}, 36, [1.034, 1.034]),
        ("likert.csv", "y", {}, {}, 800, [5.996]),
        ("likert.sav", "y", {}, {}, 800, [5.996]),
        ("sparse_columns_kept.csv", "tmean", {}, {}, 24, [20.268, 20.340]),
        ("bytes.parquet", "y", {}, {}, 24, [3.421, 3.421]),
        ("index_kept_as_column.parquet", "y", {}, {}, 60, []),
    ],
)
def test_rows_and_vifs(name, target, reading, model, rows, vifs):
    diagnosis = cu.diagnose(read(name, **reading), target, **model)
    assert diagnosis.rows_used == rows
    assert diagnosis.vif.round(3).tolist()[: len(vifs)] == vifs


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("no_header.csv", r"50\.3.*--header 0"),
        ("ditto_marks.tsv", "Line 3.*--literal-quotes"),
        ("mixed_percent.csv", r"'12%', '0\.15'.*--categorical"),
        ("mixed_currency.csv", r"'\$100', '¥15000'.*--categorical"),
        ("eu_thousands_tab.tsv", r"'pop' has '1\.234'.*--decimal"),
        ("grade_trailing_minus.csv", "'2-'.*--categorical"),
        ("detect_limit_most.csv", r"'<0\.01'.*--missing"),
    ],
)
def test_ambiguous_files_ask(name, message):
    with pytest.raises(cu.InputError, match=message):
        cu.diagnose(read(name), "y")


def test_the_options_named_settle_them():
    assert read("eu_thousands_tab.tsv", decimal=",")["pop"][:3].tolist() == [1234, 12500, 850]
    grades = levels(read("grade_trailing_minus.csv"), "grade", categorical="grade")
    assert grades == ("1", "2", "2-", "3", "3-")
    assert read("detect_limit_most.csv", missing="<0.01")["pb"].count() == 9
    assert read("detect_limit_most.csv", numeric="pb")["pb"].count() == 9
    assert len(read("mean_sd_n.csv", keep_rows=True)) == 27
    assert len(read("last_person_Max.csv", skip=["2-3", 25])) == 21
    assert read("two_row_header_full.csv", header=1).columns[0] == "Size (1)"
    assert len(read("hidden_sheet.xlsx", sheet="old_backup")) == 40


def test_numbers_can_name_columns():
    assert list(read("year_headers_blank_corner.csv"))[1:] == ["2019", "2020", "2021"]
    assert list(read("numeric_headers_stray.csv")) == ["name", "900", "902", "904"]


@pytest.mark.parametrize("load", [cu.read_table, pd.read_csv])
def test_summaries_are_not_fitted(load):
    model = cu.fit(load(CASES / "mean_sd_n.csv"), "y")
    assert model.coef.round(3).tolist() == [0.641, 1.628] and "Used all" not in repr(model)


def test_rows_with_only_a_label_are_incomplete():
    assert "Used 21 of 24 rows" in cu.diagnose(read("tail_label_only.csv"), "y").usage
    predicted = cu.fit(read("mean_sd_n.csv"), "y").predict(read("new_rows_with_gap.csv"))
    assert predicted.isna().tolist() == [False, True, False, False]


@pytest.mark.parametrize(
    ("name", "column", "expected"),
    [
        ("region_NA.csv", "region", ("APAC", "EU", "NA")),
        ("rh_plus_minus.csv", "rh", ("+", "-")),
        ("element_Na.csv", "ion", ("Ca", "K", "Na")),
        ("genotype_case.csv", "g", ("AA", "Aa", "aa")),
        ("typed.parquet", "region", ("APAC", "EU", "NA")),
        ("typed.parquet", "g", ("AA", "Aa", "aa")),
        ("typed.parquet", "code", ("001", "01", "1")),
        ("merged_groups.xlsx", "site", ("S0", "S1", "S2", "S3", "S4", "S5")),
        ("spss_nominal_one_unlabelled.sav", "race", ("White", "Black", "Asian", "Other", "5")),
    ],
)
def test_levels(name, column, expected):
    table = read(name)
    assert levels(table, column) == expected and table[column].count() == 24


def test_na_can_mean_none():
    diagnosis = cu.diagnose(read("na_means_none.csv"), "price", categorical="garage_type")
    assert diagnosis.rows_used == 30 and round(diagnosis.vif["garage_cars"], 3) == 4.091


def test_codes_keep_their_text(capsys):
    table = read("codes_1.1_1.10.csv")
    assert levels(table, "sec", categorical="sec") == ("1.1", "1.10", "1.2")
    assert levels(read("codes_1.1_1.10.csv", missing="1.2"), "sec", categorical="sec") == (
        "1.1",
        "1.10",
    )
    assert levels(table.iloc[:0:-1], "sec", categorical="sec")[2] == "1.2"
    assert cu.diagnose(table, "y", groups="sec").design.table["sec"].nunique() == 3
    model = cu.fit(table, "y", categorical="sec")
    assert_allclose(model.predict(table), model.fitted)
    with pytest.raises(cu.InputError, match="two ways"):
        levels(table[1:].reset_index(drop=True), "sec", categorical="sec")
    file = str(CASES / "codes_1.1_1.10.csv")
    assert main(["diagnose", file, "--target", "y", "--categorical", "sec"]) == 0
    assert "3 levels" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("name", ["groups_19_digit_ids.csv", "int64_ids.parquet"])
def test_long_codes_stay_apart(name):
    assert cu.diagnose(read(name), "y", groups="hh").design.table["hh"].nunique() == 6


def test_cells_of_a_workbook():
    assert read("percent_cells_and_text.xlsx")["rate"][:2].tolist() == [15, 12]
    assert read("merged_groups.xlsx")["site"].value_counts().tolist() == [4] * 6
    table = read("durations.xlsx")
    assert table["dur"][0] == pd.Timedelta(hours=1, seconds=5) and levels(table, "dur") is None


def test_an_offset_from_gmt():
    assert read("gmt_offset_sign.csv")["Timestamp"][0] == pd.Timestamp("2023-04-01 05:05")


def test_new_rows_with_units():
    model = cu.fit(read("train_units.csv"), "y")
    assert "wt" in model.coef
    assert_allclose(model.predict(read("new_units.csv")), model.fitted[:5])


def test_value_labels():
    assert cu.fit(read("spss_user_missing.sav"), "lik").rows_used == 20
    for word in ("9", "Refused"):
        table = read("spss_labelled_9_refused.sav", missing=word)
        assert table["lik"].isna().sum() == 6
        assert levels(table, "lik", categorical="lik") == ("low", "mid", "high")
    assert "`Refused`" in cu.diagnose(read("spss_labelled_9_refused.sav"), "y").usage
    assert read("spss_nominal_one_unlabelled.sav", numeric="race")["race"].dtype == np.float64


def test_gaps_are_counted_by_column_and_by_row():
    diagnosis = cu.diagnose(read("missing_counts.csv"), "life")
    assert "8 rows, lacking `gdp` (6) and `income` (7)" in " ".join(repr(diagnosis).split())
    stored = json.loads(json.dumps(diagnosis.to_dict()))
    assert stored["rows_lacking"] == {"gdp": 6, "income": 7}
    assert [entry["rows"] for entry in stored["rows_left_out"]] == [6, 2]
    assert stored["file"] == {"lines": 31, "header_line": 1, "rows": 30, "lines_left_out": {}}
    sparse = cu.diagnose(read("sparse_columns_kept.csv"), "tmean")
    assert "set aside: `evap` and `soil`" in sparse.usage
    assert "excluding `sun` brings back 16" in sparse.usage
