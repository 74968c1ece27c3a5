"""Standardised regression problems, in stacks.

Predictors are centred and scaled with divisor n, or with their total weight; `rows` stays a count,
for degrees of freedom. A problem is then a small matrix Z and a vector u with Z'Z the predictors'
correlation matrix and |u - Zb|^2 = SSE / n for standardised slopes b.
Folds, bootstrap draws and simulation replicates are all just more problems in the stack.
"""

from dataclasses import dataclass, replace
from math import sqrt
from typing import Any, Self

import numpy as np
from scipy.linalg.lapack import dtrtri

from collinear_utils.arrays import EPSILON, Flags, Floats, Ints
from collinear_utils.lazy import lazy
from collinear_utils.linalg.compiled import add_multiple, copy_scaled, dot, kernel
from collinear_utils.linalg.svd import svd
from collinear_utils.terms import Terms

# The one rank tolerance: variation below this share of the stored values' size is rounding error.
# It allows for files written with 15 significant digits.
ROUNDING = 64 * EPSILON


@dataclass(frozen=True)
class Spectrum:
    """Z = U diag(singular) directions, with directions beyond the rank given singular value 0."""

    singular: Floats  # (problems, r)
    directions: Floats  # (problems, r, p)
    response: Floats  # (problems, r): U'u, zero beyond the rank
    unexplained: Floats  # (problems,): SSE / n of least squares

    @lazy
    def eigenvalues(self) -> Floats:
        return self.singular**2

    @lazy
    def inverse(self) -> Floats:
        return reciprocal(self.singular)

    @lazy
    def rank(self) -> Ints:
        return np.asarray(np.count_nonzero(self.singular, axis=1))

    @lazy
    def smallest_eigenvalue(self) -> Floats:
        """The smallest positive one, or 1 when there is none."""
        return np.min(self.eigenvalues, axis=1, where=self.singular > 0, initial=1.0)

    def slopes(self, along_directions: Floats) -> Floats:
        """(problems, p, grid) slopes from their (problems, r, grid) coordinates."""
        return self.directions.mT @ along_directions

    @lazy
    def least_squares(self) -> Floats:
        """(problems, p) slopes; the shortest solution when there are many."""
        return self.slopes((self.response * self.inverse)[..., None])[..., 0]


