"""Ordinary least squares."""

from collections.abc import Sequence
from dataclasses import dataclass

from collinear_utils.arrays import Floats
from collinear_utils.estimators.base import Estimator, Grid
from collinear_utils.linalg.decomposition import Decomposition


@dataclass(frozen=True, kw_only=True)
class Ols(Estimator):
    """Where slopes are not identified, the solution with the shortest standardised slopes."""

    label = "OLS"
    linear_only = False
    drop: Sequence[str] = ()  # terms left out, so that submodels can share folds in `compare`

    def restrict(self, problems: Decomposition) -> Decomposition:
        if not self.drop:
            return problems
        return problems.keeping(~problems.terms.column_mask(self.drop))

    def path(self, problems: Decomposition, grid: Grid) -> Floats:
        problems = self.restrict(problems)
        return (problems.spectrum.least_squares * problems.z.any(axis=2))[..., None]
