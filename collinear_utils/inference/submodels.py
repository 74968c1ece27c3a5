"""Logistic and Poisson fits to subsets of a model's terms.

With a canonical link, a subset's fit to the whole model's means is its fit to the response, and the
two deviances differ by a constant. Those means have no noise and never separate, so a few thousand
rows of a long table tell how its subsets compare.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.estimators.likelihood.newton import Rows
from collinear_utils.estimators.likelihood.sets import Curvature
from collinear_utils.inference.linearised import Linearised
from collinear_utils.linalg.basis import Scores, in_basis
from collinear_utils.linalg.shapley import columns_of, ridge_of, shapley

MOST_STEPS = 100
SETTLED = 3e-3  # the root mean square of the last step; the deviance is off by its fourth power
SETTLED_WITH_EFFECTS = 1e-4  # which converge only linearly


def linear_predictor(model: Linearised) -> Floats:
    source, mean = model.source, model.problem.mean[0]
    slopes = model.problem.spectrum.least_squares[0] * model.problem.inverse_scale[0]
    eta = (source.x - mean[:-1]) @ slopes + mean[-1] + source.row_offsets
    for levels, effects in zip(source.fixed, model.effects, strict=True):
        eta += (effects @ np.append(-slopes, 1))[levels]
    return np.asarray(eta)


@dataclass(frozen=True)
class Submodels:
    model: Linearised  # all the columns, weighted as in the fit to the held terms alone
    held: Flags  # (terms,) those in every subset
    rows: Rows  # whose response is the whole model's means
    shares: Floats  # (n,) the rows' weights, which sum to about 1

    @classmethod
    def of(cls, model: Linearised, held: Flags, eta: Floats) -> Self:
        """`eta` is the whole model's linear predictor."""
        source, scores = model.source, Scores(model.sample, model.problem).whole
        rows = Rows(source.family, scores, source.family.mean(eta), None)
        return cls(model, held, rows, source.row_weights / len(eta))

    def _basis(self, order: Ints) -> tuple[Rows, Ints]:
        """Rows on orthonormal columns for the held terms and then these, and where each ends."""
        problem, terms = self.model.problem, self.model.problem.terms
        entering = np.append(np.flatnonzero(self.held), order)
        columns = columns_of(terms, entering)
        real = in_basis(problem, problem.spectrum.singular[0])[:, columns]
        basis = np.linalg.qr(np.vstack([real, np.diag(ridge_of(problem)[columns])]))[0][: len(real)]
        new = np.append(True, (basis**2).sum(axis=0) > 0.5)
        basis = np.column_stack([np.eye(len(real), 1), basis])[:, new]
        ends = np.cumsum(new)[np.append(0, np.cumsum(terms.widths[entering]))]
        return replace(self.rows, scores=self.rows.scores @ basis), ends[self.held.sum() :]

    def _refit(self, rows: Rows, eta: Floats) -> Floats:
        """The best linear predictor within reach of `eta`, by Newton's method."""
        here, shares = np.zeros((1, rows.scores.shape[1])), self.shares[None]
        for _ in range(MOST_STEPS):
            rows = replace(rows, offset=eta)
            hessian = rows.hessians(here, shares)[0]
            hessian += 1e-12 * np.trace(hessian) * np.eye(len(hessian))
            step = np.linalg.solve(hessian, rows.gradients(here, shares)[0])[None]
            moved = rows.eta(step * rows.safe_lengths(here, step, shares))[0]
            for levels in self.model.source.fixed:  # a Poisson effect has a closed form
                totals = [np.bincount(levels, self.shares * y) for y in (rows.y, np.exp(moved))]
                moved += np.log(totals[0] / totals[1])[levels]
            eta, change = moved, self.shares @ (moved - eta) ** 2
            if change < (SETTLED_WITH_EFFECTS if self.model.source.fixed else SETTLED) ** 2:
                break
        return eta

    def _loss(self, eta: Floats) -> float:
        """The mean deviance, but for a constant."""
        return float(2 * self.shares @ (self.rows.family.cumulant(eta) - self.rows.y * eta))

    @cached_property
    def null(self) -> Floats:
        """(n,) the linear predictor with only the held terms and any fixed effects."""
        offsets = self.model.source.row_offsets
        start = offsets + self.rows.family.level(self.rows.y, offsets, self.shares)
        return self._refit(self._basis(np.zeros(0, np.int64))[0], start)

    def exact(self, players: Ints) -> Floats:
        """(players,) Shapley shares of the mean deviance, from a fit to every subset."""
        losses: list[float] = []

        def visit(chosen: list[int], eta: Floats, depth: int) -> None:
            if depth == len(players):
                losses.append(self._loss(eta))
                return
            more = [*chosen, players[depth]]
            visit(more, self._refit(self._basis(np.array(more))[0], eta), depth + 1)
            visit(chosen, eta, depth + 1)

        visit([], self.null, 0)
        return shapley(np.array(losses))

    def gains(self, order: Ints) -> tuple[Floats, Floats]:
        """What each term takes off the mean deviance as they enter in this order, and what it
        takes off the squared error of the working problem."""
        rows, ends = self._basis(order)
        eta, losses = self.null, []
        for end in ends:
            eta = self._refit(replace(rows, scores=rows.scores[:, :end]), eta)
            losses.append(self._loss(eta))
        at_null = np.zeros((1, ends[-1])), self.shares[None]
        rows = replace(rows, offset=self.null)
        steps = Curvature.of(rows.hessians(*at_null)).target(at_null[0], rows.gradients(*at_null))
        return -np.diff(losses), np.diff(np.cumsum(steps**2)[ends - 1])

    @cached_property
    def _chances(self) -> Floats:
        """By leverage and by variance, so that rare levels and rare events are drawn."""
        scores, variance = self.rows.scores, self.shares * self.rows.family.variance(self.rows.y)
        leverage = self.model.sample.row_weights * np.einsum("ik,ik->i", scores, scores)
        return np.asarray((variance / variance.sum() + leverage / leverage.sum()) / 2)

    def thinned(self, size: int, rng: np.random.Generator) -> Self:
        """On so many rows, weighted to stand for all."""
        if size >= len(self.shares):
            return self
        drawn, rows = rng.choice(len(self.shares), size, p=self._chances), self.rows
        own = replace(rows, scores=rows.scores[drawn], y=rows.y[drawn])
        fewer = replace(self, rows=own, shares=self.shares[drawn] / self._chances[drawn] / size)
        vars(fewer)["null"] = self.null[drawn]  # a start from which to refit it
        return fewer
