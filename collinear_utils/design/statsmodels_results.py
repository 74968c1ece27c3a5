"""The design behind a fitted statsmodels OLS or WLS result."""

from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from collinear_utils.design.build import Design, build_design
from collinear_utils.errors import InputError
from collinear_utils.terms import Terms


def design_from_result(result: Any) -> Design:
    model = result.model
    if type(model).__name__ not in ("OLS", "WLS"):
        raise InputError(
            f"Only statsmodels' OLS and WLS results can be diagnosed, not {type(model).__name__}."
        )
    if not model.k_constant:
        raise InputError("The model has no intercept. Refit it with one, or pass the DataFrame.")
    table = pd.DataFrame(model.exog, columns=model.exog_names)
    columns = table.columns[np.ptp(model.exog, axis=0) > 0].tolist()
    if len(columns) == table.shape[1]:  # a factor's full set of levels stands in for the intercept
        sizes = np.linalg.norm(model.exog, axis=0)
        weights = np.abs(np.linalg.lstsq(model.exog / sizes, np.ones(len(table)))[0])
        del columns[np.argmax(weights > 1e-6 * weights.max())]
    table[model.endog_names] = model.endog
    table = table[[*columns, model.endog_names]]
    weights = "(weights)" if type(model).__name__ == "WLS" else None
    table = table.assign(**{weights: model.weights}) if weights else table
    design = build_design(table, model.endog_names, predictors=columns, weights=weights)

    spec = getattr(model.data, "model_spec", None) or getattr(model.data, "design_info", None)
    owner = {
        column: term.name() if hasattr(term, "name") else str(term)  # patsy's, or formulaic's
        for term, span in (spec.term_slices.items() if spec else ())
        for column in model.exog_names[span]
    }
    runs = {name: len(list(run)) for name, run in groupby(owner.get(c, c) for c in design.columns)}
    return replace(design, terms=Terms(tuple(runs), np.array(list(runs.values()), np.int64)))
