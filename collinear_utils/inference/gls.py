"""Regression with a linear trend and AR(1) errors, by Prais and Winsten's transformation.

Errors `lag` steps apart correlate rho^lag, so z - rho^lag * previous z, rescaled, has independent
errors. rho maximises the restricted likelihood, whose estimate stays near 1 for a random walk.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.inference.timeline import Timeline
from collinear_utils.linalg.basis import Basis

SEARCH = np.linspace(-2.5, 5, 11)  # of atanh(rho)


@dataclass(frozen=True)
class Whitened:
    """The transformed regression. Its coordinates are those of the `Basis`, then the trend."""

    autocorrelation: float
    shift: Floats  # (k,) or (k + 1,) its coordinates less those of least squares
    columns: Floats  # (n, K) orthonormal
    residuals: Floats
    transform: Floats  # (K, len(shift)) takes contrasts of the coordinates to those of the columns
    last_errors: Floats  # (n,) the untransformed residuals, one cell earlier

    @classmethod
    def of(cls, basis: Basis, timeline: Timeline, rho: float | None = None) -> Self:
        """With `rho` estimated, unless it is given."""
        n, k = basis.columns.shape
        trend = [] if (left := timeline.trend(basis)) is None else [left]
        table = np.column_stack([basis.columns, *trend, basis.residuals])
        lengths = np.linalg.norm(table, axis=0)
        table /= lengths
        whiten, m = _Whitener(table, basis.roots[:, None], timeline), table.shape[1] - 1
        rho = whiten.best_autocorrelation() if rho is None else rho
        whitened = whiten(rho)
        # Coordinates are per row, and the trend was fitted as what the predictors leave of it.
        to_coordinates = np.diag(np.append(np.full(k, n**-0.5), 1 / lengths[k:m]))
        if trend:
            centred = (timeline.times - timeline.times.mean()) * basis.roots
            to_coordinates[:k, k] = -centred @ basis.columns / np.sqrt(n) / lengths[k]
        columns, triangle = np.linalg.qr(whitened[:, :m])
        fitted = whitened[:, m] @ columns
        residuals = (whitened[:, m] - columns @ fitted) * lengths[m]
        transform = np.linalg.solve(triangle.T, to_coordinates.T)
        errors = table[:, m] - table[:, :m] @ np.linalg.solve(triangle, fitted)
        shift = fitted @ transform * lengths[m]
        return cls(
            rho,
            shift,
            columns,
            residuals,
            transform,
            timeline.previous(errors / basis.roots) * basis.roots,
        )

    def inflation(self, predictors: Floats, slopes: Floats) -> Floats:
        """(p,) VIFs among the transformed predictors, net of the constant and any trend.

        `predictors` (k, p) are their coordinates, and `slopes` (k, p) their slopes' contrasts.
        """
        k, in_columns = len(slopes), np.linalg.inv(self.transform).T
        fixed = np.linalg.qr(np.delete(in_columns, np.arange(1, k), axis=1))[0]
        own = in_columns[:, :k] @ predictors
        own -= fixed @ (fixed.T @ own)
        return np.asarray(
            (own**2).sum(axis=0) * ((self.transform[:, :k] @ slopes) ** 2).sum(axis=0)
        )

    def allowing_for_rho(self) -> Self:
        """With the derivative in rho as one more column. That changes little, unless a predictor
        follows past errors, as a lagged response does; then rho's error becomes the slope's."""
        if self.autocorrelation == 0:  # it was given
            return self
        overlap = self.last_errors @ self.columns
        rest = self.last_errors - self.columns @ overlap
        if (length := np.linalg.norm(rest)) <= 1e-8 * np.linalg.norm(self.residuals):
            return self
        return replace(
            self,
            columns=np.column_stack([self.columns, rest / length]),
            residuals=self.residuals - rest * (rest @ self.residuals) / length**2,
            transform=np.vstack([self.transform, -overlap @ self.transform / length]),
        )


class _Whitener:
    """Transforms the means of cells, and leaves each row's distance from its own cell's."""

    def __init__(self, table: Floats, roots: Floats, timeline: Timeline) -> None:
        plain = table / roots  # a row keeps its own weight, whatever that of the row before
        means, self._before = timeline.in_cell(plain) * roots, timeline.previous(plain) * roots
        self._within, self._change = table - means, means - self._before
        self._lags, self._lag_of_row = np.unique(timeline.lags, return_inverse=True)
        self._cells = np.bincount(self._lag_of_row, 1 / np.bincount(timeline.cells)[timeline.cells])
        # The transformed table's products follow from these, so a search need not read the rows.
        self._fixed = self._within.T @ self._within
        self._products = np.array([self._products_at(lag) for lag in range(len(self._lags))])

    def _products_at(self, lag: int) -> tuple[Floats, Floats, Floats]:
        change, before = (
            self._change[self._lag_of_row == lag],
            self._before[self._lag_of_row == lag],
        )
        mixed = change.T @ before
        return change.T @ change, mixed + mixed.T, before.T @ before

    def _by_lag(self, rho: float) -> tuple[Floats, Floats]:
        """The share of the cell before that is forgotten, and the new variance over one step's."""
        decay = rho**self._lags * (self._lags > 0)
        return 1 - decay, (1 - decay**2) / (1 - rho**2)

    def __call__(self, rho: float) -> Floats:
        forgotten, fresh = (each[self._lag_of_row, None] for each in self._by_lag(rho))
        return self._within + (self._change + forgotten * self._before) / np.sqrt(fresh)

    def _deviance(self, position: float) -> float:
        forgotten, fresh = self._by_lag(np.tanh(position))
        weights = np.vander(forgotten, 3, increasing=True) / fresh[:, None]
        products = self._fixed + np.tensordot(weights, self._products)
        logs = 2 * np.log(np.diag(np.linalg.cholesky(products)))
        df = len(self._within) - len(logs) + 1
        return float(df * logs[-1] + logs[:-1].sum() + self._cells @ np.log(fresh))

    def best_autocorrelation(self) -> float:
        from scipy.optimize import minimize_scalar

        best = int(np.argmin([self._deviance(at) for at in SEARCH]))  # there may be two minima
        bounds = SEARCH[max(best - 1, 0)], SEARCH[min(best + 1, len(SEARCH) - 1)]
        found = minimize_scalar(self._deviance, bounds=bounds, options={"xatol": 1e-7})
        return float(np.tanh(found.x))
