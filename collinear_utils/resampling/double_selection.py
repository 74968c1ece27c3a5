"""Controls for one effect, where there are too many to fit them all.

A lasso for the response alone drops a control that matters little to it but much to the predictor
of interest, and that biases the effect. Belloni, Chernozhukov and Hansen therefore keep whatever
predicts either one.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from collinear_utils.arrays import Flags, Floats
from collinear_utils.estimators.lasso import Lasso
from collinear_utils.families import GAUSSIAN
from collinear_utils.resampling.splits import Validation
from collinear_utils.resampling.trainer import training_of
from collinear_utils.sample import Sample
from collinear_utils.terms import Terms

STRICTNESS = 0.7  # the noise is taken to be this share of the response's spread
ROWS_PER_CONTROL = 3  # informative ones; the lassos' largest slopes stay


def double_selection(sample: Sample, focus: Flags, validation: Validation, seed: int) -> Flags:
    """(p,) the columns to fit: those of the `focus`, and the controls chosen."""
    x = sample.x[:, ~focus]
    terms = Terms.single([str(j) for j in range(x.shape[1])])
    controls = Sample(
        x, sample.y, terms, weights=sample.weights, family=sample.family, offset=sample.offset
    )
    own = replace(controls, family=GAUSSIAN, offset=None)
    # A needless control for the focus only widens the interval. One picked for the response's noise
    # takes part of the effect with it, so that lasso is held to the penalty that noise seldom
    # passes.
    ranks = [
        _ranks(replace(own, y=column), Lasso(), validation, seed) for column in sample.x[:, focus].T
    ]
    spread = np.sqrt(np.cov(sample.y, aweights=sample.weights, ddof=0) / sample.effective_rows)
    strict = Lasso(penalty=STRICTNESS * spread * -ndtri(0.025 / x.shape[1]))
    ranks.append(_ranks(controls, strict, validation, seed))
    rank = np.min(ranks, axis=0)
    most = int((sample.informative_rows - sample.spent_df) // ROWS_PER_CONTROL)
    chosen = np.argsort(rank, kind="stable")[: min(np.isfinite(rank).sum(), most)]
    kept = focus.copy()
    kept[np.flatnonzero(~focus)[chosen]] = True
    return kept


def _ranks(sample: Sample, lasso: Lasso, validation: Validation, seed: int) -> Floats:
    """Each column's place among the lasso's slopes, by size; infinite if it has none."""
    training = training_of(sample, lasso, validation, np.random.default_rng(seed))
    sizes = np.abs(training.tune(lasso).slopes[0])
    return np.where(sizes > 0, np.argsort(np.argsort(-sizes)), np.inf)
