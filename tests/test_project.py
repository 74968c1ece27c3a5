"""The project's own rules: layers, packaging, stored notebooks and the manual's examples."""

import ast
import os
import platform
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import distributions, packages_distributions

import nbformat
import pytest
import yaml
from helpers import ROOT

import collinear_utils as cu
from collinear_utils.reading.options import ReadOptions
from collinear_utils.render.parameters import declared

SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT = SETTINGS["project"]
EXTRAS = {"": PROJECT["dependencies"], **PROJECT["optional-dependencies"]}
SHIPPED = SETTINGS["tool"]["hatch"]["build"]["include"]
NOTEBOOKS = [ROOT / name[1:] for name in SHIPPED if name.endswith(".ipynb")]
SOURCES = ROOT / "notebooks/sources"
# A layer imports only from itself and from those before it.
LAYERS = [
    *(
        "arrays",
        "errors",
        "lazy",
        "limits",
        "locations",
        "options",
        "parallel",
        "terms",
        "families",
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
    for node in ast.walk(ast.parse(code_of(path))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (prefix + each.name for each in node.names)


def test_layers_point_one_way():
    package = ROOT / "collinear_utils"
    for path in set(package.rglob("*.py")) - {package / "__init__.py"}:
        layer = path.relative_to(package).parts[0].removesuffix(".py")
        forbidden = set(LAYERS[LAYERS.index(layer) + 1 :]) | BANNED.get(layer, set())
        used = {name.removeprefix("collinear_utils.").split(".")[0] for name in imported(path)}
        assert not forbidden & used, path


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


def needed_by(paths):
    """The distributions that these files import."""
    own = {"collinear_utils", "sources", "benchmarks"}
    own |= {path.stem for path in ROOT.glob("tests/*.py")}
    modules = {name.split(".")[0] for path in paths for name in imported(path)}
    modules -= sys.stdlib_module_names | own
    owners = packages_distributions()
    return {name_of(owners.get(module, [module])[0]) for module in modules}


def declared_in(*extras):
    return {name_of(requirement) for extra in extras for requirement in EXTRAS[extra]}


def test_dependencies_are_just_what_is_imported():
    needed = needed_by([*ROOT.glob("collinear_utils/**/*.py"), *SOURCES.rglob("*.py"), *NOTEBOOKS])
    run_not_imported = {"ipykernel"}
    assert (needed | run_not_imported) - declared_in("dask") == declared_in("")


@pytest.mark.parametrize(
    ("folder", "extras"), [("tests", ["test", "dask"]), ("benchmarks", ["bench", "calibrate"])]
)
def test_each_extra_declares_what_its_folder_imports(folder, extras):
    has_own_environment = {"adelie"}
    needed = needed_by(ROOT.glob(f"{folder}/*.py")) - has_own_environment
    assert needed <= declared_in("", *extras)


def test_environment_and_pins_are_in_step_with_pyproject():
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    tools = {f"python{PROJECT['requires-python']}", "make", "pip"}
    assert tools <= set(conda) and set(conda) - tools <= {*EXTRAS[""], *EXTRAS["lab"]}
    assert pip == {"pip": ["--editable .[dev]"]}
    pins = set(map(name_of, (ROOT / "constraints.txt").read_text().splitlines()))
    assert declared_in(*EXTRAS) - pins == {PROJECT["name"]}


needs_make = pytest.mark.skipif(os.name == "nt" or not shutil.which("make"), reason="needs make")


@needs_make
@pytest.mark.parametrize("keeps_bytecode", [True, False])
def test_make_compiles_the_libraries_unless_python_will_keep_their_bytecode(keeps_bytecode):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "" if keeps_bytecode else "1"}
    command = ["make", "--dry-run", "--always-make", ".venv/ready"]
    plan = subprocess.check_output(command, cwd=ROOT, env=environment, text=True)
    assert "pip install" in plan and ("--no-compile" in plan) == keeps_bytecode


@needs_make
def test_make_names_the_python_that_it_needs_and_then_recovers(tmp_path):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    old = tmp_path / ".venv/bin/python"
    old.parent.mkdir(parents=True)
    old.write_text('#!/bin/sh\n[ "$1" = --version ] && echo Python 3.9.6\n')
    old.chmod(0o755)

    def make(python):
        install_nothing = ["INSTALL=-c pass", "RUN=true", "CONDA_PREFIX="]
        command = ["make", ".venv/ready", f"PYTHON={python}", *install_nothing]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    refused = make(old)
    assert refused.returncode and re.search(r"(?s)3\.11 or later.*3\.9\.6.*PYTHON=", refused.stderr)
    assert make(sys.executable).returncode == 0
    assert platform.python_version() in subprocess.check_output([old, "--version"], text=True)
    (tmp_path / ".venv/ready").unlink()
    assert make("false").returncode == 0  # a sound environment is kept, whatever PYTHON is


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


def test_wheel_carries_the_terms_of_what_it_holds(wheel):
    (about,) = distributions(path=[str(wheel[0])])
    named = set(re.findall(r"[\w.-]+", about.metadata["License-Expression"]))
    assert {"MIT", "OFL-1.1", "GPL-2.0-only", "EUPL-1.2", "LicenseRef-Tecator"} <= named
    note = (wheel[0] / "collinear_utils/shipped/data/licenses/Tecator.txt").read_text()
    assert "as long as this permission note is attached" in " ".join(note.split())
    texts = {f"data/licenses/{path.name}" for path in (ROOT / "data/licenses").iterdir()}
    assert texts < set(about.metadata.get_all("License-File"))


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
