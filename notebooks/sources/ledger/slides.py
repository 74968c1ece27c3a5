"""The SAS lecture slides."""

from functools import cache

import collinear_utils as cu
from collinear_utils.text import fixed, number
from sources import slides
from sources.ledger.entry import Checker, Entry, Reading
from sources.published import Cells, as_cells, published


@cache
def recomputed() -> dict[str, Cells]:
    data = slides.example()
    result = cu.ridge_by_vif(data, "Y")
    ridge = cu.fit(data, "Y", "ridge", penalty=published("slides", "fit")["value"]["ridge_k"])
    outest = {("RIDGE", str(name)): value for name, value in ridge.coef.items()}
    return {
        "estimates": as_cells(result.estimates.loc[slides.NAMES, ["se", "vif"]]),
        "outest": outest | {("RIDGE", "_RMSE_"): ridge.sigma},
        "fit": {("R-Square", "value"): result.ols.r_squared, ("ridge_k", "value"): result.k},
    }


def entries() -> list[Entry]:
    check, data = Checker("slides", "ridge_by_vif", recomputed), slides.example()
    result, printed_k = cu.ridge_by_vif(data, "Y"), published("slides", "fit")["value"]["ridge_k"]
    ridge = cu.fit(data, "Y", "ridge", penalty=printed_k)
    diagonal = {"fit": {("ridge_k", "value"): result.k_for(5, by_diagonal=True)}}
    used = "These helped to recover the correlation matrix, so they show consistency only."
    return [
        check.tables(
            "VIFs",
            "estimates",
            used,
            only=["vif"],
            reading=Reading("the inputs are rounded, to within 0.00002", tolerance=2e-5),
        ),
        check.tables("Ridge slopes", "outest", used, only=slides.NAMES),
        check.tables("OLS standard errors", "estimates", only=["se"]),
        check.tables(
            "R²", "fit", "An independent check on the recovered matrix.", only=["R-Square"]
        ),
        check.tables("Ridge's root MSE", "outest", "Another independent check.", only=["_RMSE_"]),
        check.tables(
            "The k for a largest VIF of 5",
            "fit",
            f"The true ridge VIF reaches 5 at k = {fixed(result.k, 4)}.",
            only=["ridge_k"],
            reading=Reading(
                "the VIF is taken as the diagonal of the inverse, to within 0.000001",
                diagonal,
                1e-6,
            ),
        ),
        check.claim(
            "Ridge repairs this fit",
            "a remedy",
            f"R² falls from {fixed(result.ols.r_squared, 4)} to {fixed(ridge.r_squared, 2)}",
            ridge.r_squared > 0.95 * result.ols.r_squared,
            f"Under OLS the smallest |t| was {number(result.ols.table['t'].abs().min())}.",
        ).teaching(
            "Do not shrink because of a high VIF alone",
            "In the SAS slides' example, {ours} under ridge.",
        ),
        check.unchecked(
            "The intercepts", "898.706 and 144.024", "The predictors' means cannot be recovered."
        ),
    ]
