"""Owusu-Ansah's thesis."""

from collections.abc import Iterator

import numpy as np

import collinear_utils as cu
from collinear_utils.text import fixed, listing, number, percent
from sources import thesis_tables as ours
from sources.ledger.entry import Checker, Entry, Reading
from sources.published import published
from sources.thesis import SIZES, Population, bodyfat

simulated = Checker("thesis", "sample_size", ours.recomputed)
sweep = Checker("thesis", "correlation_sweep", ours.recomputed)
fat = Checker("thesis", "bodyfat", ours.recomputed)
UNRELATED = (
    "The OLS errors of Tables 4.16 and 4.21 grow as the fit improves. That is what scoring the "
    "fitted values against an unrelated response would do, but no such vector could be identified."
)


def _simulated_tables() -> Iterator[Entry]:
    yield simulated.tables("OLS output and VIFs (Tables 4.5 to 4.9)", "4.5 4.6 4.7 4.8 4.9")
    yield simulated.tables(
        "Correlations (4.1 to 4.4)",
        "4.1 4.2 4.3 4.4",
        "They do not describe the samples that were fitted.",
    )
    swapped = {"4.12": ours.coefficients(1000), "4.13": ours.coefficients(200)}
    yield simulated.tables(
        "Ridge and lasso slopes (4.10 to 4.13)",
        "4.10 4.11 4.12 4.13",
        only=["RR", "LR"],
        reading=Reading(
            "4.12 is n = 1000 and 4.13 is n = 200, and glmnet stopped within 0.004", swapped, 0.004
        ),
    )
    yield simulated.tables(
        "OLS slopes in Table 4.13",
        "4.13",
        "They match no sample that was fitted.",
        only=["OLS"],
        reading=Reading("it is n = 200", swapped),
    )
    yield simulated.tables(
        "Eigenvalues (4.14)",
        "4.14",
        "Those of four standardised predictors must add up to 4.",
        inference=(
            "Table 4.14 is close to the four smallest eigenvalues of the matrix that "
            "includes the response."
        ),
    )
    yield simulated.tables(
        "The best penalties (4.15)",
        "4.15",
        "The printed ones lie at the end of glmnet's grid, not at a minimum.",
    )
    yield simulated.tables(
        "OLS errors (4.16)",
        "4.16",
        "The printed MSE exceeds the variance of y, and the thesis' own residual error.",
        only=["MSE_OLS", "MAE_OLS"],
        inference=UNRELATED,
    )
    yield simulated.tables(
        "Ridge and lasso errors (4.16)",
        "4.16",
        only=["MSE_RR", "MAE_RR", "MSE_LR", "MAE_LR"],
        reading=Reading(
            "they are training errors, and glmnet stopped within 0.0005", tolerance=5e-4
        ),
    )
    yield simulated.tables("OLS standard errors (4.17, 4.18, 4.20)", "4.17 4.18 4.20", only=["OLS"])
    yield simulated.tables(
        "OLS standard errors (4.19)", "4.19", "The table repeats 4.18.", only=["OLS"]
    )
    yield simulated.tables(
        "Ridge standard errors (4.17 to 4.20)",
        "4.17 4.18 4.19 4.20",
        "The printed ones are far too small.",
        only=["RR"],
    )
    yield simulated.unchecked(
        "Lasso standard errors (4.17 to 4.20, 4.30 to 4.32)",
        "seven columns",
        "The thesis does not say how they were made.",
    )
    yield sweep.tables(
        "OLS errors by correlation (4.21)",
        "4.21",
        "The true error falls as the correlation rises.",
        only=["MSE_OLS"],
    )
    uncorrelated = Population.two_predictors(0.0).sample(200)["Y"].var(ddof=0)
    unshrunk = ours.sweep_errors("ols") | {"0<r12<0.1": uncorrelated}
    as_read = {"4.21": {(row, "MSE_LR"): error for row, error in unshrunk.items()}}
    yield sweep.tables(
        "Lasso errors by correlation (4.21)",
        "4.21",
        "Three further rows match no round correlation.",
        only=["MSE_LR"],
        reading=Reading(
            "they are training errors, within 0.0001 of those of OLS or, at zero, of the mean "
            "alone",
            as_read,
            1e-4,
        ),
    )
    yield simulated.unchecked(
        "Formulas 3.25 to 3.52",
        "ridge and lasso theory",
        "Their brackets and exponents are scrambled in the available text.",
        "As best they can be read, ridge's covariance (3.42) lacks an inverse, its MSE (3.44) "
        "lacks a square, and the lasso solution after 3.51 lacks its zero region.",
    )


