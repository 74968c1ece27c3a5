"""Files as people save them give the clean file's values."""

import odf.opendocument
import odf.table
import odf.text
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from helpers import ROOT
from helpers import table as random_table

import collinear_utils as cu

CLEAN = pd.DataFrame(
    {
        "price": [1234.5, -20.25, 30.0, 1000000.125, 5.5, 61.0],
        "rate": [1.5, 2.0, 3.25, 4.0, 9.5, 7.0],
        "town": ["Orléans", "Orléans", "Le Mans", "Le Mans", "Orléans", "Le Mans"],
    }
)
CSV = CLEAN.to_csv(index=False, lineterminator="\n")
LINES = CSV.splitlines()


def read(tmp_path, content, name="table.csv", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return cu.read_table(path, **options)


def assert_clean(table):
    assert table[list(CLEAN)].to_dict("list") == CLEAN.to_dict("list")


def spelt(price, rate=str, sep=","):
    return CLEAN.assign(price=CLEAN["price"].map(price), rate=CLEAN["rate"].map(rate)).to_csv(
        index=False, sep=sep
    )


VARIANTS = {
    "plain": CSV,
    "tabs": CSV.replace(",", "\t"),
    "pipes": CSV.replace(",", "|"),
    "decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "thousands": spelt("{:,}".format),
    "European thousands": spelt(
        lambda v: f"{v:_}".replace(".", ",").replace("_", "."),
        lambda v: str(v).replace(".", ","),
        ";",
    ),
    "spaced thousands": spelt(lambda v: f"{v:_}".replace("_", "\u202f")),
    "currency and percent": spelt(lambda v: f"${v:,}" if v > 0 else f"(${-v})", "{} %".format),
    "true minus": CSV.replace("-", "\u2212"),
    "full-width digits": CSV.replace("61.0", "\uff16\uff11"),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "UTF-16": CSV.replace(",", "\t").encode("utf-16"),
    "Windows encoding": CSV.encode("cp1252"),
    "CRLF": CSV.replace("\n", "\r\n"),
    "CR": CSV.replace("\n", "\r"),
    "title": "Sales report\nExported,2024\n\n" + CSV,
    "padded title": "Sales report,,\n,,\n" + CSV,
    "Excel's hint": "sep=;\n" + CSV.replace(",", ";"),
    "empty rows and columns": "\n".join(f",{line},\n,,,," for line in LINES),
    "padded cells": CSV.replace(",", " ,  "),
    "aligned columns": "\n".join(
        "   ".join(f'"{cell}"' for cell in line.split(",")) for line in LINES
    ),
    "index column": CLEAN.to_csv(),
    "R's row names": "\n".join([LINES[0], *(f"r{i},{line}" for i, line in enumerate(LINES[1:]))]),
    "units row": "\n".join([LINES[0], "EUR,%,", *LINES[1:]]),
    "repeated header": "\n".join([*LINES[:3], LINES[0], *LINES[3:]]),
    "comments": "# made by hand\n# price, rate, town\n" + CSV,
    "footnote with commas": CSV + "Sources: banks, shops, the hall, others\n",
    "unlabelled mean, as a total": CSV + "166885.1,4.54,\n",
    "footnote": CSV + "\nSource: the town hall\n",
    "labelled total": CSV + "1001310.875,27.25,Total\n",
    "total among numbers": CSV + "Total,27.25,\n",
    "unlabelled total": CSV + "1001310.875,27.25,\n",
    "subtotal and mean": "\n".join(
        [*LINES[:4], "1244.25,6.75,Subtotal", *LINES[4:], "166885.1,4.54,Mean"]
    ),
    "label with a full stop": CSV.replace("Orléans", "Orléans.", 1),
    "label case": CSV.replace("Le Mans", "le  mans ", 1),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_text_variants(tmp_path, name):
    table = read(tmp_path, VARIANTS[name])
    assert_clean(table)
    assert cu.diagnose(table, "PRICE").vif.index.tolist() == ["rate", "town"]
    account = table.attrs["reading"]
    assert ("a total or other summary" in account.left_out) == ("total" in name)
    assert account.lines == 1 + len(table) + sum(map(len, account.left_out.values()))


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_workbooks(tmp_path, suffix):
    path = tmp_path / f"book.{suffix}"
    with pd.ExcelWriter(path, engine="odf" if suffix == "ods" else "openpyxl") as book:
        pd.DataFrame({"note": ["read me"]}).to_excel(book, sheet_name="About", index=False)
        typed = CLEAN.astype(object)
        typed.loc[0, "rate"] = "1,5"
        typed.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=2)
    assert_clean(cu.read_table(path))
    assert_clean(cu.read_table(path, sheet=2))
    assert cu.read_table(path, sheet="about").columns.tolist() == ["note"]
    with pytest.raises(cu.InputError, match="Did you mean 'Data'"):
        cu.read_table(path, sheet="Dat")


def test_old_excel():
    table = cu.read_table(ROOT / "tests/data/clean.xls")
    assert_clean(table)
    assert "shows 12% is read as 0.12" in table.attrs["notes"][0]


@pytest.mark.parametrize("suffix", ["parquet", "sav", "dta", "xpt"])
def test_typed_formats(tmp_path, suffix):
    path = str(tmp_path / f"table.{suffix}")
    if suffix == "parquet":
        CLEAN.to_parquet(path)
    elif suffix == "xpt":
        pyreadstat.write_xport(CLEAN, path)
    else:
        coded = CLEAN.assign(town=(CLEAN["town"] == "Le Mans").astype(int))
        labels = {"town": {0: "Orléans", 1: "Le Mans"}}
        getattr(pyreadstat, f"write_{suffix}")(coded, path, variable_value_labels=labels)
    assert_clean(cu.read_table(path))


@pytest.mark.parametrize("gap", ["", "NA", "n/a", ".", "-", "NULL", "#DIV/0!", "None", "?"])
def test_spellings_of_missing(tmp_path, gap):
    assert read(tmp_path, CSV.replace("3.25", gap))["rate"].isna().tolist() == [
        i == 2 for i in range(6)
    ]


def test_declared_missing(tmp_path):
    text = CSV.replace("3.25", "-999.0").replace("9.5", "refused")
    assert read(tmp_path, text, missing=["-999", "refused"])["rate"].isna().sum() == 2


def test_labels_that_look_like_something_else_are_kept(tmp_path):
    labels = ["None", "Average", "Good", "None", "Total", "Average"]
    assert read(tmp_path, CLEAN.assign(town=labels).to_csv(index=False))["town"].tolist() == labels
    genes = ["AA", "Aa", "aa"] * 2
    assert (
        read(tmp_path, CLEAN.assign(town=genes).to_csv(index=False), exact_labels=True)[
            "town"
        ].tolist()
        == genes
    )


def test_numbers_as_column_names(tmp_path):
    table = read(tmp_path, "900,902,904,octane\n" + "0.1,0.2,0.4,88\n0.3,0.1,0.5,85\n")
    assert table.columns.tolist() == ["900", "902", "904", "octane"] and len(table) == 2


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%Y", "%B %d, %Y", "%Y-%m-%dT%H:%M:%SZ"],
)
def test_dates(tmp_path, form):
    days = pd.date_range("2021-04-03", periods=6, freq="11D")
    assert read(tmp_path, CLEAN.assign(day=days.strftime(form)).to_csv(index=False))[
        "day"
    ].tolist() == list(days)


