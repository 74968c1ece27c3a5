"""Owusu-Ansah's thesis."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

import collinear_utils as cu
from collinear_utils.text import fixed, number, percent
from sources import thesis_tables as ours
from sources.conventions import glmnet_floor
from sources.ledger.entry import MISPRINTED, MISSTATED, Checker, Entry, Reading, unchecked
from sources.published import published
from sources.thesis import SIZES, Population, bodyfat

simulated = Checker("thesis", "sample_size", ours.recomputed)
sweep = Checker("thesis", "correlation_sweep", ours.recomputed)
fat = Checker("thesis", "bodyfat", ours.recomputed)


def by_sample_size() -> Iterator[Entry]:
    yield simulated.tables(
        "Correlations (4.1 to 4.4)",
        "4.1 4.2 4.3 4.4",
        fault="They do not describe the samples that were fitted.",
    )
    yield simulated.tables("OLS output (4.5 to 4.8)", "4.5 4.6 4.7 4.8")
    yield simulated.tables("VIFs (4.9)", "4.9")
    swapped = {"4.12": ours.coefficients(1000), "4.13": ours.coefficients(200)}
    yield simulated.tables(
        "Ridge and lasso slopes (4.10 to 4.13)",
        "4.10 4.11 4.12 4.13",
        only=["RR", "LR"],
        reading=Reading("the last two tables are swapped", swapped, 0.02, MISPRINTED),
    )
    yield simulated.tables(
        "OLS slopes (4.13)",
        "4.13",
        only=["OLS"],
        reading=Reading("it is n = 200", swapped, verdict=MISPRINTED),
        fault="Reading the table as n = 200 does not help.",
    )
    yield simulated.tables(
        "Eigenvalues (4.14)",
        "4.14",
        fault="Those of four standardised predictors must add up to 4.",
        inference="Table 4.14 is close to the four smallest eigenvalues of the matrix that "
        "includes the response.",
    )
    yield simulated.tables(
        "OLS errors (4.16)",
        "4.16",
        only=["MSE_OLS", "MAE_OLS"],
        fault="The thesis' main conclusion rests on these.",
        inference="The OLS errors of Tables 4.16 and 4.21 grow as the fit improves. That is what "
        "scoring the fitted values against an unrelated response would do, but no such vector "
        "could be identified.",
    )
    yield simulated.tables(
        "Ridge and lasso errors (4.16)",
        "4.16",
        only=["MSE_RR", "MAE_RR", "MSE_LR", "MAE_LR"],
        reading=Reading("we allow for glmnet's early stopping", tolerance=0.01),
        note="They are training errors.",
    )
    yield simulated.tables("OLS standard errors (4.17, 4.18, 4.20)", "4.17 4.18 4.20", only=["OLS"])
    repeated = {"4.19": ours.recomputed()["4.18"]}
    yield simulated.tables(
        "OLS standard errors (4.19)",
        "4.19",
        only=["OLS"],
        reading=Reading("the table repeats the one before", repeated, verdict=MISPRINTED),
    )
    yield simulated.tables(
        "Ridge standard errors (4.17 to 4.20)", "4.17 4.18 4.19 4.20", only=["RR"]
    )
    yield from _claims_on_samples()
    yield unchecked(
        "Lasso standard errors (4.17 to 4.20, 4.30 to 4.32)",
        "The thesis does not say how they were made.",
    )
    yield unchecked(
        "Formulas 3.25 to 3.52",
        "Their brackets and exponents are scrambled in the available text.",
        "As best they can be read, ridge's covariance (3.42) lacks an inverse, its MSE (3.44) "
        "lacks a square, and the lasso solution after 3.51 lacks its zero region.",
    )


def _claims_on_samples() -> Iterator[Entry]:
    population = Population.four_predictors()
    samples = population.samples(SIZES)
    theirs, rows = published("thesis", "4.15").rename(int), {}
    for n, sample in samples.items():
        deviation = sample["Y"].std(ddof=0)  # glmnet's λ for ridge is k times this
        rows[n] = {
            "Ridge, printed": theirs["RR_lambda_min"][n],
            "End of glmnet's grid": glmnet_floor(sample, "Y") * deviation,
            "Ridge, best": cu.fit(sample, "Y", "ridge").penalty * deviation,
            "Lasso, printed": theirs["LR_lambda_min"][n],
            "Lasso, best": cu.fit(sample, "Y", "lasso").penalty,
        }
    penalties = pd.DataFrame(rows).T.rename_axis("n")
    printed, best = penalties["Ridge, printed"], penalties["Ridge, best"]
    yield simulated.claim(
        "Cross-validation found the best ridge penalties (4.15)",
        f"With {SIZES[0]} rows, glmnet's λ is printed as {number(printed.iloc[0])}; the best is "
        f"{number(best.iloc[0], 2)}.",
        bool((printed / best).between(0.5, 2).all()),
        penalties,
        fault="The printed ones lie at the end of glmnet's grid.",
    )
    yield simulated.claim(
        "The negative slope of X1 is a symptom of collinearity",
        f"Its true slope is {number(population.beta[0])}.",
        population.beta[0] > 0,
        "slopes",
    )
    lengths = pd.Series(
        {
            k: np.linalg.norm(cu.fit(samples[SIZES[0]], "Y", "ridge", penalty=k).coef)
            for k in (10.0, 1.0, 0.1, 0.01)
        }
    )
    yield simulated.claim(
        "Slopes shrink as the penalty falls",
        f"Their length goes from {number(lengths[10], 2)} at k = 10 to {number(lengths[0.1], 2)} "
        "at k = 0.1.",
        lengths.is_monotonic_decreasing,
        lengths.rename_axis("k").to_frame(f"Length of ridge's slopes, n = {SIZES[0]}"),
        otherwise=MISSTATED,
    )


def by_correlation() -> Iterator[Entry]:
    yield sweep.tables(
        "OLS errors by correlation (4.21)",
        "4.21",
        only=["MSE_OLS"],
        fault="The thesis' threshold of 0.1 comes from this column.",
    )
    uncorrelated = Population.two_predictors(0.0).sample(200)["Y"].var(ddof=0)
    unshrunk = ours.sweep_errors("ols") | {"0<r12<0.1": uncorrelated}
    as_read = {"4.21": {(row, "MSE_LR"): error for row, error in unshrunk.items()}}
    yield sweep.tables(
        "Lasso errors by correlation (4.21)",
        "4.21",
        only=["MSE_LR"],
        reading=Reading("read as the training error of OLS or, at zero, the mean", as_read, 1e-3),
        note="Three further rows match no round correlation.",
    )


def on_body_fat() -> Iterator[Entry]:
    everyone = bodyfat(252)
    errors = ours.bodyfat_errors({"25": 25, "100": 100, "200": 252})
    whole = {
        "4.24": ours.correlations(everyone, "siri"),
        "4.27": ours.regression(everyone, "siri"),
        "4.28": errors,
        "4.29": errors,
    }
    all_rows = Reading("the sample labelled 200 has all 252 rows", whole, verdict=MISPRINTED)
    yield fat.tables("Body fat, correlations (4.22 to 4.24)", "4.22 4.23 4.24", reading=all_rows)
    yield fat.tables("Body fat, OLS output (4.25 to 4.27)", "4.25 4.26 4.27", reading=all_rows)
    yield fat.tables(
        "Body fat, OLS errors (4.28, 4.29)",
        "4.28 4.29",
        only=["MSE_OLS", "MAE_OLS"],
        reading=all_rows,
    )
    standardised = {"4.31": ours.bodyfat_se(100, standardised=True)}
    mixed = Reading("the middle table alone is standardised", standardised, verdict=MISPRINTED)
    yield fat.tables(
        "Body fat, OLS standard errors (4.30 to 4.32)",
        "4.30 4.31 4.32",
        only=["OLS"],
        reading=mixed,
    )
    yield replace(fat, recomputed=lambda: ours.recomputed() | standardised).tables(
        "Body fat, ridge standard errors (4.30 to 4.32)",
        "4.30 4.31 4.32",
        only=["RR"],
        fault="Ours are in the units of each table's OLS column.",
    )
    ols, ridge, lasso = published("thesis", "4.28").loc["200"]
    ridge, lasso = np.array([ridge, lasso]) * everyone["siri"].var()
    yield fat.claim(
        "Ridge and the lasso fit body fat far better (4.28)",
        f"In one unit, the thesis' own MSE for body fat is {number(ols)} for OLS and "
        f"{number(min(ridge, lasso))} at best with shrinkage.",
        bool(max(ridge, lasso) < ols),
        "units",
        fault="The thesis standardised the response for them, but not for OLS.",
        lesson="Compare errors in the same units",
    )


def _is_below(value: float, se: float, limit: float) -> bool | None:
    """None if the simulation cannot tell."""
    return bool(value < limit) if abs(value - limit) > 2 * se else None


def _simulated_claims(reps: int, seed: int) -> Iterator[Entry]:
    four, two = Population.four_predictors().arguments, Population.two_predictors(0.2).arguments
    small, large = (cu.simulate(**four, n=n, reps=reps, seed=seed) for n in (SIZES[0], SIZES[-1]))
    best = small.summary.drop("ols").sort_values("prediction_mse_ratio").iloc[0]
    ratio, se = best[["prediction_mse_ratio", "prediction_mse_ratio_se"]]
    yield simulated.claim(
        "Ridge and the lasso have a far lower MSE than OLS",
        f"In the thesis' design with {SIZES[0]} rows, shrinkage has at best {fixed(ratio, 2)} "
        "times the MSE of OLS on new rows.",
        _is_below(ratio, se, 0.5),
        "ratios",
        fault="With so little noise there is no variance to trade for bias.",
        lesson="Compare methods on held-out rows",
    )
    kept, se = large.coefficients.loc[("lasso", "X1"), ["selection_rate", "selection_rate_se"]]
    yield simulated.claim(
        "The lasso drops X1 at every size",
        f"It keeps X1 in {percent(kept)} of samples of {SIZES[-1]:,} rows.",
        _is_below(kept, se, 0.5),
        "kept",
        fault="glmnet's path stopped before X1 could enter.",
    )
    lasso = cu.simulate(**two, n=200, reps=reps, seed=seed).summary.loc["lasso"]
    ratio, se = lasso[["coef_mse_ratio", "coef_mse_ratio_se"]]
    yield sweep.claim(
        "Shrinkage wins once the correlation passes 0.1",
        f"At 0.2, the lasso's slope error is {fixed(ratio, 2)} times that of OLS.",
        _is_below(ratio, se, 1),
        "ratios",
        fault="Who wins depends on the true slopes.",
    )


def entries(reps: int, seed: int) -> list[Entry]:
    return [*_simulated_claims(reps, seed), *on_body_fat(), *by_sample_size(), *by_correlation()]
