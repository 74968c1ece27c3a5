"""Running notebooks and writing reports, through the command."""

import json
import os
import signal
import subprocess
import sys
import time

import nbformat
import numpy as np
import psutil
import pypdf
import pytest
from helpers import ROOT, collinear, contents, page, pdf_text, table, write_notebook

import collinear_utils as cu
from collinear_utils.render.parameters import Parameter, assign, checked

COMMAND = [sys.executable, "-m", "collinear_utils.cli"]
HOSTILE = [
    "<script>alert(1)</script>",
    "cost_$_in_$",
    "#a @x a|b",
    "=1+1",
    "2020",
    'say "hi" it\'s',
    "tick`s ``` \\n",
    "two\nlines",
    "*bold* _x_ {y} [z](u)",
    "الطول",
    "身高",
]


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private") / "it's a {folder} $HOME"
    folder.mkdir()
    data = table(70, len(HOSTILE), rho=0.95).set_axis([*HOSTILE, "007"], axis=1)
    data["<b>kind</b>"] = ["<img src=x onerror=alert(1)>", "#set page()"] * 35
    data.to_csv(folder / 'my "data".csv', index=False)
    arguments = {"DATA": folder / 'my "data".csv', "TARGET": "007", "OUT": folder / "out"}
    ready = ["RUN=" + f"{sys.executable} -m", "READY="]
    subprocess.run(
        ["make", "-C", ROOT, "report", *ready, *(f"{k}={v}" for k, v in arguments.items())],
        check=True,
    )
    return folder / "out", data


def test_names_stay_text(hostile):
    html = page(hostile[0] / "report.html")
    cells = {cell.get_text() for cell in html("td")}
    assert {name.replace("\n", " ") for name in HOSTILE} <= cells
    assert not any("alert" in script.get_text() for script in html("script"))
    assert all(image["src"].startswith("data:") for image in html("img"))
    assert len(html("math")) == 1
    text = pdf_text(hostile[0] / "report.pdf")
    assert all(name in text for name in HOSTILE[:6])


def test_shared_files_hold_no_path(hostile):
    out = hostile[0]
    for text in (out / "report.html").read_text("utf-8"), pdf_text(out / "report.pdf"):
        assert not any(part in text for part in ("{folder}", "private", str(ROOT), sys.prefix))
    assert str(out.parent) not in (out / "report.ipynb").read_text("utf-8")


def test_results_and_refit_code(hostile, monkeypatch):
    out, data = hostile
    results = json.loads((out / "results.json").read_text("utf-8"), parse_constant=pytest.fail)
    assert (results["schema_version"], results["rows_used"], results["response"]) == (1, 70, "007")
    assert results["vif"] == pytest.approx(cu.diagnose(data, "007").vif.to_dict())
    monkeypatch.chdir(out.parent)
    names = {}
    exec(
        next(
            p.get_text()
            for p in page(out / "report.html")("pre")
            if "model = cu.fit" in p.get_text() and not p.find_parent("details")
        ),
        names,
    )
    assert names["model"].coef.to_dict() == pytest.approx(results["model"]["coef"])


def test_report_notebook_reruns_in_place(hostile, tmp_path):
    assert collinear("study", hostile[0] / "report.ipynb", "--out", tmp_path) == 0
    assert (tmp_path / "results.json").read_text() == (hostile[0] / "results.json").read_text()


@pytest.mark.parametrize(
    ("shape", "options"), [((12, 70), ["--ordered"]), ((150, 40), ["--keep", "x1"])]
)
def test_many_predictors(tmp_path, shape, options):
    table(*shape, noise=0.01).assign(y=lambda d: d["y"] + d.iloc[:, :-1].sum(axis=1)).to_csv(
        tmp_path / "t.csv"
    )
    assert (
        collinear("report", tmp_path / "t.csv", "--target", "y", *options, "--out", tmp_path) == 0
    )
    unfolded = page(tmp_path / "report.html").select("table:not(.fold *)")
    assert max(len(each("tr")) for each in unfolded) <= 31


def test_label_response_gets_only_the_sections_that_apply(tmp_path):
    table().assign(y=[*"abc"] * 20).to_csv(tmp_path / "t.csv")
    assert collinear("report", tmp_path / "t.csv", "--target", "y", "--out", tmp_path) == 0
    headings = [heading.text.split()[0] for heading in page(tmp_path / "report.html")("h2")]
    assert headings == ["What", "Which", "Methods,"] and not (tmp_path / "model.json").exists()


