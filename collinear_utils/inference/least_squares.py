"""Least-squares inference. What the data do not identify gets NaN, never a number."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import fdtrc, stdtr, stdtrit

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.linalg.decomposition import ROUNDING, Decomposition
from collinear_utils.linalg.inflation import identified_columns, inverse_root

CONFIDENCE = 0.95


@dataclass(frozen=True)
class FTest:
    f: float
    df: int
    residual_df: int
    p_value: float

    @classmethod
    def of(cls, f: float, df: int, residual_df: int) -> Self:
        return cls(float(f), df, residual_df, float(fdtrc(df, residual_df, f)))


def t_table(estimate: Floats, se: Floats, df: int) -> dict[str, Floats]:
    t = estimate / np.where(se > 0, se, np.nan)
    margin = stdtrit(df, (1 + CONFIDENCE) / 2) * se
    return {
        "estimate": estimate,
        "se": se,
        "t": t,
        "p_value": 2 * stdtr(df, -np.abs(t)),
        "low": estimate - margin,
        "high": estimate + margin,
    }


@dataclass(frozen=True)
class LeastSquares:
    problem: Decomposition
    df: int
    root: Floats  # (p, k): root @ root.T is the covariance of the standardised slopes
    sigma: float  # NaN with no residual degrees of freedom; 0 for a perfect fit

    @classmethod
    def of(cls, problem: Decomposition) -> Self:
        df, slopes = int(problem.residual_df[0]), problem.spectrum.least_squares[0]
        rounding = np.abs(slopes) @ problem.noise[0] + ROUNDING * abs(problem.mean[0, -1])
        exact = problem.spectrum.unexplained[0] <= (rounding / 8) ** 2
        sigma = np.nan if df < 1 else 0.0 if exact else float(np.sqrt(problem.residual_variance[0]))
        return cls(problem, df, inverse_root(problem) * sigma / np.sqrt(problem.rows[0]), sigma)

    def with_draws(self, draws: Floats, units: int) -> Self:
        """The covariance of (draws, p) bootstrap slopes instead, for dependent rows."""
        spread = (draws - draws.mean(axis=0)) * self.problem.scale[0, :-1]
        root = spread.T * np.sqrt(units / (units - 1) / (len(draws) - 1))
        return replace(self, root=root, df=min(self.df, units - 1)) if self.sigma > 0 else self

    @property
    def slopes(self) -> Floats:
        slopes = self.problem.spectrum.least_squares[0]
        # With no error left to measure it against, rounding noise would look like a firm slope.
        return np.where(
            (self.sigma == 0) & (np.abs(slopes) < 1e-9 * np.abs(slopes).max()), 0, slopes
        )

    @cached_property
    def identified(self) -> Flags:
        return identified_columns(self.problem)

    def slope_table(self) -> dict[str, Floats]:
        units = self.problem.inverse_scale[0]
        se = np.where(self.identified, np.linalg.norm(self.root, axis=1), np.nan)
        return t_table(self.slopes * units, se * units, self.df)

    def contrast_se(self, weights: Floats) -> float:
        """The standard error of `weights` times the standardised slopes."""
        spectrum = self.problem.spectrum
        kept = spectrum.directions[0][spectrum.singular[0] > 0]
        estimable = np.linalg.norm(weights - kept @ weights @ kept) <= 1e-7 * np.linalg.norm(
            weights
        )
        return float(np.linalg.norm(weights @ self.root)) if estimable else np.nan

    def intercept_se(self) -> float:
        problem = self.problem
        from_slopes = self.contrast_se(problem.mean[0, :-1] * problem.inverse_scale[0])
        return float(np.hypot(self.sigma / np.sqrt(problem.rows[0]), from_slopes))

    def joint_test(self, columns: Ints) -> FTest:
        """That these columns' slopes are all zero, as far as the other columns leave testable."""
        others = np.ones(len(self.slopes), bool)
        others[columns] = False
        rest = self.problem.keeping(others).spectrum
        df = int(self.problem.spectrum.rank[0] - rest.rank[0])
        if df < 1 or not self.sigma > 0:
            return FTest.of(np.nan, df, self.df)
        z = self.problem.z[0]
        basis = z[others].T @ (rest.directions[0].T * rest.inverse[0])[others]
        own = z[columns] - z[columns] @ basis @ basis.T
        testable = np.linalg.svd(own, full_matrices=False)[2][:df] @ own.T
        whitened = np.linalg.lstsq(testable @ self.root[columns], testable @ self.slopes[columns])[
            0
        ]
        return FTest.of(whitened @ whitened / df, df, self.df)

    def overall_test(self) -> FTest:
        return self.joint_test(np.arange(len(self.slopes)))
