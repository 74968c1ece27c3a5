"""What an estimator is. Its dataclass fields are the options that users may pass."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.errors import InputError, check_choice, check_count, check_number
from collinear_utils.families import GAUSSIAN, Family
from collinear_utils.linalg.decomposition import Decomposition

# Each setting's value at every grid point, (problems, points), simplest model first.
Grid = dict[str, Floats]
Penalty = float | Sequence[float] | None

GRID_POINTS = 100


@dataclass(frozen=True, kw_only=True)
class Estimator(ABC):
    label: ClassVar[str]
    selects: ClassVar[bool] = False  # whether it sets slopes to exactly zero
    linear_only: ClassVar[bool] = True  # false if it also fits a logistic or Poisson model
    pools: ClassVar[bool] = False  # whether a stack of tables is tuned on its total error

    def covers(self, family: Family) -> bool:
        return family == GAUSSIAN or not self.linear_only

    def check_family(self, family: Family) -> None:
        if not self.covers(family):
            rule = "" if self.linear_only else f" with rule={getattr(self, 'rule', '')!r}"
            raise InputError(
                f"{self.label}{rule} fits only a linear model, and this one is {family.name}. "
                "Choose another, or give family='gaussian' to fit a linear model all the same."
            )

    def grid(self, problems: Decomposition) -> Grid:
        """The candidate settings. With one point, or none, nothing is cross-validated."""
        return {}

    @abstractmethod
    def path(self, problems: Decomposition, grid: Grid) -> Floats:
        """(problems, p, points) standardised slopes."""

    @property
    def needs_rows(self) -> bool:
        """Whether `row_errors`, rather than folds, scores the grid."""
        return False

    def row_errors(self, problem: Decomposition, grid: Grid, rows: Floats) -> Floats:
        """(problems, n, points) leave-one-out errors, from standardised `rows` of [X, y]."""
        raise NotImplementedError

    def violation(self, problem: Decomposition, slopes: Floats, chosen: Grid) -> float | None:
        """How far one fit is from its optimality conditions, as a share of the penalty."""
        return None


@dataclass(frozen=True, kw_only=True)
class TunedEstimator(Estimator):
    rules: ClassVar[tuple[str, ...]] = ("min", "one_se")
    rule: str = "min"

    def __post_init__(self) -> None:
        check_choice("rule", self.rule, self.rules)

    def covers(self, family: Family) -> bool:
        return super().covers(family) and (family == GAUSSIAN or self.rule in TunedEstimator.rules)


@dataclass(frozen=True, kw_only=True)
class PenalisedEstimator(TunedEstimator):
    penalty: Penalty = None  # one value, candidates to choose among, or None for the full grid

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.penalty is not None:
            for value in np.ravel(np.asarray(self.penalty, object)).tolist() or [self.penalty]:
                check_number("penalty", value, 0)

    def grid(self, problems: Decomposition) -> Grid:
        if self.penalty is None:
            return {"penalty": self.penalties(problems)}
        given = np.unique(np.asarray(self.penalty, float))[::-1]
        return {"penalty": np.tile(given, (len(problems), 1))}

    @abstractmethod
    def penalties(self, problems: Decomposition) -> Floats:
        """(problems, points) falling penalties, from no slopes at all to least squares."""

    def strengths(self, grid: Grid) -> tuple[Floats, Floats]:
        """The multipliers of |b|_1 and of the second penalty, which here is |b|^2 / 2."""
        return np.zeros_like(grid["penalty"]), grid["penalty"]

    def refine(self, z: Floats, u: Floats, l1: Floats, l2: Floats, start: Floats) -> Floats:
        """(problems, p) slopes at one point (problems, 1), given slopes that are near them."""
        p, m = z.shape[1:]
        if p > m:
            inner = z.mT @ z + l2[..., None] * np.eye(m)
            return np.asarray((z @ np.linalg.solve(inner, u[..., None]))[..., 0])
        # Solving for the change leaves the next step to mend what the Gram matrix loses.
        pull = z @ (u[..., None] - z.mT @ start[..., None]) - (l2 * start)[..., None]
        return np.asarray(
            start + np.linalg.solve(z @ z.mT + l2[..., None] * np.eye(p), pull)[..., 0]
        )


@dataclass(frozen=True, kw_only=True)
class ComponentEstimator(TunedEstimator):
    components: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.components is not None:
            check_count("components", self.components, 0)

    def grid(self, problems: Decomposition) -> Grid:
        rank = problems.spectrum.rank
        counts = np.arange(rank.max() + 1) if self.components is None else [self.components]
        return {"components": np.minimum(counts, rank[:, None]).astype(float)}

    def path(self, problems: Decomposition, grid: Grid) -> Floats:
        spectrum = problems.spectrum
        counts = np.minimum(grid["components"].astype(int), spectrum.rank[:, None])
        scores = self.scores(problems, int(counts.max()))
        parts = scores * np.einsum("bar,br->ba", scores, spectrum.response)[..., None]
        fitted = np.zeros((len(problems), parts.shape[1] + 1, parts.shape[2]))
        np.cumsum(parts, axis=1, out=fitted[:, 1:])
        chosen = fitted[np.arange(len(problems))[:, None], counts]
        return spectrum.slopes(chosen.mT * spectrum.inverse[..., None])

    @abstractmethod
    def scores(self, problems: Decomposition, count: int) -> Floats:
        """(problems, count, r) orthonormal component scores, in the basis of the spectrum."""


def geometric(top: Floats, bottom: Floats) -> Floats:
    """(problems, GRID_POINTS) values falling by a constant ratio."""
    steps = np.linspace(0, 1, GRID_POINTS)
    return np.asarray(top[:, None] * np.exp(np.log(bottom / top)[:, None] * steps))
