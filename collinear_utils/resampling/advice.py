"""Which method to recommend, from held-out errors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from collinear_utils.diagnostics.thresholds import CLEAR_Z
from collinear_utils.resampling.nested import HeldOut

# A remedy must gain this share of the baseline's MSE, and this many corrected standard errors.
# `benchmarks/calibration.py` measures the resulting rates of false and missed recommendations.
LEAST_GAIN = 0.05
LEAST_Z = 1.5


@dataclass(frozen=True)
class Advice:
    method: str
    baseline: str
    best: str  # the lowest held-out error, whether or not that is decisive
    reason: str  # "tie", "baseline_best", "likely", "clear" or "baseline_unusable"
    change: float  # the relative change in MSE from the baseline: of `method`, or else of `best`
    change_se: float
    close: list[str]  # other methods within a standard error of the recommended one
    r_squared: float  # held out, of the recommended method against the mean alone


def advise(errors: HeldOut, methods: Sequence[str], baseline: int, *, is_ols: bool) -> Advice:
    mse, se = errors.mse[:-1], errors.difference_se(baseline)[:-1]
    reference = errors.reference(baseline)
    gain = mse[baseline] - mse
    others = np.arange(len(mse)) != baseline
    able = (gain >= LEAST_GAIN * reference) & (gain >= LEAST_Z * se)
    best = int(mse.argmin())
    if is_ols and errors.interpolates and others.any():
        chosen, reason = int(np.where(others, mse, np.inf).argmin()), "baseline_unusable"
    elif able.any():
        chosen = int(np.where(able, mse, np.inf).argmin())
        reason = "clear" if gain[chosen] >= CLEAR_Z * se[chosen] else "likely"
    else:
        ahead = (
            others.any()
            and (-gain > np.maximum(CLEAR_Z * se, LEAST_GAIN * reference))[others].all()
        )
        chosen, reason = baseline, "baseline_best" if ahead else "tie"
    shown = best if chosen == baseline else chosen
    near = mse - mse[chosen] <= np.maximum(errors.difference_se(chosen)[:-1], 0.01 * mse[chosen])
    return Advice(
        method=methods[chosen],
        baseline=methods[baseline],
        best=methods[best],
        reason=reason,
        change=float(-gain[shown] / reference),
        change_se=float(se[shown] / reference),
        close=[methods[i] for i in np.flatnonzero(near).tolist() if i not in (chosen, baseline)],
        r_squared=float(1 - mse[chosen] / errors.mse[-1]),
    )