def test_own_notebook_renders_in_both_formats(tmp_path):
    source = write_notebook(
        tmp_path / "my own.ipynb",
        "# My study\n\n## Maths\n\n$$\\begin{aligned} a &= b \\\\ c &= d \\end{aligned}$$\n\n| p | "
        "q |\n|---|---|\n| 1 | 2 |",
        "import warnings, numpy as np, pandas as pd\nwarnings.warn('careful')\nprint('label', "
        "repr(label), n + 1)",
        "pd.DataFrame(np.arange(80 * 25).reshape(80, 25) + 10000).add_prefix('column')",
        "pd.DataFrame({'g': list('aab'), 'h': list('xyz'), 'v': [1, 2, 3]}).groupby(['g', "
        "'h']).agg(['min', 'max'])",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2])",
        parameters="label: str = 'a'\nn: int | None = None",
    )
    assert (
        collinear("study", source, "-p", "label=007", "-p", "n=4", "--out", tmp_path / "out") == 0
    )
    html, text = page(tmp_path / "out/my own.html"), pdf_text(tmp_path / "out/my own.pdf")
    for shown in html.get_text(), text:
        assert "label '007' 5" in shown and "UserWarning" not in shown and "Line2D" not in shown
        assert all(str(value) in shown for value in range(10000, 12000, 7))
    assert html.find("mtable") and len(html("img")) == 1
    assert sum(len(p.images) for p in pypdf.PdfReader(tmp_path / "out/my own.pdf").pages) == 1


@pytest.mark.parametrize(
    ("annotation", "text", "value"),
    [
        ("str", "2020", "2020"),
        ("bool", "false", False),
        ("float | None", "None", None),
        ("list[int]", "25, 50", [25, 50]),
        ("list[int]", "25", [25]),
        ("list[str]", "2020,b", ["2020", "b"]),
        ("list[list[float]]", "[[1, -1]]", [[1, -1]]),
    ],
)
def test_parameter_types(annotation, text, value):
    assert checked({"p": text}, {"p": Parameter(annotation, None)}) == {"p": value}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["study", "bostn"], "Did you mean 'boston'"),
        (["study", "boston", "-p", "sede=1"], "Did you mean 'seed'"),
        (["study", "boston", "-p", "seed=1.5"], "must be int"),
        (["study", "sample_size", "-p", "sigma=nan"], "must be float"),
        (["study", "boston", "-p", "seed"], "KEY=VALUE"),
        (["report", ""], "Name a file"),
        (["study", "boston", "--as", "../up"], "only letters"),
        (
            ["report", "t.csv", "--target", "y", "--formula", "salary ~ y"],
            "start with its response",
        ),
        (["report", "absent.csv", "--target", "y"], "no file"),
        (["report", ROOT / "data/cement.csv", "--target", "yy"], "Did you mean 'y'"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(tmp_path, capsys, arguments, message):
    assert collinear(*arguments, "--out", tmp_path / "out") == 2
    error = capsys.readouterr().err
    assert message in error and "Traceback" not in error and not (tmp_path / "out").exists()


def test_diagnose_command(capsys):
    assert (
        collinear("diagnose", ROOT / "tests/data/hard/dummy_trap.csv", "--target", "Y", "--json")
        == 0
    )
    results = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert results["vif"]["x1"] == "inf" and np.isfinite(results["vif"]["x4"])
    assert collinear("diagnose", ROOT / "tests/data/hard/dummy_trap.csv", "--formula", "y ~ .") == 0
    assert "dummy trap" in capsys.readouterr().out


def test_input_is_never_overwritten(tmp_path, capsys):
    table().to_csv(tmp_path / "report.html")
    before = contents(tmp_path)
    assert collinear("report", tmp_path / "report.html", "--target", "y", "--out", tmp_path) == 2
    assert contents(tmp_path) == before and "own input" in capsys.readouterr().err


@pytest.fixture
def built(tmp_path):
    source = write_notebook(tmp_path / "notebooks/small.ipynb", "# Small", "print('first')")
    assert collinear("build", source.parent, "--out", tmp_path / "out") == 0
    return source, tmp_path / "out"


@pytest.mark.parametrize(
    ("cell", "status", "said"),
    [
        ("a = 1\nb = a / 0", 1, "--> b = a / 0"),
        ("import sys; sys.exit(0)", 1, "sys.exit(0)"),
        ("import os; os._exit(1)", 1, "os._exit(1)"),
        ("import collinear_utils as cu\ncu.load_dataset('nil')", 2, "--> cu.load_dataset"),
    ],
)
def test_failure_names_its_cell_and_leaves_the_previous_report(built, capsys, cell, status, said):
    source, out = built
    before = contents(out)
    write_notebook(source, "# Small", "1", "# Second part", cell, "print('last')")
    assert collinear("study", source, "--out", out) == status
    error = capsys.readouterr().err
    assert "In cell 4 of 5, under 'Second part'" in error and said in error
    assert contents(out) == before


@pytest.mark.parametrize(
    ("command", "how", "when"),
    [
        *(("study", how, "running") for how in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)),
        ("study", signal.SIGTERM, "starting"),
        ("build", signal.SIGTERM, "running"),
    ],
)
def test_interrupt_leaves_the_previous_report_and_no_kernel(built, command, how, when):
    source, out = built
    before, marker = contents(out), source.with_name("running")
    write_notebook(source, "# Small", "import os, time\nos.mkdir('running')\ntime.sleep(1000)")
    process = psutil.Popen(
        [*COMMAND, command, source if command == "study" else source.parent, "--out", out],
        stderr=subprocess.PIPE,
        text=True,
    )
    while not (marker.exists() if when == "running" else process.children()):
        assert process.poll() is None
        time.sleep(0.02)
    started = process.children(recursive=True)
    process.send_signal(how)
    error = process.communicate(timeout=120)[1]
    assert process.returncode != 0 and contents(out) == before
    assert how == signal.SIGKILL or error == "collinear: interrupted\n"
    _, alive = psutil.wait_procs(started, timeout=10)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


