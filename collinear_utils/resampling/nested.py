"""Nested cross-validation: every method is tuned inside, and scored on, the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.design.build import Design
from collinear_utils.estimators.base import Estimator
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.resampling.splits import Splits, Validation
from collinear_utils.resampling.tuning import Training, tune

CHUNK_ROWS = 4_096


@dataclass(frozen=True)
class HeldOut:
    """Errors by outer split. The last method is always the training mean alone."""

    squared: Floats  # (splits, methods + 1) sums
    absolute: Floats
    test_rows: Ints  # (splits,)
    train_rows: Ints
    interpolates: (
        bool  # whether least squares fitted some training set's rows exactly, for want of rows
    )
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
    estimators: Sequence[Estimator],
    validation: Validation,
    repeats: int,
    rng: np.random.Generator,
) -> HeldOut:
    keep_rows = any(estimator.needs_rows for estimator in estimators)
    errors, test_rows, train_rows, interpolates = [], [], [], False
    for _ in range(repeats if validation.is_random else 1):
        labels, splits = validation.draw(rng, nested=True)
        blocks = Blocks.read(
            design.x[None], design.y[None], design.terms, labels, keep_rows=keep_rows
        )
        models = []
        for counts in splits.train:
            training = Training(blocks, partial(validation.inner, counts), counts)
            whole = training.whole
            slopes = np.array([tune(each, training).slopes[0] for each in estimators])
            coef = np.vstack([slopes * whole.inverse_scale, np.zeros(len(design.columns))])
            models.append((coef.T, whole.mean[0]))
            interpolates |= bool(whole.residual_df[0] < 1)
        errors += _residuals(design, labels, splits, models)
        test_rows += list(splits.test @ blocks.sizes)
        train_rows += list(splits.train @ blocks.sizes)
    return HeldOut(
        squared=np.array([np.einsum("ij,ij->j", each, each) for each in errors]),
        absolute=np.array([np.abs(each).sum(axis=0) for each in errors]),
        test_rows=np.array(test_rows),
        train_rows=np.array(train_rows),
        interpolates=interpolates,
        by_row=errors[0] ** 2 if len(errors) == 1 else None,
    )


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
