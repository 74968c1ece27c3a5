"""Shapley shares: what each term takes off the squared error, averaged over all orders of entry.

In a triangular factor of [X, y], regressing on the leading term is free: its rows are dropped.
Leaving it out rotates those rows into the rest. No cross-product is formed, so no digits are lost.
"""

from dataclasses import dataclass
from math import sqrt
from typing import Self

import numpy as np
from scipy.linalg import lapack
from scipy.special import beta

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.linalg.compiled import kernel, step
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.terms import Terms


def ridge_of(problem: Decomposition) -> Floats:
    """(p,) midway, on a log scale, between rounding error and the weakest real direction. Set
    under the columns, it leaves real gains as they are, and gives a dependent column none."""
    return np.asarray(np.sqrt(problem.noise[0] * np.sqrt(problem.spectrum.smallest_eigenvalue[0])))


def columns_of(terms: Terms, order: Ints) -> Ints:
    """The columns of these terms, in their order."""
    widths = terms.widths[order]
    return np.repeat(terms.starts[order] - np.cumsum(widths) + widths, widths) + np.arange(
        widths.sum()
    )


def shapley(losses: Floats) -> Floats:
    """From the loss of every subset. An index's binary digits are 1 for the terms left out."""
    count = len(losses).bit_length() - 1
    absent = np.arange(1, count + 1)
    chances = np.append(0, beta(absent, count + 1 - absent))
    weights = chances[np.bitwise_count(np.arange(len(losses)))]
    shares = np.empty(count)
    for term in range(count):
        pairs, own = losses.reshape(2**term, 2, -1), weights.reshape(2**term, 2, -1)
        shares[term] = np.einsum("ij,ij", pairs[:, 1] - pairs[:, 0], own[:, 1])
    return np.maximum(shares, 0)


@dataclass(frozen=True)
class Game:
    factor: Floats  # (p + 1, p + 1) triangular, of the terms' columns and then the response
    terms: Terms

    @classmethod
    def of(cls, problem: Decomposition, ridge: Floats, held: Flags, players: Ints) -> Self:
        """Among the terms `players`, in that order, once the `held` terms are regressed out."""
        terms, first = problem.terms, int(problem.terms.widths[held].sum())
        order = columns_of(terms, np.append(np.flatnonzero(held), players))
        columns = np.block([[problem.z[0, order], np.diag(ridge[order])], [problem.u, 0 * order]])
        own = Terms(tuple(terms.names[term] for term in players), terms.widths[players])
        return cls(np.asarray(np.linalg.qr(columns.T, mode="r"))[first:, first:].copy(), own)

    @property
    def whole(self) -> float:
        """The error with no term."""
        return float(self.factor[:, -1] @ self.factor[:, -1])

    def exact(self) -> Floats:
        """(terms,) quickest with the widest terms first."""
        count, size = len(self.terms.names), len(self.factor)
        work, errors = np.zeros((count + 1, size, size)), np.empty(2**count)
        work[0] = self.factor
        _walk_subsets(work, np.append(self.terms.starts, size - 1), errors)
        return shapley(errors)

    def along(self, order: Ints) -> Floats:
        """(terms,) each term's mean gain over every place that it could take among the others in
        this order. That has the mean of its gain in a random order, and far less variance."""
        columns = np.append(columns_of(self.terms, order), -1)
        factor = np.asarray(np.linalg.qr(self.factor[:, columns], mode="r"))
        inverse = lapack.dtrtri(factor[:-1, :-1])[0]
        edges, gains = np.append(0, np.cumsum(self.terms.widths[order])), np.zeros(len(order))
        _try_places(np.ascontiguousarray(factor.T), np.ascontiguousarray(inverse), edges, gains)
        return np.asarray(gains[np.argsort(order)] / len(order))


@step
def _rotate_in(triangle: Floats, row: Floats, start: int) -> None:
    """Add a row to the part of a triangular factor from `start` on, by Givens rotations."""
    for j in range(start, len(triangle)):
        length = sqrt(triangle[j, j] ** 2 + row[j] ** 2)
        if length > 0:
            cosine, sine = triangle[j, j] / length, row[j] / length
            triangle[j, j] = length
            for k in range(j + 1, len(row)):
                above = triangle[j, k]
                triangle[j, k] = cosine * above + sine * row[k]
                row[k] = cosine * row[k] - sine * above


@kernel
def _walk_subsets(work: Floats, edges: Ints, errors: Floats) -> None:
    """Counting in binary, each subset leaves out one more term and takes in all those after it."""
    count, size = len(edges) - 1, work.shape[1]
    holder, row = np.zeros(count, np.int64), np.empty(size)  # which factor reaches each term
    errors[0] = work[0, -1, -1] ** 2
    for subset in range(1, len(errors)):
        term = count - 1
        while not subset >> (count - 1 - term) & 1:
            term -= 1
        source, target, rest = work[holder[term]], work[term + 1], edges[term + 1]
        for i in range(rest, size):
            for j in range(i, size):
                target[i, j] = source[i, j]
        for i in range(edges[term], rest):
            for j in range(rest, size):
                row[j] = source[i, j]
            _rotate_in(target, row, rest)
        for later in range(term + 1, count):
            holder[later] = term + 1
        errors[subset] = target[-1, -1] ** 2


@kernel
def _try_places(columns: Floats, inverse: Floats, edges: Ints, gains: Floats) -> None:
    """Entering earlier, a term gains the response's projection on its columns of the factor, from
    that place down. Entering later, it gains that on its rows of the inverse, up to that place."""
    count = len(gains)
    for term in range(count):
        first, width = edges[term], edges[term + 1] - edges[term]
        row = np.empty(width + 1)
        for source, stop, way in ((columns, -1, -1), (inverse, count, 1)):
            triangle = np.zeros((width, width + 1))
            for place in range(term, stop, way):
                for i in range(edges[place], edges[place + 1]):
                    for j in range(width):
                        row[j] = source[first + j, i]
                    row[width] = columns[-1, i]
                    _rotate_in(triangle, row, 0)
                if place != term or way < 0:  # its own place counts once
                    for j in range(width):
                        gains[term] += triangle[j, width] ** 2
