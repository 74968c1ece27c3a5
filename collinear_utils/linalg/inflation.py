"""Variance inflation of columns and of whole terms."""

import numpy as np

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.linalg.decomposition import Decomposition


def identified_columns(problem: Decomposition) -> Flags:
    """(p,) true where a column takes no part in an exact dependency. One problem."""
    p = problem.z.shape[1]
    if problem.rank[0] == p:
        return np.ones(p, bool)
    spectrum = problem.spectrum
    kept = spectrum.directions[0][spectrum.singular[0] > 0]
    # A dependency's stray weight on a bystander is about rounding error over the next gap.
    stray = np.linalg.norm(problem.noise[0]) * np.linalg.norm(inverse_root(problem), axis=1)
    outside = 1 - np.einsum("rj,rj->j", kept, kept)
    unsure = np.flatnonzero(outside < 1e-8)  # the subtraction above has lost their digits
    remainder = -kept[:, unsure].T @ kept
    remainder[np.arange(len(unsure)), unsure] += 1
    identified = np.zeros(p, bool)
    identified[unsure] = np.linalg.norm(remainder, axis=1) <= stray[unsure]
    return identified


def inverse_root(problem: Decomposition) -> Floats:
    """(p, r) W such that W W' is the (pseudo-)inverse correlation matrix. One problem."""
    if problem.triangular_inverse is not None:
        return problem.triangular_inverse
    spectrum = problem.spectrum
    return np.asarray(spectrum.directions[0].T * spectrum.inverse[0])


def generalised_vifs(z: Floats, root: Floats, term_of_column: Ints) -> Floats:
    """Each term's det(R_tt) det((R^-1)_tt) (Fox and Monette), in order of first appearance."""
    starts = np.flatnonzero(np.diff(term_of_column, prepend=-1))
    widths = np.diff(starts, append=len(term_of_column))
    vifs: Floats = np.einsum("jr,jr->j", root, root)[starts]
    for term in np.flatnonzero(widths > 1):
        own = slice(starts[term], starts[term] + widths[term])
        singular = np.linalg.svdvals(z[own]) * np.linalg.svdvals(root[own])[: z.shape[1]]
        vifs[term] = np.prod(singular**2)
    return np.maximum(vifs, 1.0)


def term_vifs(problem: Decomposition) -> Floats:
    """(terms,) generalised VIFs, infinite in an exact dependency. One problem."""
    terms = problem.terms
    identified = np.logical_and.reduceat(identified_columns(problem), terms.starts)
    columns = identified[terms.of_column]
    vifs = np.full(len(terms.names), np.inf)
    root = inverse_root(problem)[columns]
    vifs[identified] = generalised_vifs(problem.z[0, columns], root, terms.of_column[columns])
    return vifs


def adjusted_vifs(problem: Decomposition) -> Floats:
    """(terms,) GVIF^(1/df), on which a factor can be judged by the same thresholds as a number."""
    return np.asarray(term_vifs(problem) ** (1 / problem.terms.widths))
