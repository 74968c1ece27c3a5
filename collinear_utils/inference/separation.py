"""Predictors that fit some outcomes perfectly, so that the likelihood has no maximum.

A slope is then still bounded if the other rows identify it. If they do not, it can run off in a
direction that the separated rows allow. When every row is separated, no slope is bounded.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Self

import numpy as np

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.estimators.likelihood.maximum import Maximum, likeliest, null_coordinates
from collinear_utils.estimators.likelihood.sets import Sets
from collinear_utils.linalg.svd import svd

NO_PART = 1e-6
MOST_PROGRAMME_CELLS = 5_000_000  # over all slopes; past it, none is given a limit on either side


@dataclass(frozen=True)
class Separation:
    columns: Ints  # to name: those that are unbounded or, if all are, a few that suffice
    rows: int  # how many are fitted perfectly
    # (p + 1,) for the intercept and each slope: 0 if it is bounded, 1 or -1 if it runs off that way
    # only, and NaN if it may go either way.
    sides: Floats

    @classmethod
    def of(cls, sets: Sets, slopes: Floats, found: Maximum) -> Self | None:
        """For the only one of `sets`, whose Firth estimates are `slopes`."""
        if found.separated is None:
            return None
        rows = int(found.separated.sum())
        if found.separated.all():
            few = _enough(sets, slopes) if sets.plain.residual_df[0] > 0 else np.flatnonzero(slopes)
            return cls(few, rows, np.full(len(slopes) + 1, np.nan))
        sides = _sides(sets, found.separated, slopes != 0)
        return cls(np.flatnonzero(sides[1:] != 0), rows, sides)

    def side_of(self, weights: Floats) -> float:
        """Of a combination of the intercept and the slopes."""
        involved = np.flatnonzero((weights != 0) & (self.sides != 0))
        return (
            float(np.sign(weights)[involved] @ self.sides[involved])
            if len(involved) < 2
            else np.nan
        )


def _sides(sets: Sets, separated: Flags, used: Flags) -> Floats:
    own, to_own_slopes, _ = sets.restricted(0, used)
    rest, plain = own.scores[~separated], sets.plain
    _, singular, axes = svd(np.asarray(np.linalg.qr(rest, mode="r")), full=True)
    free = axes[(singular > NO_PART * singular[0]).sum() :].T  # directions that move no other row
    slopes = to_own_slopes @ free
    at_zero = plain.mean[0, :-1] * plain.inverse_scale[0]
    moves = np.vstack([free[0] - at_zero @ slopes, slopes])
    sizes = np.linalg.norm(moves, axis=1)
    sizes[0] /= 1 + np.abs(at_zero).sum()
    unbounded = np.flatnonzero(sizes > NO_PART * sizes.max(initial=0))
    gains = own.family.open_side(own.y)[separated, None] * own.scores[separated] @ free
    gains = np.unique(gains.round(9), axis=0)
    sides = np.zeros(len(moves))
    sides[unbounded] = np.nan
    if gains.size * len(unbounded) <= MOST_PROGRAMME_CELLS:
        sides[unbounded] = _only_ways(moves[unbounded], gains)
    return sides


def _only_ways(moves: Floats, gains: Floats) -> Floats:
    """The sign of each move in all directions that make no gain negative; NaN if it has both."""
    from scipy.optimize import linprog

    moves = moves / np.linalg.norm(moves, axis=1, keepdims=True)
    ways = np.full(len(moves), np.nan)
    directions = np.zeros((1, moves.shape[1]))  # one that was found for a slope may settle others
    for j, side in product(range(len(moves)), (1, -1)):
        if np.isnan(ways[j]) and (side * directions @ moves[j]).min() > -NO_PART:
            furthest = linprog(side * moves[j], -gains, np.zeros(len(gains)), bounds=(-1, 1))
            if furthest.success:
                directions = np.vstack([directions, furthest.x])
                ways[j] = side if furthest.fun > -NO_PART else np.nan
    return ways


def _enough(sets: Sets, slopes: Floats) -> Ints:
    """When all rows separate, so do they with any further column. Find some that suffice."""
    weights = sets.weights[0]

    @cache
    def separate(columns: tuple[int, ...]) -> bool:
        rows, _, _ = sets.restricted(0, np.isin(np.arange(len(slopes)), columns))
        found = likeliest(rows, weights, null_coordinates(rows, weights))
        return found.separated is not None and bool(found.separated.all())

    order = np.argsort(-np.abs(slopes))[: np.count_nonzero(slopes)].tolist()
    last = bisect_left(range(len(order)), True, key=lambda i: separate(tuple(order[: i + 1])))
    chosen = tuple(order[: last + 1])
    for column in chosen[::-1] if len(chosen) <= 30 else ():
        fewer = tuple(each for each in chosen if each != column)
        chosen = fewer if fewer and separate(fewer) else chosen
    return np.sort(chosen)
