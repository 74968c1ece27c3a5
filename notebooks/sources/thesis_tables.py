"""The thesis' printed tables, recomputed cell by cell on the samples that its labels name."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

import collinear_utils as cu
from sources.conventions import glmnet_floor, glmnet_lasso_grid
from sources.published import Cells, as_cells, published
from sources.thesis import (
    SIZES,
    SWEEP_ROWS,
    Population,
    bodyfat,
)


def _ridge_as_in_thesis(data: pd.DataFrame, target: str) -> Any:
    """At the 99th of glmnet's 100 default penalties, where its cross-validation stopped."""
    penalty = glmnet_floor(data, target) * 1e4 ** (1 / 99)
    return cu.fit(data, target, "ridge", penalty=penalty, errors="classical")


def regression(data: pd.DataFrame, target: str) -> Cells:
    model = cu.fit(data, target, errors="classical")
    table = model.table.rename(columns={"p_value": "p"}).rename(
        lambda name: name.strip("()").capitalize()
    )
    overall = {
        "F": model.f_test.f,
        "p": model.f_test.p_value,
        "RSE": model.sigma,
        "R2": model.r_squared,
        "adj_R2": model.adjusted_r_squared,
    }
    return as_cells(table) | {("model", name): value for name, value in overall.items()}


def correlations(data: pd.DataFrame, target: str) -> Cells:
    return as_cells(cu.diagnose(data, target).correlations)


@cache
def simulated_fits(n: int) -> dict[str, Any]:
    """At the penalties of Table 4.15."""
    sample, penalties = (
        Population.four_predictors().sample(n),
        published("thesis", "4.15").loc[str(n)],
    )
    grid = glmnet_lasso_grid(sample, "Y")  # it restores the digits that the table rounds away
    return {
        "OLS": cu.fit(sample, "Y", errors="classical"),
        "RR": _ridge_as_in_thesis(sample, "Y"),
        "LR": cu.fit(
            sample, "Y", "lasso", penalty=grid[np.abs(grid - penalties["LR_lambda_min"]).argmin()]
        ),
    }


def coefficients(n: int) -> Cells:
    return as_cells(
        pd.DataFrame(
            {k: {"Intercept": f.intercept, **f.coef} for k, f in simulated_fits(n).items()}
        )
    )


def bodyfat_errors(rows: dict[str, int]) -> Cells:
    """Training errors by row label: OLS in raw units, and ridge, at the end of glmnet's grid, for
    a standardised response."""
    cells: dict[tuple[str, str], float] = {}
    for label, n in rows.items():
        data = bodyfat(n)
        scaled = data.assign(siri=data["siri"] / data["siri"].std())
        fits = {"OLS": cu.fit(data, "siri"), "RR": _ridge_as_in_thesis(scaled, "siri")}
        cells |= _errors(label, fits)
    return cells


def _errors(row: str, fits: dict[str, Any]) -> dict[tuple[str, str], float]:
    squared = {(row, f"MSE_{name}"): model.training_mse for name, model in fits.items()}
    return squared | {(row, f"MAE_{name}"): model.training_mae for name, model in fits.items()}


def bodyfat_se(n: int, *, standardised: bool = False) -> Cells:
    data = bodyfat(n)
    data = data / data.std() if standardised else data
    ridge = _ridge_as_in_thesis(data, "siri")
    ols = cu.fit(data, "siri", errors="classical")
    return as_cells(pd.DataFrame({"OLS": ols.se, "RR": ridge.se}))


def sweep_errors(method: str) -> dict[str, float]:
    """Training MSE by row of Table 4.21. The thesis' folds are unknown, so these are ours."""
    return {
        row: cu.fit(Population.two_predictors(r).sample(200), "Y", method).training_mse
        for row, r in SWEEP_ROWS.items()
    }


@cache
def recomputed() -> dict[str, Cells]:
    samples = Population.four_predictors().samples(SIZES)
    tables: dict[str, Cells] = {}
    for i, (n, sample) in enumerate(samples.items()):
        tables[f"4.{1 + i}"] = correlations(sample, "Y")
        tables[f"4.{5 + i}"] = regression(sample, "Y")
        tables[f"4.{10 + i}"] = coefficients(n)
        tables[f"4.{17 + i}"] = as_cells(
            pd.DataFrame({k: simulated_fits(n)[k].se for k in ("OLS", "RR")})
        )
    diagnoses = {n: cu.diagnose(sample, "Y") for n, sample in samples.items()}
    tables["4.9"] = as_cells(pd.DataFrame({f"n={n}": each.vif for n, each in diagnoses.items()}))
    tables["4.14"] = {
        ("Eigenvalues", f"X{j}"): value for j, value in diagnoses[SIZES[-1]].eigenvalues.items()
    }
    tables["4.16"] = {
        key: v for n in SIZES for key, v in _errors(str(n), simulated_fits(n)).items()
    }
    tables["4.21"] = as_cells(
        pd.DataFrame({"MSE_OLS": sweep_errors("ols"), "MSE_LR": sweep_errors("lasso")})
    )
    for i, n in enumerate((25, 100, 200)):
        tables[f"4.{22 + i}"] = correlations(bodyfat(n), "siri")
        tables[f"4.{25 + i}"] = regression(bodyfat(n), "siri")
        tables[f"4.{30 + i}"] = bodyfat_se(n)
    tables["4.28"] = tables["4.29"] = bodyfat_errors({"25": 25, "100": 100, "200": 200})
    return tables
