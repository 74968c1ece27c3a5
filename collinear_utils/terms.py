"""Which model columns belong to which named term."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from collinear_utils.arrays import Flags, Ints
from collinear_utils.errors import unknown


@dataclass(frozen=True)
class Terms:
    """A number is one column; a factor is one column for each level but the first."""

    names: tuple[str, ...]
    widths: Ints  # (terms,) each term's columns are adjacent

    @classmethod
    def single(cls, names: Sequence[str]) -> Self:
        return cls(tuple(names), np.ones(len(names), np.int64))

    @cached_property
    def of_column(self) -> Ints:
        return np.repeat(np.arange(len(self.names)), self.widths)

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.widths) - self.widths

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def columns(self, term: int) -> Ints:
        return np.arange(self.starts[term], self.starts[term] + self.widths[term])

    def mask(self, names: str | Iterable[str]) -> Flags:
        """(terms,) true for the named terms."""
        chosen = np.zeros(len(self.names), bool)
        for name in [names] if isinstance(names, str) else names:
            if str(name) not in self._positions:
                raise unknown("term", name, self.names)
            chosen[self._positions[str(name)]] = True
        return chosen

    def column_mask(self, names: str | Iterable[str]) -> Flags:
        """(p,) true for the columns of the named terms."""
        return self.mask(names)[self.of_column]
