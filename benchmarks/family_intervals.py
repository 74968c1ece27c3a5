"""How often 95% intervals cover the truth in logistic, Poisson and fixed-effects models.

The predictors and the dependence between rows are those of intervals.py. An outcome is the
quantile, in its own distribution, of that design's normal error, so the model for its mean is true.
No threshold was tuned on these designs or seeds.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import collinear_utils as cu
from benchmarks import intervals
from benchmarks.intervals import PREDICTORS, SLOPES, Rng, Sample

SEED = 2031
Design = Callable[[Rng], Sample]


def _parts(sample: Sample, spread: float) -> tuple[pd.Series, pd.Series]:
    """The linear predictor, and each row's error as a quantile."""
    signal = sample[0][PREDICTORS] @ SLOPES
    return signal, stats.norm.cdf((sample[0]["y"] - signal) / spread)


def events(rng: Rng, base: Design, level: float, strength: float = 1, spread: float = 1) -> Sample:
    data, options = sample = base(rng)
    signal, quantile = _parts(sample, spread)
    happened = stats.logistic.ppf(quantile) < level + strength * signal
    return data.assign(y=happened), options | {"strength": strength}


def counts(
    rng: Rng,
    base: Design,
    level: float,
    shape: float = 1e6,
    spread: float = 1,
    exposed: bool = False,
) -> Sample:
    """Negative binomial: the variance is mean + mean^2 / shape."""
    data, options = sample = base(rng)
    signal, quantile = _parts(sample, spread)
    years = rng.lognormal(0, 0.8 * exposed, len(data))
    mean = years * np.exp(level + signal / 2)
    y = stats.nbinom.ppf(quantile, shape, shape / (shape + mean))
    return data.assign(y=y, years=years), options | {"strength": 0.5, "exposure": "years"}


def firms(
    rng: Rng, count: int, years: int, absorb: list[str], kept: float = 1, **options: Any
) -> Sample:
    """Each firm has its own level and its own noise, and its errors persist."""
    sources = intervals.memory(rng, (years, count, 6), 0.6)
    sources[..., 5] *= rng.lognormal(0, 0.5, count)
    shocks = intervals.memory(rng, (years, 1, 6), 0.5) * 0.5
    year, firm = np.divmod(np.arange(years * count), count)
    sources = (sources + shocks + 3 * rng.normal(size=(count, 1))).reshape(-1, 6)
    data = intervals.table(sources, firm=firm, year=year)
    return data[rng.random(len(data)) < kept], {
        "absorb": absorb,
        "predictors": PREDICTORS,
        **options,
    }


def firm_counts(rng: Rng) -> Sample:
    data, options = firms(rng, 60, 8, ["firm", "year"])
    signal = data[PREDICTORS] @ SLOPES / 2
    mean = np.exp(signal - signal.groupby(data["firm"]).transform("mean"))
    return data.assign(y=rng.poisson(mean * rng.gamma(2, 0.5, len(data)))), options | {
        "family": "poisson",
        "strength": 0.5,
    }


def rows(n: int) -> Design:
    return partial(intervals.clean, n=n)


SITES = partial(intervals.clusters, sizes=[20] * 25)
SERIES: Design = lambda rng: intervals.series(rng, 200, 0.6)  # noqa: E731
DESIGNS: dict[str, Design] = {
    "Logistic, 60 rows": partial(events, base=rows(60), level=0),
    "Logistic, 500 rows": partial(events, base=rows(500), level=0),
    "Logistic, about 20 events in 1,500": partial(events, base=rows(1500), level=-5),
    "Logistic, about 10 events in 250": partial(events, base=rows(250), level=-4),
    "Logistic, often separated, 50 rows": partial(events, base=rows(50), level=0, strength=5),
    "Logistic, weights that vary twentyfold, 400 rows": partial(
        events, base=partial(intervals.survey, n=400, spread=0.75), level=-1
    ),
    "Logistic, 25 clusters of 20": partial(events, base=SITES, level=-1),
    "Logistic, AR(1) at 0.6, 200 dates": partial(events, base=SERIES, level=0, spread=1.25),
    "Poisson with exposure, 60 rows": partial(counts, base=rows(60), level=1, exposed=True),
    "Poisson, about 30 events in 800": partial(counts, base=rows(800), level=-3.5),
    "Overdispersed about fourfold, 100 rows": partial(counts, base=rows(100), level=1.5, shape=2),
    "About twentyfold, with exposure, 400 rows": partial(
        counts, base=rows(400), level=1.8, shape=0.5, exposed=True
    ),
    "Overdispersed, 25 clusters of 20": partial(counts, base=SITES, level=1, shape=2),
    "Overdispersed, AR(1) at 0.6, 200 dates": partial(
        counts, base=SERIES, level=1, shape=3, spread=1.25
    ),
    "Firm and year absorbed, 12 by 15": partial(firms, count=12, years=15, absorb=["firm", "year"]),
    "The same, 150 by 4, a third missing": partial(
        firms, count=150, years=4, absorb=["firm", "year"], kept=0.67
    ),
    "Firm absorbed, common shocks, 30 by 20": partial(
        firms, count=30, years=20, absorb=["firm"], time="year"
    ),
    "Overdispersed counts, both absorbed, 60 by 8": firm_counts,
}


def one_run(data: pd.DataFrame, options: dict[str, Any]) -> dict[str, float]:
    truth = SLOPES * options.pop("strength", 1)
    options |= {"predictors": PREDICTORS}
    options.pop("vifs", None)
    diagnosis = cu.diagnose(data, "y", **options)
    fit, run = cu.fit(diagnosis), {}
    for kind, own in [("slope", fit), ("lm", cu.fit(data, "y", errors="classical", **options))]:
        slopes = own.table.loc[PREDICTORS].assign(truth=truth).dropna()
        run |= (
            slopes["truth"].between(slopes["low"], slopes["high"]).add_prefix(f"{kind} ").to_dict()
        )
    run |= {"found": fit.table["low"]["x3"] > 0, "separated": bool(diagnosis.separating)}
    if not np.isnan(p_value := fit.inference.joint_test(np.array([1, 2, 4])).p_value):
        run["joint"] = p_value < 0.05
    for effect in fit.explain(diagnosis).group_effects[:1]:
        true = sum(move * truth[name] for name, move in effect.along.items())
        run["group"] = np.nan if np.isnan(effect.low) else effect.low <= true <= effect.high
    return run


def runs_of(design: str, runs: int, seed: int = SEED) -> pd.DataFrame:
    samples = (DESIGNS[design](np.random.default_rng([seed, run])) for run in range(runs))
    varied = (sample for sample in samples if sample[0]["y"].nunique() > 1)
    return pd.DataFrame([one_run(*sample) for sample in varied]).astype(float)


def lines(runs: int, seed: int = SEED) -> Iterator[str]:
    heads = "Design", "Worst slope", "With classical errors", "Group effect", "False joint test"
    yield f"| {' | '.join(heads)} | Real slope found | Separated |"
    yield "|---" * 7 + "|"
    for design in DESIGNS:
        means = runs_of(design, runs, seed).mean()
        worst = [means.filter(like=f"{kind} ").min() for kind in ("slope", "lm")]
        shares = [*worst, *means.reindex(["group", "joint", "found", "separated"])]
        yield f"| {design} | {' | '.join(cu.text.percent(share, 1) for share in shares)} |"


if __name__ == "__main__":
    for line in lines(1000):
        print(line, flush=True)
