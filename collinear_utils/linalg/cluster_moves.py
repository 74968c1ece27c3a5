"""How far deleting each of many light clusters moves a fit, without a matrix for each."""

import numpy as np

from collinear_utils.arrays import EPSILON, Floats, Ints
from collinear_utils.linalg.compiled import add_multiple, dot, kernel


def cluster_moves(columns: Floats, residuals: Floats, clusters: Ints, heaviest: float) -> Floats:
    """(clusters, k) each m that solves m = Q'(e + Qm) over a cluster's rows of orthonormal Q.

    Each round shrinks the error by `heaviest`, the largest leverage of a cluster.
    """
    moves = np.zeros((clusters.max() + 1, columns.shape[1]))
    for _ in range(int(np.ceil(np.log(1e5 * EPSILON) / np.log(heaviest)))):
        moves, before = np.zeros(moves.shape), moves
        _one_round(np.ascontiguousarray(columns), residuals, clusters, before, moves)
    return moves


@kernel
def _one_round(
    columns: Floats, residuals: Floats, clusters: Ints, before: Floats, out: Floats
) -> None:
    k = columns.shape[1]
    for row in range(len(residuals)):
        error = residuals[row] + dot(columns[row], before[clusters[row]], k)
        add_multiple(out[clusters[row]], error, columns[row], k)