def test_ambiguous_dates_matter_only_when_used(tmp_path):
    text = CLEAN.assign(day=[f"01/0{i}/2024" for i in range(1, 7)]).to_csv(index=False)
    table = read(tmp_path, text)
    assert "day" in cu.diagnose(table, "price").design.left_out.columns
    with pytest.raises(cu.InputError, match=r"'day' has '01/02/2024'.*--dates"):
        cu.compare(table, "price", time="day")
    assert read(tmp_path, text, dates="dmy")["day"].dt.month.tolist() == [1, 2, 3, 4, 5, 6]


def test_ambiguous_mark(tmp_path):
    text = "a;b\n1,234;1\n2,500;2\n"
    with pytest.raises(cu.InputError, match=r"'a' has '1,234'.*--decimal"):
        read(tmp_path, text)
    assert [read(tmp_path, text, decimal=mark)["a"][0] for mark in ".,"] == [1234, 1.234]
    assert read(tmp_path, "a;b\n1.234;0,5\n2.500;2\n")["a"][0] == 1234


def test_numbers_never_become_a_factor_of_many_levels(tmp_path):
    table = pd.DataFrame({"y": range(90), "mass": [f"{i % 30}.5 kg" for i in range(90)]})
    table["dose"] = [str(i) if i < 20 else "<LOD" for i in range(90)]
    table = read(tmp_path, table.to_csv(index=False))
    assert table["mass"].iloc[31] == 1.5
    with pytest.raises(cu.InputError, match="row 21 has '<LOD'"):
        cu.diagnose(table, "y")


