"""Takes fixed effects out of columns, without ever forming their indicators.

The factor with most levels comes out exactly, as weighted means. The others' effects then solve
the Schur complement of the normal equations, by conjugate gradients on all columns at once. That
works on levels, so the rows are read only twice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from collinear_utils.arrays import Floats, Ints
from collinear_utils.errors import InputError
from collinear_utils.linalg.compiled import kernel
from collinear_utils.linalg.decomposition import ROUNDING, reciprocal

TOLERANCE = 1e-13  # of a column's spread
ITERATED_ERROR = 1e-9  # what that may leave in a column, where levels are loosely connected
MOST_ITERATIONS = 20_000

Levels = NDArray[np.uint32]  # (factors, n) numbered across the factors; unsigned, they index faster


@dataclass(frozen=True)
class Absorbed:
    columns: Floats  # (q, n) less their effects; each keeps its mean
    effects: list[Floats]  # (levels, q) for each factor
    blur: Floats  # (q,) the error in each column


def absorb(columns: Sequence[Floats], factors: Sequence[Ints], weights: Floats) -> Absorbed:
    """`factors` give each row's level, from 0."""
    order = np.argsort([-levels.max() for levels in factors], kind="stable")
    ends = np.cumsum([factors[i].max() + 1 for i in order])
    starts = np.append(0, ends[:-1])
    levels = np.array(
        [factors[i] + start for i, start in zip(order, starts, strict=True)], np.uint32
    )
    means = np.array([weights @ column for column in columns]) / weights.sum()
    out = np.empty((len(columns), len(weights)))
    sums, squares = np.zeros((len(out), ends[-1])), np.empty(len(out))
    for j, column in enumerate(columns):  # one column's effects fit in the cache
        np.subtract(column, means[j], out=out[j])
        squares[j] = _add_up(out[j], weights, levels, sums[j])
    effects = _solve(levels, weights, np.ascontiguousarray(sums.T), squares, int(ends[0]))
    for column, own, mean in zip(out, effects.T.copy(), means, strict=True):
        own[: ends[0]] -= mean
        _take_out(column, levels, own)
    by_factor = np.split(effects, ends[:-1])
    error = ROUNDING if len(factors) == 1 else ITERATED_ERROR
    blur = error * np.sqrt(squares / weights.sum())
    return Absorbed(out, [by_factor[i] for i in np.argsort(order)], blur)


@kernel
def _add_up(column: Floats, weights: Floats, levels: Levels, sums: Floats) -> float:
    """Into each level's sum. Returns the sum of squares."""
    squares = 0.0
    for own in levels:
        for row in range(len(column)):
            sums[own[row]] += weights[row] * column[row]
    for row in range(len(column)):
        squares += weights[row] * column[row] ** 2
    return squares


@kernel
def _take_out(column: Floats, levels: Levels, effects: Floats) -> None:
    for own in levels:
        for row in range(len(column)):
            column[row] -= effects[own[row]]


def _solve(levels: Levels, weights: Floats, sums: Floats, squares: Floats, first: int) -> Floats:
    """(all levels, q) effects, given the columns' `sums` by level."""
    mass = np.bincount(levels.ravel(), np.tile(weights, len(levels))).astype(float)[:, None]
    if len(levels) == 1:
        return np.asarray(sums / mass)
    rest, others = (levels[1:] - first).view(np.int32), len(mass) - first
    cells = np.tile(levels[0].view(np.int32), len(rest)), rest.ravel()
    links = sparse.csr_array((np.tile(weights, len(rest)), cells), (first, others))
    among: sparse.csr_array = sparse.diags_array(mass[first:, 0], format="csr")
    for one, other in combinations(rest, 2):
        pairs = sparse.csr_array((weights, (one, other)), (others, others))
        among = among + pairs + pairs.T
    spread = links.copy()
    spread.data /= np.repeat(mass[:first, 0], np.diff(links.indptr))
    effects, residual = np.zeros((others, len(squares))), sums[first:] - spread.T @ sums[:first]
    direction = residual / mass[first:]
    size = np.einsum("lq,lq->q", residual, direction)
    for _ in range(MOST_ITERATIONS):
        if not (going := size > TOLERANCE**2 * squares).any():
            return np.vstack([sums[:first] / mass[:first] - spread @ effects, effects])
        image = among @ direction - links.T @ (spread @ direction)
        length = going * size * reciprocal(np.einsum("lq,lq->q", direction, image))
        effects += length * direction
        residual -= length * image
        scaled, before = residual / mass[first:], size
        size = np.einsum("lq,lq->q", residual, scaled)
        direction = scaled + size * reciprocal(before) * direction
    raise InputError("The fixed effects are too loosely connected to absorb. Absorb fewer factors.")


def spent_df(factors: Sequence[Ints]) -> int:
    """How many parameters the effects add to the intercept. Exact for one factor or two, and
    otherwise perhaps a few too many."""
    spent = int(factors[0].max())
    for i, levels in enumerate(factors[1:], 1):
        spent += int(levels.max()) + 1 - max(_components(each, levels) for each in factors[:i])
    return spent


def _components(one: Ints, other: Ints) -> int:
    """Sets of levels that no row links to any other. Each costs the effects one constraint."""
    one, other = sorted((one, other), key=lambda levels: -levels.max())
    anchor = np.empty(one.max() + 1, np.int64)
    anchor[one] = other  # a level of `one` links all its rows' levels to this one
    size = int(other.max()) + 1
    for rows in (slice(20 * size), slice(None)):  # a few rows often link everything already
        links = anchor[one[rows]], other[rows]
        graph = sparse.coo_array((np.ones(len(links[0]), bool), links), (size, size))
        if (count := connected_components(graph, directed=False, return_labels=False)) == 1:
            break
    return int(count)


def is_nested(levels: Ints, units: Ints) -> bool:
    """Whether each level lies within one unit."""
    unit_of = np.empty(levels.max() + 1, np.int64)
    unit_of[levels] = units
    return bool((unit_of[levels] == units).all())


def own_share(factors: Sequence[Ints], weights: Floats, *, with_intercept: bool) -> Floats:
    """(n,) each row's leverage on its own effects. Exact for one factor, or for balanced ones."""
    overall = weights / weights.sum()
    shares = (weights / np.bincount(levels, weights)[levels] - overall for levels in factors)
    return np.asarray(np.clip(sum(shares) + overall * with_intercept, 0, 1))
