"""The numbers that get fitted."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.families import GAUSSIAN, Family
from collinear_utils.lazy import lazy
from collinear_utils.terms import Terms


@dataclass(frozen=True)
class Sample:
    x: Floats  # (n, p)
    y: Floats  # (n,)
    terms: Terms
    weights: Floats | None = field(default=None, kw_only=True)  # (n,) positive, with mean 1
    family: Family = field(default=GAUSSIAN, kw_only=True)
    offset: Floats | None = field(default=None, kw_only=True)  # (n,) added to the linear predictor
    fixed: tuple[Ints, ...] = field(default=(), kw_only=True)  # each row's level of each effect
    # What taking the fixed effects out has cost, once that is done: degrees of freedom, and digits.
    spent_df: int = field(default=0, kw_only=True)
    blur: Floats | float = field(default=0.0, kw_only=True)  # (p,) the error in each column

    @lazy
    def blocks_read(self) -> dict[bytes, Any]:
        """A long table's blocks, by a digest of their labels: several steps deal the rows alike."""
        return {}

    @property
    def parts(self) -> dict[str, Any]:
        """What it was made from."""
        return {own.name: getattr(self, own.name) for own in fields(Sample)}

    @property
    def is_linear(self) -> bool:
        return self.family == GAUSSIAN

    @property
    def is_plain(self) -> bool:
        """Whether these rows are themselves the least-squares problem."""
        return self.is_linear and not self.fixed

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def row_offsets(self) -> Floats:
        return np.zeros(len(self.y)) if self.offset is None else self.offset

    @property
    def effective_rows(self) -> float:
        """Kish's: how many equally weighted rows would give as precise a mean."""
        n = len(self.y)
        return n if self.weights is None else float(n**2 / (self.weights @ self.weights))

    @property
    def informative_rows(self) -> float:
        """Every row of a linear model; otherwise the events, or the non-events if fewer."""
        sides = self.family.open_side(self.y)
        return float(len(sides) - max((sides > 0).sum(), (sides < 0).sum()))

    def subset(self, rows: Any) -> "Sample":
        return Sample(
            self.x[rows],
            self.y[rows],
            self.terms,
            weights=None
            if self.weights is None
            else self.weights[rows] / self.weights[rows].mean(),
            family=self.family,
            offset=None if self.offset is None else self.offset[rows],
            fixed=tuple(np.unique(levels[rows], return_inverse=True)[1] for levels in self.fixed),
            blur=self.blur,
        )


def is_indicator(x: Floats) -> Flags:
    """(p,) true for a column of zeros and ones."""
    likely = np.flatnonzero(np.isin(x[:100], (0, 1)).all(axis=0))
    found = np.zeros(x.shape[1], bool)
    found[likely] = [((x[:, j] == 0) | (x[:, j] == 1)).all() for j in likely]
    return found


def count_distinct(values: Floats, most: int) -> int:
    """Exact up to `most`. The first rows can show only that there are more."""
    first = len(np.unique(values[:1000]))
    return first if first > most else len(np.unique(values))
