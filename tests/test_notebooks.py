"""Whatever Jupyter shows of an ordinary notebook, its report shows."""

import base64
import io
import json
import unicodedata
from dataclasses import replace
from pathlib import Path

import nbformat
import pypdf
import pytest
import typst
from bs4 import BeautifulSoup
from helpers import collinear, page, pdf_text, write_notebook
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat import v4
from PIL import Image

import collinear_utils as cu
from collinear_utils.display.markup import code
from collinear_utils.display.table import Table
from collinear_utils.render.document import Tabular, markdown_element, read_document
from collinear_utils.render.html import write_html
from collinear_utils.render.maths import Formula, as_mathml, as_typst
from collinear_utils.render.pdf import write_pdf
from collinear_utils.render.prose import Editor


def test_figures_that_follow_ours_still_appear(tmp_path):
    source = write_notebook(
        tmp_path / "n.ipynb",
        "import collinear_utils as cu\n"
        "cu.show(cu.diagnose(cu.load_dataset('cement'), 'y').plot_vif(), 'Ours.')",
        "import seaborn as sns\nsns.histplot([1, 2, 2]);",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    )
    assert collinear("study", source, "--out", tmp_path / "out") == 0
    assert len(page(tmp_path / "out/n.html")("img")) == 3
    assert sum(len(p.images) for p in pypdf.PdfReader(tmp_path / "out/n.pdf").pages) == 2


def png(colour):
    Image.new("RGB", (40, 20), colour).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


@pytest.fixture
def render(tmp_path):
    """One Markdown cell as a page, a PDF and the warnings, with no kernel."""

    def both(markdown, outputs=(), **options):
        cells = [v4.new_markdown_cell(markdown, **options)]
        cells += [
            v4.new_code_cell("pass", outputs=[v4.new_output("display_data", o)]) for o in outputs
        ]
        document = read_document(v4.new_notebook(cells=cells), "n", tmp_path)
        pdf, warnings = write_pdf(document)
        html = BeautifulSoup(write_html(document), "html.parser").main
        html.footer.decompose()
        for source in html.select("annotation, details.code"):
            source.decompose()
        first = pypdf.PdfReader(io.BytesIO(pdf)).pages[0]
        return html, first, document.warnings + warnings

    return both


def letters(text):
    """Without spaces, and with the letters of formulas as plain ones."""
    return "".join(unicodedata.normalize("NFKC", text).split())


@pytest.mark.parametrize(
    ("markdown", "element", "reads"),
    [
        ("\\begin{align}\na &= b \\\\\nc &= d\n\\end{align}", "mtable", "a=bc=d"),
        ("so $ R^2 $ is", "msup", "R2"),
        ("Then\n$$\na\n+ b\n=\nc\n$$\nholds", "math[display=block]", "a+b=c"),
        ("- one\n  $$\n  a\n  + b\n  $$", "li math", "a+b"),
        (r"${\rm x} y$", "[mathvariant=normal]", "xy"),
        (r"${\bf X} y$", "[mathvariant=bold]", "Xy"),
        (r"$${a + 1 \over b}$$", "mfrac", "a+1b"),
        (r"$$x = y \tag{3.1} \label{e}$$ by $\eqref{e}$", "mtext", "x=y(3.1)by(3.1)"),
        (r"\begin{align} a \tag{1} &= b \\[2mm] c \notag \end{align}", "mtable", "(1)"),
        (r"$A \otimes B \cap C \bigcap_i D$", "math", "A⊗B∩C⋂"),
        (r"$\def\twice#1{2#1} \newcommand{\N}{q}$ then $\twice{\N}$", "math", "2q"),
        (r"$\left\| a \right\| + \|b\|_2$", "msub", "+"),
        (r"$\widehat{ab} = c$", "mover", "=c"),
        ("| p |\n|---|\n| $P(A|B)$ |", "td math", "P(A|B)"),
        ("<div>\nSee $a < b$ and <code>$c$</code>\n</div>", "div math", "a<band$c$"),
        ("`$a$` and \\$5 or \\$6, $b$", "math", "$a$and$5or$6"),
    ],
)
def test_maths(render, markdown, element, reads):
    html, pdf, warnings = render(markdown)
    assert not warnings and html.select(element) and len(html("li")) == markdown.startswith("-")
    for text in html.get_text(), pdf.extract_text():
        assert reads in letters(text) and "\\" not in text and "rgb" not in text


