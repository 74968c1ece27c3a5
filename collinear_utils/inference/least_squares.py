"""Estimates, intervals and tests. What the data do not identify gets NaN, never a number."""

from dataclasses import astuple, dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import fdtrc, stdtr, stdtrit

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.inference.covariance import (
    Classical,
    Covariance,
    Floored,
    Widened,
    serial_covariance,
)
from collinear_utils.inference.dependence import Dependence
from collinear_utils.inference.gls import Whitened
from collinear_utils.inference.jackknife import LIGHT, NEGLIGIBLE, Jackknife, Margins
from collinear_utils.inference.linearised import Linearised
from collinear_utils.linalg.basis import Basis, coordinates, in_basis, to_slopes
from collinear_utils.linalg.decomposition import ROUNDING, Decomposition, reciprocal
from collinear_utils.linalg.inflation import identified_columns
from collinear_utils.linalg.svd import svd
from collinear_utils.sample import Sample

CONFIDENCE = 0.95
FEWEST_DF_OF_A_SERIES = 4  # the trend and the autocorrelation take one each


@dataclass(frozen=True)
class FTest:
    f: float
    df: int
    residual_df: float
    p_value: float

    @classmethod
    def of(cls, f: float, df: int, residual_df: float) -> Self:
        return cls(float(f), df, residual_df, float(fdtrc(df, np.minimum(residual_df, 1e12), f)))


def margin(se: Floats, df: Floats | float) -> Floats:
    return np.asarray(stdtrit(np.minimum(df, 1e12), (1 + CONFIDENCE) / 2) * se)


def t_table(estimate: Floats, margins: Margins) -> dict[str, Floats]:
    se, spread, df = np.sqrt(margins.variance), np.sqrt(margins.debiased), margins.df
    varying = np.where(se > 0, estimate, np.nan)
    return {
        "estimate": estimate,
        "se": se,
        "t": varying / se,
        "p_value": 2 * stdtr(np.minimum(df, 1e12), -np.abs(varying / spread)),
        "low": estimate - margin(spread, df),
        "high": estimate + margin(spread, df),
    }


def _opened(table: dict[str, Floats], sides: Floats | float) -> dict[str, Floats]:
    """The data set no limit on a side to which a separating fit can run off."""
    unlimited = np.isnan(sides) | np.isnan(table["low"])
    table = table | {
        "low": np.where(np.less(sides, 0), -np.inf, table["low"]),
        "high": np.where(np.greater(sides, 0), np.inf, table["high"]),
    }
    return {
        key: own if key == "estimate" else np.where(unlimited, np.nan, own)
        for key, own in table.items()
    }


