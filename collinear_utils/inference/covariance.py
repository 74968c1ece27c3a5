"""The covariance of a fit's coordinates, intercept included, under each kind of error."""

from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.inference.gls import Whitened
from collinear_utils.inference.jackknife import Jackknife, Margins
from collinear_utils.inference.timeline import Timeline, numbered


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
        return Margins(variance, variance, np.where(np.isnan(variance), np.nan, self.df))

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
        return Margins(own.variance + added, own.debiased + added, own.df)

    def joint(self, contrasts: Floats) -> tuple[Floats, float]:
        return self.known.joint(contrasts)


@dataclass(frozen=True)
class TwoWay:
    """Clustered, plus whatever clustering by time adds to clustering by both, if it is positive."""

    by_cluster: Jackknife
    by_time: Jackknife
    by_both: Jackknife

    def matrix(self, contrasts: Floats, *, debiased: bool = False) -> Floats:
        base, by_time, by_both = (
            way.matrix(contrasts, debiased=debiased)
            for way in (self.by_cluster, self.by_time, self.by_both)
        )
        units = np.sqrt(np.diag(base) + np.diag(by_time)) + 1e-150
        added, axes = np.linalg.eigh((by_time - by_both) / np.outer(units, units))
        root = units[:, None] * axes * np.sqrt(np.maximum(added, 0))
        return np.asarray(base + root @ root.T)

    def margins(self, contrasts: Floats) -> Margins:
        base, by_time, by_both = (
            way.margins(contrasts) for way in (self.by_cluster, self.by_time, self.by_both)
        )
        added = np.fmax(by_time.debiased - by_both.debiased, 0)
        return Margins(base.variance + added, base.debiased + added, _fewer(base.df, by_time.df))

    def joint(self, contrasts: Floats) -> tuple[Floats, float]:
        contrasts, df = self.by_cluster.joint(contrasts)
        return contrasts, df if np.isnan(df) else float(
            _fewer(df, self.by_time.joint(contrasts)[1])
        )


def _fewer(df: Floats | float, by_time: Floats | float) -> Floats:
    """What varies within one stretch of time alone has only the clusters to go by."""
    return np.where(by_time < df, by_time, df)


def serial_covariance(fit: Whitened, timeline: Timeline) -> Covariance:
    """Of a generalised fit. Clustering stretches of time covers what AR(1) errors leave out."""
    fit = fit.allowing_for_rho()
    over = partial(Jackknife.of, fit.columns, fit.residuals, transform=fit.transform)
    clusters, stretches = timeline.clusters, timeline.stretches
    if clusters is None:
        return over(stretches)
    return TwoWay(
        over(clusters), over(stretches), over(numbered(clusters * len(clusters) + stretches))
    )
