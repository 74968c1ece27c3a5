"""Which rows to hold out, so that validation scores only what `predict` can do."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from collinear_utils.arrays import Ints
from collinear_utils.families import BINOMIAL
from collinear_utils.inference.dependence import Dependence
from collinear_utils.resampling.splits import Validation
from collinear_utils.sample import Sample, is_indicator

MOST_UNSEEN = 0.25  # of the test rows may have a level that their training rows lack


def scheme_for(
    sample: Sample, dependence: Dependence, folds: int | str | Ints, *, found_time: bool
) -> Validation:
    """The strictest that the model can predict under: later times, new clusters, or other rows.

    Folds that were asked for by name or by label stand, whatever the rows show. Fixed effects have
    been taken out with all the times, so their tables are never split by time.
    """
    rows, timeline, labelled = len(sample.y), dependence.timeline, isinstance(folds, np.ndarray)
    plain = Validation(rows, folds, events=sample.y if sample.family == BINOMIAL else None)
    shuffled = labelled or folds in ("loo", "bootstrap")
    two_waves = timeline and timeline.clusters is not None and timeline.moments.max() < 2
    schemes = []
    if timeline is not None and not (found_time and shuffled) and not (two_waves or sample.fixed):
        schemes.append(Validation(rows, folds, timeline.moments, forwards=True))
    few = dependence.distinct_rows(rows) < 3  # too few to tune on
    copies = None if labelled or few else dependence.copies
    if dependence.clusters is not None:
        schemes.append(replace(plain, unit=dependence.clusters))
    able = (each for each in schemes if _predicts_levels(each, sample))
    return next(able, None) or replace(plain, unit=copies)


def _factors(sample: Sample) -> Iterator[Ints]:
    """Each row's level, for each term that is a factor's indicators."""
    terms = sample.terms
    for start, width in zip(terms.starts, terms.widths, strict=True):
        own = sample.x[:, start : start + width]
        if width > 1 and is_indicator(own).all():
            yield (own @ np.arange(1, width + 1)).astype(np.int64)


def _predicts_levels(validation: Validation, sample: Sample) -> bool:
    if not (factors := list(_factors(sample))):
        return True
    labels, splits = replace(validation, folds=10).draw(np.random.default_rng(0))
    for levels in factors:
        counts = np.zeros((labels.max() + 1, levels.max() + 1))
        np.add.at(counts, (labels, levels), 1)
        tested = splits.test @ counts
        if tested[splits.train @ counts == 0].sum() > MOST_UNSEEN * tested.sum():
            return False
    return True
