"""Okeke and Okeke's comparison of five methods."""

import pandas as pd

import collinear_utils as cu
from collinear_utils.text import listing, number
from sources.ledger.entry import MISPRINTED, MISSTATED, Checker, Entry, unchecked
from sources.published import published


def entries() -> list[Entry]:
    ranks = published("okeke", "II").filter(like="rank_")
    others, ols = ranks.drop("OLSR"), ranks.loc["OLSR"].dropna()
    medians = {(str(name), "median_rank"): value for name, value in others.median(axis=1).items()}
    check = Checker("okeke", "method_comparison", lambda: {"II": medians})
    counts = others.count(axis=1)
    ols_ranks = f"Its own Table II ranks OLS {listing(f'{rank:g}' for rank in ols)} where it ran."
    meats = cu.load_dataset("meats").head(15)
    wide = cu.diagnose(meats, "fat", predictors=meats.filter(like="x_").columns[::4])
    smallest = wide.eigenvalues.min()
    return [
        unchecked("The errors (Table I)", "Neither the data nor the table's cells are available."),
        check.tables(
            "Median ranks (Table II)",
            "II",
            note=f"They rest on {counts.min()} to {counts.max()} data sets, so are not comparable.",
        ),
        check.claim(
            "OLS ranks first on one data set",
            ols_ranks,
            bool(ols.min() == 1),
            "published-ranks",
            otherwise=MISPRINTED,
        ),
        check.claim(
            "OLS does poorly everywhere", ols_ranks, bool(ols.median() > 3), "published-ranks"
        ),
        check.claim(
            "The smallest eigenvalue can serve as k where OLS fails",
            f"With {wide.rows_used} rows and {len(wide.vif)} predictors it is {number(smallest)}.",
            smallest > 0,
            pd.DataFrame({f"Eigenvalue, {wide.rows_used} meat spectra": wide.eigenvalues}),
            otherwise=MISSTATED,
            fault="We use the smallest positive one.",
        ),
        unchecked(
            "PLS predicts best, and ridge worst because it is biased",
            "No held-out rows are described; and PLS, PCR and stepwise are biased too.",
            "Okeke and Okeke's MSEs are probably training errors, which favour the method that "
            "shrinks least.",
        ),
    ]