def test_stray_word(tmp_path):
    table = read(tmp_path, CSV.replace("3.25", "about 3"))
    with pytest.raises(
        cu.InputError, match=r"'rate' holds numbers, but row 3 has 'about 3'.*--missing"
    ):
        cu.diagnose(table, "price")
    assert cu.diagnose(table, "price", exclude="rate").rows_used == 6


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "empty"),
        (LINES[0], "t.csv", "no rows"),
        (b"\x1f\x8b broken", "t.csv.gz", "could not be read"),
        (CSV.replace("1234.5", "1,234.5"), "t.csv", "needs quotes"),
        (CSV.replace("5.5", "1,005.5"), "t.csv", "needs quotes"),
        (CSV, "t.xlsx", "could not be read"),
        (CSV, "t.parquet", "could not be read"),
        (",".join(map(str, range(10_001))), "t.csv", "limit"),
    ],
    ids=range(8),
)
def test_refusals(tmp_path, content, name, message):
    with pytest.raises(cu.InputError, match=message):
        read(tmp_path, content, name)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2024-01-02", "13/01/2024", "03/02/2024"], ["2024-01-02", "2024-01-13", "2024-02-03"]),
        ([20240102, 20240113, 20240203], ["2024-01-02", "2024-01-13", "2024-02-03"]),
        (["2024-01", "2024-02", "2024-11"], ["2024-01", "2024-02", "2024-11"]),
        ([202401, 202402, 202411], ["2024-01", "2024-02", "2024-11"]),
        (["2024M1", "2024M02", "2024M11"], ["2024-01", "2024-02", "2024-11"]),
        (["Jan 2024", "2024 Feb", "11/2024"], ["2024-01", "2024-02", "2024-11"]),
        (["2024Q1", "2024-Q2", "Q4 2024"], ["2024-01", "2024-04", "2024-10"]),
    ],
)
def test_dates_arrive_as_dates_from_files_and_frames(tmp_path, cells, expected):
    frame = CLEAN.assign(when=cells * 2)
    for table in (frame, read(tmp_path, frame.to_csv(index=False))):
        design = cu.diagnose(table, "price").design
        assert design.table["when"].tolist() == [*map(pd.Timestamp, expected)] * 2
        assert design.left_out.columns == {"when": "it holds dates"}
        labels = cu.diagnose(table, "price", categorical="when").design.encoder.levels["when"]
        assert set(labels) == set(map(str, cells))
        model = cu.fit(table, "price", predictors="when")
        assert model.predict(frame[1:2]).item() == pytest.approx(model.fitted[1])


def test_a_word_is_a_gap_among_labels_only_if_it_is_one_among_numbers(tmp_path):
    text = CSV.replace("3.25", "NA").replace("Orléans", "NA", 1)
    assert read(tmp_path, text)["town"].isna().sum() == 1
    assert read(tmp_path, text.replace(",NA,", ",,"))["town"][0] == "NA"
    table = read(tmp_path, text, gap_level="town")
    assert table["town"][0] == "(none)"
    model = cu.fit(table, "price")
    assert model.predict(read(tmp_path, text))[0] == pytest.approx(model.fitted[0])


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx", "t.parquet"])
def test_missing_holds_in_every_format(tmp_path, name):
    table, path = CLEAN.replace({3.25: -99, "Le Mans": "refused"}), tmp_path / name
    getattr(table, f"to_{name[2:].replace('xlsx', 'excel')}")(path, index=False)
    gaps = cu.read_table(path, missing=["-99", "refused"]).isna().sum()
    assert gaps.tolist() == [0, 1, 3]


