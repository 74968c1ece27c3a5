"""The fused lasso of Tibshirani and others, for predictors with a natural order."""

from dataclasses import dataclass

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.errors import check_number
from collinear_utils.estimators.base import Grid
from collinear_utils.estimators.lasso import Lasso
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.fused_path import fused_path, fused_violation


@dataclass(frozen=True, kw_only=True)
class FusedLasso(Lasso):
    """Minimises SSE / 2n + penalty * (l1_ratio * |b|_1 + (1 - l1_ratio) * sum |b_j - b_(j-1)|)."""

    label = "Fused lasso"
    linear_only = True
    l1_ratio: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("l1_ratio", self.l1_ratio, 1e-3, 1)

    def penalties(self, problems: Decomposition) -> Floats:
        penalties = super().penalties(problems)
        return penalties / self.l1_ratio ** np.linspace(1, 0, penalties.shape[1])

    def strengths(self, grid: Grid) -> tuple[Floats, Floats]:
        return grid["penalty"] * self.l1_ratio, grid["penalty"] * (1 - self.l1_ratio)

    def solve(self, problems: Decomposition, l1: Floats, second: Floats, out: Floats) -> bool:
        return all(map(fused_path, problems.z, problems.u, l1, second, out))

    def violation(self, problem: Decomposition, slopes: Floats, chosen: Grid) -> float | None:
        l1, fusion = (strength.item() for strength in self.strengths(chosen))
        if l1 == 0:
            return None
        return fused_violation(problem.z[0], problem.u[0], slopes.copy(), l1, fusion) / (
            l1 + fusion
        )