@pytest.mark.skipif(os.name != "posix", reason="signals go to one thread only on POSIX")
@pytest.mark.parametrize("command", ["study", "build"])
def test_interrupt_that_reaches_another_thread_stops_the_command(built, command):
    source, out = built
    write_notebook(source, "# Small", "import os, time\nos.mkdir('running')\ntime.sleep(1000)")
    script = f"""
import os, signal, sys, threading, time
from collinear_utils.cli import main

def interrupt():
    while not os.path.exists({str(source.with_name("running"))!r}):
        time.sleep(0.02)
    signal.pthread_kill(threading.get_ident(), signal.SIGTERM)

threading.Thread(target=interrupt, daemon=True).start()
sys.exit(main())
"""
    arguments = command, source if command == "study" else source.parent, "--out", out
    assert subprocess.run([sys.executable, "-c", script, *arguments], timeout=120).returncode == 130


def test_lapacks_complaint_stays_off_the_page(built):
    source, out = built
    complaint = " ** On entry to DLASCL parameter number  4 had an illegal value"
    write_notebook(source, "# Small", f"print({complaint!r})", "print('On entry to the hall')")
    assert collinear("study", source, "--out", out) == 0
    cells = nbformat.read(out / source.name, 4).cells
    assert [len(cell.outputs) for cell in cells[-2:]] == [0, 1]


def run(*arguments, **environment):
    environment = os.environ | {name: str(value) for name, value in environment.items()}
    done = subprocess.run(arguments, env=environment, capture_output=True)
    assert done.returncode == 0 and not done.stderr, done.stderr.decode(errors="replace")
    return done.stdout


def test_long_temporary_folder_and_a_narrow_output_encoding(tmp_path):
    (long := tmp_path / ("long" * 40)).mkdir()
    write_notebook(tmp_path / "in/身高.ipynb", "print('ran')")
    arguments = "build", tmp_path / "in", "--out", tmp_path / "out"
    said = run(*COMMAND, *arguments, TMPDIR=long, PYTHONIOENCODING="cp1252")
    assert rb"\u8eab\u9ad8: built" in said and "ran" in pdf_text(tmp_path / "out/身高.pdf")


def test_a_narrow_output_encoding_keeps_minus_signs():
    script = "import collinear_utils as cu; print(cu.fit(cu.load_dataset('cement'), 'y'))"
    assert b"-0.144" in run(sys.executable, "-c", script, PYTHONIOENCODING="cp1252")
    arguments = "diagnose", ROOT / "tests/data/hard/dummy_trap.csv", "--target", "y"
    assert b" inf" in run(*COMMAND, *arguments, PYTHONIOENCODING="cp1252")


