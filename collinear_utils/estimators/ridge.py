"""Ridge regression: b = (R + kI)^-1 r, which multiplies direction j by e_j / (e_j + k)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.errors import InputError, check_number
from collinear_utils.estimators.base import Grid, PenalisedEstimator, geometric
from collinear_utils.linalg.decomposition import Decomposition, reciprocal


def filter_weights(problems: Decomposition, penalties: Floats) -> Floats:
    """(problems, r, points) s / (s^2 + k): what ridge puts in place of 1 / s."""
    singular = problems.spectrum.singular[..., None]
    weights = np.where(singular > 0, singular**2, 1.0) + penalties[:, None, :]
    return np.asarray(np.divide(singular, weights, out=weights))


def shrinkage(problems: Decomposition, penalties: Floats) -> Floats:
    """(problems, r, points) e / (e + k), whose sum over r is the effective degrees of freedom."""
    return filter_weights(problems, penalties) * problems.spectrum.singular[..., None]


def ridge_vifs(problems: Decomposition, penalties: Floats) -> Floats:
    """(problems, p, points) the diagonal of A R A, where A = (R + kI)^-1."""
    return problems.spectrum.directions.mT**2 @ filter_weights(problems, penalties) ** 2


def inverse_diagonal(problems: Decomposition, penalties: Floats) -> Floats:
    """(problems, p, points) the diagonal of A. It is the VIF only at k = 0."""
    squares = problems.spectrum.directions.mT**2
    return squares @ (1 / (problems.spectrum.eigenvalues[..., None] + penalties[:, None, :]))


def penalty_reaching(
    problems: Decomposition,
    target: float,
    measure: Callable[[Decomposition, Floats], Floats] = ridge_vifs,
) -> Floats:
    """(problems,) the smallest k at which the largest `measure`, which falls in k, is `target`."""
    low = np.log(problems.spectrum.smallest_eigenvalue) - 40
    high = np.full(len(problems), np.log(1 / target))
    for _ in range(60):
        middle = (low + high) / 2
        above = measure(problems, np.exp(middle)[:, None]).max(axis=(1, 2)) > target
        low, high = np.where(above, middle, low), np.where(above, high, middle)
    needed = ridge_vifs(problems, np.zeros((len(problems), 1))).max(axis=(1, 2)) > target
    return np.asarray(np.exp(high) * needed)


def _signal_size(problems: Decomposition, rule: str) -> Floats:
    """The squared slope size that a plug-in rule divides the error variance by."""
    spectrum = problems.spectrum
    canonical = (spectrum.response * spectrum.inverse) ** 2
    if rule == "hoerl_kennard":
        return np.asarray(canonical.max(axis=1))
    squares = canonical if rule == "hoerl_kennard_baldwin" else spectrum.response**2
    return np.asarray(squares.sum(axis=1) / np.maximum(spectrum.rank, 1))


PLUG_IN_RULES = ("hoerl_kennard", "hoerl_kennard_baldwin", "lawless_wang")


@dataclass(frozen=True, kw_only=True)
class Ridge(PenalisedEstimator):
    label = "Ridge"
    linear_only = False
    rules = ("min", "one_se", "loo", "gcv", *PLUG_IN_RULES, "smallest_eigenvalue", "vif")
    target_vif: float = 5.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("target_vif", self.target_vif, 1e-6)
        if self.penalty is not None and self.rule not in ("min", "one_se", "loo", "gcv"):
            raise InputError(f"The rule {self.rule!r} sets the penalty itself; give only one.")

    def penalties(self, problems: Decomposition) -> Floats:
        spectrum = problems.spectrum
        top = 1e3 * np.maximum(spectrum.eigenvalues[:, 0], 1.0)
        penalties = geometric(top, 1e-4 * spectrum.smallest_eigenvalue)
        penalties[:, -1] = 0.0
        return penalties

    def grid(self, problems: Decomposition) -> Grid:
        if self.rule in PLUG_IN_RULES:
            if (problems.residual_df < 1).any():
                raise InputError(
                    f"The rule {self.rule!r} needs an error variance from least squares, and so "
                    "more rows than predictors. Use rule='min' or 'smallest_eigenvalue'."
                )
            variance = problems.residual_variance / problems.rows
            chosen = variance * reciprocal(_signal_size(problems, self.rule))
        elif self.rule == "smallest_eigenvalue":
            chosen = problems.spectrum.smallest_eigenvalue
        elif self.rule == "vif":
            chosen = penalty_reaching(problems, self.target_vif)
        elif self.rule == "gcv":
            chosen = _best_by_gcv(problems, super().grid(problems)["penalty"])
        else:
            return super().grid(problems)
        return {"penalty": chosen[:, None]}

    def path(self, problems: Decomposition, grid: Grid) -> Floats:
        weights = filter_weights(problems, grid["penalty"])
        weights *= problems.spectrum.response[..., None]
        return problems.spectrum.slopes(weights)

    @property
    def needs_rows(self) -> bool:
        return self.rule == "loo"

    def row_errors(self, problem: Decomposition, grid: Grid, rows: Floats) -> Floats:
        """The closed form e_i / (1 - h_i), which holds the predictors' scaling fixed."""
        spectrum = problem.spectrum
        scores = rows[..., :-1] @ spectrum.directions.mT * spectrum.inverse[:, None, :]
        kept = shrinkage(problem, grid["penalty"])
        residual = rows[..., -1:] - scores @ (kept * spectrum.response[..., None])
        freedom = 1 - (1 + scores**2 @ kept) / problem.rows[:, None, None]
        return np.where(freedom > 1e-10, residual * reciprocal(freedom), np.inf)


def _best_by_gcv(problems: Decomposition, penalties: Floats) -> Floats:
    spectrum = problems.spectrum
    kept = shrinkage(problems, penalties)
    error = spectrum.unexplained[:, None] + (((1 - kept) * spectrum.response[..., None]) ** 2).sum(
        1
    )
    freedom = problems.rows[:, None] - 1 - kept.sum(axis=1)
    # Near interpolation the score tends to zero whatever the data, so one free row is required.
    score = np.where(freedom >= 1, error * reciprocal(freedom) ** 2, np.inf)
    return np.asarray(penalties[np.arange(len(problems)), score.argmin(axis=1)])
