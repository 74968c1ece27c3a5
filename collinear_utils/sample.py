"""The numbers that get fitted."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.terms import Terms


@dataclass(frozen=True)
class Sample:
    x: Floats  # (n, p)
    y: Floats  # (n,)
    terms: Terms
    weights: Floats | None = field(default=None, kw_only=True)  # (n,) positive, with mean 1

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def effective_rows(self) -> float:
        """Kish's: how many equally weighted rows would give as precise a mean."""
        n = len(self.y)
        return n if self.weights is None else float(n**2 / (self.weights @ self.weights))

    def subset(self, rows: Any) -> "Sample":
        weights = None if self.weights is None else self.weights[rows] / self.weights[rows].mean()
        return Sample(self.x[rows], self.y[rows], self.terms, weights=weights)
