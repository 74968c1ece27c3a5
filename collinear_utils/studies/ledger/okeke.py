"""Okeke and Okeke's comparison of five methods."""

from collinear_utils.display.text import listing, number
from collinear_utils.results.diagnosis import diagnose
from collinear_utils.studies import okeke
from collinear_utils.studies.ledger.entry import Checker, Entry
from collinear_utils.studies.published import Cells, published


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
    smallest = diagnose(okeke.data_sets()["Wide"], okeke.TARGET).eigenvalues.min()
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
            f"it is {number(smallest)} with 15 rows and 25 predictors",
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
