"""How often a focus term's 95% interval covers its effect when the controls outnumber the rows.

No threshold was tuned on these designs or seeds. The controls correlate 0.5 with their neighbours.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.linalg import toeplitz

import collinear_utils as cu
from collinear_utils.arrays import Floats

SEED = 2033
EFFECT = 0.5
FADING, FEW, MANY = 0.6 ** np.arange(400), np.isin(np.arange(400), [3, 20, 41, 77]), np.ones(400)
# Rows, controls, their weights, their share in the focus and in the response, and the kind of
# noise.
DESIGNS = {
    "Fading controls, 100 x 200": (100, 200, FADING, 0.6, 0.4, "plain"),
    "Four controls that drive the focus, 60 x 120": (60, 120, FEW, 0.75, 0.2, "plain"),
    "Four, noise that grows with the focus, 120 x 100": (120, 100, FEW, 0.6, 0.6, "unequal"),
    "Four, 40 clusters of 5 x 250": (200, 250, FEW, 0.5, 0.5, "clustered"),
    "Four, yes/no, 300 x 400": (300, 400, FEW, 0.6, 0.4, "binary"),
    "Every control matters a little, 100 x 200": (100, 200, MANY, 0.5, 0.5, "plain"),
}


def sample(design: str, rng: np.random.Generator) -> pd.DataFrame:
    n, p, weights, in_focus, in_response, noise = DESIGNS[design]
    corr, site = toeplitz(0.5 ** np.arange(p)), np.arange(n) // (5 if noise == "clustered" else 1)
    x = rng.normal(size=(n, p)) @ np.linalg.cholesky(corr).T
    signal = x @ weights[:p] / np.sqrt(weights[:p] @ corr @ weights[:p])

    def errors() -> Floats:
        return np.asarray((rng.normal(size=n) + rng.normal(size=n)[site]) / np.sqrt(2))

    dose = np.sqrt(in_focus / (1 - in_focus)) * signal + errors()
    mean = EFFECT * dose + np.sqrt(in_response / (1 - in_response)) * signal
    y = mean + errors() * ((0.3 + np.abs(dose) / 2) if noise == "unequal" else 1)
    data = pd.DataFrame(x).add_prefix("x").assign(dose=dose)
    return data.assign(y=rng.logistic(size=n) < mean if noise == "binary" else y, site=site)


def runs_of(design: str, runs: int, seed: int = SEED) -> pd.DataFrame:
    options = {"groups": "site"} if DESIGNS[design][-1] == "clustered" else {"exclude": "site"}
    tables = (sample(design, np.random.default_rng([seed, run])) for run in range(runs))
    found = pd.concat(cu.analyse(data, "y", focus="dose", **options).focus.table for data in tables)
    return found.assign(covered=(found["low"] <= EFFECT) & (found["high"] >= EFFECT))


def lines(runs: int, seed: int = SEED) -> Iterator[str]:
    yield "| Design | Covered | Effect found |\n|---|---|---|"
    for design in DESIGNS:
        own = runs_of(design, runs, seed)
        yield f"| {design} | {own['covered'].mean():.1%} | {(own['low'] > 0).mean():.1%} |"


if __name__ == "__main__":
    for line in lines(500):
        print(line, flush=True)
