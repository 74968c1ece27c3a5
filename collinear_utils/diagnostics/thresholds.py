"""The conventional cut-offs, in one place. `docs/methods.md` gives their sources."""

SIGNIFICANCE = 0.05
WIDENING_VIF = 2.0
NOTABLE_VIF = 5.0
HIGH_VIF = 10.0
RESTATING_R2 = 0.97
STABLE_SIGN = 0.95
CLEAR_Z = 2.0  # Monte Carlo or paired standard errors