@pytest.mark.parametrize(
    "last", ["7,NA,a", "7,about 3,a", "7,1.5", "x,y,g", "Source: us,,", "7,1.50,b", '7, 2.5, "a"']
)
def test_the_end_of_a_long_file_is_read_as_that_of_a_short_one(tmp_path, last):
    def lines(n):
        return "\n".join(["x,y,g", *(f"{i}.25,{i * i}.5,{'ab'[i % 2]}" for i in range(n)), last])

    short, long = read(tmp_path, lines(20)), read(tmp_path, lines(300))
    pd.testing.assert_frame_equal(
        short[20:].reset_index(drop=True), long[300:].reset_index(drop=True)
    )


def test_a_total_that_is_nearly_right_is_asked_about(tmp_path):
    text = CSV + "1100000,30.5,Total\n"
    with pytest.raises(cu.InputError, match=r"'Total' is near.*--skip 8.*--keep-rows"):
        read(tmp_path, text)
    assert_clean(read(tmp_path, text, skip=8))


def test_a_block_under_other_names_is_not_joined_to_the_first(tmp_path):
    table = read(tmp_path, CSV + "cost,rate,town\n7,8,Le Mans\n")
    with pytest.raises(cu.InputError, match="row 7 has 'rate'"):
        cu.diagnose(table, "rate")


def test_rare_genotypes_are_not_slips(tmp_path):
    genes = ["AA"] * 30 + ["Aa"] * 4 + ["aa", "untyped"]
    text = pd.DataFrame({"y": range(36), "gene": genes}).to_csv(index=False)
    assert read(tmp_path, text)["gene"].tolist() == genes


def test_uneven_lines_keep_their_places_in_a_large_file(tmp_path):
    rows = [f"{i},{i % 7}.5,{'padding' * 20}" for i in range(70_000)]  # several of Arrow's blocks
    rows[10], rows[40_000] = '10,3.5,"two\nlines"', "40000,2.5"
    rows[50_000:50_000] = ["", "Second half", "x,y,g"]
    table = read(tmp_path, "\n".join(["Title", "x,y,g", *rows, "Source: us"]), skip="4-5")
    assert table["x"].tolist() == [0, *range(3, 70_000)]
    assert table["y"].equals(table["x"] % 7 + 0.5) and table["g"].isna().idxmax() == 39_998
    assert table.attrs["reading"].left_out == {
        "above the header": [1],
        "skipped as asked": [4, 5],
        "the rest of a cell": [14],
        "empty": [50_004],
        "the header again": [50_006],
        "a note": [50_005, 70_007],
    }


def test_a_long_column_of_identifiers_is_tidied_and_can_name_a_total(tmp_path):
    rows = [f" p{i} ,{i % 7},{i % 3}" for i in range(6300)]
    table = read(tmp_path, "\n".join(["who,x,y", *rows, "Total,18900,6300"]))
    assert table["who"].tolist() == [f"p{i}" for i in range(6300)]


def test_a_delimiter_outside_ascii(tmp_path):
    assert_clean(read(tmp_path, CSV.replace(",", "§"), delimiter="§"))


@pytest.mark.parametrize("cell", ["3.2¹", "3.2*", "3½"])
def test_a_mark_on_a_number_is_no_digit(tmp_path, cell):
    with pytest.raises(cu.InputError, match="'rate' holds numbers, but row 3"):
        cu.diagnose(read(tmp_path, CSV.replace("3.25", cell)), "price")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a  b  c\n1  2  3\n4     6\n7  8  9\n", "Line 3 has fewer cells"),
        ("\n".join(f'"{line}"' for line in LINES), "do not split"),
        ('x,g\n1,"a\n' + "3,b\n" * 50_000, "never ends"),
    ],
    ids=range(3),
)
def test_lines_that_cannot_be_split_are_refused(tmp_path, content, message):
    with pytest.raises(cu.InputError, match=message):
        read(tmp_path, content)


