"""Controls for one effect, where there are too many to fit them all.

A lasso for the response alone drops a control that matters little to it but much to the predictor
of interest, and that biases the effect. Belloni, Chernozhukov and Hansen therefore keep whatever
predicts either one.
"""

from dataclasses import replace

import numpy as np

from collinear_utils.arrays import Flags, Floats
from collinear_utils.estimators.lasso import Lasso
from collinear_utils.families import GAUSSIAN
from collinear_utils.resampling.splits import Validation
from collinear_utils.resampling.trainer import training_of
from collinear_utils.sample import Sample
from collinear_utils.terms import Terms

ROWS_PER_CONTROL = 3  # informative ones; the lassos' largest slopes stay


def double_selection(sample: Sample, focus: Flags, validation: Validation, seed: int) -> Flags:
    """(p,) the columns to fit: those of the `focus`, and the controls chosen."""
    x = sample.x[:, ~focus]
    terms = Terms.single([str(j) for j in range(x.shape[1])])
    controls = Sample(
        x, sample.y, terms, weights=sample.weights, family=sample.family, offset=sample.offset
    )
    own = replace(controls, family=GAUSSIAN, offset=None)
    ranks = [
        _ranks(each, validation, seed)
        for each in (controls, *(replace(own, y=column) for column in sample.x[:, focus].T))
    ]
    rank = np.min(ranks, axis=0)
    most = int((sample.informative_rows - sample.spent_df) // ROWS_PER_CONTROL)
    chosen = np.argsort(rank, kind="stable")[: min(np.isfinite(rank).sum(), most)]
    kept = focus.copy()
    kept[np.flatnonzero(~focus)[chosen]] = True
    return kept


def _ranks(sample: Sample, validation: Validation, seed: int) -> Floats:
    """Each column's place among the lasso's slopes, by size; infinite if it has none."""
    training = training_of(sample, Lasso(), validation, np.random.default_rng(seed))
    sizes = np.abs(training.tune(Lasso()).slopes[0])
    return np.where(sizes > 0, np.argsort(np.argsort(-sizes)), np.inf)
