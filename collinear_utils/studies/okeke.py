"""Okeke and Okeke's comparison, on public data of the same seven kinds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from collinear_utils.reading.datasets import load_dataset
from collinear_utils.results.comparison import compare
from collinear_utils.results.fitting import fit

Rules = Mapping[str, Mapping[str, Any]]
TARGET = "response"
PRINTED_NAMES = {"OLSR": "ols", "Stepwise": "stepwise", "PLSR": "pls", "PC": "pcr", "RR": "ridge"}


def paper_rules(variance: float = 0.9, enter: float = 0.05, remove: float = 0.10) -> Rules:
    """The paper gives no rule for the number of PLS components, so that is cross-validated."""
    return {
        "ols": {},
        "stepwise": {"criterion": "f", "enter": enter, "remove": remove},
        "pls": {},
        "pcr": {"variance": variance},
        "ridge": {"rule": "smallest_eigenvalue"},
    }


TUNED_RULES: Rules = {
    "ols": {},
    "stepwise": {"criterion": "bic"},
    "pls": {},
    "pcr": {},
    "ridge": {},
}


def data_sets(seed: int = 0) -> dict[str, pd.DataFrame]:
    """`seed` picks the rows wherever only some are used."""
    rng = np.random.default_rng(seed)
    longley, meats, women = load_dataset("longley"), load_dataset("meats"), load_dataset("women")
    spectra = meats.filter(like="x_")
    powers = {f"height^{power}": women["height"] ** float(power) for power in range(1, 5)}
    sources = {
        "Time trend": (longley, "Employed", None, "Longley's employment"),
        "Correlated series": (load_dataset("stocks"), "FTSE", 60, "FTSE on three other indices"),
        "Wide": (spectra.iloc[:, ::4].join(meats["fat"]), "fat", 15, "Fat from meat spectra"),
        "Polynomial": (
            women[["weight"]].assign(**powers),
            "weight",
            None,
            "Weight on powers of height",
        ),
        "Tiny, 6 rows": (longley, "Employed", 6, "Longley's employment"),
        "Tiny, 4 rows": (load_dataset("cement"), "y", 4, "Hald's cement"),
        "Tiny, 5 rows": (
            spectra.iloc[:, ::20].join(meats["protein"]),
            "protein",
            5,
            "Protein from meat spectra",
        ),
    }
    tables = {}
    for kind, (table, target, rows, origin) in sources.items():
        part = table if rows is None else table.sample(rows, random_state=rng).sort_index()
        tables[kind] = part.rename(columns={target: TARGET})
        tables[kind].attrs["origin"] = origin
    return tables


def describe(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    rows = {kind: (t.attrs["origin"], len(t), t.shape[1] - 1) for kind, t in tables.items()}
    return pd.DataFrame.from_dict(
        rows, "index", columns=["data", "rows", "predictors"]
    ).rename_axis("kind")


def errors(tables: Mapping[str, pd.DataFrame], rules: Rules) -> pd.DataFrame:
    """`training` and leave-one-out `held_out` MSE over the response's variance, by kind and method.

    OLS fails, and gets NaN, where it has no single solution.
    """
    results = {}
    for kind, table in tables.items():
        fits = {
            name: fit(table, TARGET, name, folds="loo", **options)
            for name, options in rules.items()
        }
        training = pd.Series({name: model.training_mse for name, model in fits.items()})
        held_out = compare(table, TARGET, rules, folds="loo").table["mse"]
        result = pd.DataFrame({"training": training, "held_out": held_out}) / table[TARGET].var(
            ddof=0
        )
        if fits["ols"].rank < len(fits["ols"].coef):
            result.loc["ols"] = np.nan
        results[kind] = result.round(12)  # an exact fit's error is zero, not rounding noise
    return pd.concat(results, names=["kind", "method"])


def by_method(values: pd.Series) -> pd.DataFrame:
    return values.unstack("method", sort=False)


def ranks(values: pd.Series) -> pd.DataFrame:
    """1 for the lowest error in each data set. Methods that give the same fit share a rank."""
    return by_method(values).map(lambda value: float(f"{value:.7g}")).rank(axis=1)


def standings(values: pd.Series) -> pd.DataFrame:
    table = ranks(values)
    first = table.eq(table.min(axis=1), axis=0).sum()
    return pd.DataFrame(
        {"median rank": table.median(), "first places": first, "failures": table.isna().sum()}
    )


def leaders(values: pd.Series) -> list[str]:
    """The methods with the best median rank, among those that never fail."""
    table = standings(values).query("failures == 0")["median rank"]
    return list(table.index[table == table.min()])
