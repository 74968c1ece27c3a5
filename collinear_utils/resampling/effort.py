"""How many refits to afford. It follows the table's shape, never the clock, so runs repeat."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from collinear_utils.sample import Sample

REPLICATES = 200  # for each truth of a simulation on the table's own predictors


@dataclass(frozen=True)
class Effort:
    work: float  # of one decomposition
    repeats: int
    inner_folds: int  # that tune each method inside a comparison
    stride: int  # and every how many penalties the lassos try there
    draws: int

    @classmethod
    def of(cls, sample: Sample) -> Self:
        rows, columns = sample.x.shape
        work = columns * min(rows, columns) ** 2
        passes = 1 if sample.is_linear else 5  # a likelihood reads its rows again at every step
        return cls(
            work=work if sample.is_linear else rows * columns * min(rows, columns),
            repeats=int(np.clip(min(5_000 // rows, 3e6 // work) // passes, 1, 5)),
            inner_folds=10 if work < 3e6 else 5 if work < 1e7 else 3,
            stride=1 if work < 3e6 else 3,
            draws=int(np.clip(2e9 // work // 100 * 100, 100, 500)),
        )

    @property
    def is_heavy(self) -> bool:
        return self.inner_folds < 5
