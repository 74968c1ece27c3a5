"""A folder's plan: the order of its index, and worked examples."""

import pytest
from helpers import ROOT, collinear, page, pdf_text, write_notebook

from collinear_utils.render.plan import read_plan

PLAN = """title = "Mine & yours"
about = "What *this* is."

[sections]
First = ["z", "deleted", "worked"]

[examples.worked]
notebook = "a"
parameters = { file = "word.txt", label = "007", sizes = [1, 2], on = true }
"""
PARAMETERS = "file: str = ''\nlabel: str = 'own'\nsizes: list[int] = []\non: bool = False"
HEADLINE = (
    "import collinear_utils as cu\n"
    "cu.Answer().headline(f'{label} {sizes} {on}', file and open(file).read(), '[See](#top).')"
)


def test_examples_are_built_indexed_and_cached_like_notebooks(tmp_path, capsys):
    folder, out = tmp_path / "in", tmp_path / "out"

    def built():
        assert collinear("build", folder, "--out", out) == 0
        return sorted(line.split(":")[0] for line in capsys.readouterr().out.splitlines()[:-1])

    write_notebook(folder / "a.ipynb", "# A", HEADLINE, parameters=PARAMETERS)
    write_notebook(folder / "z.ipynb", "# Z", "1")
    (folder / "word.txt").write_text("read")
    (folder / "index.toml").write_text(PLAN)
    assert collinear("study", folder / "z.ipynb", "--out", out) == 0
    assert not page(out / "z.html").find(href="index.html")
    capsys.readouterr()
    assert built() == ["a", "worked", "z"] and built() == []
    assert "007 [1, 2] True read" in pdf_text(out / "worked.pdf")
    assert "own [] False" in pdf_text(out / "a.pdf")

    index = page(out / "index.html")
    order = [it.a["href"] if it.a else it.get_text() for it in index(["h1", "h2", "h3"])]
    assert order == ["Mine & yours", "First", "z.html", "worked.html", "Other reports", "a.html"]
    assert index.em.get_text() == "this" and index.find(href="worked.html#top")
    for name in "a", "worked", "z":
        links = page(out / f"{name}.html").select(".links a")
        assert [link["href"] for link in links] == ["index.html", f"{name}.pdf"]

    (folder / "index.toml").write_text(PLAN.replace("007", "008").replace("First", "Second"))
    assert built() == ["worked"] and page(out / "index.html").h2.get_text() == "Second"
    (folder / "word.txt").write_text("changed")
    assert built() == ["worked"] and "008 [1, 2] True changed" in page(out / "index.html").text


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("title = ", "not valid TOML"),
        ("titel = 'x'", "titel"),
        ("[examples.b]\nnotebook = 'aa'", "Did you mean 'a'"),
        ("[examples.A]\nnotebook = 'a'", "another report's name"),
        ("[examples.'../b']\nnotebook = 'a'", "only letters"),
        ("[examples.index]\nnotebook = 'a'", "replace the index"),
    ],
)
def test_a_faulty_plan_is_named_and_nothing_is_written(tmp_path, capsys, plan, message):
    write_notebook(tmp_path / "a.ipynb", "1")
    (tmp_path / "index.toml").write_text(plan)
    assert collinear("build", tmp_path, "--out", tmp_path / "out") == 2
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_the_shipped_plan_names_only_reports_that_exist_and_starts_with_your_table():
    jobs, outline = read_plan(ROOT / "notebooks")
    assert [job.name for job in jobs] == [it for _, names in outline["sections"] for it in names]
    assert jobs[0].name == "your_data"
