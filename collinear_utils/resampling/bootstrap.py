"""Refits on resampled rows, with the tuning held fixed."""

from functools import partial

import numpy as np

from collinear_utils.arrays import Flags, Floats
from collinear_utils.estimators.base import Estimator, Grid
from collinear_utils.estimators.ols import Ols
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.resampling.splits import Validation, leave_out, resample
from collinear_utils.resampling.trainer import Trainer
from collinear_utils.sample import Sample

ROWS_RESAMPLED_SINGLY = 5_000
BLOCKS_OF_A_LARGE_TABLE = 200


class Resampler:
    """Groups are drawn whole, and time-ordered rows in unbroken stretches. A large table is dealt
    into random blocks, which are as independent as its rows and far quicker to draw."""

    def __init__(self, sample: Sample, validation: Validation, seed: int) -> None:
        self._seed = seed
        units = Validation(len(sample.y), unit=validation.unit)
        count = units.units if len(sample.y) <= ROWS_RESAMPLED_SINGLY else BLOCKS_OF_A_LARGE_TABLE
        if validation.forwards and units.unit is not None:
            labels = units.unit * min(count, round(units.units ** (2 / 3))) // units.units
        else:
            labels = units.deal(count, np.random.default_rng(seed))
        self._training = Trainer(sample, labels).on(partial(leave_out, labels[:1]), exact=False)
        self.units = len(self._training.blocks.sizes)

    def slopes(self, estimator: Estimator, chosen: Grid, draws: int) -> Floats:
        """(draws, p) slopes in the data's units; NaN where a draw cannot tell one."""
        counts = resample(self.units, draws, np.random.default_rng([self._seed, 1]))
        size = self._training.blocks.batch_size()
        batches, whole = [], self._training.whole
        varies = ~_lost_levels(whole)
        known = ~_unidentified(estimator.restrict(whole) if isinstance(estimator, Ols) else whole)
        for start in range(0, draws, size):
            slopes, problems = self._training.refits(
                estimator, chosen, counts[start : start + size]
            )
            lost = _lost_levels(problems)
            if isinstance(estimator, Ols):
                lost |= _unidentified(estimator.restrict(problems)) & known
            batches.append(np.where(lost & varies, np.nan, slopes * problems.inverse_scale))
        return np.concatenate(batches)


def _lost_levels(problems: Decomposition) -> Flags:
    """(problems, p) true for a constant column, and for a factor that lacks its first level."""
    terms = problems.terms
    shares = np.add.reduceat(problems.mean[:, :-1], terms.starts, axis=1)
    no_reference = (np.abs(shares - 1) < 1e-9) & (terms.widths > 1)
    return np.asarray((problems.inverse_scale == 0) | no_reference[:, terms.of_column])


def _unidentified(problems: Decomposition) -> Flags:
    spectrum = problems.spectrum
    spanned = np.einsum("brj,br->bj", spectrum.directions**2, spectrum.singular > 0)
    return np.asarray(spanned < 1 - 1e-8)
