"""How far deleting each of many light clusters moves a fit, without a matrix for each."""

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.linalg.compiled import kernel

ERROR = 1e-8


def cluster_moves(
    columns: Floats, residuals: Floats, clusters: Ints, spare: Floats, heaviest: float
) -> Floats:
    """(clusters, k) each m that solves spare * m = Q'(e + Qm) over a cluster's rows of Q.

    Each round shrinks the error by the cluster's leverage, at most `heaviest`, over its `spare`.
    """
    moves = np.zeros((len(spare), 2, columns.shape[1]))  # the last round's, and the next one's
    for _ in range(int(np.ceil(np.log(ERROR) / np.log(heaviest / spare.min())))):
        _one_round(np.ascontiguousarray(columns), residuals, clusters, moves)
        moves[:, 0], moves[:, 1] = moves[:, 1] / spare[:, None], 0.0
    return moves[:, 0]


@kernel
def _one_round(columns: Floats, residuals: Floats, clusters: Ints, moves: Floats) -> None:
    for row in range(len(residuals)):
        cluster, error = np.uint64(clusters[row]), residuals[row]
        for j in range(columns.shape[1]):
            error += columns[row, j] * moves[cluster, 0, j]
        for j in range(columns.shape[1]):
            moves[cluster, 1, j] += error * columns[row, j]
