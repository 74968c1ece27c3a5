"""How often 95% intervals cover the truth when rows leave the textbook case.

No threshold was tuned on these designs or seeds, though "Three in 150" and "Trends" each prompted a
rule; the design after each did not. Each has five predictors, of which the first two are tangled
and three have a slope of zero. All settings are the defaults, but for `groups` and `time` where a
design names them.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import collinear_utils as cu
from collinear_utils.arrays import Floats

SEED = 2029
PREDICTORS = [f"x{j}" for j in range(5)]
SLOPES = pd.Series([0.7, 0, 0, 0.8, 0], PREDICTORS)
CORRELATIONS = 0.4 + 0.6 * np.eye(5)
CORRELATIONS[0, 1] = CORRELATIONS[1, 0] = 0.94
VIFS = np.diag(np.linalg.inv(CORRELATIONS))

Rng = np.random.Generator
Sample = tuple[pd.DataFrame, dict[str, Any]]


def table(sources: Floats, **columns: Any) -> pd.DataFrame:
    """From (n, 6) uncorrelated sources: five for the predictors, then the error."""
    x = pd.DataFrame(sources[:, :5] @ np.linalg.cholesky(CORRELATIONS).T, columns=PREDICTORS)
    return x.assign(y=x @ SLOPES + sources[:, 5], **columns)


def clean(rng: Rng, n: int) -> Sample:
    return table(rng.normal(size=(n, 6))), {}


def growing_noise(rng: Rng, n: int) -> Sample:
    sources = (rng.gamma(1.5, size=(n, 6)) - 1.5) / np.sqrt(1.5)
    sources[:, 5] = rng.normal(size=n) * (1.3 + sources[:, 2]) * 0.7
    return table(sources), {}


def noisy_minority(rng: Rng, n: int) -> Sample:
    sources, minority = rng.normal(size=(n, 6)), rng.random(n) < 0.1
    sources[:, 4] = (minority - 0.1) / 0.3
    sources[:, 5] *= 1 + 4 * minority
    return table(sources), {}


def influential(rng: Rng, n: int, rows: int) -> Sample:
    sources = rng.normal(size=(n, 6))
    sources[:rows, 2] = rng.uniform(8, 14, rows)
    sources[:rows, 5] *= 4
    return table(sources), {"vifs": False}


def rare_levels(rng: Rng, n: int) -> Sample:
    kind = np.repeat([*"abcdef"], [n - 41, 30, 5, 3, 2, 1])
    sources = rng.normal(size=(n, 6))
    sources[:, 5] *= np.where(kind == "a", 1, 2)
    return table(sources, kind=kind), {}


def repeats(rng: Rng, n: int) -> Sample:
    return clean(rng, n)[0].iloc[np.repeat(np.arange(n), 1 + rng.poisson(1.5, n))], {}


def survey(rng: Rng, n: int, spread: float) -> Sample:
    return table(rng.normal(size=(n, 6)), w=rng.lognormal(0, spread, n)), {"weights": "w"}


def clusters(rng: Rng, sizes: list[int]) -> Sample:
    site = np.repeat(np.arange(len(sizes)), sizes)
    shared, own = rng.normal(size=(len(sizes), 6))[site], rng.normal(size=(len(site), 6))
    return table(0.6 * shared + 0.8 * own, site=site), {"groups": "site"}


def memory(rng: Rng, shape: tuple[int, ...], *weights: float) -> Floats:
    """Autoregressions along the first axis, past their start."""
    shocks = rng.normal(size=(shape[0] + 60, *shape[1:]))
    return np.asarray(lfilter([1], [1, *(-w for w in weights)], shocks, axis=0)[60:])


def series(
    rng: Rng, n: int, *weights: float, drift: float = 0, named: bool = True, kept: float = 1
) -> Sample:
    sources = memory(rng, (n, 6), *weights) + np.outer(range(n), drift * rng.uniform(0.2, 1, 6))
    data = table(sources, date=pd.date_range("1990", periods=n, freq="QS"))
    stationary = {"vifs": sum(weights) < 1 and not drift}
    return data[rng.random(n) < kept], stationary | ({"time": "date"} if named else {})


def panel(rng: Rng, firms: int, years: int, common: float, drift: float = 0) -> Sample:
    own = memory(rng, (years, firms, 6), 0.7) + rng.normal(size=(firms, 6))
    shared = common * memory(rng, (years, 1, 6), 1 if drift else 0.4)
    sources = own + shared + drift * np.arange(years)[:, None, None]
    year, firm = np.divmod(np.arange(years * firms), firms)
    options = {"groups": "firm", "time": "year", "vifs": not drift}
    return table(sources.reshape(-1, 6), firm=firm, year=year), options


DESIGNS: dict[str, Callable[[Rng], Sample]] = {
    "Clean, 40 rows": partial(clean, n=40),
    "Clean, 500 rows": partial(clean, n=500),
    "Noise grows with a skewed predictor, 80 rows": partial(growing_noise, n=80),
    "The same, 400 rows": partial(growing_noise, n=400),
    "A tenth of 250 rows has five times the noise": partial(noisy_minority, n=250),
    "One far, noisy row in 70": partial(influential, n=70, rows=1),
    "Three in 150": partial(influential, n=150, rows=3),
    "Five in 350": partial(influential, n=350, rows=5),
    "Noisy levels of 1 to 30 rows, in 140": partial(rare_levels, n=140),
    "60 rows, repeated up to several times": partial(repeats, n=60),
    "Sampling weights that vary twentyfold, 120 rows": partial(survey, n=120, spread=0.75),
    "The same, a hundredfold, 600 rows": partial(survey, n=600, spread=1.15),
    "6 clusters of 25": partial(clusters, sizes=[25] * 6),
    "15 clusters of 1 to 128": partial(clusters, sizes=[round(2 ** (k / 2)) for k in range(15)]),
    "50 clusters of 6": partial(clusters, sizes=[6] * 50),
    "AR(1) at 0.85, 100 dates": lambda rng: series(rng, 100, 0.85),
    "The same, `time` not given": lambda rng: series(rng, 100, 0.85, named=False),
    "AR(1) at 0.35, 70 dates, `time` not given": lambda rng: series(rng, 70, 0.35, named=False),
    "AR(2), 160 dates, a fifth missing": lambda rng: series(rng, 160, 1.1, -0.25, kept=0.8),
    "Random walks, 40 dates": lambda rng: series(rng, 40, 1),
    "Random walks with drift, 200 dates": lambda rng: series(rng, 200, 1, drift=0.4),
    "Trends, 90 dates, `time` not given": lambda rng: series(rng, 90, 0.5, drift=0.15, named=False),
    "Gentler trends, 150 dates": lambda rng: series(rng, 150, 0.6, drift=0.05, named=False),
    "Panel, 40 firms by 6 years": lambda rng: panel(rng, 40, 6, 0),
    "The same, with common shocks": lambda rng: panel(rng, 40, 6, 0.5),
    "Panel with common shocks, 25 by 30": lambda rng: panel(rng, 25, 30, 0.8),
    "Panel with common drift, 15 by 25": lambda rng: panel(rng, 15, 25, 0.5, 0.3),
}


def one_run(data: pd.DataFrame, options: dict[str, Any]) -> dict[str, float]:
    has_vifs = options.pop("vifs", True)
    diagnosis = cu.diagnose(data, "y", **options)
    fit = cu.fit(data, "y", diagnosis.explain_with, **options)
    slopes = fit.table.loc[fit.coef.index].dropna()
    truth = SLOPES.reindex(slopes.index, fill_value=0)
    covered = truth.between(slopes["low"], slopes["high"])
    lm = cu.fit(data, "y", **options, errors="classical").table.loc[slopes.index]
    run = {f"slope {name}": float(hit) for name, hit in covered.items()}
    run |= {f"lm {name}": float(hit) for name, hit in truth.between(lm["low"], lm["high"]).items()}
    run["found"] = slopes["low"].get("x3", 0) > 0
    run["width"] = ((slopes["high"] - slopes["low"]) / (lm["high"] - lm["low"])).mean()
    if not np.isnan(p_value := fit.inference.joint_test(np.array([1, 2, 4])).p_value):
        run["joint"] = p_value < 0.05
    for effect in fit.explain(diagnosis).group_effects[:1]:
        true = sum(move * SLOPES.get(name, 0) for name, move in effect.along.items())
        run["group"] = effect.low <= true <= effect.high
    limits = diagnosis.vif_table.loc[PREDICTORS].assign(true=VIFS).dropna()
    if has_vifs and len(limits):
        run["vif"] = limits["true"].between(limits["low"], limits["high"]).mean()
    return run


def runs_of(design: str, runs: int) -> pd.DataFrame:
    samples = (DESIGNS[design](np.random.default_rng([SEED, run])) for run in range(runs))
    return pd.DataFrame([one_run(*sample) for sample in samples]).astype(float)


def measure(design: str, runs: int) -> pd.Series:
    """Slopes' coverage is that of the worst slope. A missing interval counts neither way."""
    means = runs_of(design, runs).mean()
    worst = {kind: means.filter(like=f"{kind} ").min() for kind in ("slope", "lm")}
    return pd.concat([pd.Series(worst), means.reindex(["group", "vif", "joint", "found", "width"])])


def lines(runs: int) -> Iterator[str]:
    heads = "Design", "Worst slope", "With classical errors", "Group effect", "VIFs"
    yield f"| {' | '.join(heads)} | False joint test | Real slope found | Width |"
    yield "|---" * 8 + "|"
    for design in DESIGNS:
        *shares, width = measure(design, runs)
        yield f"| {design} | {' | '.join(cu.text.percent(s, 1) for s in shares)} | {width:.2f} |"


if __name__ == "__main__":
    for line in lines(1000):
        print(line, flush=True)
