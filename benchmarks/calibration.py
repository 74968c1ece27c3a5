"""How often the report's verdicts are right, on designs where the truth is known.

make calibrate
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from sklearn.metrics import log_loss, mean_poisson_deviance

import collinear_utils as cu
from collinear_utils.arrays import Floats
from collinear_utils.design.spec import REMEDIES

Row = tuple[str, str, float]


def equal(p: int, rho: float) -> Floats:
    return np.where(np.eye(p, dtype=bool), 1.0, rho)


def with_total(parts: int, r_squared: float) -> Floats:
    """Independent parts and their noisy sum, which correlates only modestly with each."""
    corr = np.eye(parts + 1)
    corr[-1, :-1] = corr[:-1, -1] = np.sqrt(r_squared / parts)
    return corr


def sample(corr: Floats, beta: Floats, sigma: float, n: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng([seed, n, len(corr)])
    shocks = rng.normal(size=(n, len(corr)))
    x = shocks @ np.linalg.cholesky(corr).T
    return pd.DataFrame(x).add_prefix("x").assign(y=x @ beta + sigma * rng.normal(size=n))


# Each design: its planted blocks, how many independent columns follow, and the rows.
PLANTED: dict[str, tuple[list[Floats], int, int]] = {
    "A pair at 0.95": ([equal(2, 0.95)], 6, 100),
    "A pair at 0.98, few rows": ([equal(2, 0.98)], 6, 40),
    "A sum of three": ([with_total(3, 0.95)], 6, 100),
    "A sum of six": ([with_total(6, 0.95)], 6, 200),
    "Five at 0.9": ([equal(5, 0.9)], 5, 200),
    "Two pairs and two sums": (
        [equal(2, 0.95), equal(2, 0.99), with_total(3, 0.97), with_total(4, 0.99)],
        7,
        200,
    ),
    "The same, many rows": (
        [equal(2, 0.95), equal(2, 0.99), with_total(3, 0.97), with_total(4, 0.99)],
        7,
        5000,
    ),
    "Independent": ([], 10, 100),
    "Independent, few rows": ([], 20, 25),
    "Independent, wide": ([], 50, 20),
}


def groups_recovered(runs: int) -> Iterator[Row]:
    for name, (blocks, spare, n) in PLANTED.items():
        corr, ends = block_diag(*blocks, np.eye(spare)), np.cumsum([0, *map(len, blocks)])
        truth = {tuple(f"x{j}" for j in range(*ends[i : i + 2])) for i in range(len(blocks))}
        tables = (sample(corr, np.ones(len(corr)), 1, n, seed) for seed in range(runs))
        found = [{tuple(g.members) for g in cu.diagnose(table, "y").groups} for table in tables]
        yield (
            "Groups exactly right",
            f"{name} ({n:,} x {len(corr)})",
            float(np.mean([each == truth for each in found])),
        )


# Each design: correlations, slopes, noise and rows.
OLS_IS_AS_GOOD = {
    "Strong signal": (equal(4, 0.9), np.array([-0.16, 0.35, 0.2, 0.63]), 0.1, 50),
    "Strong signal, few rows": (equal(4, 0.9), np.array([1.0, -1, 1, -1]), 0.1, 25),
    "Opposed slopes": (equal(8, 0.9), np.tile([1.0, -1], 4), 0.5, 100),
    "Bias and variance balance": (equal(4, 0.9), np.array([1.0, -1, 0.5, -0.5]), 1.0, 40),
    "The same, few rows": (equal(4, 0.9), np.array([1.0, -1, 0.5, -0.5]), 0.7, 25),
    "The same, very few rows": (equal(3, 0.5), np.array([0.7, -0.5, 0.5]), 1.0, 20),
    "Independent predictors": (np.eye(6), np.ones(6), 1.0, 60),
    "Many rows": (equal(10, 0.8), np.linspace(-1, 1, 10), 1.0, 1000),
}
RIDGE_GAINS = {
    "Few rows": (equal(10, 0.9), np.full(10, 0.2), 1.0, 40),
    "Very few rows": (equal(5, 0.9), np.full(5, 0.4), 1.0, 19),
    "More rows": (equal(24, 0.9), np.full(24, 0.1), 1.0, 110),
    "Uneven slopes": (equal(16, 0.8), np.linspace(-0.2, 0.4, 16), 1.0, 55),
}


def remedies_proven(runs: int) -> Iterator[Row]:
    for check, designs in [
        ("Gain called proven, OLS as good", OLS_IS_AS_GOOD),
        ("Gain called proven, ridge better", RIDGE_GAINS),
    ]:
        for name, (corr, beta, sigma, n) in designs.items():
            methods = ["ols", *REMEDIES]
            truth = cu.simulate(
                corr, beta, sigma, n, reps=10 * runs, methods=methods, progress=False
            )
            ratios = truth.summary["prediction_mse_ratio"].drop("ols")
            ratio = ratios["ridge"] if designs is RIDGE_GAINS else ratios.min()
            tables = (sample(corr, beta, sigma, n, seed) for seed in range(runs))
            advised = [cu.analyse(table, "y").comparison.proven != "ols" for table in tables]
            yield (
                check,
                f"{name} ({n:,} x {len(beta)}; true MSE ratio {ratio:.3f})",
                float(np.mean(advised)),
            )


# Each design: the family, correlations, slopes, the intercept, the counts' shape, and rows.
LIKELIHOODS = {
    "Logistic": ("binomial", equal(5, 0.8), np.array([1.5, -1, 1, -1.5, 0.5]), 0, 0, 600),
    "Logistic, few rows": ("binomial", equal(12, 0.9), np.full(12, 0.15), 0, 0, 60),
    "Logistic, rare events": ("binomial", equal(12, 0.9), np.full(12, 0.12), -3.7, 0, 400),
    "Poisson": ("poisson", equal(5, 0.8), np.array([0.5, -0.4, 0.3, -0.5, 0.2]), 1, 1e6, 300),
    "Overdispersed counts": ("poisson", equal(12, 0.9), np.full(12, 0.05), 1.5, 1, 60),
}


def outcomes(design: str, n: int, seed: int) -> pd.DataFrame:
    family, corr, beta, level, shape, _ = LIKELIHOODS[design]
    data, rng = sample(corr, beta, 0, n, seed), np.random.default_rng([seed, 1])
    eta = level + data["y"]
    if family == "binomial":
        return data.assign(y=(rng.logistic(size=n) < eta) * 1.0)
    return data.assign(y=rng.poisson(np.exp(eta) * rng.gamma(shape, 1 / shape, n)) * 1.0)


def likelihood_remedies(runs: int) -> Iterator[Row]:
    """The truth is the loss on 20,000 new rows, of ridge over that of the plain fit."""
    for name, (family, corr, *_, n) in LIKELIHOODS.items():
        new, losses, proven = outcomes(name, 20_000, runs), [], []
        for data in (outcomes(name, n, seed) for seed in range(runs)):
            means = (cu.fit(data, "y", own, family=family).predict(new) for own in ("ridge", "ols"))
            loss = log_loss if family == "binomial" else mean_poisson_deviance
            losses.append([loss(new["y"], mean) for mean in means])
            proven.append(cu.compare(data, "y", family=family).proven != "ols")
        ratio = np.divide(*np.mean(losses, axis=0))
        check = f"Gain called proven, {'ridge better' if ratio < 0.95 else 'plain fit as good'}"
        yield (
            check,
            f"{name} ({n} x {len(corr)}; true loss ratio {ratio:.3f})",
            float(np.mean(proven)),
        )


if __name__ == "__main__":
    print("| Check | Design | Share of runs |\n|---|---|---|")
    for rows in (groups_recovered(500), remedies_proven(400), likelihood_remedies(200)):
        for check, design, value in rows:
            print(f"| {check} | {design} | {value:.1%} |", flush=True)
