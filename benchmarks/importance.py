"""How often the shares' 95% intervals cover, how often a rank is wrong, and what shares cost.

The truth is each design's shares on 200,000 rows. Five numbers are correlated; a sixth and a factor
of 12 levels have no share at all. The designs marked * were used to choose the method. The others
were not, and nor was the seed.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import collinear_utils as cu
from benchmarks.intervals import PREDICTORS, SLOPES, Rng, Sample, clean, growing_noise, table

SEED = 4177
RUNS = 150
POPULATION = 200_000


def weighted(rng: Rng, n: int) -> Sample:
    return clean(rng, n)[0].assign(w=rng.gamma(2, size=n)), {"weights": "w"}


def clustered(rng: Rng, n: int) -> Sample:
    school = np.arange(n) // 12
    sources = 0.8 * rng.normal(size=(n, 6)) + 0.6 * rng.normal(size=(n, 6))[school]
    return table(sources, school=school), {"groups": "school"}


def serial(rng: Rng, n: int) -> Sample:
    sources = lfilter([0.8], [1, -0.6], rng.normal(size=(n + 50, 6)), axis=0)[50:]
    return table(sources, t=np.arange(n)), {"time": "t"}


def many_terms(rng: Rng, n: int) -> Sample:
    others = pd.DataFrame(rng.normal(size=(n, 20))).add_prefix("noise")
    return clean(rng, n)[0].join(others), {}


def yes_or_no(rng: Rng, n: int, level: float) -> Sample:
    data = clean(rng, n)[0]
    return data.assign(y=1 * (data[PREDICTORS] @ SLOPES + level > rng.logistic(size=n))), {}


def counts(rng: Rng, n: int) -> Sample:
    data = clean(rng, n)[0]
    mean = np.exp(data[PREDICTORS] @ SLOPES / 2) * rng.gamma(3, size=n)
    return data.assign(y=rng.poisson(mean)), {"family": "poisson"}


def heavy_tails(rng: Rng, n: int) -> Sample:
    return table(rng.standard_t(5, size=(n, 6))), {}


def opposed(rng: Rng, n: int, *, binary: bool = False) -> Sample:
    data = clean(rng, n)[0]
    y = data[PREDICTORS] @ [2.5, -2, 0.5, 0, -0.5] + rng.logistic(size=n)
    return data.assign(y=1 * (y > 0.5) if binary else y), {}


def panel(rng: Rng, n: int) -> Sample:
    unit = np.arange(n) // 8
    sources = rng.normal(size=(n, 6)) + 2 * rng.normal(size=(n, 6))[unit]
    return table(sources, unit=unit), {"absorb": "unit"}


def rates(rng: Rng, n: int) -> Sample:
    data = clean(rng, n)[0].assign(years=rng.lognormal(size=n))
    mean = data["years"] * np.exp(data[PREDICTORS] @ [0.2, 0.1, -0.3, 0, 0.2])
    return data.assign(y=rng.poisson(mean)), {"exposure": "years"}


DESIGNS: dict[str, tuple[Callable[[Rng, int], Sample], int]] = {
    "Clean*": (clean, 60),
    "Skewed, with growing noise": (growing_noise, 300),
    "Weighted": (weighted, 200),
    "30 clusters": (clustered, 360),
    "AR(1) at 0.6": (serial, 200),
    "27 terms": (many_terms, 250),
    "Logistic, 9% events*": (partial(yes_or_no, level=-3), 800),
    "Overdispersed counts*": (counts, 300),
    "Heavy tails": (heavy_tails, 150),
    "Opposed slopes": (opposed, 120),
    "Panel, 25 units absorbed": (panel, 200),
    "Logistic, opposed slopes": (partial(opposed, binary=True), 400),
    "Rates with exposure": (rates, 250),
}


def shares(design: Callable[[Rng, int], Sample], rng: Rng, n: int) -> pd.DataFrame:
    data, options = design(rng, n)
    data = data.assign(noise=rng.normal(size=n), noise_level=rng.choice(list("abcdefghijkl"), n))
    return cu.importance(data, "y", **options).table


def measure(design: Callable[[Rng, int], Sample], n: int, rng: Rng) -> dict[str, Any]:
    data, options = design(rng, POPULATION)
    truth = cu.importance(data, "y", predictors=PREDICTORS, **options).table["r_squared"]
    runs = []
    for _ in range(RUNS):
        own = shares(design, rng, n).dropna()
        true = truth.reindex(own.index, fill_value=0)
        covered, real = (own["low"] <= true) & (true <= own["high"]), true > 0
        # Terms with no share tie, so any of their ranks is right.
        best, worst = (true.rank(ascending=False, method=way) for way in ("min", "max"))
        wrong = (own["best_rank"] > best) | (own["worst_rank"] < worst)
        runs.append(
            {
                "covered": covered[real].mean(),
                "zero shown as positive": 1 - covered[~real].mean(),
                "a wrong rank": wrong.any() if len(own) else np.nan,
                "pairs ordered": (own["best_rank"] - 1).sum()
                / max(len(own) ** 2 - len(own), 1)
                * 2,
            }
        )
    return {"rows": n, **(100 * pd.DataFrame(runs).astype(float).mean()).round(1).to_dict()}


def seconds(n: int, p: int, *, binary: bool = False) -> dict[str, float]:
    """Of CPU, once the table has been diagnosed."""
    rng = np.random.default_rng(SEED)
    x = rng.normal(size=(n, p)) + rng.normal(size=(n, 1))
    y = x[:, :6] @ np.linspace(0.6, -0.3, 6) + rng.logistic(size=n)
    diagnosis = cu.diagnose(pd.DataFrame(x).add_prefix("x").assign(y=y > 0 if binary else y), "y")
    repr(diagnosis)
    taken = {}
    for function in (cu.importance, cu.prune):
        start = time.process_time()
        repr(function(diagnosis))
        taken[function.__name__] = round(time.process_time() - start, 2)
    return taken


if __name__ == "__main__":
    for position, (name, (design, n)) in enumerate(DESIGNS.items()):
        print(name, measure(design, n, np.random.default_rng([SEED, position])), flush=True)
    for n, p in [(500, 20), (2_000, 400), (1_000_000, 50)]:
        print(n, p, seconds(n, p))
    print("100000 30, yes or no", seconds(100_000, 30, binary=True))
