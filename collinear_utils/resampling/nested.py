"""Nested cross-validation: every method is tuned inside, and scored on, the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.design.build import Design
from collinear_utils.errors import InputError
from collinear_utils.estimators.base import Estimator
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.resampling.splits import Splits, Validation
from collinear_utils.resampling.tuning import Training, scored_by_rows, tune

CHUNK_ROWS = 4_096


@dataclass(frozen=True)
class HeldOut:
    """Errors by outer split. The last method is always the training mean alone."""

    squared: Floats  # (splits, methods + 1) sums
    absolute: Floats
    test_rows: Floats  # (splits,) their total weight
    train_rows: Floats
    rows_per_column: float
    interpolates: bool  # whether some training set had too few rows for least squares
    by_row: Floats | None  # (test rows, methods + 1) squared errors, when there is only one split

    @property
    def mse(self) -> Floats:
        return np.asarray(self.squared.sum(axis=0) / self.test_rows.sum())

    @property
    def mae(self) -> Floats:
        return np.asarray(self.absolute.sum(axis=0) / self.test_rows.sum())

    def reference(self, baseline: int) -> float:
        """The MSE that changes are relative to. Ratios of rounding errors would mean nothing."""
        return float(max(self.mse[baseline], 1e-20 * self.mse[-1]))

    def difference_se(self, baseline: int) -> Floats:
        """The standard error of each method's MSE less the baseline's.

        Training sets overlap, so splits are not independent. Nadeau and Bengio's correction adds
        the test-to-training ratio to the usual 1 / splits.
        """
        if self.by_row is not None:
            errors, share = self.by_row, 0.0
        else:
            errors = self.squared / self.test_rows[:, None]
            share = self.test_rows.mean() / self.train_rows.mean()
        if len(errors) < 2:
            return np.full(errors.shape[1], np.inf)
        variance = (errors - errors[:, [baseline]]).var(axis=0, ddof=1)
        return np.asarray(np.sqrt(variance * (1 / len(errors) + share)))


def nested_errors(
    design: Design,
    methods: Sequence[Any],
    validation: Validation,
    repeats: int,
    rng: np.random.Generator,
    distinct: Ints,
) -> HeldOut:
    """`methods` are this package's estimators, or scikit-learn's regressors. `distinct` are the
    rows that are not copies of another."""
    own = [method if isinstance(method, Estimator) else None for method in methods]
    by_rows = any(each and scored_by_rows(each, design, validation) for each in own)
    errors, weights, train_rows, interpolates = [], [], [], False
    for _ in range(repeats if validation.is_random else 1):
        labels, splits = validation.draw(rng, nested=True)
        blocks = Blocks.of(design, labels, keep_rows=by_rows)
        models, sizes = [], np.bincount(labels[distinct], minlength=len(blocks.sizes))
        for counts in splits.train:
            training = Training(blocks, partial(validation.inner, counts), counts, by_rows=by_rows)
            whole, none = training.whole, np.zeros(len(design.columns))
            slopes = [tune(each, training).slopes[0] if each else none for each in (*own, None)]
            models.append(((slopes * whole.inverse_scale).T, whole.mean[0]))
            interpolates |= bool(sizes[counts > 0].sum() <= whole.spectrum.rank[0] + 1)
        residuals = _residuals(design, labels, splits, models)
        for j in (j for j, each in enumerate(own) if each is None):
            for held, train, test in zip(residuals, splits.train, splits.test, strict=True):
                held[:, j] = _foreign_errors(methods[j], design, train[labels], test[labels] > 0)
        errors += residuals
        weights += [design.row_weights[test[labels] > 0] for test in splits.test]
        train_rows += list(splits.train @ blocks.masses)
    return HeldOut(
        squared=np.array([w @ each**2 for w, each in zip(weights, errors, strict=True)]),
        absolute=np.array([w @ np.abs(each) for w, each in zip(weights, errors, strict=True)]),
        test_rows=np.array([w.sum() for w in weights]),
        train_rows=np.array(train_rows),
        rows_per_column=min(len(distinct), design.effective_rows) / len(design.columns),
        interpolates=interpolates,
        by_row=errors[0] ** 2 * (weights[0] / weights[0].mean())[:, None]
        if len(errors) == 1
        else None,
    )


def _foreign_errors(regressor: Any, design: Design, counts: Ints, test: Flags) -> Floats:
    from sklearn.base import clone
    from sklearn.utils.validation import has_fit_parameter

    x = pd.DataFrame(design.x, columns=list(design.columns), copy=False)
    train = np.repeat(np.arange(len(counts)), counts)
    weights = {} if design.weights is None else {"sample_weight": design.weights[train]}
    if weights and not has_fit_parameter(regressor, "sample_weight"):
        raise InputError(f"{type(regressor).__name__} takes no sample_weight, so no weights.")
    fitted = clone(regressor).fit(x.iloc[train], design.y[train], **weights)
    return np.asarray(design.y[test] - np.ravel(fitted.predict(x[test])))


def _residuals(
    design: Design, labels: Ints, splits: Splits, models: Sequence[tuple[Floats, Floats]]
) -> list[Floats]:
    """Each split's (test rows, methods) errors, reading the table once in cache-sized chunks."""
    pieces: list[list[Floats]] = [[] for _ in models]
    for start in range(0, len(labels), CHUNK_ROWS):
        chunk = slice(start, start + CHUNK_ROWS)
        x, y = np.ascontiguousarray(design.x[chunk]), design.y[chunk]
        for held, (coef, mean), own in zip(splits.test > 0, models, pieces, strict=True):
            rows = held[labels[chunk]]
            own.append((y[rows] - mean[-1])[:, None] - (x[rows] - mean[:-1]) @ coef)
    return [np.concatenate(own) for own in pieces]