def test_a_norms_bars_are_not_a_relation_in_the_pdf(render):
    assert "‖b‖" in letters(render(r"$$\|b\|_2^2$$")[1].extract_text())


def test_every_sign_that_pandoc_reads_reaches_the_pdf():
    from matplotlib._mathtext_data import tex2uni

    formulas = [Formula("", rf"a \{name} b", False) for name in tex2uni if name.isalpha()]
    pairs = zip(formulas, as_mathml(formulas), strict=True)
    known = [replace(formula, mathml=mathml) for formula, mathml in pairs if mathml]
    assert len(known) > 400 and typst.compile("\n\n".join(as_typst(known)).encode())


AWKWARD = [
    "$",
    "$$",
    "`",
    "\\",
    "\\\\(",
    "\\\\)",
    "*",
    "|",
    " ",
    "a",
    "<b>",
    "&amp;",
    "'",
    "#",
    "1.",
]
AWKWARD += [r"\begin{a}", r"\end{a}", "](attachment:a b)"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(AWKWARD), max_size=6).map(lambda it: f"x{''.join(it)}x"))
def test_a_users_name_stays_text_in_markdown(name):
    span = code(name)
    markdown = f"**Of {span}** and $y$.\n\n- {span}, $z$\n- **T.** {span}\n\n## {span}"
    html = markdown_element(markdown, Editor(Path())).html
    assert [each.get_text() for each in html("code")] == [name] * 4
    assert [len(html(tag)) for tag in ("li", "strong", "h2", "tex-math", "b")] == [2, 2, 1, 2, 0]


def test_an_output_that_is_a_whole_page_displaces_nothing(render):
    whole = "<!DOCTYPE html><html><head><title>T</title></head><body><main>Inside.</main></body>"
    html, pdf, warnings = render("Outside.", [{"text/html": whole}])
    for text in html.get_text(), pdf.extract_text():
        assert "Outside.Inside." in letters(text) and not warnings


def test_links_reach_headings_however_they_are_spelt(render):
    html, pdf, warnings = render(
        "# Title\n\n[a](#Is-it-Good?) [b](#is-it-good) [c](#Gr%C3%B6%C3%9Fe) [d](#mine) [e](#Title)"
        " [f](#Box)"
        "\n\n## Is it Good?\n\n## Größe\n\n<a name='mine'></a>Here.\n\n<div id='Box'>There.</div>"
    )
    reached = [html.find(id=link["href"][1:]).name for link in html.find("p")("a")]
    assert reached == ["h2", "h2", "h2", "a", "h1", "div"] and not warnings
    assert sum("/Dest" in link.get_object() for link in pdf["/Annots"]) == 6 + 2  # and contents


def test_html_and_pictures_in_markdown_reach_both_formats(render, tmp_path):
    (tmp_path / "my file.png").write_bytes(png("red"))
    pasted = {"Screen Shot (1).png": {"image/png": base64.b64encode(png("blue")).decode()}}
    html, pdf, warnings = render(
        "![a](attachment:Screen Shot (1).png) ![b](attachment:Screen%20Shot%20(1).png)\n\n"
        "<table><tr><th colspan=2>Wide</th></tr><tr><td>left</td>"
        "<td><img src='my file.png' width=30></td></tr></table>\n\nten<sup>raised</sup>",
        attachments=pasted,
    )
    assert not warnings and [image["src"][:14] for image in html("img")] == ["data:image/png"] * 3
    assert {each.image.getpixel((0, 0)) for each in pdf.images} == {(255, 0, 0), (0, 0, 255)}
    assert "Wideleft" in letters(pdf.extract_text())
    assert "tenraised" in letters(pdf.extract_text()) and html.sup


