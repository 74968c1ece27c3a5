"""Least squares row by row, in coordinates where collinearity costs no digits."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.lazy import lazy
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.inflation import inverse_root
from collinear_utils.parallel import over_rows
from collinear_utils.sample import Sample

MOST_KEPT = 3_000_000  # cells; past this, fresh memory costs more than working a row out again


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


class Scores:
    """(n, k) a constant, and then each row's principal components, scaled to variance 1; each row
    times its one of any `factors`. A long table's are worked out only for the rows asked for."""

    def __init__(
        self, sample: Sample, problem: Decomposition, factors: Floats | None = None
    ) -> None:
        self._x, self._mean, self._factors = sample.x, problem.mean[0, :-1], factors
        self._rotation = to_slopes(problem) * problem.inverse_scale[0, :, None]
        self.shape = len(sample.y), self._rotation.shape[1]

    def __getitem__(self, rows: Any) -> Floats:
        return self.whole[rows] if self._x.size <= MOST_KEPT else self._worked_out(rows)

    @lazy
    def whole(self) -> Floats:
        scores = np.empty(self.shape)
        over_rows(lambda rows: self._worked_out(rows, scores[rows]), self.shape)
        return scores

    def _worked_out(self, rows: Any, out: Floats | None = None) -> Floats:
        scores: Floats = np.matmul(self._x[rows] - self._mean, self._rotation, out=out)
        scores[:, 0] = 1
        if self._factors is not None:
            scores *= self._factors[rows, None]
        return scores


def leverages(sample: Sample, problem: Decomposition) -> Floats:
    """(n,) without keeping the scores."""
    rotation, mean = inverse_root(problem) * problem.inverse_scale[0, :, None], problem.mean[0, :-1]

    def squared_lengths(rows: slice) -> Floats:
        scores = (sample.x[rows] - mean) @ rotation
        return np.asarray(np.vecdot(scores, scores))

    distances = np.concatenate(over_rows(squared_lengths, sample.x.shape))
    return (1 + distances) * sample.row_weights / len(distances)


def centred_times(sample: Sample, problem: Decomposition, slopes: Floats) -> Floats:
    """(n,) the standardised predictors times these slopes."""
    coef, mean = slopes * problem.inverse_scale[0], problem.mean[0, :-1]
    return np.concatenate(over_rows(lambda rows: (sample.x[rows] - mean) @ coef, sample.x.shape))


def residuals_of(sample: Sample, problem: Decomposition) -> Floats:
    """(n,) of least squares, times the roots of the weights."""
    fitted = centred_times(sample, problem, problem.spectrum.least_squares[0])
    return np.asarray((sample.y - problem.mean[0, -1] - fitted) * np.sqrt(sample.row_weights))


@dataclass(frozen=True)
class Basis:
    """Each row is multiplied by `roots`. Fitted values are then sqrt(n) * columns @ coordinates."""

    scores: Scores  # (n, k) orthonormal: a constant, then the principal components
    residuals: Floats  # (n,)
    leverage: Floats  # (n,)
    roots: Floats  # (n,) of the weights

    @classmethod
    def of(cls, sample: Sample, problem: Decomposition) -> Self:
        roots, residuals = np.sqrt(sample.row_weights), residuals_of(sample, problem)
        scores = Scores(sample, problem, roots / np.sqrt(len(roots)))
        leverage = np.empty(len(roots))

        def along_columns(rows: slice) -> Floats:
            own = scores[rows]
            leverage[rows] = np.vecdot(own, own)
            return residuals[rows] @ own

        # What rounding error has left of the fit in the residuals.
        left = np.sum(over_rows(along_columns, scores.shape), axis=0) / np.sqrt(len(roots))
        residuals -= (left[0] + centred_times(sample, problem, to_slopes(problem) @ left)) * roots
        return cls(scores, residuals, leverage, roots)

    @property
    def columns(self) -> Floats:
        return self.scores.whole

    def remainder(self, values: Floats) -> Floats:
        """What the columns leave of `values`."""
        return np.asarray(values - self.columns @ (values @ self.columns))
