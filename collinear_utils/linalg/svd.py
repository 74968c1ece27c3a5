"""The singular value decomposition, where LAPACK's quick one may fail."""

import numpy as np
from scipy import linalg

from collinear_utils.arrays import Floats


def svd(matrices: Floats, *, full: bool = False) -> tuple[Floats, Floats, Floats]:
    """U, the singular values and V', of a matrix or a stack of them.

    Divide and conquer now and then fails on many equal values, which a factor's indicators have.
    The slower QR iteration does not.
    """
    try:
        return np.linalg.svd(matrices, full_matrices=full)
    except np.linalg.LinAlgError:
        if matrices.ndim == 2:
            left, singular, right = linalg.svd(matrices, full, lapack_driver="gesvd")
        else:
            parts = zip(*(svd(each, full=full) for each in matrices), strict=True)
            left, singular, right = map(np.array, parts)
        return left, singular, right
