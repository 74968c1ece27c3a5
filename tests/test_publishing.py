"""The output folder: what is replaced, what is kept, and what counts as out of date."""

import json
import os
import shutil
from pathlib import Path

import nbformat
import pandas as pd
import pytest
import typst
from helpers import ROOT, collinear, contents, page, pdf_text, write_notebook

from collinear_utils.render import site
from collinear_utils.render.publish import LEDGER, is_ours, locked, publish
from collinear_utils.render.report import is_current

RECORDS = "import collinear_utils as cu\ncu.record(results={'a': 1})"
MUST_NOT_RUN = "open('ran', 'w')"


@pytest.fixture
def earlier(tmp_path):
    """What version 0.1.0 wrote for a three-cell notebook, by `collinear build` and then
    `collinear study report.ipynb -p label=given`."""
    shutil.unpack_archive(ROOT / "tests/release_0_1.zip", tmp_path / "out")
    return tmp_path / "out"


@pytest.mark.parametrize("name", ["report.pdf", "report.html", "results.json"])
def test_users_file_stops_a_report_before_the_table_is_read(tmp_path, capsys, name):
    (tmp_path / name).write_text('{"schema_version": 1}')
    (tmp_path / "empty.csv").touch()
    before = contents(tmp_path)
    assert collinear("report", tmp_path / "empty.csv", "--target", "y", "--out", tmp_path) == 2
    assert f"overwrite {name}" in capsys.readouterr().err and contents(tmp_path) == before


@pytest.mark.parametrize("name", ["index.html", "b.pdf", "b.html", "b.json"])
def test_users_file_stops_a_build_before_any_notebook_runs(tmp_path, capsys, name):
    write_notebook(tmp_path / "in/a.ipynb", MUST_NOT_RUN)
    write_notebook(tmp_path / "in/b.ipynb", MUST_NOT_RUN, RECORDS)
    (tmp_path / name).write_text("mine")
    assert collinear("build", tmp_path / "in", "--out", tmp_path) == 2
    assert f"overwrite {name}" in capsys.readouterr().err
    assert (tmp_path / name).read_text() == "mine" and not (tmp_path / "in/ran").exists()


def test_files_that_a_study_does_not_write_are_no_obstacle(tmp_path):
    mine = dict.fromkeys(["n.json", "index.html", ".lock"], b"mine")
    for name, content in mine.items():
        (tmp_path / name).write_bytes(content)
    source = write_notebook(tmp_path / "n.ipynb", "1")
    mine["n.ipynb"] = source.read_bytes()
    assert collinear("study", source, "--out", tmp_path) == 0
    assert mine.items() <= contents(tmp_path).items()


def test_file_that_appears_during_the_run_is_kept(tmp_path):
    source = write_notebook(tmp_path / "in/n.ipynb", "print('mine', file=open('../n.pdf', 'w'))")
    assert collinear("study", source, "--out", tmp_path) == 2
    assert (tmp_path / "n.pdf").read_text() == "mine\n" and not (tmp_path / "n.html").exists()


def test_first_releases_output_is_replaced_and_its_notebook_has_one_place_to_edit(earlier):
    assert all(map(is_ours, earlier.iterdir()))
    assert collinear("study", earlier / "report.ipynb", "--out", earlier) == 0
    assert [cell.source for cell in nbformat.read(earlier / "report.ipynb", 4).cells][1:-1] == [
        "label: str = 'given'  # a word"
    ]
    assert collinear("study", earlier / "report.ipynb", "-plabel=new", "--out", earlier) == 0
    assert json.loads((earlier / "results.json").read_text())["label"] == "new"
    assert "It is new." in pdf_text(earlier / "report.pdf")
    assert "It is new." in page(earlier / "index.html").get_text()

    # Copied without its hidden files, today's output is still known.
    (earlier / LEDGER).unlink()
    assert all(map(is_ours, earlier.glob("[!.]*")))


