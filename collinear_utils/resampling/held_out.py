"""Predictions for rows that were not fitted, and their losses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.families import Family


@dataclass(frozen=True)
class HeldOut:
    """The loss is the deviance, which for a linear model is the squared error. The last method is
    always the fit with no slopes."""

    family: Family
    # For each outer split: (rows,) responses, (rows, methods + 1) linear predictors, (rows,)
    # weights.
    splits: list[tuple[Floats, Floats, Floats]]
    train_rows: Floats  # (splits,) their total weight
    rows_per_column: float
    interpolates: bool  # whether some training set had too few rows for the unpenalised fit

    @cached_property
    def test_rows(self) -> Floats:
        return np.array([weights.sum() for _, _, weights in self.splits])

    def _sums(self, measure: Callable[[Floats, Floats], Floats]) -> Floats:
        return np.array([weights @ measure(y[:, None], eta) for y, eta, weights in self.splits])

    def _mean_of_errors(self, size: Callable[[Floats], Floats]) -> Floats:
        sums = self._sums(lambda y, eta: size(y - self.family.mean(eta)))
        return np.asarray(sums.sum(axis=0) / self.test_rows.sum())

    @cached_property
    def _losses(self) -> Floats:
        return self._sums(self.family.deviance)

    @cached_property
    def loss(self) -> Floats:
        return np.asarray(self._losses.sum(axis=0) / self.test_rows.sum())

    @cached_property
    def mse(self) -> Floats:
        return self._mean_of_errors(np.square)

    @cached_property
    def mae(self) -> Floats:
        return self._mean_of_errors(np.abs)

    @property
    def auc(self) -> Floats:
        from sklearn.metrics import roc_auc_score

        y, means, weights = self.pooled()
        if y.min() == y.max():
            return np.full(means.shape[1], np.nan)
        return np.array([roc_auc_score(y, each, sample_weight=weights) for each in means.T])

    def pooled(self, method: int | slice = slice(None)) -> tuple[Floats, Floats, Floats]:
        """All the splits' responses, predicted means and weights."""
        own = [(y, eta[:, method], weights) for y, eta, weights in self.splits]
        y, eta, weights = map(np.concatenate, zip(*own, strict=True))
        return y, self.family.mean(eta), weights

    def reference(self, baseline: int) -> float:
        """The loss that changes are relative to. Ratios of rounding errors would mean nothing."""
        return float(max(self.loss[baseline], 1e-20 * self.loss[-1]))

    def difference_se(self, baseline: int) -> Floats:
        """The standard error of each method's loss less the baseline's.

        Training sets overlap, so splits are not independent. Nadeau and Bengio's correction adds
        the test-to-training ratio to the usual 1 / splits. A single split has only its rows.
        """
        if len(self.splits) == 1:
            y, eta, weights = self.splits[0]
            errors = self.family.deviance(y[:, None], eta) * (weights / weights.mean())[:, None]
            share = 0.0
        else:
            errors = self._losses / self.test_rows[:, None]
            share = self.test_rows.mean() / self.train_rows.mean()
        if len(errors) < 2:
            return np.full(errors.shape[1], np.inf)
        variance = (errors - errors[:, [baseline]]).var(axis=0, ddof=1)
        return np.asarray(np.sqrt(variance * (1 / len(errors) + share)))
