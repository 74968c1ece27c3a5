"""Every estimator, by the name that users type."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from collinear_utils.errors import InputError, check_choice, unknown
from collinear_utils.estimators.adaptive_lasso import AdaptiveLasso
from collinear_utils.estimators.base import Estimator
from collinear_utils.estimators.drop_vif import DropVif
from collinear_utils.estimators.elastic_net import ElasticNet
from collinear_utils.estimators.fused_lasso import FusedLasso
from collinear_utils.estimators.lasso import Lasso
from collinear_utils.estimators.ols import Ols
from collinear_utils.estimators.pcr import Pcr
from collinear_utils.estimators.pls import Pls
from collinear_utils.estimators.ridge import Ridge
from collinear_utils.estimators.stepwise import Stepwise

CATALOGUE: dict[str, type[Estimator]] = {
    "ols": Ols,
    "ridge": Ridge,
    "lasso": Lasso,
    "elastic_net": ElasticNet,
    "adaptive_lasso": AdaptiveLasso,
    "fused_lasso": FusedLasso,
    "pcr": Pcr,
    "pls": Pls,
    "stepwise": Stepwise,
    "drop_vif": DropVif,
}

# Method names, or your own labels mapped to options: {"ridge by GCV": {"method": "ridge", ...}}.
# A comparison also takes scikit-learn's regressors, in either place.
Methods = Iterable[Any] | Mapping[str, Any]


def make_estimator(method: str, **options: Any) -> Estimator:
    if method == "gls":
        raise InputError("'gls' is for explaining a series, so only `fit` takes it.")
    check_choice("method", method, CATALOGUE)
    known = [field.name for field in fields(CATALOGUE[method])]
    for name in options:
        if name not in known:
            raise unknown(f"{method} option", name, known)
    return CATALOGUE[method](**options)


def option_names() -> list[str]:
    return sorted({field.name for kind in CATALOGUE.values() for field in fields(kind)})


def options_given(estimator: Estimator) -> dict[str, Any]:
    """Those that are not at their defaults."""
    values = {field: getattr(estimator, field.name) for field in fields(estimator)}
    return {field.name: value for field, value in values.items() if value is not field.default}


def by_label(methods: Methods) -> dict[str, Any]:
    """Each label's arguments for `make_estimator`, or its scikit-learn regressor."""
    if not isinstance(methods, Mapping):
        listed = [methods] if isinstance(methods, str) or hasattr(methods, "fit") else list(methods)
        labels = [type(each).__name__ if hasattr(each, "fit") else each for each in listed]
        foreign = [type(each).__name__ for each in listed if hasattr(each, "fit")]
        if len(set(foreign)) < len(foreign) or not all(isinstance(each, str) for each in labels):
            raise InputError(
                "List methods by name, or give a dict from your own labels to methods."
            )
        methods = dict(zip(labels, listed, strict=True))
    if not methods:
        raise InputError("Name at least one method.")
    return {label: _arguments(label, method) for label, method in methods.items()}


def _arguments(label: str, method: Any) -> Any:
    if hasattr(method, "fit"):
        return method
    return {"method": label, **method} if isinstance(method, Mapping) else {"method": method}


def make_estimators(methods: Methods) -> dict[str, Estimator]:
    labelled = by_label(methods)
    if not all(isinstance(each, dict) for each in labelled.values()):
        raise InputError("Only `compare` takes scikit-learn's regressors.")
    return {label: make_estimator(**arguments) for label, arguments in labelled.items()}


def label_of(method: str) -> str:
    """How a method is written in tables and plots. A user's own label stays as it is."""
    if method == "gls":
        return "GLS"
    return CATALOGUE[method].label if method in CATALOGUE else method