def _bodyfat_tables() -> Iterator[Entry]:
    everyone = bodyfat(252)
    errors = ours.bodyfat_errors({"25": 25, "100": 100, "200": 252})
    whole = {
        "4.24": ours.correlations(everyone, "siri"),
        "4.27": ours.regression(everyone, "siri"),
        "4.28": errors,
        "4.29": errors,
    }
    all_rows = Reading("the sample labelled 200 has all 252 rows", whole)
    yield fat.tables("Body fat, 25 and 100 rows (4.22, 4.23, 4.25, 4.26)", "4.22 4.23 4.25 4.26")
    yield fat.tables("Body fat, 200 rows (4.24, 4.27)", "4.24 4.27", reading=all_rows)
    yield fat.tables(
        "Body fat, OLS errors (4.28, 4.29)",
        "4.28 4.29",
        only=["MSE_OLS", "MAE_OLS"],
        reading=all_rows,
    )
    yield fat.tables(
        "Body fat, OLS standard errors (4.30 to 4.32)",
        "4.30 4.31 4.32",
        only=["OLS"],
        reading=Reading(
            "4.31 alone is standardised", {"4.31": ours.bodyfat_se(100, standardised=True)}
        ),
    )
    yield fat.tables(
        "Body fat, ridge standard errors (4.30 to 4.32)", "4.30 4.31 4.32", only=["RR"]
    )
    printed = published("thesis", "4.28").loc["200"]
    converted = printed[["MSE_RR", "MSE_LR"]] * everyone["siri"].var()
    yield fat.claim(
        "Ridge and the lasso fit body fat far better (4.28)",
        f"MSE {listing(map(number, printed[['MSE_RR', 'MSE_LR']]))} against "
        f"{number(printed['MSE_OLS'])}",
        f"{listing(map(number, converted))} in the same units",
        bool(converted.max() < printed["MSE_OLS"]),
        "Their errors are for a standardised response; that of OLS is not.",
    ).teaching(
        "Compare errors in the same units",
        "For body fat, ridge and the lasso are given {published} for OLS; theirs are {ours}.",
    )


def _claims(reps: int, seed: int) -> Iterator[Entry]:
    population = Population.four_predictors()
    runs = {
        n: cu.simulate(**population.arguments, n=n, reps=reps, seed=seed)
        for n in (SIZES[0], SIZES[-1])
    }
    small = runs[SIZES[0]].summary.drop("ols")
    ratio, se = small["prediction_mse_ratio"], small["prediction_mse_ratio_se"]
    yield simulated.claim(
        "Ridge and the lasso have a far lower MSE than OLS",
        "about 200 times lower at n = 25",
        f"{listing(fixed(value, 2) for value in ratio)} times that of OLS on new rows, over "
        f"{reps:,} replicates",
        bool((ratio + 2 * se < 1).all()),
        "With so little noise there is no variance to trade for bias.",
    ).teaching(
        "Compare methods on held-out rows",
        "Owusu-Ansah finds the MSE of ridge and the lasso {published}; we find it {ours}.",
    )
    kept = runs[SIZES[-1]].coefficients["selection_rate"]["lasso", "X1"]
    yield simulated.claim(
        "The lasso drops X1 at every size",
        "always",
        f"kept in {percent(kept)} of replicates at n = 1000",
        kept < 0.5,
        "glmnet's path stopped before X1 could enter.",
    )
    yield simulated.claim(
        "The negative slope of X1 is a symptom of collinearity",
        "a wrong sign",
        f"its true slope is {number(population.beta[0])}",
        population.beta[0] > 0,
    )
    path = cu.fit(population.sample(SIZES[0]), "Y", "ridge").path
    lengths = np.linalg.norm(path.iloc[[0, -1]], axis=1)
    yield simulated.claim(
        "Slopes shrink as the penalty falls",
        "towards zero",
        f"their length grows from {number(lengths[0], 1)} to {number(lengths[1], 2)}",
        lengths[1] < lengths[0],
    )
    lasso = cu.simulate(
        **Population.two_predictors(0.2).arguments, n=200, reps=reps, seed=seed
    ).summary.loc["lasso"]
    yield sweep.claim(
        "Shrinkage wins once the correlation passes 0.1",
        "always",
        f"at 0.2 the lasso's slope error is {fixed(lasso['coef_mse_ratio'], 2)} ± "
        f"{fixed(lasso['coef_mse_ratio_se'], 2)} times that of OLS",
        lasso["coef_mse_ratio"] < 1,
        "Who wins depends on the true slopes.",
    )


def entries(reps: int, seed: int) -> list[Entry]:
    return [*_simulated_tables(), *_bodyfat_tables(), *_claims(reps, seed)]