def test_users_files_are_told_from_the_first_releases_beside_them(earlier):
    pdf, results = earlier / "report.pdf", earlier / "results.json"
    annotated = pdf.read_bytes() + b"\n9 0 obj<</Type/Annot>>endobj\n%%EOF"
    for content in annotated, typst.compile(b'#set document(title: "My thesis")\nText'):
        pdf.write_bytes(content)
        assert not is_ours(pdf)
    results.write_text(results.read_text().replace("1.5", "2.5"))
    assert not is_ours(results)


def test_our_file_becomes_the_users_once_changed(earlier):
    text = (earlier / "report.html").read_bytes()
    with locked(earlier) as scratch:
        (path,) = publish({"report.html": text}, scratch, {})
    assert is_ours(path)
    path.write_bytes(text.replace(b"</main>", b"<p>My remark.</p></main>"))
    assert not is_ours(path)


@pytest.mark.parametrize("stuck", ["report.html", "report.pdf", "extra.json", "results.json"])
def test_a_file_that_cannot_be_replaced_undoes_the_others(earlier, monkeypatch, stuck):
    replace = Path.replace

    def refusing(path, target):
        if target == earlier / stuck:
            raise PermissionError("open in another program")
        return replace(path, target)

    with locked(earlier):
        pass
    before = contents(earlier)
    monkeypatch.setattr(Path, "replace", refusing)
    files = dict.fromkeys(["report.html", "report.pdf", "extra.json", "results.json"], b"new")
    with pytest.raises(PermissionError), locked(earlier) as scratch:
        publish(files, scratch, {})
    assert contents(earlier) == before


def test_a_report_is_stale_exactly_when_something_that_it_read_changes(tmp_path):
    far, folder, out = tmp_path / "far", tmp_path / "in", tmp_path / "out"
    for made in far / "parts/year=1", far / "many", folder / "sources":
        made.mkdir(parents=True)
    for name in "far/t.csv", "far/many/a.csv", "in/sources/__init__.py", "in/sources/used.py":
        (tmp_path / name).write_text("a = 1\n")
    for name in "t.parquet", "parts/year=1/0.parquet":
        pd.DataFrame({"a": [1]}).to_parquet(far / name)
    source = write_notebook(
        folder / "n.ipynb",
        "from pathlib import Path\nimport pandas as pd, pyarrow.parquet as pq, sources.used\n"
        "far = Path.cwd().parent / 'far'\npd.read_csv(far / 't.csv').to_csv('written.csv')\n"
        "pq.read_table(far / 't.parquet'), pd.read_parquet(far / 'parts')\n"
        "[path.read_text() for path in (far / 'many').glob('*.csv')]",
    )
    assert collinear("study", source, "--out", out) == 0
    for name in "in/unread.csv", "in/other.ipynb", "in/sources/unused.py", "in/written.csv":
        (tmp_path / name).write_text("changed")
    os.utime(far / "t.csv")
    assert is_current(source, out)
    for name in [
        *("far/t.csv", "far/t.parquet", "far/parts/year=1/0.parquet", "far/parts/year=1/1.parquet"),
        *("far/many/new.csv", "in/sources/used.py", "in/n.ipynb", "out/n.pdf"),
    ]:
        path = tmp_path / name
        before = path.read_bytes() if path.exists() else None
        path.write_text("a = 2\n")
        assert not is_current(source, out), name
        path.unlink() if before is None else path.write_bytes(before)
        assert is_current(source, out), name


def test_build_follows_its_data_and_can_be_forced(tmp_path, capsys):
    def built(*options):
        assert collinear("build", tmp_path / "in", "--out", tmp_path / "out", *options) == 0
        return "n: built" in capsys.readouterr().out

    write_notebook(tmp_path / "in/n.ipynb", "print(open('../word.txt').read())")
    (tmp_path / "word.txt").write_text("first")
    assert built() and not built() and built("--force")
    (tmp_path / "word.txt").write_text("second")
    assert built() and "second" in pdf_text(tmp_path / "out/n.pdf")


