"""Okeke and Okeke's comparison of five methods."""

import collinear_utils as cu
from collinear_utils.text import listing, number
from sources.ledger.entry import Checker, Entry
from sources.published import Cells, published


def _medians() -> dict[str, Cells]:
    ranks = published("okeke", "II").filter(like="rank_").drop("OLSR")
    return {
        "II": {(str(name), "median_rank"): value for name, value in ranks.median(axis=1).items()}
    }


def entries() -> list[Entry]:
    check, ranks = (
        Checker("okeke", "method_comparison", _medians),
        published("okeke", "II").filter(like="rank_"),
    )
    ols, counts = ranks.loc["OLSR"].dropna(), ranks.drop("OLSR").count(axis=1)
    meats = cu.load_dataset("meats").head(15)
    wide = cu.diagnose(meats, "fat", predictors=meats.filter(like="x_").columns[::4])
    smallest = wide.eigenvalues.min()
    ols_ranks = listing(f"{rank:g}" for rank in ols)
    return [
        check.unchecked(
            "The errors (Table I)",
            "seven data sets",
            "Neither the data nor the table's cells are available.",
        ),
        check.tables(
            "Median ranks (Table II)",
            "II",
            f"They rest on {listing(counts)} data sets, so they are not comparable.",
        ),
        check.claim(
            "OLS ranks first on one data set",
            "rank 1",
            f"its own Table II lists {ols_ranks}",
            bool(ols.min() == 1),
        ),
        check.claim(
            "OLS does poorly everywhere",
            "poor",
            f"Table II ranks it {ols_ranks} where it ran",
            bool(ols.median() > 3),
        ),
        check.claim(
            "The smallest eigenvalue can serve as k where OLS fails",
            "a usable k",
            f"it is {number(smallest)} with {wide.rows_used} rows and {len(wide.vif)} predictors",
            smallest > 0,
            "We use the smallest positive one.",
        ),
        check.unchecked(
            "PLS predicts best, and ridge worst because it is biased",
            "median ranks 1 and 4.5",
            "No held-out rows are described; and PLS, PCR and stepwise are biased too.",
            "Okeke and Okeke's MSEs are probably training errors, which favour the method that "
            "shrinks least.",
        ),
    ]
