"""How a response follows its linear predictor eta. Every link is the canonical one.

The log likelihood of a row is then y * eta - cumulant(eta). Its gradient is y - mean and its
curvature is the variance, which is all that Newton's method needs.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from collinear_utils.arrays import Floats

LARGEST_ETA = 300.0  # its exponential can still be squared


@dataclass(frozen=True)
class Family(ABC):
    name: ClassVar[str]
    known_dispersion: ClassVar[bool] = False  # whether the mean fixes the variance

    @abstractmethod
    def mean(self, eta: Floats) -> Floats: ...

    @abstractmethod
    def variance(self, mean: Floats) -> Floats: ...

    @abstractmethod
    def cumulant(self, eta: Floats) -> Floats: ...

    @abstractmethod
    def best_fit(self, y: Floats) -> Floats:
        """The log likelihood of each row when its mean is y itself."""

    @abstractmethod
    def level(self, y: Floats, offset: Floats, weights: Floats) -> Floats:
        """The intercept of a model with no slopes, for each row of `weights` (..., n)."""

    def open_side(self, y: Floats) -> Floats:
        """1 or -1 where a row fits ever better as eta runs off that way, and otherwise 0."""
        return np.zeros(len(y))

    def with_prior(self, y: Floats, weights: Floats, leverage: Floats) -> tuple[Floats, Floats]:
        """The response and weights whose ordinary score is Firth's adjusted one."""
        return y, weights

    def deviance(self, y: Floats, eta: Floats) -> Floats:
        return 2 * (self.cumulant(eta) - y * eta + self.best_fit(y))


class Gaussian(Family):
    name = "gaussian"

    def mean(self, eta: Floats) -> Floats:
        return eta

    def variance(self, mean: Floats) -> Floats:
        return np.ones(mean.shape)

    def cumulant(self, eta: Floats) -> Floats:
        return eta**2 / 2

    def best_fit(self, y: Floats) -> Floats:
        return y**2 / 2

    def level(self, y: Floats, offset: Floats, weights: Floats) -> Floats:
        return np.asarray(weights @ (y - offset) / weights.sum(axis=-1))

    def deviance(self, y: Floats, eta: Floats) -> Floats:
        return (y - eta) ** 2  # the general form would lose digits


class Binomial(Family):
    name = "binomial"
    known_dispersion = True

    def mean(self, eta: Floats) -> Floats:
        odds = _exp(eta)  # NumPy's exponential is several times as fast as SciPy's expit
        return np.divide(odds, odds + 1, out=odds)

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def cumulant(self, eta: Floats) -> Floats:
        return np.asarray(np.maximum(eta, 0) + np.log1p(np.exp(-np.abs(eta))))

    def best_fit(self, y: Floats) -> Floats:
        return np.zeros(y.shape)

    def level(self, y: Floats, offset: Floats, weights: Floats) -> Floats:
        return np.asarray(np.log(_seen(weights @ y, weights) / _seen(weights @ (1 - y), weights)))

    def open_side(self, y: Floats) -> Floats:
        return 2 * y - 1

    def with_prior(self, y: Floats, weights: Floats, leverage: Floats) -> tuple[Floats, Floats]:
        return (weights * y + leverage / 2) / (weights + leverage), weights + leverage


class Poisson(Family):
    name = "poisson"

    def mean(self, eta: Floats) -> Floats:
        return _exp(eta)

    def variance(self, mean: Floats) -> Floats:
        return mean

    def cumulant(self, eta: Floats) -> Floats:
        return _exp(eta)

    def best_fit(self, y: Floats) -> Floats:
        return np.asarray(y * np.log(np.where(y > 0, y, 1)) - y)

    def level(self, y: Floats, offset: Floats, weights: Floats) -> Floats:
        return np.asarray(np.log(_seen(weights @ y, weights) / (weights @ np.exp(offset))))

    def open_side(self, y: Floats) -> Floats:
        return -(y == 0).astype(float)

    def with_prior(self, y: Floats, weights: Floats, leverage: Floats) -> tuple[Floats, Floats]:
        return y + leverage / (2 * weights), weights


def _exp(eta: Floats) -> Floats:
    capped = np.minimum(eta, LARGEST_ETA)
    return np.asarray(np.exp(capped, out=capped))


def _seen(events: Floats, weights: Floats) -> Floats:
    """A training set without a single event is given half of one."""
    return np.where(events > 0, events, weights.max(axis=-1) / 2)


GAUSSIAN, BINOMIAL, POISSON = Gaussian(), Binomial(), Poisson()
FAMILIES = {family.name: family for family in (GAUSSIAN, BINOMIAL, POISSON)}
