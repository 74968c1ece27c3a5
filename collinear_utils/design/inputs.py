"""A table's chosen columns as arrays, and the rows of them that can be used."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.design.columns import Dtypes, as_numbers, is_plain_number
from collinear_utils.design.encoding import Column, as_labels
from collinear_utils.limits import MAX_MAGNITUDE, check_values


@dataclass(frozen=True)
class Inputs:
    columns: dict[str, Column]
    sums: dict[str, float]  # of the numeric columns; finite only where every value is
    matrix: Floats | None  # all the columns at once, when that needed no copy of each

    @classmethod
    def take(
        cls, data: pd.DataFrame, dtypes: Dtypes, names: Sequence[str], factors: Collection[str]
    ) -> Self:
        position = {name: i for i, name in enumerate(dtypes)}
        plain = [name for name in names if is_plain_number(dtypes[name]) and name not in factors]
        if len(plain) == 1:
            matrix = data[plain[0]].to_numpy(float)[:, None]
        else:
            matrix = data.take([position[name] for name in plain], axis=1).to_numpy(float)
        found: dict[str, Column] = dict(zip(plain, matrix.T, strict=True))
        with np.errstate(all="ignore"):
            sums = dict(zip(plain, matrix.sum(axis=0).tolist(), strict=True))
            for name in [name for name in names if name not in found]:
                numbers = None if name in factors else as_numbers(name, data[name])
                found[name] = as_labels(data[name]) if numbers is None else numbers
                sums |= {} if numbers is None else {name: float(numbers.sum())}
        columns = {name: found[name] for name in names}
        return cls(columns, sums, matrix if len(plain) == len(names) else None)

    def gaps(self) -> dict[str, Flags]:
        """Where values are missing, for each column that may lack any."""
        return {
            name: pd.isna(column)
            for name, column in self.columns.items()
            if not abs(self.sums.get(name, np.nan)) < np.inf
        }

    def subset(self, rows: Ints, names: Sequence[str], *, all_rows: bool) -> Self:
        columns = {
            name: self.columns[name] if all_rows else self.columns[name][rows] for name in names
        }
        for name, column in columns.items():
            if isinstance(column, pd.Categorical):
                columns[name] = column.remove_unused_categories()
            elif not abs(self.sums[name]) + abs(column[0]) < MAX_MAGNITUDE or (
                abs(column[0]) < 1 / MAX_MAGNITUDE
            ):
                check_values(name, column, rows)
        whole = all_rows and len(names) == len(self.columns)
        return type(self)(columns, self.sums, self.matrix if whole else None)


def is_constant(column: Column) -> bool:
    if isinstance(column, pd.Categorical):
        return len(column.categories) < 2
    return bool(column[0] == column[-1] and (column == column[0]).all())
