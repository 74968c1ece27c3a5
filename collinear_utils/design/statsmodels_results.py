"""The design behind a fitted statsmodels result."""

from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.design.build import Design, build_design
from collinear_utils.design.roles import Roles
from collinear_utils.errors import InputError
from collinear_utils.terms import Terms

MODELS = ("OLS", "WLS", "Logit", "Poisson", "GLM")


def design_from_result(result: Any) -> tuple[Design, bool]:
    """And whether it fitted a likelihood. The design then has the working response and weights,
    so that any family and link are diagnosed as statsmodels fitted them."""
    model, kind = result.model, type(result.model).__name__
    if kind not in MODELS:
        raise InputError(
            f"Only statsmodels' {', '.join(MODELS[:-1])} and GLM results can be diagnosed, not "
            f"{kind}."
        )
    if not model.k_constant:
        raise InputError("The model has no intercept. Refit it with one, or pass the DataFrame.")
    table = pd.DataFrame(model.exog, columns=model.exog_names)
    columns = table.columns[np.ptp(model.exog, axis=0) > 0].tolist()
    if len(columns) == table.shape[1]:  # a factor's full set of levels stands in for the intercept
        sizes = np.linalg.norm(model.exog, axis=0)
        parts = np.abs(np.linalg.lstsq(model.exog / sizes, np.ones(len(table)))[0])
        del columns[np.argmax(parts > 1e-6 * parts.max())]
    name = model.endog_names if isinstance(model.endog_names, str) else model.endog_names[0]
    linear = kind in ("OLS", "WLS")
    response, weights = (model.endog, model.weights) if linear else _working(result, kind)
    table = table[columns].assign(**{name: response})
    options: dict[str, Any] = {"predictors": columns, "family": "gaussian"}
    if kind != "OLS":
        table["(weights)"], options["weights"] = weights, "(weights)"
    design = build_design(table, name, options)
    design.left_out.columns.pop("(weights)", None)
    design = replace(design, roles=Roles())

    spec = getattr(model.data, "model_spec", None) or getattr(model.data, "design_info", None)
    owner = {
        column: term.name() if hasattr(term, "name") else str(term)  # patsy's, or formulaic's
        for term, span in (spec.term_slices.items() if spec else ())
        for column in model.exog_names[span]
    }
    runs = {name: len(list(run)) for name, run in groupby(owner.get(c, c) for c in design.columns)}
    design = replace(design, terms=Terms(tuple(runs), np.array(list(runs.values()), np.int64)))
    return design, not linear


def _working(result: Any, kind: str) -> tuple[Floats, Floats]:
    model, mean = result.model, np.asarray(result.predict())
    if kind == "GLM":
        prior = model.freq_weights * model.var_weights * model.n_trials
        steepness, weights = model.family.link.deriv(mean), prior * model.family.weights(mean)
    else:
        weights = np.maximum(mean * (1 - mean) if kind == "Logit" else mean, 1e-15)
        steepness = 1 / weights
    return model.exog @ np.asarray(result.params) + (model.endog - mean) * steepness, weights
