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

import collinear_utils as cu
from collinear_utils.reading.options import ReadOptions
from collinear_utils.render.parameters import declared

SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT = SETTINGS["project"]
SHIPPED = SETTINGS["tool"]["hatch"]["build"]["include"]
NOTEBOOKS = [ROOT / name[1:] for name in SHIPPED if name.endswith(".ipynb")]
SOURCES = ROOT / "notebooks/sources"
# A layer imports only from itself and from those before it.
LAYERS = [
    *(
        "arrays",
        "errors",
        "limits",
        "locations",
        "options",
        "terms",
        "sample",
        "reading",
        "design",
        "linalg",
    ),
    *("estimators", "inference", "diagnostics", "resampling", "display", "results"),
    *("text", "plots", "render", "cli"),
]
PLOTTING = {"matplotlib", "seaborn"}
BANNED = dict.fromkeys(LAYERS[: LAYERS.index("display")], PLOTTING) | {
    "reading": PLOTTING | {"scipy", "statsmodels"},
    "design": PLOTTING | {"scipy", "statsmodels"},
    "linalg": PLOTTING | {"pandas", "reading", "design"},
    "estimators": PLOTTING | {"pandas", "reading", "design"},
    "render": {*LAYERS[LAYERS.index("reading") : LAYERS.index("display")], "results"},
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


MODULES = {module.__name__: module.__all__ for module in (cu, cu.text, cu.plots)}
PUBLIC = {*MODULES, *(f"{module}.{name}" for module, names in MODULES.items() for name in names)}


def private_names(code):
    """What `code` takes from the package beyond its public names, and every private attribute."""
    nodes, aliases, used = list(ast.walk(ast.parse(code))), {}, set()
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            aliases |= {each.asname or each.name: prefix + each.name for each in node.names}
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    for node in attributes:
        first, dot, rest = ast.unparse(node.value).partition(".")
        if (owner := aliases.get(first, "") + dot + rest) in MODULES:
            used.add(f"{owner}.{node.attr}")
    ours = {name for name in used.union(aliases.values()) if name.startswith("collinear_utils")}
    return ours - PUBLIC | {node.attr for node in attributes if node.attr.startswith("_")}


def code_of(path):
    if path.suffix == ".py":
        return path.read_text("utf-8")
    return "\n".join(c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code")


@pytest.mark.parametrize(
    "path", [*NOTEBOOKS, *sorted(SOURCES.rglob("*.py"))], ids=lambda p: f"{p.parent.name}/{p.name}"
)
def test_notebooks_and_sources_use_only_public_names(path):
    assert private_names(code_of(path)) == set()


@pytest.mark.parametrize(
    "code",
    [
        "from collinear_utils.display.text import number",
        "from collinear_utils.plots import styled",
        "from collinear_utils import linalg",
        "import collinear_utils.errors",
        "import collinear_utils as cu; cu.results.fits.Fit",
        "import collinear_utils as cu; cu.plots.method_style('ols', 0)",
        "from collinear_utils import plots as p; p.styled",
        "fit(data, 'y')._problem",
    ],
)
def test_each_way_to_a_private_name_is_noticed(code):
    assert private_names(code)


def test_the_public_submodules_are_documented():
    page = (ROOT / "docs/writing.md").read_text("utf-8")
    for name in [*cu.text.__all__, *cu.plots.__all__]:
        assert re.search(rf"\| `{name}\b", page), name


@pytest.mark.parametrize("name", ["meteorology", "ridge_by_vif", "your_data"])
def test_notebooks_that_take_a_file_pass_on_every_reading_option(name):
    path = ROOT / f"notebooks/{name}.ipynb"
    calls = [node for node in ast.walk(ast.parse(code_of(path))) if isinstance(node, ast.Call)]
    (call,) = [call for call in calls if ast.unparse(call.func) == "cu.read_table"]
    options = set(ReadOptions.__annotations__)
    assert {each.arg for each in call.keywords if ast.unparse(each.value) == each.arg} == options
    assert options <= set(declared(nbformat.read(path, 4)))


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
    shipped = {name.partition("shipped/notebooks/")[2] for name in names}
    sources = [path for path in SOURCES.rglob("*.*") if path.suffix != ".pyc"]
    assert {path.relative_to(SOURCES.parent).as_posix() for path in sources} <= shipped


def test_wheel_runs_away_from_the_checkout(wheel):
    def run(*arguments):
        return subprocess.check_output([sys.executable, *arguments], cwd=wheel[0], text=True)

    where = run(
        "-c",
        "from collinear_utils.reading.datasets import *;"
        "[*map(load_dataset, DATASETS)]; print(DATA)",
    )
    assert where.startswith(str(wheel[0].resolve()))
    run("-m", "collinear_utils.cli", "init", "copies")
    assert len(list((wheel[0] / "copies").glob("*.ipynb"))) == 9
    run("-m", "collinear_utils.cli", "study", "copies/ridge_by_vif.ipynb", "--out=built")
    assert "0.09143" in (wheel[0] / "built/ridge_by_vif.html").read_text("utf-8")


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
