"""Newton's method for a stack of fits to the same rows.

The rows are held in an orthonormal basis, so the Hessians are as well conditioned as the weights
allow, however collinear the predictors. Each fit is a vector of coordinates in that basis.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.families import Family
from collinear_utils.linalg.basis import Scores
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.sample import Sample

CHUNK_CELLS = 32_768  # a chunk of rows then stays in the cache between its two products
# No row's curvature can grow so much within this move that a full step fails to descend.
SAFE_MOVE = 1.0


@dataclass(frozen=True)
class Rows:
    family: Family
    scores: Floats  # (n, k): a constant, then components with variance 1
    y: Floats
    offset: Floats | None

    @classmethod
    def of(cls, sample: Sample, problem: Decomposition) -> Self:
        return cls(sample.family, Scores(sample, problem).whole, sample.y, sample.offset)

    def chunks(self, width: int = 1) -> Iterator[slice]:
        columns = self.scores.shape[1]  # each chunk also costs a Hessian's worth of additions
        size = max(256, 4 * columns, CHUNK_CELLS // max(columns, width))
        return (slice(at, at + size) for at in range(0, len(self.y), size))

    def eta(self, coordinates: Floats, rows: slice | Ints = slice(None)) -> Floats:
        """(fits, rows) linear predictors."""
        eta = coordinates @ self.scores[rows].T
        return eta if self.offset is None else np.add(eta, self.offset[rows], out=eta)

    def gradients(self, coordinates: Floats, shares: Floats) -> Floats:
        """(fits, k) of the mean log likelihood, in which row i has the weight `shares[fit, i]`."""
        total = np.zeros(coordinates.shape)
        for rows in self.chunks(len(shares)):
            excess = self.family.mean(self.eta(coordinates, rows))
            excess -= self.y[rows]
            excess *= shares[:, rows]
            total -= excess @ self.scores[rows]
        return total

    def hessians(self, coordinates: Floats, shares: Floats) -> Floats:
        """(fits, k, k) of its negative."""
        total = np.zeros((*coordinates.shape, coordinates.shape[1]))
        for rows in self.chunks():
            variance = self.family.variance(self.family.mean(self.eta(coordinates, rows)))
            for own, roots in zip(total, np.sqrt(variance * shares[:, rows]), strict=True):
                weighted = self.scores[rows] * roots[:, None]
                own += weighted.T @ weighted
        return total

    def safe_lengths(self, coordinates: Floats, steps: Floats, shares: Floats) -> Floats:
        """(fits,) the share of each step to take, so that the loss falls whatever the penalty.

        It does if the true curvature along the step is less than twice that which was assumed.
        """
        moves = np.where(shares > 0, steps @ self.scores.T, 0)
        lengths = np.ones(len(steps))
        for i in np.flatnonzero(np.abs(moves).max(axis=1) > SAFE_MOVE).tolist():
            eta, move, cumulant = self.eta(coordinates[i]), moves[i], self.family.cumulant
            mean, before = self.family.mean(eta), cumulant(eta)
            assumed = shares[i] @ (self.family.variance(mean) * move**2)
            while lengths[i] * np.abs(move).max() > SAFE_MOVE:
                taken = lengths[i] * move
                excess = shares[i] @ (cumulant(eta + taken) - before - mean * taken)
                if excess <= 0.9 * lengths[i] * assumed:
                    break
                lengths[i] /= 2
        return lengths
