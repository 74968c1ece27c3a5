"""Each term's Shapley share of a model's fit, and how far the orderings drawn leave it in doubt.

Costs are reckoned from the table's shape, in about the seconds of one core, so runs repeat.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.inference.linearised import Linearised
from collinear_utils.inference.submodels import Submodels, linear_predictor
from collinear_utils.linalg.decomposition import Decomposition, reciprocal
from collinear_utils.linalg.shapley import Game, ridge_of
from collinear_utils.parallel import in_parallel

MOST_EXACT_TERMS = 20
EXACT_COST = 3.0  # only many wide factors pass this within those terms
BUDGET = 0.3  # for each of the orderings, the refits and the jackknife
MOST_COST = 10.0  # of the fewest refits, or of the smallest jackknife
FEWEST_ORDERINGS, MOST_ORDERINGS = 8, 400


@dataclass(frozen=True)
class Estimate:
    shares: Floats  # (players,)
    errors: Floats  # (draws, players) whose cross-product is the covariance due to drawing
    orderings: int = 0  # none if the shares are exact

    @classmethod
    def exact(cls, shares: Floats) -> "Estimate":
        return cls(shares, np.zeros((0, len(shares))))

    @classmethod
    def mean_of(cls, draws: Floats) -> "Estimate":
        count, mean = len(draws), draws.mean(axis=0)
        return cls(mean, (draws - mean) / np.sqrt(count * (count - 1)), count)

    def summing_to(self, total: float) -> "Estimate":
        shares = np.maximum(self.shares, 0)
        scale = reciprocal(shares.sum(keepdims=True))
        errors = self.errors - np.outer(self.errors.sum(axis=1), shares * scale)
        return Estimate(shares * scale * total, errors * scale * total, self.orderings)


@dataclass(frozen=True)
class Sharing:
    model: Linearised
    held: Flags  # (terms,) regressed out first, and given no share
    seed: int

    @cached_property
    def players(self) -> Ints:
        """The other terms: widest first, and then by name, so that column order plays no part."""
        terms = self.model.problem.terms
        order = np.lexsort((np.array(terms.names), -terms.widths))
        return order[~self.held[order]]

    @cached_property
    def working(self) -> Linearised:
        """A least-squares problem with about the same shares. Weighted as with no terms, it is
        several times closer to a likelihood's than it is under the whole model's weights."""
        source = self.model.source
        if source.is_linear:
            return self.model
        return replace(Linearised.of(source, self.held[source.terms.of_column]), columns=None)

    def game(self, problem: Decomposition) -> Game:
        return Game.of(problem, ridge_of(self.working.problem), self.held, self.players)

    @cached_property
    def whole(self) -> Game:
        return self.game(self.working.problem)

    def orderings(self, count: int) -> list[Ints]:
        rng = np.random.default_rng([self.seed, 2])
        return [rng.permutation(len(self.players)) for _ in range(count)]

    @property
    def exact_cost(self) -> float:
        widths = self.whole.terms.widths
        if len(widths) > MOST_EXACT_TERMS:
            return np.inf
        rest = widths.sum() + 1 - np.cumsum(widths)
        each = 1e-7 + 1e-9 * widths * rest * (rest + 10)
        return float(2.0 ** np.arange(len(widths)) @ each + 2e-5 * len(widths))

    @property
    def ordering_cost(self) -> float:
        widths, p = self.whole.terms.widths, len(self.whole.factor)
        return float(4e-5 + 5e-11 * p**3 + 6e-10 * p * (widths @ (widths + 20)))

    @cached_property
    def submodels(self) -> Submodels:
        return Submodels.of(self.working, self.held, self._eta)

    @cached_property
    def _eta(self) -> Floats:
        return linear_predictor(self.model)

    @property
    def _thinned_rows(self) -> int:
        n, p = self.model.source.x.shape
        return n if self.model.source.fixed else min(n, max(2_000, 30 * p))

    def _refit_cost(self, rows: int) -> float:
        source = self.model.source
        p = source.x.shape[1]
        return (2e-4 + 5e-11 * rows * (p + 30) ** 2) * (1 + len(source.fixed))

    @property
    def _chain_cost(self) -> float:
        return self._refit_cost(self._thinned_rows) * len(self.players)

    @property
    def is_affordable(self) -> bool:
        return self.model.source.is_linear or FEWEST_ORDERINGS * self._chain_cost < MOST_COST

    @cached_property
    def deviances(self) -> Floats:
        """(2, n) each row's part in the mean deviance, with no term and with all."""
        source, fits = self.model.source, self.submodels
        return fits.shares * [source.family.deviance(source.y, e) for e in (fits.null, self._eta)]

    @cached_property
    def total(self) -> float:
        """The model's R^2, or the share of the deviance that it explains."""
        if self.model.source.is_linear:
            return max(float(1 - self.model.problem.spectrum.unexplained[0] / self.whole.whole), 0)
        return max(float(1 - self.deviances[1].sum() / self.deviances[0].sum()), 0)

    @cached_property
    def estimate(self) -> Estimate:
        own = self._of_squares() if self.model.source.is_linear else self._of_deviance()
        return own.summing_to(self.total)

    def _of_squares(self) -> Estimate:
        if self.exact_cost < EXACT_COST:
            return Estimate.exact(self.whole.exact())
        count = int(np.clip(BUDGET / self.ordering_cost, FEWEST_ORDERINGS, MOST_ORDERINGS))
        game, work = self.whole, len(self.whole.factor) ** 3
        gains = in_parallel(game.along, self.orderings(count), "Sharing out the fit", work)
        return Estimate.mean_of(np.array(gains))

    def _of_deviance(self) -> Estimate:
        """If not exact, the working problem's shares, corrected by refits along some orderings."""
        players, fits = self.players, self.submodels
        refits = max(2 * BUDGET / self._refit_cost(len(self._eta)), 8)
        if len(players) <= min(np.log2(refits), MOST_EXACT_TERMS):
            return Estimate.exact(fits.exact(players))
        count = int(np.clip(2 * BUDGET / self._chain_cost, FEWEST_ORDERINGS, MOST_ORDERINGS))
        rng, gains = np.random.default_rng([self.seed, 3]), np.empty((2, count, len(players)))
        for i, order in enumerate(self.orderings(count)):
            gains[:, i, order] = fits.thinned(self._thinned_rows, rng).gains(players[order])
        true, working = gains * reciprocal(gains.sum(axis=2, keepdims=True))
        rough, correction = self._of_squares().summing_to(1), Estimate.mean_of(true - working)
        errors = np.vstack([rough.errors, correction.errors])
        return Estimate(rough.shares + correction.shares, errors, count)
