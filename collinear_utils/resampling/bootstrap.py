"""Refits on resampled rows, with the tuning held fixed."""

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.design.build import Design
from collinear_utils.estimators.base import Estimator, Grid
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.resampling.splits import Validation, resample
from collinear_utils.resampling.tuning import repeat_grid

ROWS_RESAMPLED_SINGLY = 5_000
BLOCKS_OF_A_LARGE_TABLE = 200


class Resampler:
    """Groups are drawn whole, and time-ordered rows in unbroken stretches. A large table is dealt
    into random blocks, which are as independent as its rows and far quicker to draw."""

    def __init__(self, design: Design, validation: Validation, seed: int) -> None:
        self._seed = seed
        units = Validation(len(design.y), unit=validation.unit)
        count = units.units if len(design.y) <= ROWS_RESAMPLED_SINGLY else BLOCKS_OF_A_LARGE_TABLE
        if validation.ordered and units.unit is not None:
            labels = units.unit * min(count, round(units.units ** (2 / 3))) // units.units
        else:
            labels = units.deal(count, np.random.default_rng(seed))
        self._blocks = Blocks.read(design.x[None], design.y[None], design.terms, labels)
        self.units = len(self._blocks.sizes)

    def slopes(self, estimator: Estimator, chosen: Grid, draws: int) -> Floats:
        """(draws, p) slopes in the data's units."""
        counts = resample(self.units, draws, np.random.default_rng([self._seed, 1]))
        size = self._blocks.batch_size()
        batches = []
        for start in range(0, draws, size):
            problems = self._blocks.decompose(counts[start : start + size])
            slopes = estimator.path(problems, repeat_grid(chosen, len(problems)))[..., 0]
            batches.append(slopes * problems.inverse_scale)
        return np.concatenate(batches)
