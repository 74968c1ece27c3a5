"""The conventional cut-offs, in one place. `docs/methods.md` gives their sources."""

SIGNIFICANCE = 0.05
NOTABLE_VIF = 5.0
HIGH_VIF = 10.0
MODERATE_EIGENVALUE_RATIO = 100.0
SEVERE_EIGENVALUE_RATIO = 1_000.0
RESTATING_R2 = 0.97
STABLE_SIGN = 0.95
CLEAR_Z = 2.0  # Monte Carlo or paired standard errors


def grade_eigenvalue_ratio(ratio: float) -> str:
    if ratio < MODERATE_EIGENVALUE_RATIO:
        return "mild"
    return "moderate to strong" if ratio <= SEVERE_EIGENVALUE_RATIO else "severe"
