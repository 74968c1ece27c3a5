"""Ahmed's study of the weather in Sulaimani. Claims that hold for any data are tried on Boston."""

import numpy as np

import collinear_utils as cu
from collinear_utils.text import fixed, number
from sources.ledger.entry import Checker, Entry
from sources.published import published


def entries() -> list[Entry]:
    check, paper = Checker("ahmed", "meteorology"), published("ahmed", "text")["value"]
    data = cu.load_dataset("boston")
    ols = cu.fit(data, "medv", errors="classical")
    ridge = cu.fit(data, "medv", "ridge", penalty=paper["ridge_k"], errors="classical")
    perfect = cu.diagnose(data.assign(twice=2 * data["tax"]), "medv").vif.max()
    absent = "The Sulaimani record is not available."
    return [
        check.unchecked(
            "Largest VIF and eigenvalue ratio",
            f"{paper['max_vif']} and {paper['condition_number']}",
            absent,
        ),
        check.unchecked("The best k", f"{paper['ridge_k']}", "No criterion is stated."),
        check.unchecked(
            "The four largest effects",
            "−0.665, −0.636, 0.635 and −0.596",
            absent,
            "Ahmed's four effects may be simple correlations with rainfall rather than slopes.",
        ),
        check.claim(
            "Ridge has the larger R²",
            "larger",
            f"{fixed(ridge.r_squared, 4)} against {fixed(ols.r_squared, 4)} on the Boston data",
            ridge.r_squared > ols.r_squared,
            "OLS maximises R² on any data.",
        ),
        check.claim(
            "Ridge has the smaller root MSE",
            "smaller",
            f"{fixed(ridge.sigma, 3)} against {fixed(ols.sigma, 3)} on the Boston data",
            ridge.sigma < ols.sigma,
            "For the slopes' own MSE, no one can tell without the true slopes.",
        ),
        check.claim(
            "Ridge has smaller standard errors",
            "smaller",
            f"{(ridge.se < ols.se).sum()} of {len(ols.se)} are, on the Boston data",
            bool((ridge.se < ols.se).all()),
            "For a common σ that is automatic, and they leave out its bias.",
        ),
        check.claim(
            "Multicollinearity is a perfect relation",
            f"with a VIF of {paper['max_vif']}",
            f"a perfect relation gives a VIF of {number(perfect)}",
            bool(np.isfinite(perfect)),
        ),
    ]
