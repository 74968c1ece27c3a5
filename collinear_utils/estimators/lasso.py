"""The lasso, and the base of the estimators that vary its penalty."""

from dataclasses import dataclass

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.errors import InputError
from collinear_utils.estimators.base import Grid, PenalisedEstimator, geometric
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.lasso_path import lasso_paths

DEEPEST = 1e-6  # of the largest penalty; rounding would hide optimality much below it
STALLED = (
    "The {} did not reach its optimum: the predictors are dependent to within rounding error at "
    "so small a penalty. Give a larger penalty, or use ridge."
)


@dataclass(frozen=True, kw_only=True)
class Lasso(PenalisedEstimator):
    """Minimises SSE / 2n + penalty * |b|_1."""

    label = "Lasso"
    linear_only = False
    selects = True

    def weights(self, problems: Decomposition) -> Floats:
        """(problems, p) how heavily each slope is penalised."""
        return np.ones(problems.z.shape[:2])

    def strengths(self, grid: Grid) -> tuple[Floats, Floats]:
        return grid["penalty"], np.zeros_like(grid["penalty"])

    def penalties(self, problems: Decomposition) -> Floats:
        """Down to where the slopes are within a hundredth of a standard error of least squares."""
        weights = self.weights(problems)
        top = np.max(np.abs(problems.covariance_with_response) / weights, axis=1)
        top = np.where(top > 0, top, 1.0)
        if (problems.rows <= problems.z.shape[1] + 1).all():  # the path ends in interpolation
            return geometric(top, top * 1e-4)
        spread = problems.residual_variance * problems.spectrum.smallest_eigenvalue / problems.rows
        depth = 0.01 * np.sqrt(spread) / np.median(weights, axis=1) / top
        penalties = geometric(top, top * np.clip(depth, DEEPEST, 1e-3))
        penalties[depth < DEEPEST, -1] = 0.0
        return penalties

    def path(self, problems: Decomposition, grid: Grid) -> Floats:
        l1, second = self.strengths(grid)
        unpenalised = grid["penalty"] == 0
        slopes = np.zeros((*problems.z.shape[:2], l1.shape[1]))
        if not self.solve(problems, l1, second, slopes):
            raise InputError(STALLED.format(self.label.lower()))
        if unpenalised.any():
            np.copyto(
                slopes, problems.spectrum.least_squares[..., None], where=unpenalised[:, None]
            )
        return slopes

    def solve(self, problems: Decomposition, l1: Floats, second: Floats, out: Floats) -> bool:
        cold = np.empty((len(out), 0))
        return lasso_paths(problems.z, problems.u, self.weights(problems), l1, second, cold, out)

    def refine(self, z: Floats, u: Floats, l1: Floats, l2: Floats, start: Floats) -> Floats:
        if not l1.any():
            return super().refine(z, u, l1, l2, start)
        for begin in (start, np.empty((len(z), 0))):  # a start on dependent columns can stall
            out = np.zeros((*start.shape, 1))
            if lasso_paths(z, u, np.ones(start.shape), l1, l2, begin, out):
                return out[..., 0]
        raise InputError(STALLED.format(self.label.lower()))

    def violation(self, problem: Decomposition, slopes: Floats, chosen: Grid) -> float | None:
        l1, l2 = (strength.item() for strength in self.strengths(chosen))
        if l1 + l2 == 0:
            return None
        weights = self.weights(problem)[0]
        gradient = problem.z[0] @ (problem.u[0] - slopes @ problem.z[0]) - l2 * slopes
        gradient /= weights
        excess = np.where(
            slopes == 0, np.abs(gradient) - l1, np.abs(gradient - l1 * np.sign(slopes))
        )
        return float(max(excess.max(), 0.0) / (l1 + l2))
