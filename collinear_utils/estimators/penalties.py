"""One penalty in other tools' units. scikit-learn and statsmodels need standardised predictors."""

from math import inf


def penalty_units(
    penalty: float, l1_ratio: float, rows: int, response_sd: float, family: str
) -> dict[str, dict[str, float]]:
    """Each tool's arguments for the same fit. `response_sd` has divisor n, and is 1 under a
    link."""
    l1, l2 = penalty * l1_ratio, penalty * (1 - l1_ratio)
    # glmnet scales the response inside, which multiplies its ridge part by the response's SD.
    strength = l1 + l2 * response_sd
    units = {
        "glmnet": {"lambda": strength, "alpha": l1 / strength if strength else l1_ratio},
        "scikit-learn": {"alpha": penalty, "l1_ratio": l1_ratio},
        "statsmodels": {"alpha": penalty, "L1_wt": l1_ratio},
    }
    if family == "binomial":
        units["scikit-learn"] = {
            "C": 1 / (rows * penalty) if penalty else inf,
            "l1_ratio": l1_ratio,
        }
    elif family == "poisson":  # its PoissonRegressor has only the ridge penalty
        units["scikit-learn"] = {"alpha": penalty}
        if l1_ratio > 0:
            del units["scikit-learn"]
    elif l1_ratio == 0:
        units |= {"scikit-learn": {"alpha": rows * penalty}, "SAS": {"ridge": penalty}}
    return units
