"""Two questions of held-out errors: which method is proven better, and which to predict with.

They differ because OLS fails through rare, huge errors, which inflate the standard error of the
very difference that should condemn it. `benchmarks/` measures how well each rule does.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from collinear_utils.arrays import Flags
from collinear_utils.diagnostics.thresholds import CLEAR_Z
from collinear_utils.estimators.elastic_net import ElasticNet
from collinear_utils.estimators.lasso import Lasso
from collinear_utils.estimators.ols import Ols
from collinear_utils.estimators.ridge import Ridge
from collinear_utils.resampling.held_out import HeldOut

# A proven gain is this share of the loss, and this many corrected standard errors.
LEAST_GAIN = 0.05
LEAST_Z = 1.5
# These shrink smoothly, so they seldom fail badly, and the best of so few is seldom a fluke.
STEADY = (Ridge, Lasso, ElasticNet)
PLENTY_OF_ROWS = 10  # for each column
TIE = 0.02


@dataclass(frozen=True)
class Advice:
    method: str
    baseline: str
    best: str  # the lowest held-out error, whether or not that is decisive
    # The baseline stays for "tie" or "baseline_best". Another method's gain is "unproven",
    # "likely" or "clear", or there is no contest: "baseline_unusable".
    reason: str
    change: float  # the relative change in loss from the baseline: of `method`, or else of `best`
    change_se: float
    close: list[str]  # other methods within a standard error of the chosen one
    r_squared: float  # held out, of the chosen method against the mean alone
    beats_mean: bool  # by a standard error, though 1% of its loss is too little and 25% is enough
    mae_ratio: float  # the same method's mean absolute error over that of the mean alone


@dataclass(frozen=True)
class Contest:
    errors: HeldOut
    methods: Mapping[str, object]  # in the order of the errors' columns
    baseline: int

    @property
    def _usable(self) -> Flags:
        """Least squares is out if it interpolates, unless there is nothing else."""
        out = [isinstance(each, Ols) and not each.drop for each in self.methods.values()]
        usable = ~(np.array(out) & self.errors.interpolates)
        return usable if usable.any() else ~usable

    def _lowest(self, among: Flags) -> int:
        return int(np.where(among, self.errors.loss[:-1], np.inf).argmin())

    def _proven_over(self, rival: int, z: float = LEAST_Z) -> Flags:
        gain = self.errors.loss[rival] - self.errors.loss[:-1]
        enough = (
            LEAST_GAIN * self.errors.reference(rival),
            z * self.errors.difference_se(rival)[:-1],
        )
        return (gain >= np.maximum(*enough)) & self._usable

    def proven(self) -> Advice:
        """The baseline, unless another method is ahead by enough to matter and to be believed."""
        ahead = self._proven_over(self.baseline) if self._usable[self.baseline] else self._usable
        return self._describe(self._lowest(ahead) if ahead.any() else self.baseline)

    def recommended(self, among: Flags | bool = True) -> Advice:
        """The best steady method, unless another is proven better, or OLS ties on many rows."""
        usable, errors, baseline = self._usable & among, self.errors, self.baseline
        steady = usable & [type(each) in STEADY for each in self.methods.values()]
        chosen = self._lowest(steady if steady.any() else usable)
        if (ahead := self._proven_over(chosen) & usable).any():
            chosen = self._lowest(ahead)
        is_ols = isinstance(list(self.methods.values())[baseline], Ols) and usable[baseline]
        ties = errors.loss[baseline] - errors.loss[chosen] < TIE * errors.reference(baseline)
        keep = is_ols and ties and errors.rows_per_column >= PLENTY_OF_ROWS
        return self._describe(baseline if keep else chosen)

    def _reason(self, chosen: int) -> str:
        others = [i for i in range(len(self.methods)) if i != chosen]
        if chosen == self.baseline:
            ahead = others and all(self._proven_over(i, CLEAR_Z)[chosen] for i in others)
            return "baseline_best" if ahead else "tie"
        if not self._usable[self.baseline]:
            return "baseline_unusable"
        if self._proven_over(self.baseline, CLEAR_Z)[chosen]:
            return "clear"
        return "likely" if self._proven_over(self.baseline)[chosen] else "unproven"

    def _describe(self, chosen: int) -> Advice:
        errors, baseline, names = self.errors, self.baseline, list(self.methods)
        loss, reference = errors.loss[:-1], errors.reference(baseline)
        best = int(loss.argmin())
        shown = best if chosen == baseline else chosen
        near = np.abs(loss - loss[chosen]) <= np.maximum(
            errors.difference_se(chosen)[:-1], 0.01 * loss[chosen]
        )
        near &= loss <= (1 + 4 * LEAST_GAIN) * loss[chosen]  # an erratic method is not "as good"
        near &= loss >= (1 - 4 * LEAST_GAIN) * loss[chosen]
        skill = errors.loss[-1] - loss[chosen]
        return Advice(
            method=names[chosen],
            baseline=names[baseline],
            best=names[best],
            reason=self._reason(chosen),
            change=float((loss[shown] - loss[baseline]) / reference),
            change_se=float(errors.difference_se(baseline)[shown] / reference),
            close=[names[i] for i in np.flatnonzero(near).tolist() if i not in (chosen, baseline)],
            r_squared=float(skill / errors.loss[-1]),
            beats_mean=bool(
                skill
                > np.clip(
                    errors.difference_se(chosen)[-1], *np.multiply([0.01, 0.25], errors.loss[-1])
                )
            ),
            mae_ratio=float(errors.mae[chosen] / errors.mae[-1]),
        )
