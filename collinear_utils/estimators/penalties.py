"""One penalty in other tools' units. scikit-learn and statsmodels need standardised predictors."""


def penalty_units(
    penalty: float, l1_ratio: float, rows: int, response_sd: float
) -> dict[str, dict[str, float]]:
    """Each tool's arguments for the same fit. `response_sd` has divisor n."""
    l1, l2 = penalty * l1_ratio, penalty * (1 - l1_ratio)
    # glmnet scales the response inside, which multiplies its ridge part by the response's SD.
    strength = l1 + l2 * response_sd
    units = {
        "glmnet": {"lambda": strength, "alpha": l1 / strength if strength else l1_ratio},
        "scikit-learn": {"alpha": penalty, "l1_ratio": l1_ratio},
        "statsmodels": {"alpha": penalty, "L1_wt": l1_ratio},
    }
    if l1_ratio == 0:
        units |= {"scikit-learn": {"alpha": rows * penalty}, "SAS": {"ridge": penalty}}
    return units
