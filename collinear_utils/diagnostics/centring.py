"""Tells apart the collinearity of powers and interactions, which centring removes."""

from dataclasses import replace

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.design.build import Design
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.inflation import adjusted_vifs

SAMPLE_ROWS = 20_000
MOST_COLUMNS = 100
AGREEMENT = 1e-5  # products are often stored rounded


def vif_after_centring(design: Design, terms: Ints) -> float | None:
    """The terms' largest VIF once products are formed from centred factors; None if none is one."""
    members = np.flatnonzero(np.isin(design.terms.of_column, terms))
    p, own = len(design.columns), design.terms
    factors = (own.widths > 1) & [":" not in name for name in own.names]  # a level is no product
    candidates = members[~factors[own.of_column[members]]]
    if not 0 < len(candidates) <= MOST_COLUMNS:
        return None
    sample = design.subset(slice(None, None, max(1, len(design.y) // SAMPLE_ROWS)))
    x = sample.x
    parents = _products(
        x,
        design.extremes,
        candidates,
        np.arange(p) if p <= MOST_COLUMNS else members[:MOST_COLUMNS],
    )
    if not parents:
        return None
    centred = x.copy()
    for column in parents:
        parts = x[:, _factors(column, parents)]
        centred[:, column] = (parts - np.average(parts, 0, sample.weights)).prod(axis=1)
    problem = Blocks.of(replace(sample, x=centred)).decompose()
    return float(adjusted_vifs(problem)[terms].max())


def _products(x: Floats, extremes: Floats, columns: Ints, pool: Ints) -> dict[int, tuple[int, int]]:
    """The columns that equal the product of two others, with those two."""
    few = x[:: max(1, len(x) // 8)]
    first, second = (pool[each] for each in np.triu_indices(len(pool)))
    pairs = few.take(first, axis=1) * few.take(second, axis=1)
    order = pairs[0].argsort()
    slacks = AGREEMENT * np.abs(extremes[:, columns]).max(axis=0)
    starts = pairs[0, order].searchsorted(few[0, columns] - slacks)
    ends = pairs[0, order].searchsorted(few[0, columns] + slacks, "right")
    parents: dict[int, tuple[int, int]] = {}
    for at in np.flatnonzero(ends > starts)[::-1]:
        column, slack, likely = int(columns[at]), slacks[at], np.sort(order[starts[at] : ends[at]])
        target = x[:, column]
        likely = likely[(np.abs(pairs[:, likely] - few[:, [column]]) <= slack).all(axis=0)]
        for a, b in zip(first[likely].tolist(), second[likely].tolist(), strict=True):
            circular = column in _factors(a, parents) + _factors(b, parents)
            if not circular and np.abs(x[:, a] * x[:, b] - target).max() <= slack:
                parents[column] = (a, b)
                break
    return parents


def _factors(column: int, parents: dict[int, tuple[int, int]]) -> list[int]:
    if column not in parents:
        return [column]
    return [factor for parent in parents[column] for factor in _factors(parent, parents)]
