"""How much the VIFs depend on individual rows."""

from dataclasses import dataclass

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.design.build import Design
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.inflation import adjusted_vifs

MOST_ROWS_REMOVED = 5
NOTABLE_CHANGE = 3.0


@dataclass(frozen=True)
class InfluentialRows:
    rows: Ints  # positions in the table
    term: str
    vif: float
    vif_without: float


def influential_rows(
    design: Design, problem: Decomposition, leverage: Floats, high: float
) -> InfluentialRows | None:
    """The fewest high-leverage rows whose removal changes a `high` VIF, or makes one, threefold."""
    n = len(design.y)
    if problem.residual_df[0] < 2 * MOST_ROWS_REMOVED:
        return None
    suspects = np.flatnonzero((leverage > max(2 * leverage.mean(), 0.1)) & (leverage < 1 - 1e-12))
    # The rows of a rare level can tie, and rounding error must not put them in order.
    order = np.argsort(-leverage[suspects].round(9), kind="stable")
    suspects = suspects[order][: np.clip(n // 20, 1, MOST_ROWS_REMOVED)]
    if len(suspects) == 0:
        return None
    labels = np.zeros(n, np.int64)
    labels[suspects] = np.arange(1, len(suspects) + 1)
    blocks = Blocks.of(design, labels)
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
