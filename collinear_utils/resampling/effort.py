"""How many refits to afford. It follows the table's shape, never the clock, so runs repeat."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from collinear_utils.sample import Sample


@dataclass(frozen=True)
class Effort:
    repeats: int
    draws: int
    replicates: int  # 0 where even a few would take minutes

    @classmethod
    def of(cls, sample: Sample) -> Self:
        rows, columns = sample.x.shape
        work = columns * min(rows, columns) ** 2  # of one decomposition
        passes = 1 if sample.is_linear else 5  # a likelihood reads its rows again at every step
        return cls(
            repeats=int(np.clip(min(5_000 // rows, 3e6 // work) // passes, 1, 5)),
            draws=int(np.clip(2e9 // work // 100 * 100, 100, 500)),
            replicates=0 if work > 1e8 else int(np.clip(2e5 // work**0.8 // 10 * 10, 10, 100)),
        )