@dataclass(frozen=True)
class LeastSquares:
    """An ordinary or a generalised fit. Every standard error and test comes from `covariance`."""

    model: Linearised
    dependence: Dependence
    robust: bool
    generalised: bool = False
    selected: bool = False  # whether the same rows chose the columns, which shrinks the residuals

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle's workings may be another version's, so they are done again."""
        vars(self).update({own.name: state[own.name] for own in fields(self)})

    @property
    def sample(self) -> Sample:
        return self.model.sample

    @property
    def problem(self) -> Decomposition:
        return self.model.problem

    def subset(self, kept: Flags) -> Self:
        """Refitted on these rows."""
        model = Linearised.of(self.model.source.subset(kept), self.model.columns)
        return replace(self, model=model, dependence=self.dependence.subset(kept))

    def keeping(self, columns: Flags) -> Self:
        """Refitted on these columns."""
        return replace(self, model=self.model.keeping(columns))

    def as_generalised(self) -> Self:
        fit = replace(self, generalised=True)
        if self.whitened is not None:  # the costly parts are the same
            vars(fit).update(basis=self.basis, whitened=self.whitened)
        return fit

    @property
    def df(self) -> int:
        """Residual degrees of freedom. Copies of a row add none."""
        rows = self.dependence.distinct_rows(len(self.sample.y)) - self.sample.spent_df
        return rows - 1 - int(self.problem.spectrum.rank[0])

    def is_saturated_by(self, columns: Flags) -> bool:
        """Whether the fit has no rows to spare, and these columns alone are as many as the rows."""
        return bool(self.df < 1 and columns.sum() >= len(self.sample.y))

    @property
    def _leaves_nothing(self) -> bool:
        """Whether the residuals are only rounding error."""
        problem = self.problem
        slopes, unexplained = problem.spectrum.least_squares[0], problem.spectrum.unexplained[0]
        rounding = np.abs(slopes) @ problem.noise[0] + ROUNDING * abs(problem.mean[0, -1])
        return bool(unexplained <= (rounding / 8) ** 2)

    @cached_property
    def sigma(self) -> float:
        """Of ordinary least squares: NaN with no degrees of freedom, and 0 for a perfect fit."""
        if self.df < 1:
            return np.nan
        if self._leaves_nothing and not self.model.source.family.known_dispersion:
            return 0.0
        problem = self.problem
        return float(np.sqrt(problem.residual_variance[0] * len(self.sample.y) / problem.rows[0]))

    @cached_property
    def basis(self) -> Basis:
        return Basis.of(self.sample, self.problem)

    @cached_property
    def can_whiten(self) -> bool:
        timeline = self.dependence.timeline
        if self._leaves_nothing or self.df < FEWEST_DF_OF_A_SERIES:
            return False
        if timeline is None:
            return True
        all_trend = timeline.trend_share(self.basis) > 1 - 1e-9
        return not all_trend and timeline.cells.max() >= FEWEST_DF_OF_A_SERIES

    @cached_property
    def whitened(self) -> Whitened | None:
        """The generalised fit, wherever the errors rest on it."""
        timeline = self.dependence.timeline
        if timeline is None or not self.can_whiten:
            return None
        # Clustering covers a panel's serial correlation, unless its series also move together.
        needed = self.generalised or (
            self.robust
            and (timeline.clusters is None or timeline.has_common_shocks(self.basis.residuals))
        )
        # Clusters with fixed effects or a link are not whitened: the two fits need not agree, as
        # when a predictor is a lagged response. A trend is still allowed for.
        plain = self.model.source.is_plain or timeline.clusters is None
        return Whitened.of(self.basis, timeline, None if plain else 0.0) if needed else None

    @property
    def is_serial(self) -> bool:
        """Whether the generalised fit is the better one to explain with."""
        timeline = self.dependence.timeline
        if timeline is None or self.whitened is None or not self.model.source.is_plain:
            return False
        return timeline.clusters is not None or timeline.is_serial(self.basis)

    @cached_property
    def covariance(self) -> Covariance:
        source, n = self.model.source, len(self.sample.y)
        if source.is_linear:
            return self._linear_covariance()
        columns, spread = self.basis.columns, 1 / np.sqrt(self.model.information * n)
        if not self.robust:
            return Classical(spread * np.eye(columns.shape[1]), np.inf)
        if not self.sigma > 0:
            return self._linear_covariance()
        if not source.family.known_dispersion:  # Pearson's, which allows for overdispersion
            spread = self.sigma / np.sqrt(n)
        root = np.linalg.cholesky((columns.T * source.row_weights) @ columns).T
        independent = self.dependence.units is None and self.dependence.timeline is None
        suffices = source.family.known_dispersion and independent
        return Floored(self._linear_covariance(), Classical(spread * root, np.inf), suffices)

    def _absorbed(self, units: Ints | None) -> Floats | None:
        """Each row's leverage on the fixed effects that deleting its unit would not remove."""
        if not (factors := self.model.source.fixed):
            return None
        from collinear_utils.linalg.absorption import is_nested, own_share

        crossing = [levels for levels in factors if units is None or not is_nested(levels, units)]
        if not crossing:
            return None
        # An effect that is nested has already taken each unit's mean, and the intercept with it.
        weights = self.sample.row_weights
        return own_share(crossing, weights, with_intercept=len(crossing) < len(factors))

    def _linear_covariance(self) -> Covariance:
        n, own, timeline = len(self.sample.y), self.whitened, self.dependence.timeline
        to_columns = np.eye(self._to_slopes.shape[1]) / np.sqrt(n)
        if own is None or timeline is None:
            if not (self.robust and self.sigma > 0):
                return Classical(self.sigma * to_columns, max(self.df, 0))
            units = self.dependence.units
            if timeline is not None and timeline.clusters is None:
                units = timeline.moments
            basis, absorbed = self.basis, self._absorbed(units)
            if units is None and absorbed is None and basis.leverage.max() < LIGHT:
                return Jackknife.of_light_rows(basis, to_columns)
            return Jackknife.of(basis.columns, basis.residuals, units, to_columns, absorbed)
        if not self.robust:
            df = n - len(own.shift)
            return Classical(np.linalg.norm(own.residuals) / np.sqrt(df) * own.transform, df)
        units = timeline.stretches if timeline.clusters is None else timeline.clusters
        known = serial_covariance(own, self.basis.roots, timeline, self._absorbed(units))
        return known if self.generalised else Widened(known, own.shift[: len(to_columns)])

    @cached_property
    def _to_slopes(self) -> Floats:
        return to_slopes(self.problem)

    @cached_property
    def coordinates(self) -> Floats:
        """Those in the `Basis`, and then the slope of any trend."""
        ordinary = coordinates(self.problem)
        if not self.generalised or self.whitened is None:
            return ordinary
        shift = self.whitened.shift
        return shift + np.pad(ordinary, (0, len(shift) - len(ordinary)))

    @cached_property
    def slopes(self) -> Floats:
        """(p,) standardised."""
        slopes = self._to_slopes @ self.coordinates[: self._to_slopes.shape[1]]
        # With no error left to measure it against, rounding noise would look like a firm slope.
        noise = (self.sigma == 0) & (np.abs(slopes) < 1e-9 * np.abs(slopes).max())
        return np.where(noise, 0, slopes)

    @cached_property
    def identified(self) -> Flags:
        return identified_columns(self.problem)

    def covariance_of(self, contrasts: Floats) -> Floats:
        """(q, q) for (k, q) contrasts of the coordinates, scaled to agree with their margins."""
        matrix = self.covariance.matrix(contrasts)
        variance = self.covariance.margins(contrasts).variance
        scale = np.sqrt(variance * reciprocal(np.diag(matrix)))
        return np.asarray(matrix * np.outer(scale, scale))

    @property
    def slope_contrasts(self) -> Floats:
        """(k, p) for the slopes in the data's units."""
        return self._to_slopes.T * self.problem.inverse_scale[0]

    @cached_property
    def slope_margins(self) -> Margins:
        known = self.identified
        values = np.full((4, len(known)), np.nan)
        values[:, known] = astuple(self.covariance.margins(self.slope_contrasts[:, known]))
        values[:, values[-1] > NEGLIGIBLE] = np.nan  # without that row or cluster, no such slope
        if self.model.separation is not None:
            values[:, np.isnan(self.model.separation.sides[1:])] = np.nan
        return Margins(*values)

    def slope_table(self) -> dict[str, Floats]:
        table = t_table(self.slopes * self.problem.inverse_scale[0], self.slope_margins)
        separation = self.model.separation
        return table if separation is None else _opened(table, separation.sides[1:])

    def slope(self, column: int) -> dict[str, float]:
        units = self.problem.inverse_scale[0]
        return self.contrast(units * (np.arange(len(units)) == column))

    def contrast(self, weights: Floats, level: float = 0.0, trend: float = 0.0) -> dict[str, float]:
        """`weights` times the standardised slopes, plus `level` times the fitted value at the
        means, plus `trend` times the trend's slope."""
        own = np.append(weights @ self._to_slopes, trend)[: len(self.coordinates), None]
        own[0] = level
        spectrum = self.problem.spectrum
        kept = spectrum.directions[0][spectrum.singular[0] > 0]
        estimable = np.linalg.norm(weights - kept @ weights @ kept) <= 1e-7 * np.linalg.norm(
            weights
        )
        margins = (
            self.covariance.margins(own)
            if estimable and own.any()
            else Margins(*np.full((4, 1), np.nan))
        )
        if self.selected:  # the jackknife's own excess then makes up for that
            margins = replace(margins, debiased=np.maximum(margins.debiased, margins.variance))
        table = t_table(self.coordinates @ own, margins)
        if (separation := self.model.separation) is not None:
            scale, mean = self.problem.scale[0, :-1], self.problem.mean[0, :-1]
            on_slopes = weights * scale + level * mean
            on_slopes[np.abs(on_slopes) <= 1e-9 * np.abs(level * mean)] = 0.0
            table = _opened(table, separation.side_of(np.append(level, on_slopes)))
        return {key: value.item() for key, value in table.items()}

    @property
    def _predictors(self) -> Floats:
        """(k, p) the standardised predictors' own coordinates."""
        return in_basis(self.problem, self.problem.spectrum.singular[0])

    @property
    def whitened_vifs(self) -> Floats | None:
        """(p,) for a generalised fit. Series that wander together may differ step by step."""
        if not self.generalised or self.whitened is None:
            return None
        vifs = self.whitened.inflation(self._predictors, self._to_slopes.T)
        return np.where(self.identified, vifs, np.inf)

    def joint_test(self, columns: Ints) -> FTest:
        """That these columns' slopes are all zero, as far as the other columns leave testable."""
        others = np.ones(len(self.slopes), bool)
        others[columns] = False
        if self.is_saturated_by(others):
            return FTest.of(np.nan, 0, 0)
        spectrum, rest = self.problem.spectrum, self.problem.keeping(others).spectrum
        count = int(spectrum.rank[0] - rest.rank[0])
        separation = self.model.separation
        unbounded = separation is not None and np.isnan(separation.sides[1:][columns]).any()
        if count < 1 or not self.sigma > 0 or unbounded:
            return FTest.of(np.nan, count, max(self.df, 0))
        # In the basis, the hypothesis is that the fit has no part outside the others' span.
        outside = svd(self._predictors[1:] * others, full=True)[0][:, -count:]
        contrasts, df = self.covariance.joint(np.vstack([np.zeros(count), outside]))
        count = contrasts.shape[1]
        # An estimated matrix costs degrees of freedom that a single error variance does not.
        residual_df = df - count + 1 if self.robust else df
        if not residual_df >= 1:
            return FTest.of(np.nan, count, np.nan)
        estimates = self.coordinates[: len(contrasts)] @ contrasts
        wald = (
            estimates
            @ np.linalg.lstsq(self.covariance.matrix(contrasts, debiased=True), estimates)[0]
        )
        return FTest.of(wald / count * (residual_df / df if df < np.inf else 1), count, residual_df)

    def overall_test(self) -> FTest:
        return self.joint_test(np.arange(len(self.slopes)))
