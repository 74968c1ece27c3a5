"""A cross-validated curve, and the fit chosen on it, for a stack of tables at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.errors import InputError
from collinear_utils.estimators.base import Grid


@dataclass(frozen=True)
class Curve:
    """The cross-validated loss along the grid: (tables, splits, points) error sums."""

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
    levels: Floats  # (tables,) the linear predictor at the predictors' means
    chosen: Grid  # one point
    grid: Grid
    curve: Curve | None  # None when there was nothing to choose


def repeat_grid(grid: Grid, times: int) -> Grid:
    return {name: np.repeat(values, times, axis=0) for name, values in grid.items()}
