"""`fit`: one method on one table."""

from collections.abc import Hashable
from functools import partial
from typing import Any, Literal, Unpack, overload

import pandas as pd

from collinear_utils.design.columns import find_columns
from collinear_utils.design.spec import ValidatedSpec
from collinear_utils.errors import InputError
from collinear_utils.estimators.base import TunedEstimator
from collinear_utils.estimators.catalogue import make_estimator, option_names
from collinear_utils.estimators.options import MethodOptions
from collinear_utils.options import completed, with_options
from collinear_utils.reading.frames import as_frame
from collinear_utils.results.component_fits import ComponentFit, MultiResponseFit
from collinear_utils.results.diagnosis import Diagnosis, regression_of
from collinear_utils.results.fits import Fit, TunedFit
from collinear_utils.results.linear_fits import GlsFit, LikelihoodFit, OlsFit
from collinear_utils.results.penalised_fits import ElasticNetFit, LassoFit, PenalisedFit
from collinear_utils.results.regression import Regression
from collinear_utils.results.ridge_fit import RidgeFit

_RESULTS: dict[str, type[Fit]] = {
    "ols": OlsFit,
    "gls": GlsFit,
    "ridge": RidgeFit,
    "lasso": LassoFit,
    "elastic_net": ElasticNetFit,
    "adaptive_lasso": PenalisedFit,
    "fused_lasso": PenalisedFit,
    "pcr": ComponentFit,
    "pls": ComponentFit,
}
_OF_LIKELIHOODS: dict[str, type[Fit]] = {
    "ols": LikelihoodFit,
    "ridge": ElasticNetFit,
    "lasso": ElasticNetFit,
}


class FitOptions(ValidatedSpec, MethodOptions, total=False):
    pass


@overload
def fit(
    data: pd.DataFrame,
    target: Hashable,
    method: Literal["ols"] = "ols",
    **options: Unpack[FitOptions],
) -> OlsFit: ...
@overload
def fit(
    data: pd.DataFrame, target: Hashable, method: Literal["gls"], **options: Unpack[FitOptions]
) -> GlsFit: ...
@overload
def fit(
    data: pd.DataFrame, target: Hashable, method: Literal["ridge"], **options: Unpack[FitOptions]
) -> RidgeFit: ...
@overload
def fit(
    data: pd.DataFrame, target: Hashable, method: Literal["lasso"], **options: Unpack[FitOptions]
) -> LassoFit: ...
@overload
def fit(
    data: pd.DataFrame,
    target: Hashable,
    method: Literal["elastic_net", "adaptive_lasso", "fused_lasso"],
    **options: Unpack[FitOptions],
) -> PenalisedFit: ...
@overload
def fit(
    data: pd.DataFrame,
    target: Hashable,
    method: Literal["pcr", "pls"],
    **options: Unpack[FitOptions],
) -> ComponentFit: ...
@overload
def fit(
    data: pd.DataFrame, target: Hashable, method: str, **options: Unpack[FitOptions]
) -> Fit: ...
@overload
def fit(
    data: pd.DataFrame, target: list[Any], method: str, **options: Unpack[FitOptions]
) -> MultiResponseFit: ...
@overload
def fit(data: Diagnosis, *, method: str = "ols", **options: Unpack[FitOptions]) -> Fit: ...
@partial(with_options, also=option_names)  # an estimator added to the catalogue has its own
def fit(
    data: pd.DataFrame | Diagnosis,
    target: Hashable | list[Any] | None = None,
    method: str = "ols",
    **options: Unpack[FitOptions],
) -> Fit | MultiResponseFit:
    """Fit one method, tuning by cross-validation whatever is not given.

    Parameters
    ----------
    data : DataFrame or Diagnosis
        A diagnosis brings its own response and model, and is not computed again.
    target : str or list of str
        The response column, or a formula such as "y ~ a + log(b)". PLS also takes several columns.
    method : str, default "ols"
        "ols", "gls" (for a series), "ridge", "lasso", "elastic_net", "adaptive_lasso",
        "fused_lasso", "pcr", "pls", "stepwise" or "drop_vif". For a logistic or Poisson model,
        "ols" is the plain fit by maximum likelihood.
    {options}

    Returns
    -------
    Fit
        Of the method's own kind. All have `coef`, `intercept`, `table`, `predict`, `residuals`,
        `equation` and `settings`. Tuned ones add `path`, `cv`, `plot_path` and `plot_cv`; OLS and
        GLS add `se`, `covariance`, `f_test` and `explain`.
    """
    spec = completed(ValidatedSpec, options)
    own = {name: value for name, value in options.items() if name not in spec}
    if not isinstance(target, list):
        given = {name: value for name, value in options.items() if name in spec}
        return fit_regression(regression_of(data, target, given), method, **own)
    if method != "pls" or not target:
        raise InputError("Only method='pls' takes a list of responses, which must not be empty.")
    make_estimator(method, **own)  # checks the options
    data = as_frame(data).copy(deep=False)
    names = data.columns.tolist()
    responses = find_columns(target, names)
    data[responses] = data[responses].where(data[responses].notna().all(axis=1))
    spec["family"] = spec["family"] or "gaussian"
    spec["exclude"] = [*find_columns(spec["exclude"], names), *responses]
    return MultiResponseFit.of([Regression.of(data, name, spec) for name in responses], **own)


def fit_regression(regression: Regression, method: str, **options: Any) -> Fit:
    design, estimator = (
        regression.design,
        make_estimator("ols" if method == "gls" else method, **options),
    )
    design.require_model()
    if method == "gls":
        regression.require_series()
    kinds = _RESULTS if design.is_linear else _RESULTS | _OF_LIKELIHOODS
    result = kinds.get(method, TunedFit if isinstance(estimator, TunedEstimator) else Fit)
    fitted = result(method, regression, estimator)
    _ = regression.validation, fitted.tuned  # so that bad input fails now
    return fitted
