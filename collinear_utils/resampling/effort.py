"""How many refits to afford. It follows the table's shape, never the clock, so runs repeat."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Effort:
    repeats: int
    draws: int
    replicates: int  # 0 where even a few would take minutes

    @classmethod
    def for_shape(cls, rows: int, columns: int) -> Self:
        work = columns * min(rows, columns) ** 2  # of one decomposition
        return cls(
            repeats=int(np.clip(min(5_000 // rows, 3e6 // work), 1, 5)),
            draws=int(np.clip(2e9 // work // 100 * 100, 100, 500)),
            replicates=0 if work > 1e8 else int(np.clip(2e5 // work**0.8 // 10 * 10, 10, 100)),
        )
