"""Limits for the population's shares, and their order, by deleting one block of rows at a time.

The jackknife needs a tenth of the bootstrap's refits, and it measures the share that a term gets
by chance alone, which a percentile interval would count twice.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.inference.dependence import Dependence
from collinear_utils.inference.least_squares import CONFIDENCE, margin
from collinear_utils.inference.timeline import LONG_STRETCHES
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.decomposition import reciprocal
from collinear_utils.parallel import in_parallel
from collinear_utils.resampling.shares import BUDGET, MOST_COST, Estimate, Sharing
from collinear_utils.resampling.splits import Validation

FEWEST_BLOCKS, MOST_BLOCKS = 20, 100
FEWEST_UNITS = 5
FEWEST_ORDERINGS, MOST_ORDERINGS = 2, 24
MOST_SEPARATED = 0.05  # of the rows
TIE = 1e-9  # shares closer than this differ by rounding alone


@dataclass(frozen=True)
class Jackknife:
    changes: Floats  # (blocks, players) in each share, without each block
    left: Floats  # (blocks,) the share of the weight that remains
    deleted: str  # what the blocks are made of

    @classmethod
    def of(cls, sharing: Sharing, dependence: Dependence) -> Self | str:
        """Or else why there are no limits: "drift", "units", "separation" or "size"."""
        model, timeline, units = sharing.model, dependence.timeline, dependence.units
        n, p = model.sample.x.shape
        cost = 1e-4 + 5e-11 * p**2 * (min(n, FEWEST_BLOCKS * p) + 2 * p)
        cost += FEWEST_ORDERINGS * sharing.ordering_cost
        if FEWEST_BLOCKS * cost > MOST_COST:
            return "size"
        if model.separation is not None and model.separation.rows > MOST_SEPARATED * n:
            return "separation"
        ways = {}
        if timeline is None or dependence.clusters is not None:
            count = int(np.clip(BUDGET / cost, FEWEST_BLOCKS, MOST_BLOCKS))
            labels = Validation(n, unit=units).deal(count, np.random.default_rng(sharing.seed))
            ways["rows" if dependence.clusters is None else "clusters"] = labels
        if timeline is not None:
            drifts = timeline.drifts([*model.sample.x.T, model.sample.y])
            if drifts and not ways:
                return "drift"
            if not ways or (timeline.moments.max() + 1 >= LONG_STRETCHES and not drifts):
                ways["stretches of time"] = timeline.long_stretches()
        if min(labels.max() + 1 for labels in ways.values()) < FEWEST_UNITS:
            return "units"
        found = [cls(*_deleting(sharing, labels), name) for name, labels in ways.items()]
        return max(found, key=lambda own: (own.changes**2).sum())

    def limits(self, estimate: Estimate, members: Floats) -> pd.DataFrame:
        """For sums of shares: `members` (players, sums) is 1 where a player is in a sum."""
        shares, changes = estimate.shares @ members, self.changes @ members
        bias, masses = self.left @ changes, 1 - self.left
        df = max(1 / float(masses @ masses) - 1, 1)
        errors = np.vstack([changes * np.sqrt(self.left)[:, None], estimate.errors @ members])
        covariance = errors.T @ errors
        # A share is like a square, so it is its root that is about normal.
        root = np.sqrt(shares)
        spread = np.sqrt(np.diag(covariance)) * reciprocal(2 * np.maximum(root, _floor(bias)))
        low, high = (np.maximum(root + side * margin(spread, df), 0) ** 2 for side in (-1, 1))
        excess = bias - spread**2  # the root allows for the chance gain of one column only
        ahead = _ahead(shares, bias, covariance, df)
        return pd.DataFrame(
            {
                "low": np.clip(low - np.maximum(excess, 0), 0, shares),
                "high": np.minimum(high - np.minimum(excess, 0), 1),
                "best_rank": 1 + ahead.sum(axis=0),
                "worst_rank": len(shares) - ahead.sum(axis=1),
            }
        )


def _floor(bias: Floats) -> Floats:
    """Under the root of the chance share, a share's error no longer shrinks with it."""
    return np.asarray(np.sqrt(np.maximum(bias, 0)) / 4)


def _ahead(shares: Floats, bias: Floats, covariance: Floats, df: float) -> Flags:
    """[i, j] true if i clearly passes j, allowing for a term's comparisons with all the others."""
    variance = np.diag(covariance)
    se = np.sqrt(np.maximum(variance[:, None] + variance - 2 * covariance, 0))
    critical = stdtrit(df, 1 - (1 - CONFIDENCE) / 2 / max(len(shares) - 1, 1))
    gaps = np.subtract.outer(shares, shares)
    return np.asarray((gaps > TIE) & (gaps - np.subtract.outer(bias, bias) > critical * se))


def _deleting(sharing: Sharing, labels: Ints) -> tuple[Floats, Floats]:
    """How the shares change without each block, and the share of the weight that is then left."""
    model, blocks = sharing.working, Blocks.of(sharing.working.sample, labels)
    kept = 1 - np.eye(len(blocks.sizes) + 1, len(blocks.sizes), -1, dtype=np.int64)  # all, at first
    each = BUDGET / len(kept)
    count = int(np.clip(each / sharing.ordering_cost, FEWEST_ORDERINGS, MOST_ORDERINGS))
    orderings = sharing.orderings(count)

    def shares_of(counts: Ints) -> Floats:
        game = sharing.game(blocks.decompose(counts[None]))
        exact = sharing.exact_cost < each
        gains = [game.exact()] if exact else [game.along(order) for order in orderings]
        return np.asarray(np.mean(gains, axis=0) / (game.whole or np.inf))

    work = blocks.starts[-1] * model.sample.x.shape[1] ** 2
    shares = np.array(in_parallel(shares_of, list(kept), "Setting limits to the shares", work))
    masses = np.bincount(labels, model.source.row_weights)
    changes, left = shares[1:] - shares[0], 1 - masses / masses.sum()
    if not model.source.is_linear:
        # The working problem shows how the shares move against each other, and the rows' own
        # deviances how far their sum moves.
        null, fitted = (kept @ np.bincount(labels, own) for own in sharing.deviances)
        total = fitted[0] / null[0] - fitted[1:] * reciprocal(null[1:].astype(float))
        changes *= total.std() * reciprocal(changes.sum(axis=1).std(keepdims=True))
        missed = total - changes.sum(axis=1)
        missed -= np.average(missed, weights=left)
        changes += np.outer(missed, sharing.estimate.summing_to(1).shares)
    return changes, left
