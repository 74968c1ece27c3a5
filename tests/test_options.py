"""Each option is declared once, and reaches every place that lists it."""

import ast
import inspect
from dataclasses import fields

import nbformat
import pytest
from helpers import ROOT, table

import collinear_utils as cu
from collinear_utils.design.spec import AnalysisSpec
from collinear_utils.estimators.catalogue import CATALOGUE
from collinear_utils.estimators.options import MethodOptions
from collinear_utils.options import options_of
from collinear_utils.reading.options import ReadOptions
from collinear_utils.render.parameters import declared

FUNCTIONS = [name for name in cu.__all__ if inspect.isfunction(getattr(cu, name))]


def test_your_data_has_every_option_at_its_default():
    parameters = declared(nbformat.read(ROOT / "notebooks/your_data.ipynb", 4))
    options = options_of(AnalysisSpec) | options_of(ReadOptions)
    assert set(parameters) == {"file", "target", "example", "source", *options}
    for name, option in options.items():
        default = list(option.default) if isinstance(option.default, tuple) else option.default
        assert (parameters[name].value or None) == (default or None), name


def test_fit_lists_every_option_of_every_method():
    own = {field.name: field.default for kind in CATALOGUE.values() for field in fields(kind)}
    listed = {name: option.default for name, option in options_of(MethodOptions).items()}
    assert listed == own | {"l1_ratio": None}  # whose default differs between two methods
    assert all(f'"{method}"' in cu.fit.__doc__ + cu.compare.__doc__ for method in CATALOGUE)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_names_every_parameter(name):
    function = getattr(cu, name)
    documented = function.__doc__.split("Parameters\n")[1]
    for parameter in inspect.signature(function).parameters.values():
        assert parameter.name in documented and (
            parameter.kind != parameter.VAR_KEYWORD or name == "panels"
        )


def test_misspelt_option_is_refused():
    for function in (cu.diagnose, cu.compare, cu.analyse, cu.fit):
        with pytest.raises(cu.InputError, match="Did you mean 'exclude'"):
            function(table(), "y", exclud="x0")


def test_no_module_reads_private_names_of_another():
    for path in (ROOT / "collinear_utils").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(source := path.read_text("utf-8"))))
        imported = [a.name for n in nodes if isinstance(n, ast.ImportFrom) for a in n.names]
        used = {n.attr for n in nodes if isinstance(n, ast.Attribute)} - {"_getframe"}
        stored = {
            n.attr
            for n in nodes
            if isinstance(getattr(n, "ctx", 0), ast.Store) and hasattr(n, "attr")
        }
        private = [name for name in used - stored if name[0] == "_" and name[-1] != "_"]
        assert not [name for name in imported if name[0] == "_" and name[-1] != "_"], path
        assert all(f"def {name}" in source or f"{name}:" in source for name in private), path