def test_numbers_under_the_table_are_pointed_out(tmp_path):
    table = read(tmp_path, CSV + "\n0.31,0.12,correlation\n")
    assert len(table) == 7 and "line '9' stand apart" in table.attrs["notes"][0]
    for harmless in (CSV.replace("\n", "\n\n"), CSV + "\n1001310.875,27.25,Total\n"):
        assert not read(tmp_path, harmless).attrs["notes"]


def test_one_cell_can_settle_the_decimal_mark(tmp_path):
    text = "a;b\n" + "1.234;7\n" * 999 + "2.500;0,5\n"
    assert read(tmp_path, text)["a"][0] == 1234


@pytest.mark.parametrize("units", ["EUR,%,", "EUR,-,", "-,-,", "[-],[%],[-]", "(EUR),(-),"])
def test_units_may_be_dashes(tmp_path, units):
    assert_clean(read(tmp_path, "\n".join([LINES[0], units, *LINES[1:]])))


@pytest.mark.parametrize("name", ["t.xlsx", "misnamed.xls"])
def test_only_a_true_percent_format_scales_a_cell(tmp_path, name):
    book = openpyxl.Workbook()
    formats = ["0.0%", '0.0" %"', r"0.0\%", "0.0_%"]
    for row in [[*"abcd"], [0.5] * 4, [0.25] * 4]:
        book.active.append(row)
    for row in book.active[2:3]:
        for cell, form in zip(row, formats, strict=True):
            cell.number_format = form
    book.save(tmp_path / name)
    assert cu.read_table(tmp_path / name).iloc[0].tolist() == [50, 0.5, 0.5, 0.5]


def test_merged_cells_and_percentages_in_open_document(tmp_path):
    def words(text, **more):
        cell = odf.table.TableCell(valuetype="string", **more)
        cell.addElement(odf.text.P(text=text))
        return cell

    def number(value, kind="float", **more):
        return odf.table.TableCell(valuetype=kind, value=value, **more)

    book, sheet = odf.opendocument.OpenDocumentSpreadsheet(), odf.table.Table(name="Data")
    sheet.addElement(odf.table.TableRow(numberrowsrepeated=2))
    sheet.lastChild.addElement(odf.table.TableCell())
    for cells in [
        map(words, ["site", "a", "b", "rate"]),
        [words("Hill", numberrowsspanned=2), number(1), number(2), number(0.12, "percentage")],
        [odf.table.CoveredTableCell(), number(4, numbercolumnsrepeated=2), number(1, "percentage")],
        [words("Dale"), number(5), number(7), words("7.5%")],
    ]:
        sheet.addElement(odf.table.TableRow())
        for cell in cells:
            sheet.lastChild.addElement(cell)
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "t.ods")
    rows = cu.read_table(tmp_path / "t.ods").to_numpy().tolist()
    assert rows == [["Hill", 1, 2, 12], ["Hill", 4, 4, 100], ["Dale", 5, 7, 7.5]]


@pytest.mark.parametrize(
    ("name", "labels", "used"),
    [
        ("Owner", ["Anna", "Tom", "Bronagh"], False),
        ("Seen by", ["Priya", "José", "Kwame", "Sarah"], False),
        ("Bearbeiter", ["Weber, Jürgen", "Roth, Sabine", "Aydin, Nur"], False),
        ("col7", ["Ann Lee", "Bob Okafor", "Cy de Vries", "Di Wu"], False),
        ("city", ["Charlotte", "Victoria", "St John", "San Jose", "Florence"], True),
        ("bird", ["Robin", "Martin", "Jay", "Wren"], True),
        ("apple", ["Granny Smith", "Pink Lady", "Jonathan", "Gala"], True),
        ("month", ["April", "May", "June"], True),
    ],
)
def test_people_are_known_by_their_given_names(tmp_path, name, labels, used):
    data = random_table().assign(**{name: (labels * 20)[:60]})
    assert (name in cu.diagnose(read(tmp_path, data.to_csv(index=False)), "y").vif) == used


def test_a_spreadsheets_day_counts_are_dates():
    data = random_table().assign(Day=range(45_000, 45_060), sales_per_day=range(30_060, 30_000, -1))
    assert cu.diagnose(data, "y").design.left_out.columns == {"Day": "it holds dates"}
