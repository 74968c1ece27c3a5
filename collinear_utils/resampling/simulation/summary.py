"""Tables from replicates. Every mean has its Monte Carlo standard error, in a column `*_se`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.linalg.decomposition import reciprocal
from collinear_utils.resampling.simulation.run import Replicates


def _with_errors(measures: dict[str, Floats]) -> dict[str, Floats]:
    columns = {}
    for name, values in measures.items():
        columns[name] = values.mean(axis=0).ravel()
        columns[f"{name}_se"] = values.std(axis=0, ddof=1).ravel() / np.sqrt(len(values))
    return columns


def _ratio(values: Floats, baseline: int) -> Floats:
    """Values whose mean is the ratio of means, and whose spread gives its delta-method error."""
    inverse = reciprocal(values[:, [baseline]].mean(axis=0))
    ratio = values.mean(axis=0) * inverse
    return np.asarray(ratio + (values - ratio * values[:, [baseline]]) * inverse)


def _variance_terms(errors: Floats) -> Floats:
    return np.asarray((errors - errors.mean(axis=0)) ** 2)


def losses(run: Replicates, sigma: float | None) -> dict[str, Floats]:
    """(replicates, methods) arrays. Prediction errors are exact expectations for a new row.
    A logistic or Poisson model has no `sigma`."""
    if sigma is None:
        errors = {"excess_deviance": run.excess_error, "training_deviance": run.training_error}
    else:
        prediction = sigma**2 + run.excess_error
        errors = {
            "prediction_mse": prediction,
            "prediction_mae": np.sqrt(2 / np.pi * prediction),  # a new row's error is normal
            "training_mse": run.training_error,
        }
    return {
        "coef_mse": ((run.coef - run.truth[:, None]) ** 2).sum(axis=2),
        **errors,
        "selected": (run.coef != 0).sum(axis=2).astype(float),
    }


def by_method(
    run: Replicates, sigma: float | None, methods: Sequence[str], baseline: int
) -> pd.DataFrame:
    measures = losses(run, sigma)
    errors = run.coef - run.truth[:, None]
    bias, loss = errors.mean(axis=0), "excess_deviance" if sigma is None else "prediction_mse"
    measures |= {
        "coef_bias2": (bias * (2 * errors - bias)).sum(axis=2),  # linearised, for its error
        "coef_variance": _variance_terms(errors).sum(axis=2),
        "coef_mse_ratio": _ratio(measures["coef_mse"], baseline),
        f"{loss}_ratio": _ratio(measures[loss], baseline),
    }
    return pd.DataFrame(_with_errors(measures), index=pd.Index(methods, name="method"))


def by_coefficient(run: Replicates, methods: Sequence[str], names: Sequence[str]) -> pd.DataFrame:
    errors = run.coef - run.truth[:, None]
    measures = {
        "bias": errors,
        "variance": _variance_terms(errors),
        "mse": errors**2,
        "selection_rate": (run.coef != 0).astype(float),
    }
    truth = {"truth": np.tile(run.truth[0], len(methods))}
    index = pd.MultiIndex.from_product([methods, names], names=["method", "term"])
    return pd.DataFrame(truth | _with_errors(measures), index=index)


def by_replicate(
    run: Replicates, sigma: float | None, methods: Sequence[str], names: Sequence[str]
) -> pd.DataFrame:
    index = pd.MultiIndex.from_product(
        [range(len(run.coef)), methods], names=["replicate", "method"]
    )
    columns = {name: values.ravel() for name, values in losses(run, sigma).items()}
    columns |= {f"coef_{name}": run.coef[..., j].ravel() for j, name in enumerate(names)}
    return pd.DataFrame(columns, index=index).reset_index()
