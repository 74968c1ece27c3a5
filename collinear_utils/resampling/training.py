"""Rows to fit, with their folds: for least squares, or for a likelihood."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.estimators.base import Estimator, Grid
from collinear_utils.estimators.lasso import Lasso
from collinear_utils.lazy import lazy
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.resampling.splits import Splits
from collinear_utils.resampling.tuning import Curve, Tuned, repeat_grid


class Training:
    """For least squares. Decompositions are shared by every estimator."""

    def __init__(
        self,
        blocks: Blocks,
        split: Callable[[], Splits],
        counts: Ints | None = None,
        *,
        by_rows: bool = False,
    ) -> None:
        self.blocks = blocks
        self.counts = np.ones(len(blocks.sizes), np.int64) if counts is None else counts
        self.whole = blocks.decompose(self.counts[None])
        self.by_rows = by_rows  # whether the blocks kept their rows, and each may be left out alone
        self.split = split

    @lazy
    def splits(self) -> Splits:
        return self.split()

    @lazy
    def _all_folds(self) -> Decomposition:
        return self.blocks.decompose(self.splits.train)

    def batches(self) -> Iterator[slice]:
        size = self.blocks.batch_size()
        return (slice(start, start + size) for start in range(0, len(self.splits), size))

    def folds(self) -> Iterator[tuple[Decomposition, Ints]]:
        """Batches of training problems, each with its test counts."""
        splits = self.splits
        if len(splits) <= self.blocks.batch_size():
            yield self._all_folds, splits.test
            return
        for batch in self.batches():
            yield self.blocks.decompose(splits.train[batch]), splits.test[batch]

    def _standardised_rows(self) -> Floats:
        """(tables, n, p + 1) rows of [X, y]. The blocks must have kept their rows."""
        repeats = np.repeat(self.counts, self.blocks.sizes)
        rows = (
            np.repeat(self.blocks.columns[:, 1:], repeats, axis=2).mT - self.whole.offset[:, None]
        )
        rows[..., :-1] *= self.whole.inverse_scale[:, None]
        return rows

    @property
    def null_levels(self) -> Floats:
        """(tables,) the fit with no slopes."""
        return self.whole.mean[:, -1]

    def grid(self, estimator: Estimator) -> Grid:
        return estimator.grid(self.whole)

    def path(self, estimator: Estimator, grid: Grid) -> Floats:
        """(tables, p, points) standardised slopes."""
        return estimator.path(self.whole, grid)

    def fit(self, estimator: Estimator, chosen: Grid) -> tuple[Floats, Floats]:
        """(tables, p) standardised slopes, and (tables,) linear predictors at the means."""
        return self.path(estimator, chosen)[..., 0], self.null_levels

    def violation(self, estimator: Estimator, tuned: Tuned) -> float | None:
        return estimator.violation(self.whole, tuned.slopes[0], tuned.chosen)

    def curve(self, estimator: Estimator, grid: Grid) -> Curve:
        if estimator.needs_rows and self.by_rows:
            errors = estimator.row_errors(self.whole, grid, self._standardised_rows())
            return Curve(errors**2, np.ones(errors.shape[1]))
        sums = [
            self.blocks.squared_errors(
                test, folds, estimator.path(folds, repeat_grid(grid, len(test)))
            )
            for folds, test in self.folds()
        ]
        errors = sums[0] if len(sums) == 1 else np.concatenate(sums, axis=1)
        return Curve(errors, self.splits.test @ self.blocks.masses)

    def tune(self, estimator: Estimator, stride: int = 1) -> Tuned:
        """A lasso that makes its own grid tries only every `stride`th penalty."""
        grid = self.grid(estimator)
        if isinstance(estimator, Lasso) and estimator.penalty is None:
            grid = {
                name: np.ascontiguousarray(values[:, ::stride]) for name, values in grid.items()
            }
        chosen = grid
        curve = None
        if any(values.shape[1] > 1 for values in grid.values()):
            curve = self.curve(estimator, grid)
            judged = Curve(curve.sums.sum(axis=0)[None], curve.sizes) if estimator.pools else curve
            best = np.arange(len(self.whole)), judged.choose(getattr(estimator, "rule", "min"))
            chosen = {name: values[best][:, None] for name, values in grid.items()}
        return Tuned(*self.fit(estimator, chosen), chosen, grid, curve)

    def refits(
        self, estimator: Estimator, chosen: Grid, counts: Ints
    ) -> tuple[Floats, Decomposition]:
        """(sets, p) standardised slopes on other sets of the same blocks, and those sets."""
        problems = self.blocks.decompose(counts)
        return estimator.path(problems, repeat_grid(chosen, len(problems)))[..., 0], problems


@dataclass(frozen=True)
class WorkingBlocks(Blocks):
    """Blocks of a likelihood's working sample, whose problems keep the plain rows' scale."""

    plain_scale: Floats | float = 1.0  # (p + 1,) ending in 1
    information: float = 1.0

    def decompose(self, counts: Ints | None = None) -> Decomposition:
        own, root = super().decompose(counts), np.sqrt(self.information)
        scale: Floats = np.where(own.scale > 0, self.plain_scale, 0.0)
        stretch = root * own.scale / np.where(scale > 0, scale, 1)
        return replace(own, z=own.z * stretch[:, :-1, None], u=own.u * root, scale=scale)
