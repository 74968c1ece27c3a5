"""Chooses a point on an estimator's grid by cross-validation, for a stack of tables at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.errors import InputError
from collinear_utils.estimators.base import Estimator, Grid, TunedEstimator
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.resampling.splits import Splits, Validation, leave_out
from collinear_utils.sample import Sample

MOST_LEFT_OUT = 200


def scored_by_rows(estimator: Estimator, sample: Sample, validation: Validation) -> bool:
    """Leave-one-out has a closed form only for rows that are independent and weigh the same."""
    return estimator.needs_rows and validation.unit is None and sample.weights is None


class Training:
    """The rows to fit, with their folds. Decompositions are shared by every estimator."""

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
        self._split = split

    @classmethod
    def of(
        cls,
        sample: Sample,
        estimator: Estimator,
        validation: Validation,
        rng: np.random.Generator,
    ) -> Self:
        """All the rows of one table, cut into folds only if the estimator has something to tune."""
        by_rows = scored_by_rows(estimator, sample, validation)
        if estimator.needs_rows and not by_rows:  # refit without each row or group, or step ahead
            validation = replace(validation, folds=min(validation.units, MOST_LEFT_OUT))
        tunable = isinstance(estimator, TunedEstimator)
        labels, splits = (
            validation.draw(rng) if tunable else (None, leave_out(np.zeros(1, np.int64)))
        )
        blocks = Blocks.of(sample, labels, keep_rows=by_rows)
        return cls(blocks, partial(Splits, splits.train, splits.test), by_rows=by_rows)

    @cached_property
    def splits(self) -> Splits:
        return self._split()

    @cached_property
    def _all_folds(self) -> Decomposition:
        return self.blocks.decompose(self.splits.train)

    def folds(self) -> Iterator[tuple[Decomposition, Ints]]:
        """Batches of training problems, each with its test counts."""
        splits, size = self.splits, self.blocks.batch_size()
        if len(splits) <= size:
            yield self._all_folds, splits.test
            return
        for start in range(0, len(splits), size):
            batch = slice(start, start + size)
            yield self.blocks.decompose(splits.train[batch]), splits.test[batch]

    def standardised_rows(self) -> Floats:
        """(tables, n, p + 1) rows of [X, y]. The blocks must have kept their rows."""
        repeats = np.repeat(self.counts, self.blocks.sizes)
        rows = (
            np.repeat(self.blocks.columns[:, 1:], repeats, axis=2).mT - self.whole.offset[:, None]
        )
        rows[..., :-1] *= self.whole.inverse_scale[:, None]
        return rows


@dataclass(frozen=True)
class Curve:
    """Cross-validated mean squared error along the grid: (tables, splits, points) error sums."""

    sums: Floats
    sizes: Floats  # (splits,) the test rows' total weight

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(self.sums.sum(axis=1) / self.sizes.sum())

    @cached_property
    def standard_error(self) -> Floats:
        """From the spread between folds, weighted by their sizes; NaN with a single split."""
        with np.errstate(invalid="ignore", divide="ignore"):
            deviations = self.sums / self.sizes[:, None] - self.mean[:, None]
            variance = (self.sizes[:, None] * deviations**2).sum(axis=1) / self.sizes.sum()
            return np.asarray(np.sqrt(variance / (len(self.sizes) - 1)))

    def choose(self, rule: str) -> Ints:
        """(tables,) the simplest point as good as the best, or within a standard error of it."""
        limit = self.mean.min(axis=1, keepdims=True) * (1 + 1e-12)
        if rule == "one_se":
            if len(self.sizes) < 2:
                raise InputError("The one-standard-error rule needs at least two splits.")
            best = self.mean.argmin(axis=1)[:, None]
            limit = limit + np.take_along_axis(self.standard_error, best, axis=1)
        return np.asarray((self.mean <= limit).argmax(axis=1))


@dataclass(frozen=True)
class Tuned:
    slopes: Floats  # (tables, p), standardised
    chosen: Grid  # one point
    grid: Grid
    curve: Curve | None  # None when there was nothing to choose


def cross_validate(estimator: Estimator, training: Training, grid: Grid) -> Curve:
    if estimator.needs_rows and training.by_rows:
        errors = estimator.row_errors(training.whole, grid, training.standardised_rows())
        return Curve(errors**2, np.ones(errors.shape[1]))
    sums = []
    for folds, test in training.folds():
        paths = estimator.path(folds, repeat_grid(grid, len(test)))
        sums.append(training.blocks.squared_errors(test, folds, paths))
    errors = sums[0] if len(sums) == 1 else np.concatenate(sums, axis=1)
    return Curve(errors, training.splits.test @ training.blocks.masses)


def tune(estimator: Estimator, training: Training) -> Tuned:
    grid = chosen = estimator.grid(training.whole)
    curve = None
    if any(values.shape[1] > 1 for values in grid.values()):
        curve = cross_validate(estimator, training, grid)
        judged = Curve(curve.sums.sum(axis=0)[None], curve.sizes) if estimator.pools else curve
        best = np.arange(len(training.whole)), judged.choose(getattr(estimator, "rule", "min"))
        chosen = {name: values[best][:, None] for name, values in grid.items()}
    return Tuned(estimator.path(training.whole, chosen)[..., 0], chosen, grid, curve)


def repeat_grid(grid: Grid, times: int) -> Grid:
    return {name: np.repeat(values, times, axis=0) for name, values in grid.items()}
