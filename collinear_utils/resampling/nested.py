"""Nested cross-validation: every method is tuned inside, and scored on, the same folds."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.design.build import Design
from collinear_utils.errors import InputError
from collinear_utils.estimators.base import Estimator
from collinear_utils.families import BINOMIAL
from collinear_utils.parallel import in_parallel
from collinear_utils.resampling.effort import Effort
from collinear_utils.resampling.held_out import HeldOut
from collinear_utils.resampling.splits import Splits, Validation, over_sets
from collinear_utils.resampling.trainer import Trainer, scored_by_rows

ONLY_ROW = 1 - 1e-9  # of its level, by its share in the effect: no other row can predict it
SUREST = 1e-15  # a classifier's probability of 0 would make its log loss infinite

Model = tuple[Floats, Floats, Floats]  # (p, methods) slopes, (p,) means, (methods,) levels at those


def nested_errors(
    design: Design,
    methods: Sequence[Any],
    validation: Validation,
    repeats: int,
    rng: np.random.Generator,
    distinct: Ints,
    own_share: Floats | None = None,
) -> HeldOut:
    """`methods` are this package's estimators, or scikit-learn's. `distinct` are the rows that are
    not copies of another. Where fixed effects have been taken out, `own_share` is each row's part
    in its own: dividing by the rest gives its error had they come from the other rows alone."""
    own = [method if isinstance(method, Estimator) else None for method in methods]
    by_rows = any(each and scored_by_rows(each, design, validation) for each in own)
    effort = Effort.of(design)
    predictions, tested, train_rows, interpolates = [], [], [], False
    for _ in range(repeats if validation.is_random else 1):
        labels, splits = validation.draw(rng, nested=True)
        trainer = Trainer(design, labels, by_rows=by_rows)
        sizes = np.bincount(labels[distinct], minlength=len(trainer.blocks.sizes))
        fitted = partial(_fitted, trainer, validation, own, effort)
        models, ranks = zip(
            *in_parallel(fitted, list(splits.train), "Comparing methods", effort.work), strict=True
        )
        free = (splits.train > 0) @ sizes * trainer.blocks.free_share
        interpolates |= bool((free <= np.array(ranks) + 1).any())
        etas = _linear_predictors(design, labels, splits, models)
        for j in (j for j, each in enumerate(own) if each is None):
            for held, train, test in zip(etas, splits.train, splits.test, strict=True):
                held[:, j] = _foreign(methods[j], design, train[labels], test[labels] > 0)
        predictions += etas
        tested += [np.flatnonzero(test[labels]) for test in splits.test]
        train_rows += list(splits.train @ trainer.blocks.masses)
    weights = design.row_weights
    if own_share is not None:
        alone = own_share > ONLY_ROW
        weights, stretch = weights * ~alone, 1 / np.where(alone, 1, 1 - own_share)
        for rows, eta in zip(tested, predictions, strict=True):
            eta += (eta - design.y[rows, None]) * (stretch[rows, None] - 1)
    scored = [i for i, rows in enumerate(tested) if weights[rows].any()]
    free_rows = min(len(distinct), design.effective_rows, design.informative_rows) - design.spent_df
    return HeldOut(
        design.family,
        [(design.y[tested[i]], predictions[i], weights[tested[i]]) for i in scored],
        train_rows=np.array(train_rows)[scored],
        rows_per_column=free_rows / len(design.columns),
        interpolates=interpolates,
    )


def _fitted(
    trainer: Trainer,
    validation: Validation,
    methods: Sequence[Estimator | None],
    effort: Effort,
    counts: Ints,
) -> tuple[Model, int]:
    """Each method and then the fit with no slopes, on one training set; and that set's rank."""
    training = trainer.on(
        partial(validation.inner, counts, effort.inner_folds), counts, exact=False
    )
    whole = training.whole
    slopes, levels = np.zeros((len(methods) + 1, whole.z.shape[1])), np.empty(len(methods) + 1)
    levels[:] = training.null_levels
    for j, method in enumerate(methods):
        if method is not None:
            tuned = training.tune(method, effort.stride)
            slopes[j], levels[j] = tuned.slopes[0], tuned.levels[0]
    model = (slopes * whole.inverse_scale).T, whole.mean[0, :-1], levels
    return model, int(whole.spectrum.rank[0])


def _foreign(estimator: Any, design: Design, counts: Ints, test: Flags) -> Floats:
    """A scikit-learn estimator's predictions, on the scale of the linear predictor."""
    from sklearn.base import clone
    from sklearn.utils.validation import has_fit_parameter

    name = type(estimator).__name__
    if design.spent_df or design.offset is not None:
        raise InputError(f"{name} takes neither fixed effects nor an exposure.")
    if design.family == BINOMIAL and not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"{name} gives no probabilities, which a response with two values needs. Give a "
            "classifier, or family='gaussian'."
        )
    x = pd.DataFrame(design.x, columns=list(design.columns), copy=False)
    train = np.repeat(np.arange(len(counts)), counts)
    weights = {} if design.weights is None else {"sample_weight": design.weights[train]}
    if weights and not has_fit_parameter(estimator, "sample_weight"):
        raise InputError(f"{name} takes no sample_weight, so no weights.")
    fitted = clone(estimator).fit(x.iloc[train], design.y[train], **weights)
    if design.family == BINOMIAL:
        chance = np.clip(fitted.predict_proba(x[test])[:, -1], SUREST, 1 - SUREST)
        return np.asarray(np.log(chance / (1 - chance)))
    values = np.ravel(fitted.predict(x[test]))
    return np.asarray(values if design.is_linear else np.log(np.maximum(values, SUREST)))


def _linear_predictors(
    design: Design, labels: Ints, splits: Splits, models: Sequence[Model]
) -> list[Floats]:
    """Each split's, (test rows, methods)."""
    offsets = design.row_offsets

    def predicted(split: int, rows: Ints, x: Floats) -> Floats:
        coef, mean, levels = models[split]
        return np.asarray((x - mean) @ coef + levels + offsets[rows, None])

    return over_sets(predicted, design.x, labels, splits.test)
