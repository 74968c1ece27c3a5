"""Least squares row by row, in coordinates where collinearity costs no digits."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.inflation import inverse_root
from collinear_utils.parallel import over_rows
from collinear_utils.sample import Sample


def in_basis(problem: Decomposition, factors: Floats) -> Floats:
    """(k, p) each principal direction times its factor (r,), under a row for the constant."""
    spectrum = problem.spectrum
    rows = (spectrum.directions[0] * factors[:, None])[spectrum.singular[0] > 0]
    return np.vstack([np.zeros(rows.shape[1]), rows])


def to_slopes(problem: Decomposition) -> Floats:
    """(p, k) takes coordinates in the `Basis` to standardised slopes."""
    return in_basis(problem, problem.spectrum.inverse[0]).T


def coordinates(problem: Decomposition) -> Floats:
    """(k,) of the least-squares fit. The first is the fitted value at the predictors' means."""
    spectrum = problem.spectrum
    return np.append(problem.mean[0, -1], spectrum.response[0, spectrum.singular[0] > 0])


def principal_scores(
    sample: Sample, problem: Decomposition, factors: Floats | None = None
) -> Floats:
    """(n, k) a constant, and then each row's principal components, scaled to variance 1. Each row
    is multiplied by its one of any `factors`."""
    rotation, mean = to_slopes(problem) * problem.inverse_scale[0, :, None], problem.mean[0, :-1]
    scores = np.empty((len(sample.y), rotation.shape[1]))

    def fill(rows: slice) -> None:
        own = np.matmul(sample.x[rows] - mean, rotation, out=scores[rows])
        own[:, 0] = 1
        if factors is not None:
            own *= factors[rows, None]

    over_rows(fill, sample.x.shape)
    return scores


def leverages(sample: Sample, problem: Decomposition) -> Floats:
    """(n,) without keeping the scores."""
    rotation, mean = inverse_root(problem) * problem.inverse_scale[0, :, None], problem.mean[0, :-1]

    def squared_lengths(rows: slice) -> Floats:
        scores = (sample.x[rows] - mean) @ rotation
        return np.asarray(np.vecdot(scores, scores))

    distances = np.concatenate(over_rows(squared_lengths, sample.x.shape))
    return (1 + distances) * sample.row_weights / len(distances)


def residuals_of(sample: Sample, problem: Decomposition) -> Floats:
    """(n,) of least squares, times the roots of the weights."""
    coef, mean = problem.spectrum.least_squares[0] * problem.inverse_scale[0], problem.mean[0]
    fitted = over_rows(lambda rows: (sample.x[rows] - mean[:-1]) @ coef, sample.x.shape)
    return np.asarray((sample.y - mean[-1] - np.concatenate(fitted)) * np.sqrt(sample.row_weights))


@dataclass(frozen=True)
class Basis:
    """Each row is multiplied by `roots`. Fitted values are then sqrt(n) * columns @ coordinates."""

    columns: Floats  # (n, k) orthonormal: a constant, then the principal components
    residuals: Floats  # (n,)
    roots: Floats  # (n,) of the weights

    @classmethod
    def of(cls, sample: Sample, problem: Decomposition) -> Self:
        roots = np.sqrt(sample.row_weights)
        columns = principal_scores(sample, problem, roots / np.sqrt(len(roots)))
        residuals = residuals_of(sample, problem)
        return cls(columns, residuals - columns @ (residuals @ columns), roots)

    @cached_property
    def leverage(self) -> Floats:
        return np.asarray(np.einsum("ik,ik->i", self.columns, self.columns))

    def remainder(self, values: Floats) -> Floats:
        """What the columns leave of `values`."""
        return np.asarray(values - self.columns @ (values @ self.columns))
