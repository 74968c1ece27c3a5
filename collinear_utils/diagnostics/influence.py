"""How much the VIFs depend on individual rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from collinear_utils.arrays import Floats, Ints
from collinear_utils.design.build import Design
from collinear_utils.inference.least_squares import CONFIDENCE
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.inflation import adjusted_vifs, inverse_root

SAMPLE_ROWS = 20_000
MOST_ROWS_REMOVED = 5
NOTABLE_CHANGE = 3.0


def _standardised(x: Floats, problem: Decomposition) -> Floats:
    return np.asarray((x - problem.mean[0, :-1]) * problem.inverse_scale[0])


def vif_intervals(design: Design, problem: Decomposition) -> tuple[Floats, Floats]:
    """(terms,) limits for each population GVIF^(1/df), by the jackknife.

    A GVIF is a ratio of determinants, and deleting a row multiplies a determinant by one minus the
    row's leverage, so nothing is refitted. Unlike normal theory, this holds for skewed predictors.
    """
    n, df, terms = len(design.y), int(problem.residual_df[0]), design.terms
    vifs, root = adjusted_vifs(problem), inverse_root(problem)
    low, high = np.full((2, len(vifs)), np.nan)
    if df < 2:
        return low, high
    rows = _standardised(design.x[:: max(1, n // SAMPLE_ROWS)], problem)
    scores = rows @ root
    free = 1 - (1 + (scores**2).sum(axis=1)) / n
    usable = free > 1e-8  # a level's only row cannot be deleted
    rows, scores, free = rows[usable], scores[usable], free[usable]
    for term in np.flatnonzero(np.isfinite(vifs)).tolist():
        own = terms.columns(term)
        alone = rows[:, own] @ np.linalg.inv(np.linalg.qr(problem.z[0, own].T, mode="r"))
        partial = ((scores @ np.linalg.qr(root[own].T)[0]) ** 2).sum(axis=1) / n
        change = np.log1p(-(1 + (alone**2).sum(axis=1)) / n) + np.log1p(partial / free)
        margin = stdtrit(df, (1 + CONFIDENCE) / 2) * np.sqrt((n - 1) * change.var()) / len(own)
        centre = np.log(vifs[term] * (df + len(own)) / (n - 1))  # fitting the others inflates it
        # Near 1 the log VIF is a squared correlation, whose margin would vanish with it. Chance
        # alone gives it about 1 / n, which stands in where a design is exactly orthogonal.
        curvature = margin**2 / (4 * max(np.log(vifs[term]), 1 / n))
        low[term], high[term] = centre - margin, min(max(centre, 0.0) + margin + curvature, 700.0)
    return np.exp(np.maximum(low, 0.0)), np.exp(high)


@dataclass(frozen=True)
class InfluentialRows:
    rows: Ints  # positions in the table
    term: str
    vif: float
    vif_without: float


def influential_rows(design: Design, problem: Decomposition, high: float) -> InfluentialRows | None:
    """The fewest high-leverage rows whose removal changes a `high` VIF, or makes one, threefold."""
    n, root = len(design.y), inverse_root(problem)
    if problem.residual_df[0] < 2 * MOST_ROWS_REMOVED:
        return None
    chunks = np.array_split(design.x, max(1, n // 4096))
    leverage = np.concatenate(
        [(1 + ((_standardised(chunk, problem) @ root) ** 2).sum(axis=1)) / n for chunk in chunks]
    )
    suspects = np.flatnonzero((leverage > max(2 * leverage.mean(), 0.1)) & (leverage < 1 - 1e-12))
    suspects = suspects[np.argsort(-leverage[suspects])][: np.clip(n // 20, 1, MOST_ROWS_REMOVED)]
    if len(suspects) == 0:
        return None
    labels = np.zeros(n, np.int64)
    labels[suspects] = np.arange(1, len(suspects) + 1)
    blocks = Blocks.read(design.x[None], design.y[None], design.terms, labels)
    before, block = adjusted_vifs(problem), np.arange(len(suspects) + 1)
    for count in block[1:]:
        reduced = blocks.decompose(((block == 0) | (block > count)).astype(np.int64)[None])
        after = adjusted_vifs(reduced)
        # Losing a rare level changes a factor's VIF, but says nothing of collinearity.
        varies = reduced.z[0].any(axis=1)[design.terms.starts] & (design.terms.widths == 1)
        able = np.flatnonzero(np.isfinite(before) & varies & (np.maximum(before, after) >= high))
        change = np.abs(np.log(after[able] / before[able]))
        if len(able) and change.max() >= np.log(NOTABLE_CHANGE):
            term = able[change.argmax()]
            rows = np.sort(design.rows[suspects[:count]])
            return InfluentialRows(rows, design.terms.names[term], before[term], after[term])
    return None
