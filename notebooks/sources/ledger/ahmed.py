"""Ahmed's study of the weather in Sulaimani. Claims about any data are tried on Wageningen's."""

import collinear_utils as cu
from collinear_utils.text import fixed, percent
from sources.ledger.entry import MISSTATED, Checker, Entry, unchecked
from sources.published import published


def entries() -> list[Entry]:
    check, paper = Checker("ahmed", "meteorology"), published("ahmed", "text")["value"]
    days = cu.load_dataset("weather").set_index("date").loc["1992":"1999"].resample("MS")
    months = days.mean().assign(rainfall=days["rainfall"].sum())
    ols = cu.fit(months, "rainfall", errors="classical")
    ridge = cu.fit(months, "rainfall", "ridge", penalty=paper["ridge_k"], errors="classical")
    explained, absent = 1 - 1 / paper["max_vif"], "The Sulaimani record is not available."
    return [
        unchecked("The largest VIF and the eigenvalue ratio", absent),
        unchecked(f"The best k is {paper['ridge_k']}", "No criterion is stated."),
        unchecked(
            "The four largest effects",
            absent,
            "Ahmed's four effects may be simple correlations with rainfall rather than slopes.",
        ),
        check.claim(
            "Ridge has the larger R²",
            f"On Wageningen's weather it has {fixed(ridge.r_squared, 3)}, and OLS "
            f"{fixed(ols.r_squared, 3)}.",
            ridge.r_squared > ols.r_squared,
            "fit",
            fault="OLS maximises R² on any data.",
        ),
        check.claim(
            "Ridge has the smaller root MSE",
            f"On Wageningen's weather it has {fixed(ridge.sigma, 2)}, and OLS "
            f"{fixed(ols.sigma, 2)}.",
            ridge.sigma < ols.sigma,
            "fit",
            fault="OLS minimises the residuals; the slopes' own MSE would take the true slopes.",
        ),
        check.claim(
            "Ridge has smaller standard errors",
            f"On Wageningen's weather, {(ridge.se < ols.se).sum()} of {len(ols.se)} are smaller.",
            bool((ridge.se < ols.se).all()),
            "slopes",
            note="For a common σ that is automatic, and they leave out its bias.",
        ),
        check.claim(
            "Multicollinearity is a perfect relation",
            f"Its own largest VIF, {paper['max_vif']}, means that the other predictors explain "
            f"{percent(explained, 1)} of one.",
            explained == 1,
            "paper",
            otherwise=MISSTATED,
            fault="A perfect relation has an infinite VIF.",
        ),
    ]
