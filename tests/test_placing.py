"""Anchors, the lead figure, folded tables and computed titles, in each format."""

import pandas as pd
import pytest
from helpers import collinear, page, pdf_text, write_notebook

import collinear_utils as cu
from collinear_utils.display.table import Table
from collinear_utils.display.table_data import short_view

CELLS = (
    "# A fixed title\n\nSee [the fold](#folded), [the lead](#lead) and [a part](#vifs).",
    "import pandas as pd, collinear_utils as cu\nanswer = cu.Answer()\n"
    "long = pd.DataFrame({'v': range(1000, 1060)}, [f'row{i}x' for i in range(60)])",
    "## VIFs <a id='vifs'></a>",
    "cu.show(cu.panels()[0], 'Drawn first.')\n"
    "cu.show(long, 'Cut.', most_rows=3, always=['row50x'], anchor='cut')\n"
    "cu.show(long + 1000, 'Folded <b>.', folded=True, anchor='folded')\n"
    "cu.show('Last words.', anchor='words')\ncu.show(cu.panels()[0])",
    "from collinear_utils.display.parts import Picture\n"
    "cu.show([Picture(lambda: cu.panels()[0], 'Drawn last.', anchor='lead', lead=True)])\n"
    "answer.headline('The finding.')\nanswer.title('*y* in <a>$b$.csv')",
)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("placing")
    source = write_notebook(folder / "in/n.ipynb", *CELLS)
    assert collinear("build", source.parent, "--out", folder) == 0
    return folder


def test_lead_figure_follows_the_answer_and_is_numbered_first(out):
    html = page(out / "n.html")
    lead = html.select_one(".answer").find_next_sibling()
    assert (lead["id"], lead.get_text()) == ("lead", "Figure 1. Drawn last.")
    text = pdf_text(out / "n.pdf")
    assert text.index("The finding.") < text.index("Figure 1. Drawn last.") < text.index("Contents")
    for shown in text, html.get_text():
        assert "Figure 2. Drawn first." in shown and "Figure 3" not in shown


def test_each_anchor_is_there_once(out):
    html = page(out / "n.html")
    for name in "lead", "vifs", "cut", "folded", "words":
        assert len(html(id=name)) == 1
    assert {"#folded", "#lead", "#vifs"} <= {link["href"] for link in html.p("a")}
    assert not html("mark")


def test_folded_rows_are_all_in_the_fold_and_in_the_appendix(out):
    html = page(out / "n.html")
    short = [row.td.get_text() for row in html.select("#cut > .scroll tbody tr")]
    assert short == ["row0x", "row1x", "row50x"]
    assert len(html.select("#cut details tbody tr")) == len(html.select("#folded tbody tr")) == 60
    body, _, appendix = pdf_text(out / "n.pdf").rpartition("Appendix: tables in full")
    assert "Table 2 is in the appendix. Folded <b>." in body and "3 of 60 rows" in body
    assert "row50x" in body and "row2x" not in body and "2000" not in body
    assert all(f"row{i}x {base + i}" in appendix for i in range(60) for base in (1000, 2000))


def test_computed_title_is_text(out):
    html, title = page(out / "n.html"), "*y* in <a>$b$.csv"
    assert html.title.get_text() == html.h1.get_text() == title
    assert pdf_text(out / "n.pdf").startswith(title)
    assert title in page(out / "index.html").get_text()


def test_short_view_keeps_the_label_of_a_row_that_was_cut():
    index = pd.MultiIndex.from_product([["a", "b"], ["x", "y"]])
    table = Table(pd.DataFrame({"v": range(4)}, index), most_rows=2, always=[("b", "y")])
    cells = [column["cells"] for column in short_view(table.data())["columns"]]
    assert cells == [["a", "b"], ["x", "y"], ["0", "3"]]
    assert repr(table).endswith("(2 of 4 rows)")


def test_an_anchor_that_no_address_could_hold_is_refused():
    with pytest.raises(cu.InputError, match="only letters"):
        cu.show("Words.", anchor='a"b')
