"""`--export`: Word, LaTeX, CSV and PNG."""

import csv
import io
import shutil
from zipfile import ZipFile

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from helpers import collinear, contents, write_notebook
from nbformat import v4
from PIL import Image

from collinear_utils.display.table import Table
from collinear_utils.render.document import read_document
from collinear_utils.render.exports.latex import write_latex
from collinear_utils.render.exports.spreadsheet import write_csv
from collinear_utils.render.exports.word import write_word

NAMES = ["=1+1", "@a", "-b", "a;=2", r"\input{x} 50% $_$ & #", "<b>*x*</b>", "身高", "σ"]
CELLS = (
    "# A title\n\nWith $\\frac{a}{b} + (c + (d))^2$ and [a link](#folded).\n\n"
    "| p | q |\n|---|---|\n| 1 | 2 |",
    f"import collinear_utils as cu, numpy as np, pandas as pd\nnames = {NAMES!r}\n"
    "frame = pd.DataFrame({'x': -np.arange(8) / 7, 'x_se': 0.1}, pd.Index(names, name='term'))\n"
    "cu.show(frame, 'Cut 5%.', statistics=True, most_rows=2)\n"
    "wide = pd.DataFrame([range(1000, 1040)]).add_prefix('column')\n"
    "if both: cu.show(wide, 'Wide.', folded=True, anchor='folded')\n"
    "else: cu.show('Words.', anchor='folded')\n"
    "ax, = cu.panels()\nax.plot([0, 1])\ncu.show(ax, 'A line.')",
)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    source = write_notebook(folder / "n.ipynb", *CELLS, parameters="both = True")
    formats = "docx", "tex", "csv", "png"
    assert collinear("study", source, "--out", folder / "out", "--export", *formats) == 0
    return source, folder / "out"


@pytest.fixture
def out(first, tmp_path):
    return shutil.copytree(first[1], tmp_path / "out")


def test_word_has_real_tables_equations_and_pictures(out):
    with ZipFile(out / "n.docx") as archive:
        word = BeautifulSoup(archive.read("word/document.xml").decode()[40:], "html.parser")
        assert sum(name.endswith(".png") for name in archive.namelist()) == 1
    cells = [cell.get_text() for cell in word("w:tc")]
    assert {*NAMES, *map(str, range(1000, 1040))} <= set(cells)
    assert max(len(row("w:tc")) for row in word("w:tr")) < 10
    assert word.find("m:f").find("m:num").get_text() == "a"
    assert word.find("m:ssup").find("m:e").find("m:d").get_text() == "c+d"
    assert "Figure 1. A line." in word.get_text() and "import" not in word.get_text()
    targets = {mark["w:name"] for mark in word("w:bookmarkstart")}
    assert {link["w:anchor"] for link in word("w:hyperlink")} == {"folded", "whole-Table-1"}
    assert {"folded", "whole-Table-1"} <= targets


@pytest.mark.parametrize(
    "tex",
    [
        r"\sqrt[3]{(a)} + \text{one (b) word} + P(a | b) + [0, 1) + \big(c\big) + x^(y)",
        r"\left(a\right)^2 + (\left| b \right| + c) + \{d\} + \|e\|^2 + ||f||",
        r"\begin{aligned} (a &= b) \\[2pt] |c| &= \bar d \end{aligned}",
        r"\begin{array}{|c|c|} (a) & b \end{array}",
    ],
)
def test_awkward_brackets_still_give_an_equation(tmp_path, tex):
    notebook = v4.new_notebook(cells=[v4.new_markdown_cell(f"$${tex}$$")])
    word = write_word(read_document(notebook, "n", tmp_path))
    assert b"<m:oMath>" in ZipFile(io.BytesIO(word)).read("word/document.xml")


def test_csv_is_whole_exact_and_inert(out):
    read = pd.read_csv(out / "n-table-1.csv")
    assert read["x"].tolist() == pytest.approx([-i / 7 for i in range(8)], rel=1e-15)
    assert (read["x_se"] == 0.1).all()
    assert read["term"].tolist() == ["'=1+1", "'@a", "'-b", "a;'=2", *NAMES[4:]]
    assert pd.read_csv(out / "n-table-unnumbered-1.csv").to_dict("list") == {"p": [1], "q": [2]}


def test_csv_guards_headings_and_leaves_numbers_alone():
    frame = pd.DataFrame({"+a": [" =1", "-2.5", "-2+3", None], "b": [-1e-30, -float("inf"), 1, 2]})
    rows = csv.reader(write_csv(Table(frame).data()).decode("utf-8-sig").splitlines())
    assert [*rows] == [
        ["'+a", "b"],
        ["' =1", "-1e-30"],
        ["-2.5", "-inf"],
        ["'-2+3", "1.0"],
        ["", "2.0"],
    ]


def test_latex_is_whole_and_escaped(out):
    text = (out / "n-table-1.tex").read_text("utf-8")
    assert r"\caption{Cut 5\%.}" in text and r"\(\sigma\) & \(-\)1.00 ± 0.10" in text
    assert r"\textbackslash input\{x\} 50\% {\$}\_{\$} \& \#" in text
    wide = (out / "n-table-2.tex").read_text("utf-8")
    assert all(str(value) in wide for value in range(1000, 1040)) and wide.count(r"\caption") == 1


def test_an_empty_table_is_exported():
    table = Table(pd.DataFrame()).data()
    assert write_latex({"t": table})["t"] and write_csv(table).decode("utf-8-sig") == ""


def test_png_is_the_figure_at_print_resolution(out):
    image = Image.open(out / "n-figure-1.png").convert("RGB")
    assert image.size == pytest.approx((6.8 * 300, 2.7 * 300), abs=1)
    assert (0, 0x72, 0xB2) in {colour for _, colour in image.getcolors(10**6)}


@pytest.mark.parametrize("name", ["n.docx", "n-table-1.csv"])
def test_an_export_that_the_user_changed_is_never_replaced(first, out, capsys, name):
    (out / name).write_text("mine")
    before = contents(out)
    assert collinear("study", first[0], "--out", out, "--export", "docx", "csv") == 2
    assert f"overwrite {name}" in capsys.readouterr().err and contents(out) == before


def test_a_later_run_renews_the_exports_but_no_format_that_the_user_works_in(first, out):
    (out / "n-table-1.tex").write_text("mine")
    before = contents(out)
    assert collinear("study", first[0], "-pboth=false", "--out", out) == 0
    after = contents(out)
    assert set(before) - set(after) == {"n-table-2.csv"} and after["n.docx"] != before["n.docx"]
    assert all(after[name] == before[name] for name in before if name.endswith(".tex"))
