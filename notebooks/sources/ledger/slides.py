"""The SAS lecture slides."""

from functools import cache

import collinear_utils as cu
from collinear_utils.text import fixed, number
from sources import slides
from sources.ledger.entry import Checker, Entry, unchecked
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
        "fit": {("R-Square", "value"): result.ols.r_squared},
    }


def entries() -> list[Entry]:
    check, data = Checker("slides", "ridge_by_vif", recomputed), slides.example()
    result, printed_k = cu.ridge_by_vif(data, "Y"), published("slides", "fit")["value"]["ridge_k"]
    ols, ridge = result.ols, cu.fit(data, "Y", "ridge", penalty=printed_k)
    is_diagonal = bool(abs(result.k_for(5, by_diagonal=True) / printed_k - 1) < 1e-4)
    used = "They helped to recover the correlation matrix, so they show consistency only."
    independent = "It is an independent check on the recovered matrix."
    return [
        check.tables("VIFs", "estimates", only=["vif"], note=used),
        check.tables("Ridge slopes", "outest", only=slides.NAMES, note=used),
        check.tables("OLS standard errors", "estimates", only=["se"]),
        check.tables("The R² of OLS", "fit", only=["R-Square"], note=independent),
        check.tables("Ridge's root MSE", "outest", only=["_RMSE_"], note=independent),
        check.claim(
            "Ridge repairs this fit",
            f"The slides' ridge takes R² from {fixed(ols.r_squared, 4)} to "
            f"{fixed(ridge.r_squared, 2)}.",
            ridge.r_squared > 0.95 * ols.r_squared,
            "slides-k",
            fault="There was too little noise for the high VIFs to do harm.",
            lesson="Do not shrink because of a high VIF alone",
        ),
        check.claim(
            f"k = {fixed(printed_k, 4)} brings the largest VIF to 5",
            f"It brings it to {number(ridge.vif.max())}; k = {fixed(result.k, 4)} gives 5.",
            abs(ridge.vif.max() - 5) < 0.05,
            "slides-k",
            fault="The slides take the diagonal of the inverse for the VIF." * is_diagonal,
        ),
        unchecked("The intercepts", "The predictors' means cannot be recovered."),
    ]
