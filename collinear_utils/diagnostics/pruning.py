"""Keeps terms in order of preference, while every VIF and correlation stays within its limit.

Each term is held as orthonormal columns. The correlation of two terms is then the root mean square
of their canonical correlations: |r| for two numbers, the correlation ratio for a number and a
factor, and Cramer's V for two factors. Adding a term lowers no VIF, so one pass is enough.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.inference.linearised import Linearised
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.decomposition import reciprocal
from collinear_utils.linalg.inflation import generalised_vifs
from collinear_utils.linalg.shapley import columns_of
from collinear_utils.linalg.subset import Subset
from collinear_utils.linalg.svd import svd
from collinear_utils.sample import Sample
from collinear_utils.terms import Terms

MOST_STAND_INS = 4
ENOUGH = 0.95  # of what all the kept terms explain of a dropped one
MOST_ROUNDS = 6
SLACK = 1 + 1e-9  # a value at its limit is within it, whatever the rounding


@dataclass(frozen=True)
class Limits:
    vif: float
    correlation: float


@dataclass(frozen=True)
class Choice:
    kept: Flags  # (terms,)
    vifs: Floats  # (terms,) adjusted, among the kept
    breaches: dict[int, tuple[str, int]]  # for each dropped term, which limit and at which term


@dataclass(frozen=True)
class Spans:
    z: Floats  # (p, m) orthonormal within a term, or zero beyond the term's rank
    u: Floats  # (m,) the response
    noise: Floats  # (p,)
    terms: Terms

    @classmethod
    def of(cls, model: Linearised, held: Flags) -> Self:
        """All the terms under this model's weights, once the `held` ones are regressed out."""
        problem = model.problem if model.columns is None else Blocks.of(model.sample).decompose()
        z, terms, noise = problem.z[0], problem.terms, problem.noise[0].copy()
        strata = z[held[terms.of_column]]
        z = z - np.linalg.lstsq(strata.T, z.T)[0].T @ strata
        for own in map(terms.columns, range(len(held))):
            _, singular, directions = svd(z[own])
            rank = int((singular > np.linalg.norm(noise[own])).sum())
            z[own] = 0.0
            z[own[:rank]] = directions[:rank]
            noise[own] = noise[own].max() / singular[:rank].min(initial=1)
        return cls(z, problem.u[0], noise, terms)

    def _correlations(self, term: int) -> Floats:
        """(terms,) with this one, and 0 for itself."""
        terms, own = self.terms, self.terms.columns(term)
        squares = np.add.reduceat(((self.z @ self.z[own].T) ** 2).sum(axis=1), terms.starts)
        squares[term] = 0.0
        return np.asarray(np.sqrt(squares / np.minimum(terms.widths, len(own))))

    def ranking(self, vifs: Floats, limits: Limits, rows: int | None) -> Ints:
        """First the terms that are within both limits among all, as they would otherwise go merely
        for nudging another's VIF. Then, given the `rows` of a response, by each term's adjusted
        R^2 alone; then by how little it has in common with the rest; then by name."""
        z, terms, tangled = self.z, self.terms, ~(vifs <= limits.vif * SLACK)
        for term in np.flatnonzero(~tangled).tolist():
            tangled[term] = self._correlations(term).max() > limits.correlation * SLACK
        overlap = np.add.reduceat(((z @ (z.T @ z)) * z).sum(axis=1), terms.starts) / terms.widths
        unexplained = np.zeros(len(overlap))
        if rows is not None and self.u.any():
            explained = np.add.reduceat((z @ self.u) ** 2, terms.starts) / (self.u @ self.u)
            free = rows - 1 - terms.widths
            unexplained = np.where(free > 0, (1 - explained) * rows / np.maximum(free, 1), np.inf)
        return np.lexsort((np.array(terms.names), overlap.round(7), unexplained.round(9), tangled))

    def _vifs(self, subset: Subset, kept: Flags) -> Floats:
        owner, vifs = self.terms.of_column[subset.chosen], np.zeros(len(kept))
        if len(owner):
            present = owner[np.flatnonzero(np.diff(owner, prepend=-1))]
            vifs[present] = generalised_vifs(self.z[subset.chosen], subset.solution()[1], owner)
        whole = np.bincount(owner, minlength=len(kept)) == self.terms.widths
        return np.where(kept & ~whole, np.inf, vifs ** (1 / self.terms.widths))

    def choose(self, order: Ints, forced: Flags, limits: Limits) -> Choice:
        """`forced` terms are kept. Those that they alone put over the VIF limit are let off it."""
        terms, subset = self.terms, Subset(self.z, self.u, self.noise)
        kept, breaches = forced.copy(), {}
        for column in columns_of(terms, np.flatnonzero(forced)):
            subset.add(column)
        vifs = self._vifs(subset, kept)
        bound = vifs <= limits.vif * SLACK
        for term in order[~forced[order]].tolist():
            correlations = self._correlations(term) * kept
            if correlations.max() > limits.correlation * SLACK:
                breaches[term] = ("correlation", int(correlations.argmax()))
                continue
            added = [column for column in terms.columns(term).tolist() if subset.add(column)]
            kept[term] = True
            trial = self._vifs(subset, kept)
            if (over := bound & (trial > limits.vif * SLACK)).any():
                breaches[term] = ("vif", term if over[term] else int((over * trial).argmax()))
                kept[term] = False
                for column in reversed(added):
                    subset.remove(column)
            else:
                vifs = trial
        return Choice(kept, vifs, breaches)

    def stand_ins(self, kept: Flags, dropped: Ints) -> list[tuple[list[int], float, float]]:
        """For each dropped term: the few kept ones that explain it best, chosen forwards; their
        R^2; and that of all the kept. A factor's R^2 is the mean over its contrasts."""
        columns = kept[self.terms.of_column]
        owner, span = self.terms.of_column[columns], _orthonormal(self.z[columns])
        coordinates, found = self.z @ span.T, []
        for term in dropped.tolist():
            target, pool = coordinates[self.terms.columns(term)], coordinates[columns]
            best, explained = float((target**2).sum()), 0.0
            chosen: list[int] = []
            while len(chosen) < MOST_STAND_INS and explained < ENOUGH * best - 1e-12:
                lengths = np.einsum("jk,jk->j", pool, pool)
                gains = ((pool @ target.T) ** 2).sum(axis=1) * reciprocal(lengths - 1e-14)
                chosen.append(int(np.bincount(owner, gains).argmax()))
                new = _orthonormal(pool[owner == chosen[-1]])
                explained += float(((target @ new.T) ** 2).sum())
                pool = pool - pool @ new.T @ new
            found.append((chosen, min(explained / len(target), 1), min(best / len(target), 1)))
        return found


