"""Regression with collinear predictors. Names load on first use, so importing is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collinear_utils import plots as plots
    from collinear_utils import text as text
    from collinear_utils.design.combine import combine as combine
    from collinear_utils.display.answer import Answer as Answer
    from collinear_utils.display.notebook import record as record
    from collinear_utils.display.notebook import say as say
    from collinear_utils.display.notebook import show as show
    from collinear_utils.display.plots.style import panels as panels
    from collinear_utils.errors import InputError as InputError
    from collinear_utils.reading.datasets import load_dataset as load_dataset
    from collinear_utils.reading.read import read_table as read_table
    from collinear_utils.results.analysis import analyse as analyse
    from collinear_utils.results.comparison import Comparison as Comparison
    from collinear_utils.results.comparison import compare as compare
    from collinear_utils.results.diagnosis import Diagnosis as Diagnosis
    from collinear_utils.results.diagnosis import diagnose as diagnose
    from collinear_utils.results.fits import Fit as Fit
    from collinear_utils.results.fitting import fit as fit
    from collinear_utils.results.importance import importance as importance
    from collinear_utils.results.pruning import prune as prune
    from collinear_utils.results.regressor import Classifier as Classifier
    from collinear_utils.results.regressor import Regressor as Regressor
    from collinear_utils.results.ridge_choice import ridge_by_vif as ridge_by_vif
    from collinear_utils.results.ridge_choice import ridge_rules as ridge_rules
    from collinear_utils.results.saved.model import load_model as load_model
    from collinear_utils.results.simulation import Simulation as Simulation
    from collinear_utils.results.simulation import simulate as simulate
    from collinear_utils.results.spectra import spectra as spectra
    from collinear_utils.results.write_up import write_up as write_up

_HOMES = {
    "analyse": "results.analysis",
    "compare": "results.comparison",
    "diagnose": "results.diagnosis",
    "fit": "results.fitting",
    "importance": "results.importance",
    "prune": "results.pruning",
    "Classifier": "results.regressor",
    "Regressor": "results.regressor",
    "ridge_by_vif": "results.ridge_choice",
    "ridge_rules": "results.ridge_choice",
    "simulate": "results.simulation",
    "load_model": "results.saved.model",
    "spectra": "results.spectra",
    "write_up": "results.write_up",
    "Comparison": "results.comparison",
    "Diagnosis": "results.diagnosis",
    "Fit": "results.fits",
    "Simulation": "results.simulation",
    "combine": "design.combine",
    "load_dataset": "reading.datasets",
    "read_table": "reading.read",
    "Answer": "display.answer",
    "record": "display.notebook",
    "say": "display.notebook",
    "show": "display.notebook",
    "panels": "display.plots.style",
    "InputError": "errors",
}
_SUBMODULES = ("plots", "text")
__all__ = [*_HOMES, *_SUBMODULES]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
