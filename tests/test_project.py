"""The project's own rules: layers, packaging, stored notebooks and the manual's examples."""

import ast
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import nbformat
import pytest
import yaml
from helpers import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
# A layer imports only from itself and from those before it.
LAYERS = [
    *("arrays", "errors", "limits", "locations", "options", "terms", "reading", "design", "linalg"),
    *("estimators", "inference", "diagnostics", "resampling", "display", "results", "studies"),
    *("text", "plots", "render", "cli"),
]
PLOTTING = {"matplotlib", "seaborn"}
BANNED = dict.fromkeys(LAYERS[: LAYERS.index("display")], PLOTTING) | {
    "reading": PLOTTING | {"scipy", "statsmodels"},
    "design": PLOTTING | {"scipy", "statsmodels"},
    "linalg": PLOTTING | {"pandas", "reading", "design"},
    "estimators": PLOTTING | {"pandas", "reading", "design"},
    "render": {*LAYERS[LAYERS.index("reading") : LAYERS.index("display")], "results", "studies"},
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (
                (prefix + a.name).removeprefix("collinear_utils.").split(".")[0] for a in node.names
            )


def test_layers_point_one_way():
    package = ROOT / "collinear_utils"
    for path in set(package.rglob("*.py")) - {package / "__init__.py"}:
        layer = path.relative_to(package).parts[0].removesuffix(".py")
        forbidden = set(LAYERS[LAYERS.index(layer) + 1 :]) | BANNED.get(layer, set())
        assert not forbidden.intersection(imported(path)), path


def test_fitting_and_help_load_no_plotting_library():
    script = (
        "import sys, collinear_utils as cu, collinear_utils.cli; assert 'numpy' not in sys.modules;"
        "repr(cu.fit(cu.load_dataset('cement'), 'y', 'ridge')); assert 'matplotlib' not in "
        "sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def name_of(requirement):
    return re.split(r"[\[<>=]", requirement)[0].lower().replace("_", "-")


def test_environment_and_pins_are_in_step_with_pyproject():
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    tools = {f"python{PROJECT['requires-python']}", "make", "pip"}
    assert tools <= set(conda) and set(conda) - tools <= set(PROJECT["dependencies"])
    assert pip == {"pip": ["--editable .[dev]"]}
    pins = {
        name_of(line)
        for line in (ROOT / "constraints.txt").read_text().splitlines()
        if "==" in line
    }
    wanted = PROJECT["dependencies"] + [
        r for extra in PROJECT["optional-dependencies"].values() for r in extra
    ]
    assert {name_of(requirement) for requirement in wanted} - pins == {PROJECT["name"]}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    ignored = shutil.ignore_patterns(".*", "reports", "__pycache__")
    source = shutil.copytree(ROOT, folder / "source", ignore=ignored)
    for private in ("data/private.csv", "notebooks/private.ipynb", "private.txt"):
        (source / private).write_text("secret")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True
    )
    with zipfile.ZipFile(next((source / "dist").glob("*.whl"))) as archive:
        archive.extractall(folder / "site")
        return folder / "site", archive.namelist()


def test_wheel_holds_what_it_should_and_nothing_else(wheel):
    names = wheel[1]
    assert "collinear_utils/py.typed" in names and not [name for name in names if "private" in name]
    assert all(name.startswith("collinear_utils") for name in names)
    assert sum(name.endswith(".ipynb") for name in names) == 9


def test_wheel_runs_away_from_the_checkout(wheel):
    def run(*arguments):
        return subprocess.check_output([sys.executable, *arguments], cwd=wheel[0], text=True)

    where = run(
        "-c",
        "from collinear_utils.reading.datasets import *;"
        "[*map(load_dataset, DATASETS)]; print(DATA)",
    )
    assert where.startswith(str(wheel[0].resolve()))
    assert len(run("-m", "collinear_utils.cli", "init", "copies").splitlines()) == 9


def test_shipped_notebooks_are_stored_without_outputs(wheel):
    for path in wheel[0].rglob("shipped/notebooks/*.ipynb"):
        assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells), path.name


PAGES = [
    path
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if "```python" in path.read_text("utf-8")
]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_examples_in_the_manual_run(path, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {"__name__": __name__}
    for example in re.findall(r"(?s)```python\n(.*?)```", path.read_text("utf-8")):
        exec(example, names)