def _orthonormal(columns: Floats) -> Floats:
    _, singular, directions = svd(columns)
    return np.asarray(directions[singular > 1e-9])


def settle(
    sample: Sample, spans: Spans, held: Flags, order: Ints, forced: Flags, limits: Limits
) -> tuple[Choice, Spans]:
    """Choose until the choice is the one that its own model's working weights give."""

    def under(kept: Flags) -> Spans:
        return Spans.of(Linearised.of(sample, (kept | held)[sample.terms.of_column]), held)

    def among(kept: Flags, spans: Spans) -> Choice:
        return spans.choose(order[kept[order]], forced, limits)

    choice = spans.choose(order, forced, limits)
    if sample.is_linear:
        return choice, spans
    for _ in range(MOST_ROUNDS):
        spans, before = under(choice.kept), choice
        choice = spans.choose(order, forced, limits)
        if (choice.kept == before.kept).all():
            return choice, spans
    # The choices go round in a circle: some term fits only while it is out. So terms leave until
    # the limits hold, and one returns only if they hold before and after the refit with it.
    kept, breaches = choice.kept, choice.breaches
    while (choice := among(kept, spans := under(kept))).breaches:
        kept, breaches = choice.kept, breaches | choice.breaches
    waiting = order[~kept[order]].tolist()
    while waiting:
        more = choice.kept | (np.arange(len(kept)) == waiting.pop(0))
        if among(more, spans).breaches:
            continue
        if not (trial := among(more, refitted := under(more))).breaches:
            choice, spans, waiting = trial, refitted, order[~more[order]].tolist()
    return replace(choice, breaches=breaches), spans
