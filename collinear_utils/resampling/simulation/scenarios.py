"""Where simulated tables come from, and how a fit to one is scored against the truth."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.errors import InputError, check_count, check_number
from collinear_utils.lazy import lazy
from collinear_utils.limits import check_model_shape
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.resampling.splits import leave_out
from collinear_utils.resampling.training import Training
from collinear_utils.resampling.tuning import Tuned
from collinear_utils.terms import Terms


class Scenario(Protocol):
    has_rows: ClassVar[bool]  # if not, a rule that leaves out single rows uses the folds instead

    @property
    def cells(self) -> int:
        """The size of one replicate's table in memory."""

    def draw(
        self, count: int, rng: np.random.Generator, *, keep_rows: bool
    ) -> tuple[list[Training], Floats]:
        """`count` tables in stacks, with a block per fold, and their (count, p) true slopes."""

    def score(self, training: Training, tuned: Tuned, truth: Floats) -> tuple[Floats, ...]:
        """Slopes on the truth's scale, the loss on a new row above that of the truth, and the loss
        on the rows fitted."""


def _stack(blocks: Blocks, *, by_rows: bool = False) -> list[Training]:
    return [Training(blocks, partial(leave_out, np.arange(len(blocks.sizes))), by_rows=by_rows)]


@dataclass(frozen=True)
class NormalScenario:
    """Standard normal predictors with correlations `corr`; y = X beta + sigma * noise."""

    has_rows: ClassVar[bool] = True
    corr: Floats
    beta: Floats
    sigma: float
    n: int
    folds: int
    terms: Terms

    @classmethod
    def checked(cls, corr: Any, beta: Any, sigma: float, n: int, folds: int = 10) -> Self:
        """`corr` is a matrix, or one correlation shared by every pair."""
        check_number("sigma", sigma, 0)
        check_count("n", n, 3)
        check_count("folds", folds, 2)
        try:
            matrix, slopes = np.array(corr, float), np.array(beta, float, ndmin=1)
        except (TypeError, ValueError) as error:
            raise InputError(f"corr and beta must be arrays of numbers: {error}") from error
        p = len(slopes)
        check_model_shape(n, p)
        if matrix.ndim == 0:
            matrix = np.where(np.eye(p, dtype=bool), 1.0, matrix)
        if slopes.ndim != 1 or p == 0 or matrix.shape != (p, p) or not np.isfinite(slopes).all():
            raise InputError(
                f"corr has shape {matrix.shape} and beta {slopes.shape}; give one finite slope for "
                "each row of a square matrix."
            )
        if not (np.allclose(matrix, matrix.T) and np.allclose(np.diag(matrix), 1)):
            raise InputError("corr must be symmetric, with ones on its diagonal.")
        if (smallest := np.linalg.eigvalsh(matrix)[0]) < -1e-10:
            raise InputError(
                f"No variables can have these correlations: an eigenvalue is {smallest:.3g}."
            )
        names = getattr(corr, "columns", [f"X{j + 1}" for j in range(p)])
        return cls(matrix, slopes, sigma, n, min(folds, n), Terms.single([*map(str, names)]))

    @property
    def cells(self) -> int:
        return self.n * len(self.beta)

    @lazy
    def root(self) -> Floats:
        values, vectors = np.linalg.eigh(self.corr)
        return np.asarray(vectors * np.sqrt(np.where(values > 1e-14, values, 0)) @ vectors.T)

    def draw(
        self, count: int, rng: np.random.Generator, *, keep_rows: bool
    ) -> tuple[list[Training], Floats]:
        p = len(self.beta)
        mixing = np.block(
            [[self.root, (self.root @ self.beta)[:, None]], [np.zeros(p), self.sigma]]
        )
        table = rng.standard_normal((count, self.n, p + 1)) @ mixing
        labels = np.arange(self.n) * self.folds // self.n
        blocks = Blocks.read(table[..., :p], table[..., p], self.terms, labels, keep_rows=keep_rows)
        return _stack(blocks, by_rows=keep_rows), np.tile(self.beta, (count, 1))

    def score(self, training: Training, tuned: Tuned, truth: Floats) -> tuple[Floats, ...]:
        fitted, slopes = training.whole, tuned.slopes
        coef, intercept = fitted.in_data_units(slopes)
        excess = (((coef - truth) @ self.root) ** 2).sum(axis=1) + intercept**2
        return coef, excess, fitted.mean_squared_error(slopes)


@dataclass(frozen=True)
class FixedDesignScenario:
    """A real table's predictors, with new responses. Slopes are on the standardised scale.

    Rotating normal noise leaves it normal, so responses are drawn straight into the blocks'
    factors: one normal for each row, and for the last a chi variable that stands for all the rest.
    """

    has_rows: ClassVar[bool] = False
    blocks: Blocks
    truths: Floats  # (candidates, p); each replicate takes one at random
    sigma: float

    @property
    def cells(self) -> int:
        return self.blocks.columns.size

    @lazy
    def _whole(self) -> Decomposition:
        return self.blocks.decompose()

    def draw(
        self, count: int, rng: np.random.Generator, *, keep_rows: bool
    ) -> tuple[list[Training], Floats]:
        blocks = self.blocks
        truth = self.truths[rng.integers(len(self.truths), size=count)]
        noise = rng.standard_normal((count, blocks.columns.shape[2]))
        hidden = blocks.sizes - np.diff(blocks.starts)
        tall = hidden > 0
        last = rng.chisquare(hidden[tall] + 1, (count, int(tall.sum())))
        noise[:, blocks.starts[1:][tall] - 1] = np.sqrt(last)
        columns = np.repeat(blocks.columns, count, axis=0)
        signal = (truth * self._whole.inverse_scale) @ blocks.columns[0, 1:-1]
        columns[:, -1] = signal + self.sigma * noise
        return _stack(
            replace(blocks, columns=columns, shift=np.append(blocks.shift[:-1], 0.0))
        ), truth

    def score(self, training: Training, tuned: Tuned, truth: Floats) -> tuple[Floats, ...]:
        fitted, slopes = training.whole, tuned.slopes
        whole = self._whole
        level = fitted.offset[:, -1] - (truth * whole.inverse_scale) @ whole.offset[0, :-1]
        excess = (((slopes - truth) @ whole.z[0]) ** 2).sum(axis=1) + level**2
        return slopes, excess, fitted.mean_squared_error(slopes)
