"""The covariance of a fit's coordinates, intercept included, under each kind of error."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.inference.gls import Whitened
from collinear_utils.inference.jackknife import Jackknife, Margins
from collinear_utils.inference.timeline import Timeline
from collinear_utils.linalg.decomposition import reciprocal


class Covariance(Protocol):
    """Each method takes (k, q) contrasts of the coordinates."""

    def matrix(self, contrasts: Floats, *, debiased: bool = False) -> Floats:
        """(q, q) their covariance."""

    def margins(self, contrasts: Floats) -> Margins:
        """Their variances, one at a time."""

    def joint(self, contrasts: Floats) -> tuple[Floats, float]:
        """Their combinations that can be tested, and the degrees of freedom of Hotelling's T²."""


@dataclass(frozen=True)
class Classical:
    root: Floats  # (K, k): root' root is the covariance
    df: float

    def matrix(self, contrasts: Floats, *, debiased: bool = False) -> Floats:
        own = self.root[:, : len(contrasts)] @ contrasts
        return own.T @ own

    def margins(self, contrasts: Floats) -> Margins:
        variance = ((self.root[:, : len(contrasts)] @ contrasts) ** 2).sum(axis=0)
        return Margins(
            variance, variance, np.where(np.isnan(variance), np.nan, self.df), 0 * variance
        )

    def joint(self, contrasts: Floats) -> tuple[Floats, float]:
        return contrasts, self.df


@dataclass(frozen=True)
class Widened:
    """For an estimate that lies `distance` from one whose covariance is known.

    Its error is the other's plus that distance. Adding the distance's square to the variance keeps
    the interval's coverage, whether the distance is noise or bias.
    """

    known: Covariance
    distance: Floats

    def matrix(self, contrasts: Floats, *, debiased: bool = False) -> Floats:
        apart = self.distance @ contrasts
        return self.known.matrix(contrasts, debiased=debiased) + np.outer(apart, apart)

    def margins(self, contrasts: Floats) -> Margins:
        own, added = self.known.margins(contrasts), (self.distance @ contrasts) ** 2
        return replace(own, variance=own.variance + added, debiased=own.debiased + added)

    def joint(self, contrasts: Floats) -> tuple[Floats, float]:
        return self.known.joint(contrasts)


@dataclass(frozen=True)
class Floored:
    """Robust, but never smaller than the model's own.

    Where events are few, the residuals are mostly small, and a sandwich of them runs low.
    """

    robust: Covariance
    model: Classical
    suffices: bool  # whether the model's is the true variance, so that the larger needs no df

    def matrix(self, contrasts: Floats, *, debiased: bool = False) -> Floats:
        matrix = self.robust.matrix(contrasts, debiased=debiased)
        if not debiased:
            return matrix
        root = np.linalg.cholesky(self.model.matrix(contrasts))
        ratios, axes = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, matrix).T))
        return np.asarray(root @ axes * np.maximum(ratios, 1) @ (root @ axes).T)

    def margins(self, contrasts: Floats) -> Margins:
        own = self.robust.margins(contrasts)
        own = replace(own, df=own.df * np.inf) if self.suffices else own
        least = self.model.margins(contrasts).variance
        return replace(
            own, variance=np.maximum(own.variance, least), debiased=np.maximum(own.debiased, least)
        )

    def joint(self, contrasts: Floats) -> tuple[Floats, float]:
        contrasts, df = self.robust.joint(contrasts)
        return contrasts, df * np.inf if self.suffices else df


@dataclass(frozen=True)
class SharedShocks:
    """Clustered, plus the variance from shocks that all clusters share at one time.

    Only a contrast that compares times is exposed to them, and only it has as few degrees of
    freedom as the times allow.
    """

    by_cluster: Jackknife
    by_time: Jackknife  # of the times' mean rows
    typical_shock: float  # its variance

    def matrix(self, contrasts: Floats, *, debiased: bool = False) -> Floats:
        return self.by_cluster.matrix(contrasts, debiased=debiased) + self.by_time.matrix(contrasts)

    def _with_shocks(self, contrasts: Floats, own: Margins) -> Margins:
        added = np.diag(self.by_time.matrix(contrasts))
        # Welch's degrees of freedom. A share judged by the estimate alone would be least just when
        # that is too low.
        feared = np.maximum(added, self.typical_shock * self.by_time.exposure(contrasts))
        share = feared * reciprocal(own.debiased + feared)
        times = np.fmax(self.by_time.margins(contrasts).df, 1)
        df = np.minimum(own.df, 1 / ((1 - share) ** 2 / own.df + share**2 / times))
        return Margins(own.variance + added, own.debiased + added, df, own.unseen)

    def margins(self, contrasts: Floats) -> Margins:
        return self._with_shocks(contrasts, self.by_cluster.margins(contrasts))

    def joint(self, contrasts: Floats) -> tuple[Floats, float]:
        contrasts, df = self.by_cluster.joint(contrasts)
        if np.isnan(df):
            return contrasts, df
        # Each direction's loss of degrees of freedom adds to the variance of the whole estimate.
        own = self.by_cluster.margins(contrasts)
        loss = 1 / self._with_shocks(contrasts, own).df - 1 / own.df
        return contrasts, float(1 / (1 / df + loss.mean()))


def serial_covariance(
    fit: Whitened, roots: Floats, timeline: Timeline, absorbed: Floats | None
) -> Covariance:
    """Of a generalised fit. Clustering stretches of time covers what AR(1) errors leave out."""
    fit = fit.allowing_for_rho()
    if timeline.clusters is None:
        return Jackknife.of(fit.columns, fit.residuals, timeline.stretches, fit.transform, absorbed)
    moments = timeline.moments
    weights = roots / np.sqrt(np.bincount(moments, roots**2))[moments]
    means = np.array(
        [np.bincount(moments, weights * each) for each in (*fit.columns.T, fit.residuals)]
    )
    columns, shocks = means[:-1].T.astype(float), means[-1]
    stretches = timeline.stretches[np.unique(moments, return_index=True)[1]]
    left = ((1 - (columns**2).sum(axis=1)) ** 2).sum()  # of the shocks' variance, after fitting
    return SharedShocks(
        Jackknife.of(fit.columns, fit.residuals, timeline.clusters, fit.transform, absorbed),
        Jackknife.of(columns, shocks, stretches, fit.transform),
        float(shocks @ shocks / max(left, 1e-6)),
    )
