"""Anchors, the lead figure, folded tables captions, labels and computed titles, in each format."""

import base64
import io
import re

import numpy as np
import pandas as pd
import pypdf
import pytest
import typst
from bs4 import BeautifulSoup
from helpers import collinear, page, pdf_text, write_notebook
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import collinear_utils as cu
from collinear_utils.display.markup import plot_labels
from collinear_utils.display.plots.style import as_svg
from collinear_utils.display.table import Table
from collinear_utils.display.table_data import short_view
from collinear_utils.render import fonts
from collinear_utils.render.document import Document, Prose, Tabular
from collinear_utils.render.pdf import write_pdf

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
    assert {"#folded", "#lead", "#vifs"} <= {link["href"] for link in html.select("main > p a")}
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


def test_the_thumbnail_is_the_lead_figure(out):
    lead = page(out / "n.html").select_one("#lead img")["src"]
    assert page(out / "index.html").select_one(".thumbnail img")["src"] == lead


@given(st.lists(st.text("ab_ 世…$", max_size=40), max_size=8), st.text("ab_世", max_size=40))
def test_shortened_labels_stay_distinct(middles, around):
    names = [f"{around}{middle}{around}" for middle in middles]
    labels = plot_labels(names, 12)
    assert len(set(zip(names, labels, strict=True))) == len(set(labels)) == len(set(names))


def test_a_shortened_label_keeps_the_word_that_tells_it_apart():
    rooms = "kitchen", "heating", "laundry"
    labels = plot_labels([f"average_monthly_{room}_use_in_kilowatt_hours" for room in rooms], 20)
    assert all(room in it and len(it) <= 20 for room, it in zip(rooms, labels, strict=True))


def test_a_character_that_no_font_has_is_a_warning_and_stays_text(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(fonts, "fonts", lambda: typst.Fonts(include_system_fonts=False))
    cell = "import collinear_utils as cu\nax, = cu.panels()\nax.set_xlabel('身高 σ−1')\ncu.show(ax)"
    assert collinear("study", write_notebook(tmp_path / "in/n.ipynb", cell), "--out", tmp_path) == 0
    assert "characters such as 身 高, so" in capsys.readouterr().err
    image = base64.b64decode(page(tmp_path / "n.html").img["src"].partition(",")[2])
    assert ">身高 σ−1</text>" in image.decode()


@pytest.mark.parametrize(
    ("formula", "name", "as_text"),
    [("$10^2$", "x", True), (r"$\sum_i x$", "x", False), (r"$\sum_i x$", "\U00013000", True)],
)
def test_only_a_formula_that_needs_symbol_fonts_is_drawn_as_outlines(formula, name, as_text):
    figure = Figure()
    figure.subplots().set(xlabel=formula, ylabel=name)
    assert ("</text>" in as_svg(figure, None)) == as_text


def test_no_page_of_a_pdf_ends_with_a_tables_caption():
    tables = [
        Tabular(Table(pd.DataFrame({"v": range(rows)}), "Caption.").data(), label="Table")
        for rows in np.random.default_rng(0).integers(1, 60, 120)
    ]
    footer = Prose(BeautifulSoup("End", "html.parser"), "footer")
    pages = pypdf.PdfReader(
        io.BytesIO(write_pdf(Document("T", None, "", [*tables, footer], []))[0])
    )
    texts = [" ".join(each.extract_text().split()) for each in pages.pages]
    assert sum(len(re.findall(r"Caption\. V 0\b", text)) for text in texts) == len(tables)


def test_an_anchor_that_no_address_could_hold_is_refused():
    with pytest.raises(cu.InputError, match="only letters"):
        cu.show("Words.", anchor='a"b')
