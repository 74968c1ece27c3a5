"""Refits on resampled rows, with the tuning held fixed."""

from functools import partial

import numpy as np

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.estimators.base import Estimator, Grid
from collinear_utils.estimators.ols import Ols
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.parallel import SMALL_WORK, in_parallel
from collinear_utils.resampling.effort import Effort
from collinear_utils.resampling.splits import Validation, leave_out, resample
from collinear_utils.resampling.trainer import Trainer
from collinear_utils.sample import Sample

ROWS_RESAMPLED_SINGLY = 5_000
BLOCKS_OF_A_LARGE_TABLE = 50, 200  # the fewest and the most


class Resampler:
    """Groups are drawn whole, and time-ordered rows in unbroken stretches. A large table is dealt
    into random blocks, which are as independent as its rows and far quicker to draw."""

    def __init__(self, sample: Sample, validation: Validation, seed: int) -> None:
        self._seed = seed
        units = Validation(len(sample.y), unit=validation.unit)
        rows, columns = sample.x.shape
        # A block with no more rows than columns would save nothing.
        few = int(np.clip(rows // (4 * columns), *BLOCKS_OF_A_LARGE_TABLE))
        count = units.units if rows <= ROWS_RESAMPLED_SINGLY else few
        if validation.forwards and units.unit is not None:
            labels = units.unit * min(count, round(units.units ** (2 / 3))) // units.units
        else:
            labels = units.deal(count, np.random.default_rng(seed))
        self._training = Trainer(sample, labels).on(partial(leave_out, labels[:1]), exact=False)
        self.units = len(self._training.blocks.sizes)
        kept = int(self._training.blocks.starts[-1])
        self._work = max(Effort.of(sample).work, kept * columns * min(kept, columns))
        self._batch = 1000 if self._work < SMALL_WORK else 25

    def slopes(self, estimator: Estimator, chosen: Grid, draws: int) -> Floats:
        """(draws, p) slopes in the data's units; NaN where a draw cannot tell one."""
        counts = resample(self.units, draws, np.random.default_rng([self._seed, 1]))
        whole, size = self._training.whole, min(self._training.blocks.batch_size(), self._batch)
        varies = ~_lost_levels(whole)
        known = ~_unidentified(estimator.restrict(whole)) if isinstance(estimator, Ols) else False

        def refitted(batch: Ints) -> Floats:
            slopes, problems = self._training.refits(estimator, chosen, batch)
            lost = _lost_levels(problems)
            if isinstance(estimator, Ols):
                lost |= _unidentified(estimator.restrict(problems)) & known
            return np.where(lost & varies, np.nan, slopes * problems.inverse_scale)

        batches = np.split(counts, range(size, draws, size))
        return np.concatenate(in_parallel(refitted, batches, "Resampling", self._work))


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
