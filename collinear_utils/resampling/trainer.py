"""A sample cut into blocks, from which training sets of the right kind are made."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from collinear_utils.arrays import Ints
from collinear_utils.estimators.base import Estimator, TunedEstimator
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.resampling.likelihood_training import Likelihood, LikelihoodTraining
from collinear_utils.resampling.splits import Splits, Validation, leave_out
from collinear_utils.resampling.training import Training
from collinear_utils.sample import Sample

MOST_LEFT_OUT = 200


def scored_by_rows(estimator: Estimator, sample: Sample, validation: Validation) -> bool:
    """Leave-one-out has a closed form only for rows that are independent and weigh the same."""
    plain = validation.unit is None and sample.weights is None and not sample.spent_df
    return estimator.needs_rows and plain


class Trainer:
    def __init__(self, sample: Sample, labels: Ints | None, *, by_rows: bool = False) -> None:
        self.blocks = Blocks.of(sample, labels, keep_rows=by_rows)
        self._by_rows = by_rows
        labels = np.zeros(len(sample.y), np.int64) if labels is None else labels
        self._table = None if sample.is_linear else Likelihood(sample, labels, self.blocks)

    def on(
        self, split: Callable[[], Splits], counts: Ints | None = None, *, exact: bool = True
    ) -> Training:
        """With block g `counts[g]` times. Least squares is always exact."""
        if self._table is None:
            return Training(self.blocks, split, counts, by_rows=self._by_rows)
        return LikelihoodTraining(self._table, split, counts, exact=exact)


def training_of(
    sample: Sample, estimator: Estimator, validation: Validation, rng: np.random.Generator
) -> Training:
    """All the rows of one table, cut into folds only if the estimator has something to tune."""
    estimator.check_family(sample.family)
    by_rows = scored_by_rows(estimator, sample, validation)
    if estimator.needs_rows and not by_rows:  # refit without each row or group, or step ahead
        validation = replace(validation, folds=min(validation.units, MOST_LEFT_OUT))
    tunable = isinstance(estimator, TunedEstimator)
    labels, splits = validation.draw(rng) if tunable else (None, leave_out(np.zeros(1, np.int64)))
    return Trainer(sample, labels, by_rows=by_rows).on(partial(Splits, splits.train, splits.test))
