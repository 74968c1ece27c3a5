"""Limits for the population's VIFs, by the jackknife. Unlike normal theory, it holds for skewed
predictors."""

import numpy as np

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.design.build import Design
from collinear_utils.inference.dependence import Dependence
from collinear_utils.inference.least_squares import margin
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.decomposition import Decomposition, reciprocal
from collinear_utils.linalg.inflation import adjusted_vifs, inverse_root
from collinear_utils.parallel import over_rows

SAMPLE_ROWS = 20_000
MOST_DELETIONS = 30


def vif_limits(
    design: Design, problem: Decomposition, leverage: Floats, dependence: Dependence, wanted: Flags
) -> tuple[Floats, Floats]:
    """(terms,) 95% limits for each `wanted` GVIF^(1/df); NaN where there is no telling."""
    n, timeline = len(design.y), dependence.timeline
    with np.errstate(invalid="ignore"):
        logs = np.log(adjusted_vifs(problem))
        logs[np.isinf(logs) | ~wanted] = np.nan
    if dependence.distinct_rows(n) - problem.rank[0] < 3 or np.isnan(logs).all():
        return logs * np.nan, logs * np.nan
    ways = []
    if dependence.clusters is not None or (timeline is None and dependence.copies is not None):
        ways.append(_deleting_blocks(design, _evenly(dependence.units), logs))
    elif design.weights is not None and timeline is None:
        dealt = np.random.default_rng(0).permutation(n) % MOST_DELETIONS
        ways.append(_deleting_blocks(design, dealt, logs))
    if timeline is not None:
        ways.append(_deleting_blocks(design, timeline.long_stretches(), logs))
    centre, half = np.swapaxes(ways or [_deleting_rows(design, problem, leverage, logs)], 0, 1)
    # Near 1 the log VIF is a squared correlation, whose margin would vanish with it. Chance alone
    # gives it about 1 / n, which stands in where a design is exactly orthogonal.
    curvature = half**2 / (4 * np.maximum(logs, 1 / n))
    low, high = (centre - half).min(axis=0), (np.maximum(centre, 0) + half + curvature).max(axis=0)
    if timeline is not None and timeline.clusters is None and timeline.drifts(design.x.T):
        low[:] = np.nan
    high = np.where(high > logs + np.log(1e4), np.inf, high)  # its digits would mean nothing
    return np.exp(np.maximum(low, 0.0)), np.exp(np.where(np.isnan(low), np.nan, high))


def _deleting_rows(
    design: Design, problem: Decomposition, leverage: Floats, logs: Floats
) -> tuple[Floats, Floats]:
    """Centres and margins on the log scale. A GVIF is a ratio of determinants, and deleting a row
    multiplies a determinant by one minus the row's leverage, so nothing is refitted."""
    n, df, terms = len(design.y), int(problem.residual_df[0]), design.terms
    se, finite = np.full(len(logs), np.nan), np.isfinite(logs)
    columns, widths = np.flatnonzero(finite[terms.of_column]), terms.widths[finite]
    root, units, starts = inverse_root(problem), problem.inverse_scale[0], widths.cumsum() - widths
    # From a centred row to each term's orthonormal coordinates: alone, and given the other terms.
    given, alone = root[columns] / np.linalg.norm(root[columns], axis=1, keepdims=True), []
    for start, width in zip(starts[widths > 1], widths[widths > 1], strict=True):
        own = slice(start, start + width)
        triangle = np.linalg.qr(problem.z[0, columns[own]].T, mode="r")
        alone.append((own, np.linalg.inv(triangle).T))
        given[own] = np.linalg.qr(root[columns[own]].T)[0].T
    given, step = given @ root.T * units, max(1, n // SAMPLE_ROWS)
    x, free = design.x[::step], 1 - leverage[::step]
    able = free > 1e-8  # a level's only row cannot be deleted

    def by_term(coordinates: Floats) -> Floats:
        squares = coordinates**2 / n
        return np.add.reduceat(squares, starts) if alone else squares

    def sums(chunk: slice) -> Floats:
        """(2, terms) of the changes in the log GVIF, and of their squares."""
        centred = (x[chunk] - problem.mean[0, :-1]).T
        rows = centred[columns] * units[columns, None]
        for own, whitening in alone:
            rows[own] = whitening @ rows[own]
        partial = by_term(given @ centred) * reciprocal(free[chunk])
        changes = np.log(((1 - 1 / n - by_term(rows)) * (1 + partial)).compress(able[chunk], 1))
        return np.array([changes.sum(axis=1), np.vecdot(changes, changes)])

    mean, square = np.sum(over_rows(sums, x.shape), axis=0) / able.sum()
    se[finite] = np.sqrt((n - 1) * np.maximum(square - mean**2, 0)) / widths
    return logs + np.log((df + terms.widths) / (n - 1)), margin(se, df)  # fitting inflates a VIF


def _deleting_blocks(design: Design, labels: Ints, logs: Floats) -> tuple[Floats, Floats]:
    blocks = Blocks.of(design, labels)
    count = len(blocks.sizes)
    others = 1 - np.eye(count, dtype=np.int64)
    changes = np.log([adjusted_vifs(blocks.decompose(kept[None])) for kept in others]) - logs
    changes[np.isinf(changes)] = 0.0  # the block held all of some level
    se = np.sqrt((changes**2).sum(axis=0) * (count - 1) / count)
    df = max(blocks.masses.sum() ** 2 / (blocks.masses**2).sum() - 1, 1)
    return logs - np.clip((count - 1) * changes.mean(axis=0), 0, se), margin(se, df)


def _evenly(units: Ints | None) -> Ints:
    """Whole units dealt into few enough blocks, largest first."""
    rank = np.argsort(np.argsort(-np.bincount(np.asarray(units)), kind="stable"))
    return np.asarray(rank[units] % MOST_DELETIONS)
