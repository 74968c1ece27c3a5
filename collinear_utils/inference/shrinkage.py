"""Sampling variances of shrunken slopes. They say nothing of the bias that shrinking adds."""

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.estimators.ridge import filter_weights
from collinear_utils.linalg.basis import in_basis
from collinear_utils.linalg.decomposition import Decomposition


def ridge_contrasts(problem: Decomposition, penalty: float) -> Floats:
    """(k, p) the ridge slopes, in the data's units, as contrasts of least squares' coordinates."""
    weights = filter_weights(problem, np.array([[penalty]]))[0, :, 0]
    return in_basis(problem, weights) * problem.inverse_scale[0]


def lasso_sandwich_se(
    problem: Decomposition, slopes: Floats, penalty: float, sigma: float
) -> Floats:
    """(p,) Tibshirani's approximation, which treats |b| as b^2 / |b| and so the lasso as a ridge.

    It gives a slope of zero no variance at all.
    """
    active = np.flatnonzero(slopes)
    z = problem.z[0, active]
    root = np.linalg.lstsq(z @ z.T + np.diag(penalty / np.abs(slopes[active])), z)[0]
    se = np.zeros(len(slopes))
    se[active] = np.linalg.norm(root, axis=1) * sigma / np.sqrt(problem.rows[0])
    return np.asarray(se * problem.inverse_scale[0])
