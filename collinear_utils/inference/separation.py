"""Predictors that fit some outcomes perfectly, so that the likelihood has no maximum."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.estimators.likelihood.maximum import Maximum, likeliest, null_coordinates
from collinear_utils.estimators.likelihood.sets import Sets

NO_PART = 1e-4  # of the largest


@dataclass(frozen=True)
class Separation:
    """Adding any multiple of these slopes and this intercept, in the data's units, only helps."""

    coef: Floats  # (p,)
    intercept: float
    rows: int  # how many it fits perfectly

    @property
    def columns(self) -> Ints:
        return np.flatnonzero(self.coef)

    @classmethod
    def of(cls, sets: Sets, slopes: Floats, found: Maximum) -> Self | None:
        """For the only one of `sets`, whose Firth estimates are `slopes`."""
        if found.direction is None or found.separated is None:
            return None
        direction = found.direction
        if found.separated.all() and sets.plain.residual_df[0] > 0:
            direction = _with_few_columns(sets, slopes, direction)
        direction = direction * (np.abs(direction) > NO_PART * np.abs(direction[1:]).max())
        coef = direction[1:] * sets.plain.inverse_scale[0]
        parts = np.append(direction[0], -coef * sets.plain.mean[0, :-1])
        cancels = abs(parts.sum()) < NO_PART * np.abs(parts).max()
        return cls(coef, 0.0 if cancels else float(parts.sum()), int(found.separated.sum()))


def _with_few_columns(sets: Sets, slopes: Floats, direction: Floats) -> Floats:
    """When all rows separate, so do they with any further column. Find some that suffice."""
    weights = sets.weights[0]

    @cache
    def through(columns: tuple[int, ...]) -> Floats | None:
        rows, to_slopes, _ = sets.restricted(0, np.isin(np.arange(len(slopes)), columns))
        found = likeliest(rows, weights, null_coordinates(rows, weights))
        if found.direction is None or found.separated is None or not found.separated.all():
            return None
        return np.append(found.direction[0], to_slopes @ found.direction)

    order = np.argsort(-np.abs(slopes))[: np.count_nonzero(slopes)].tolist()
    enough = bisect_left(
        range(len(order)), True, key=lambda i: through(tuple(order[: i + 1])) is not None
    )
    chosen = tuple(order[: enough + 1])
    for column in chosen[::-1] if len(chosen) <= 30 else ():
        fewer = tuple(each for each in chosen if each != column)
        chosen = fewer if fewer and through(fewer) is not None else chosen
    sparse = through(chosen)
    return direction if sparse is None else sparse
