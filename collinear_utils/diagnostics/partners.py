"""Which terms inflate one term's variance."""

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.svd import svd

MOST_PARTNERS = 6
LEAST_GROWTH = 1.2  # of the VIF, that a partner must bring


def partners_of(problem: Decomposition, term: int) -> dict[int, float]:
    """Terms taken in turn for how far each raises its VIF, each with the VIF reached by then.

    A factor's is its GVIF^(1/df). A partner must also do better than its columns would by chance.
    """
    terms, z, rows = problem.terms, problem.z[0].copy(), int(problem.rows[0])
    found: dict[int, float] = {}
    own, vif = terms.columns(term), 1.0
    chance = 2 * np.log(len(terms.names) + 10)  # about the largest of so many chi-squares
    while len(found) < MOST_PARTNERS and vif < 1e12:
        axes, best = _axes(z[own]), (LEAST_GROWTH, -1)
        for other in set(range(len(terms.names))) - {term, *found}:
            theirs = _axes(z[terms.columns(other)])
            shared = np.linalg.svdvals(axes @ theirs.T) ** 2
            log_growth = -np.log(np.maximum(1 - shared, 1e-15)).sum()
            if rows * log_growth > len(axes) * len(theirs) + chance * np.sqrt(
                len(axes) * len(theirs)
            ):
                best = max(best, (float(np.exp(log_growth / len(own))), other))
        if best[1] < 0:
            break
        vif = found[best[1]] = vif * best[0]
        taken = _axes(z[terms.columns(best[1])])
        z -= z @ taken.T @ taken
    return found


def _axes(rows: Floats) -> Floats:
    _, singular, axes = svd(rows)
    return np.asarray(axes[singular > 1e-7])
