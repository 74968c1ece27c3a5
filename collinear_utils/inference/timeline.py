"""Rows in time order: what comes before each, and whether residuals remember it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import chdtrc

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.design.clock import usual_gap, whole_steps
from collinear_utils.linalg.basis import Basis

SERIAL_Z = 1.96
HINT_Z = 0.5
STRONG_Z = 3.0
TREND_T = 2.8
COMMON_SHOCK_LEVEL = 0.01
LONG_STRETCHES = 8


def numbered(values: Floats | Ints) -> Ints:
    """Each value's rank among the distinct ones, from 0."""
    return np.unique(values, return_inverse=True)[1].astype(np.int64)


@dataclass(frozen=True)
class Timeline:
    """One series, or one for each cluster. Rows of a series that share a time form a cell."""

    times: Floats  # (n,) dates in days
    clusters: Ints | None = None
    may_trend: bool = True

    @cached_property
    def moments(self) -> Ints:
        return numbered(self.times)

    @cached_property
    def steps(self) -> Ints:
        return whole_steps(self.times, usual_gap(self.times))

    @cached_property
    def stretches(self) -> Ints:
        """(n,) runs of neighbouring times, which lengthen slowly as the series does."""
        count = self.moments.max() + 1
        # Shocks that many rows share keep more of their memory after whitening.
        length = min(np.sqrt(count) / (2.5 if count == len(self.times) else 1.5), count / 5)
        return self.moments * (count // max(1, int(length))) // count

    @cached_property
    def _series(self) -> Ints:
        return np.zeros(len(self.times), np.int64) if self.clusters is None else self.clusters

    @cached_property
    def cells(self) -> Ints:
        return numbered(self._series * len(self.times) + self.moments)

    @cached_property
    def follows(self) -> Flags:
        """(n,) false at the start of a series."""
        series = np.empty(self.cells.max() + 1, np.int64)
        series[self.cells] = self._series
        return np.asarray(np.diff(series, prepend=-1)[self.cells] == 0)

    @cached_property
    def lags(self) -> Ints:
        """(n,) steps since the cell before."""
        return (
            np.round(self.steps - self.previous(self.steps.astype(float))).astype(np.int64)
            * self.follows
        )

    def in_cell(self, values: Floats, back: int = 0) -> Floats:
        """For each row of `values`, their mean in its cell, or in the one `back` earlier."""
        sizes = np.bincount(self.cells)
        if len(sizes) == len(values):  # each row is a cell
            return values[np.argsort(self.cells)[self.cells - back]]
        sums = np.add.reduceat(values[np.argsort(self.cells)], np.cumsum(sizes) - sizes)
        return np.asarray((sums.T / sizes).T[self.cells - back])

    def previous(self, values: Floats) -> Floats:
        """The means in the cell before; zero at the start of a series."""
        return np.asarray((self.in_cell(values, 1).T * self.follows).T)

    def long_stretches(self) -> Ints:
        """(n,) a few runs of times, for statistics whose memory no whitening shortens."""
        count = self.moments.max() + 1
        return self.moments * min(LONG_STRETCHES, count) // count

    def drifts(self, series: Iterable[Floats]) -> bool:
        """Whether any has too long a memory for the long stretches to be independent."""
        memory = max(self.autocorrelation(values - values.mean()) for values in series)
        return bool((self.moments.max() + 1) * (1 - memory) < LONG_STRETCHES * (1 + memory))

    def trend(self, basis: Basis) -> Floats | None:
        """What the predictors leave of the times; None if they hold a trend, or there is none."""
        centred = [
            (values - values.mean()) * basis.roots
            for values in (self.times, self.steps.astype(float))
        ]
        left = [basis.remainder(values) for values in centred]
        held = any(a @ a <= 1e-10 * (b @ b) for a, b in zip(left, centred, strict=True))
        return None if held or not self.may_trend else left[0]

    def autocorrelation(self, values: Floats) -> float:
        """Of centred `values` with those one cell earlier."""
        return float(values @ self.previous(values) / max(float(values @ values), 1e-300))

    def _serial_z(self, values: Floats, expected: float = 0.0) -> float:
        """Standard errors by which the sum of `values` times those before passes `expected`."""
        before, own = self.previous(values), np.bincount(self.cells, values)
        spread = np.sqrt(own @ own * np.mean(before**2))
        return float((values @ before - expected) / max(float(spread), 1e-300))

    def trend_share(self, basis: Basis) -> float:
        """How much of the residuals' variance a line in time would explain."""
        e, trend = basis.residuals, self.trend(basis)
        return 0.0 if trend is None else float((trend @ e) ** 2 / (trend @ trend) / (e @ e))

    def trends(self, basis: Basis) -> bool:
        """Whether the residuals follow a line in time."""
        (n, k), share = basis.columns.shape, self.trend_share(basis)
        return share * (n - k - 1) > TREND_T**2 * (1 - share)

    def is_serial(self, basis: Basis, z: float = SERIAL_Z) -> bool:
        """Whether the residuals resemble those before them by `z` standard errors, or trend."""
        (n, k), e = basis.columns.shape, basis.residuals
        # Fitting alone makes neighbours' residuals differ.
        expected = -self._memory(basis) * (e @ e) / (n - k)
        return self._serial_z(e, expected) > z or self.trends(basis)

    def _memory(self, basis: Basis) -> float:
        """The columns' summed autocorrelations."""
        return float(np.vdot(basis.columns, self.previous(basis.columns)))

    def if_evident(self, basis: Basis, *, regular: bool) -> Self | None:
        """This order, if the rows show that it matters though nobody named it.

        Irregular dates are often birthdays or visits, so they need strong evidence. Regular ones
        need only a hint once the predictors are serial, when missing it would cost the most. A
        hint brings no trend, since that takes the slope of any predictor that trends.
        """
        n, k = basis.columns.shape
        serial_predictors = self._memory(basis) - 1 > STRONG_Z * np.sqrt((k - 1) / n)
        z = STRONG_Z if not regular else HINT_Z if serial_predictors else SERIAL_Z
        if not (self if regular else replace(self, may_trend=False)).is_serial(basis, z):
            return None
        return replace(self, may_trend=self.is_serial(basis))

    def has_common_shocks(self, residuals: Floats) -> bool:
        """Whether a panel's residuals rise and fall together."""
        changes = (residuals - self.previous(residuals)) * self.follows
        together, periods = np.bincount(self.moments, changes), self.moments.max()
        ratio = together @ together / max(float(changes @ changes), 1e-300)
        return bool(chdtrc(periods, periods * ratio) < COMMON_SHOCK_LEVEL)
