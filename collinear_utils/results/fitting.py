"""`fit`: one method on one table."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from collinear_utils.design.build import Design
from collinear_utils.design.columns import find_columns
from collinear_utils.design.spec import ValidatedSpec
from collinear_utils.errors import InputError
from collinear_utils.estimators.base import (
    ComponentEstimator,
    Estimator,
    PenalisedEstimator,
    TunedEstimator,
)
from collinear_utils.estimators.catalogue import make_estimator
from collinear_utils.options import completed
from collinear_utils.reading.frames import with_text_names
from collinear_utils.resampling.splits import Validation
from collinear_utils.resampling.tuning import Training, tune
from collinear_utils.results.component_fits import ComponentFit, MultiResponseFit
from collinear_utils.results.fits import Fit, TunedFit
from collinear_utils.results.linear_fits import OlsFit, RidgeFit
from collinear_utils.results.penalised_fits import ElasticNetFit, LassoFit, PenalisedFit
from collinear_utils.results.request import generator, prepare

_BY_METHOD: dict[str, Any] = {
    "ols": OlsFit,
    "ridge": RidgeFit,
    "lasso": LassoFit,
    "elastic_net": ElasticNetFit,
}
_BY_FAMILY: dict[type, Any] = {
    PenalisedEstimator: PenalisedFit,
    ComponentEstimator: ComponentFit,
    TunedEstimator: TunedFit,
    Estimator: Fit,
}


def fit(
    data: pd.DataFrame, target: Hashable | list[Hashable], method: str = "ols", **options: Any
) -> Any:
    """Fit `target`, a column or a formula, tuning by cross-validation whatever is not given.

    `options` belong to the method: `penalty`, `l1_ratio`, `components`, `rule` and so on. The
    result is a `Fit` of the method's own kind, or a `MultiResponseFit` for PLS of several targets.
    """
    spec = completed(ValidatedSpec, options)
    seed, options = spec["seed"], {k: v for k, v in options.items() if k not in spec}
    estimator = make_estimator(method, **options)
    if not isinstance(target, list):
        design, validation = prepare(data, target, spec)
        return fit_design(design, validation, method, estimator, seed)
    if method != "pls" or not target:
        raise InputError("Only method='pls' takes a list of responses, which must not be empty.")
    data = with_text_names(data).copy(deep=False)
    names = data.columns.tolist()
    responses = find_columns(target, names)
    data[responses] = data[responses].where(data[responses].notna().all(axis=1))
    left_out = [*find_columns(spec["exclude"], names), *responses]
    requests = [prepare(data, name, spec | {"exclude": left_out}) for name in responses]
    for design, _ in requests:
        design.require_numeric_response()
    designs = [design for design, _ in requests]
    return MultiResponseFit.of(designs, requests[0][1], generator(seed), **options)


def fit_design(
    design: Design, validation: Validation, method: str, estimator: Estimator, seed: int
) -> Any:
    design.require_numeric_response()
    training = Training.of(design.x, design.y, design.terms, estimator, validation, generator(seed))
    family = next(kind for base, kind in _BY_FAMILY.items() if isinstance(estimator, base))
    result = _BY_METHOD.get(method, family)
    return result(method, design, estimator, validation, training, tune(estimator, training))