@dataclass(frozen=True)
class Decomposition:
    z: Floats  # (problems, p, m): the columns of Z; a constant predictor's is zero
    u: Floats  # (problems, m)
    rows: Ints  # (problems,)
    offset: Floats  # (problems, p + 1): means of [X, y], less `shift`
    scale: Floats  # (problems, p + 1): standard deviations of [X, y]
    shift: Floats  # (p + 1,)
    terms: Terms
    blur: Floats | float = 0.0  # (p,) any error in the columns beyond that of storing them

    @classmethod
    def from_roots(
        cls,
        roots: Floats,
        rows: Ints,
        shift: Floats,
        terms: Terms,
        blur: Floats | float,
        *,
        triangular: bool,
    ) -> Self:
        """Standardise (problems, p + 2, m) factors of `[1, X, y] - shift`, overwriting them."""
        problems, width, m = roots.shape
        m -= triangular  # centring empties a triangular factor's first row
        z, u = np.empty((problems, width - 2, m)), np.empty((problems, m))
        offset, scale = np.empty((2, problems, width - 1))
        _standardise(roots, shift, z, u, offset, scale)
        return cls(z, u, rows, offset, scale, shift, terms, blur)

    def __len__(self) -> int:
        return len(self.z)

    @lazy
    def mean(self) -> Floats:
        return self.offset + self.shift

    @lazy
    def inverse_scale(self) -> Floats:
        return reciprocal(self.scale[:, :-1])

    @lazy
    def correlation(self) -> Floats:
        return self.z @ self.z.mT

    @lazy
    def covariance_with_response(self) -> Floats:
        return np.asarray(np.einsum("bjm,bm->bj", self.z, self.u))

    @lazy
    def noise(self) -> Floats:
        """(problems, p) the rounding error in each column of Z. A large offset leaves more."""
        return ROUNDING + (ROUNDING * np.abs(self.mean[:, :-1]) + self.blur) * self.inverse_scale

    @lazy
    def spectrum(self) -> Spectrum:
        if self.z.shape[1] > self.z.shape[2]:  # LAPACK is faster on the tall orientation
            right, singular, left = svd(self.z)
            left, directions = left.mT, right.mT
        else:
            left, singular, directions = svd(self.z.mT)
        floor = np.sqrt(np.einsum("brj,brj,bj->br", directions, directions, self.noise**2))
        real = singular > floor + ROUNDING * singular[:, :1]
        real &= np.arange(singular.shape[1]) < self.rows[:, None] - 1
        # Rounding gives an emptied column weight in a small direction, but its rows are not empty.
        if (empty := np.einsum("bjm,bjm->bj", self.z, self.z) == 0).any():
            directions[real[:, :, None] & empty[:, None]] = 0.0
        response = np.einsum("bmr,bm->br", left, self.u) * real
        residual = self.u - np.einsum("bmr,br->bm", left, response)
        return Spectrum(singular * real, directions, response, (residual**2).sum(axis=1))

    @lazy
    def triangular_inverse(self) -> Floats | None:
        """(p, p) the inverse of a single problem's triangular Z, if it is so far from singular that
        `spectrum` would find no dependency. It costs a fortieth as much."""
        problems, p, m = self.z.shape
        if problems > 1 or not p < min(m, self.rows[0]) or np.triu(self.z[0], 1).any():
            return None
        inverse, singular = dtrtri(self.z[0, :, :p].T)
        # The least singular value is at least the reciprocal of the inverse's length.
        with np.errstate(all="ignore"):
            is_clear = np.linalg.norm(inverse) * np.linalg.norm(self.noise) < 0.25
        return inverse if is_clear and not singular else None

    @property
    def rank(self) -> Ints:
        if self.triangular_inverse is None:
            return self.spectrum.rank
        return np.array([self.z.shape[1]])

    @property
    def residual_df(self) -> Ints:
        return self.rows - 1 - self.rank

    @property
    def residual_variance(self) -> Floats:
        """Least squares' estimate of the error variance; 0 when no rows are left to give one."""
        return self.spectrum.unexplained * self.rows * reciprocal(self.residual_df.astype(float))

    def in_data_units(self, slopes: Floats) -> tuple[Floats, Floats]:
        """(problems, p) slopes and (problems,) intercepts from standardised slopes."""
        coef = slopes * self.inverse_scale
        mean = self.mean
        return coef, mean[:, -1] - np.einsum("bj,bj->b", coef, mean[:, :-1])

    def mean_squared_error(self, slopes: Floats) -> Floats:
        residual = self.u - np.einsum("bjm,bj->bm", self.z, slopes)
        return np.asarray((residual**2).sum(axis=1))

    def subset(self, problems: Any) -> Self:
        parts = ("z", "u", "rows", "offset", "scale")
        return replace(self, **{name: getattr(self, name)[problems] for name in parts})

    def keeping(self, columns: Flags) -> Self:
        """The same problems with the other columns emptied; `columns` is (p,) or (problems, p)."""
        return replace(self, z=self.z * columns[..., None])


def reciprocal(values: Floats) -> Floats:
    """1 / values, and 0 where a value is not positive."""
    return np.asarray(np.divide(1.0, values, out=np.zeros(values.shape), where=values > 0))


@kernel
def _standardise(
    roots: Floats, shift: Floats, z: Floats, u: Floats, offset: Floats, scale: Floats
) -> None:
    problems, width, length = roots.shape
    p, m = width - 2, u.shape[1]
    for problem in range(problems):
        ones = roots[problem, 0]
        n = dot(ones, ones, length)
        for j in range(p + 1):
            column = roots[problem, j + 1]
            mean = dot(ones, column, length) / n
            add_multiple(column, -mean, ones, length)
            centred = column[length - m :]
            deviation = sqrt(dot(centred, centred, m) / n)
            if deviation <= ROUNDING * abs(mean) + EPSILON * abs(shift[j]):
                deviation = 0.0
            offset[problem, j], scale[problem, j] = mean, deviation
            target = z[problem, j] if j < p else u[problem]
            divisor = sqrt(n) * (deviation if j < p else 1.0)
            copy_scaled(target, 1.0 / divisor if deviation > 0 else 0.0, centred, m)