def test_kernels_compile_with_nowhere_to_cache_them(tmp_path):
    # A file where each folder should be stops even an administrator.
    (blocked := tmp_path / "__pycache__").touch()
    (tmp_path / "doubling.py").write_text(
        "from collinear_utils.linalg.compiled import kernel\nprint(kernel(lambda x: 2 * x)(21))"
    )
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], blocked)
    assert run(sys.executable, tmp_path / "doubling.py", **folders).strip() == b"42"


def test_values_are_written_into_the_parameters_cell():
    source = "é: str = 'ü'; a = 1  # one\nb: list[int] = [\n    1,\n]  # many\nc = a + 1"
    cell = nbformat.v4.new_code_cell(source, metadata={"tags": ["parameters"]})
    assign(nbformat.v4.new_notebook(cells=[cell]), {"é": "it's\n", "a": 5, "b": [2, 3]})
    assert cell.source == (
        'é: str = "it\'s\\n"; a = 5  # one\nb: list[int] = [2, 3]  # many\nc = a + 1'
    )


def test_only_changed_notebooks_are_rebuilt(built, capsys):
    source, out = built
    capsys.readouterr()
    write_notebook(
        source.with_name("other one.ipynb"),
        "# Other",
        "import collinear_utils as cu\ncu.Answer().headline('It works.')",
    )
    assert collinear("build", source.parent, "--out", out) == 0
    assert capsys.readouterr().out.splitlines()[:-1] == ["other one: built"]
    index = page(out / "index.html")
    assert "It works." in index.get_text() and index.find(href="other%20one.pdf")
    write_notebook(source, "# Small", "print('second')")
    assert collinear("build", source.parent, "--out", out) == 0
    assert capsys.readouterr().out.splitlines()[:-1] == ["small: built"]


def test_edited_notebook_is_kept_even_by_two_runs_at_once(built):
    source, out = built
    notebook = nbformat.read(out / "small.ipynb", 4)
    notebook.cells[1].source = "print('my edit')"
    nbformat.write(notebook, out / "small.ipynb")
    runs = [subprocess.Popen([*COMMAND, "study", source, "--out", out]) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert "my edit" in (out / "small.ipynb").read_text() and "first" in pdf_text(out / "small.pdf")
    assert {p.name for p in out.glob("small*")} == {
        "small.html",
        "small.pdf",
        "small.ipynb",
        "small.new.ipynb",
    }


BARS = """import sys, warnings
from tqdm import tqdm as plain
from tqdm.auto import tqdm
print("This takes about", 2 + 1, "minutes.", file=sys.stderr)
warnings.warn("care" + "ful")
for _ in tqdm(range(2), "out" + "er", disable=None):
    list(plain(range(2), "inn" + "er", file=sys.stdout))
_ = list(plain(range(2), "lat" + "er"))"""


@pytest.mark.parametrize("terminal", [False, True])
def test_one_bar_in_a_terminal_none_in_a_log_or_a_report(tmp_path, capsys, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert collinear("study", write_notebook(tmp_path / "in/n.ipynb", BARS), "--out", tmp_path) == 0
    said = capsys.readouterr().err
    if terminal:
        assert "3 minutes" in said and "outer" in said and "later" in said and "inner" not in said
    else:
        assert said == "This takes about 3 minutes.\n"
    assert nbformat.read(tmp_path / "n.ipynb", 4).cells[0].outputs == []


def test_a_missing_response_is_passed_on_as_none(tmp_path, monkeypatch):
    parameters = "file: str = ''\ntarget: str | None = 'y'"
    write_notebook(tmp_path / "your_data.ipynb", "# T", "print([target])", parameters=parameters)
    monkeypatch.setattr("collinear_utils.render.report.NOTEBOOKS", tmp_path)
    for target in [], ["--target="]:
        assert collinear("report", ROOT / "data/cement.csv", *target, "--out", tmp_path) == 0
        assert "[None]" in pdf_text(tmp_path / "report.pdf")


def test_init_keeps_what_is_there(tmp_path):
    (tmp_path / "boston.ipynb").write_text("mine")
    assert collinear("init", tmp_path) == 0
    assert (tmp_path / "boston.ipynb").read_text() == "mine" and (
        tmp_path / "your_data.ipynb"
    ).exists()