def test_published_notebook_reruns_with_the_modules_and_data_of_the_original(tmp_path):
    out = tmp_path / "deep/out"
    source = write_notebook(
        tmp_path / "it's here/n.ipynb",
        "# Title",
        "import sources\nprint(sources.WORD, open('beside.txt').read(), open(file).read(), n)",
        parameters="file: str = '../far.txt'\nn: int = 1",
    )
    (source.parent / "sources").mkdir()
    (source.parent / "sources/__init__.py").write_text("WORD = 'module'")
    (source.parent / "beside.txt").write_text("beside")
    (tmp_path / "far.txt").write_text("far")
    assert collinear("study", source, "-pn=2", "--out", out) == 0
    notebook = nbformat.read(out / "n.ipynb", 4)
    notebook.cells[2].source = notebook.cells[2].source.replace("= 2", "= 3")
    nbformat.write(notebook, out / "n.ipynb")
    assert collinear("study", out / "n.ipynb", "--out", out) == 0
    assert "module beside far 3" in pdf_text(out / "n.pdf")
    assert "chdir" not in page(out / "n.html").get_text()
    assert [c.source for c in nbformat.read(out / "n.new.ipynb", 4).cells] == [
        c.source for c in notebook.cells
    ]


def test_a_file_parameter_may_name_a_folder(tmp_path):
    (tmp_path / "parts").mkdir()
    source = write_notebook(tmp_path / "in/n.ipynb", "# T", "file", parameters="file: str = ''")
    assert collinear("study", source, f"-pfile={tmp_path}/parts", "--out", tmp_path / "out") == 0
    assert nbformat.read(tmp_path / "out/n.ipynb", 4).cells[1].source == "file: str = '../parts'"


DOCUMENTS = (
    "import collinear_utils as cu, numpy as np\n"
    "cu.record(documents={'model': {'b': np.array([0.1, 1 / 3])} if fitted else None})"
)


@pytest.mark.parametrize(("name", "file"), [("report", "model.json"), ("n", "n.model.json")])
def test_a_further_document_is_published_like_any_file(tmp_path, capsys, name, file):
    source = write_notebook(
        tmp_path / f"in/{name}.ipynb", "# T", DOCUMENTS, parameters="fitted = 1"
    )
    (path := tmp_path / file).write_text("{}")
    assert collinear("study", source, "--out", tmp_path) == 2 and path.read_text() == "{}"
    assert f"overwrite {file}" in capsys.readouterr().err
    path.unlink()
    assert collinear("study", source, "--out", tmp_path) == 0
    assert json.loads(path.read_text()) == {"b": [0.1, 1 / 3]}
    (tmp_path / LEDGER).rename(tmp_path / "aside")
    assert is_ours(path)
    (tmp_path / "aside").rename(tmp_path / LEDGER)
    # A model must not outlive the report that it came with.
    assert collinear("study", source, "-pfitted=0", "--out", tmp_path) == 0 and not path.exists()


def test_init_copies_the_sources_but_over_no_file(tmp_path, monkeypatch):
    shipped, mine = tmp_path / "shipped", tmp_path / "mine"
    names = [
        "a.ipynb",
        "index.toml",
        "sources/__init__.py",
        "sources/data/t.csv",
        "sources/kept.py",
    ]
    for name in [*names, "sources/__pycache__/kept.pyc", "sources/.ipynb_checkpoints/x.py"]:
        (shipped / name).parent.mkdir(parents=True, exist_ok=True)
        (shipped / name).write_text("shipped")
    (mine / "sources").mkdir(parents=True)
    (mine / "sources/kept.py").write_text("mine")
    monkeypatch.setattr(site, "NOTEBOOKS", shipped)
    assert collinear("init", mine) == 0
    found = {p.relative_to(mine).as_posix(): p.read_text() for p in mine.rglob("*.*")}
    assert found == dict.fromkeys(names, "shipped") | {"sources/kept.py": "mine"}