@pytest.mark.parametrize(
    ("markdown", "outputs", "named"),
    [
        (r"$\nosuch{1}$", [], r"\nosuch{1}"),
        (r"$\eqref{absent}$", [], "absent"),
        ("$a^{$", [], "a^{"),
        ("![](absent.png)", [], "absent.png"),
        ("![](attachment:absent.png)", [], "absent.png"),
        ("![](secret.txt)", [], "secret.txt"),
        ("[there](#nowhere)", [], "#nowhere"),
        ("<video src='a.mp4'></video>", [], "video"),
        ("", [{"text/html": "<div id='plot'></div><script>draw()</script>"}], "JavaScript"),
    ],
)
def test_what_cannot_be_shown_leaves_a_mark_and_a_warning(
    render, tmp_path, markdown, outputs, named
):
    (tmp_path / "secret.txt").write_text("not a picture")
    html, pdf, (warning,) = render(f"Before.\n\n{markdown}\n\nAfter $x$.", outputs)
    assert named in warning and named in html.mark.get_text() and html.math
    assert all(word in letters(pdf.extract_text()) for word in (named, "Before.", "Afterx."))


def test_what_only_the_pdf_cannot_show_costs_nothing_else(render):
    html, pdf, (warning,) = render("## Here\n\n[Go](#Here) $x$.", [{"image/svg+xml": "<svg"}])
    assert "PDF could not show a figure" in warning and html.img and not html.mark
    assert "Gox.[ThePDFcouldnotshowafigure.]" in letters(pdf.extract_text())


def test_the_command_warns_and_still_publishes(tmp_path, capsys):
    source = write_notebook(tmp_path / "in/n.ipynb", "# Title\n\n$\\nosuch$")
    assert collinear("build", source.parent, "--out", tmp_path) == 0
    assert "warning: Could not show the formula: \\nosuch" in capsys.readouterr().out
    assert page(tmp_path / "n.html").mark


def test_our_tables_reach_the_writers_as_data(tmp_path):
    data = cu.load_dataset("cement")
    cells = []
    for item in Table(data.head(2) / 7, "Sevenths."), cu.fit(data, "y"):
        bundle, metadata = item._repr_mimebundle_()
        bundle["text/html"] = "<p>Not to be read.</p>"
        output = v4.new_output("display_data", bundle, metadata=json.loads(json.dumps(metadata)))
        cells.append(v4.new_code_cell("pass", outputs=[output]))
    document = read_document(v4.new_notebook(cells=cells), "n", tmp_path)
    sevenths, _ = (each.table for each in document.elements if isinstance(each, Tabular))
    assert sevenths["columns"][1]["values"] == [26 / 7, 29 / 7]
    (tmp_path / "n.pdf").write_bytes(write_pdf(document)[0])
    for text in write_html(document).decode(), pdf_text(tmp_path / "n.pdf"):
        assert all(shown in text for shown in ("Sevenths.", "3.71", "62.4"))
        assert "Not to be read" not in text


def test_findings_are_gathered_once_in_each_format(tmp_path):
    source = write_notebook(
        tmp_path / "n.ipynb",
        "import collinear_utils as cu\nanswer = cu.Answer()",
        "answer.headline('Dra' + 'ft.')\nanswer.add('Topic', 'Sec' + 'ond.')",
        "answer.headline('Fir' + 'st.')",
    )
    assert collinear("study", source, "--out", tmp_path / "out") == 0
    assert (
        letters(page(tmp_path / "out/n.html").find(class_="answer").text) == "First.Topic.Second."
    )
    text = pdf_text(tmp_path / "out/n.pdf")
    assert (text.count("First."), text.count("Second."), text.count("Draft.")) == (1, 1, 0)
    (box,) = nbformat.read(tmp_path / "out/n.ipynb", 4).cells[0].outputs
    assert box.data["text/markdown"] == "First.\n\n- **Topic.** Second."
