"""A table's rows, read once and kept as one small factor per block.

A block's factor F satisfies F'F = A'WA for its rows A of `[1, X, y]` and their weights W. Factors
merge into that of any training set and give any model's squared error, so later work costs nothing
in n.
"""

from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import pairwise
from math import sqrt
from typing import Self

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.linalg import householder
from collinear_utils.linalg.compiled import copy_scaled, kernel
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.parallel import in_parallel, thread_count
from collinear_utils.sample import Sample
from collinear_utils.terms import Terms

LONG_READ = 5e7  # operations, from which the blocks are shared out among threads
MOST_REMEMBERED = 4  # ways to cut one table, each at most a tenth of its size
SCORED_ROWS = 128  # at a time


@dataclass(frozen=True)
class Blocks:
    """The blocks of a stack of equally shaped tables."""

    columns: Floats  # (tables, p + 2, kept rows): every block's factor, side by side
    starts: Ints  # (blocks + 1,) where each block begins
    sizes: Ints  # (blocks,) how many rows each stands for
    masses: Floats  # (blocks,) and their total weight
    shift: Floats  # (p + 1,) subtracted from [X, y] first, so that offsets cost no digits
    terms: Terms
    blur: Floats | float = 0.0
    free_share: float = 1.0  # of the rows, once fixed effects have had their degrees of freedom

    @classmethod
    def read(
        cls,
        x: Floats,
        y: Floats,
        terms: Terms,
        labels: Ints | None = None,
        *,
        weights: Floats | None = None,
        keep_rows: bool = False,
    ) -> Self:
        """Read `x` (tables, n, p) and `y` (tables, n); `labels` (n,) gives each row's block."""
        tables, n, p = x.shape
        labels = np.zeros(n, np.int64) if labels is None else labels
        sizes = np.bincount(labels)
        starts = np.concatenate([[0], np.cumsum(sizes if keep_rows else np.minimum(sizes, p + 2))])
        spread = slice(None, None, max(1, n // 1000))
        typical = np.average(y[0, spread], weights=None if weights is None else weights[spread])
        shift = np.append(x[0, spread].mean(axis=0), typical)
        columns = np.zeros((tables, p + 2, starts[-1]))
        roots = np.empty(0) if weights is None else np.sqrt(weights)
        rows = _any_layout(x), _any_layout(y), roots, shift, labels

        def fill(span: tuple[int, int]) -> None:
            own = slice(*span)
            householder.compress(*rows, own.start, sizes[own], starts[own.start :], columns)

        if n * p**2 < LONG_READ or len(sizes) == 1:
            fill((0, len(sizes)))
        else:
            edges = np.unique(np.linspace(0, len(sizes), thread_count() + 1, dtype=int)).tolist()
            in_parallel(fill, list(pairwise(edges)), "Reading rows", n * p**2)
        masses = sizes.astype(float) if weights is None else np.bincount(labels, weights)
        return cls(columns, starts, sizes, np.asarray(masses, float), shift, terms)

    @classmethod
    def of(cls, sample: Sample, labels: Ints | None = None, *, keep_rows: bool = False) -> Self:
        if labels is None or keep_rows or len(labels) < 10 * (labels.max() + 1) * sample.x.shape[1]:
            return cls._of(sample, labels, keep_rows)
        key = sha256(labels.tobytes()).digest()
        blocks: Self = sample.blocks_read.get(key) or cls._of(sample, labels, keep_rows)
        if len(sample.blocks_read) < MOST_REMEMBERED:
            sample.blocks_read[key] = blocks
        return blocks

    @classmethod
    def _of(cls, sample: Sample, labels: Ints | None, keep_rows: bool) -> Self:
        x, y = sample.x[None], sample.y[None]
        blocks = cls.read(x, y, sample.terms, labels, weights=sample.weights, keep_rows=keep_rows)
        if not sample.spent_df:
            return blocks
        return replace(blocks, blur=sample.blur, free_share=1 - sample.spent_df / len(sample.y))

    def decompose(self, counts: Ints | None = None) -> Decomposition:
        """One problem per table and set, table-major; set s has block g `counts[s, g]` times."""
        counts = np.ones((1, len(self.sizes)), np.int64) if counts is None else counts
        tables, width, kept = self.columns.shape
        triangular = kept > width
        if triangular:
            roots: Floats = np.empty((tables, len(counts), width, width))
            householder.merge(self.columns, self.starts, counts, roots)
        else:  # with so few rows, the rows themselves are the smaller factor
            weights = np.sqrt(np.repeat(counts, np.diff(self.starts), axis=1))
            roots = self.columns[:, None] * weights[:, None, :]
            triangular = bool(self.sizes.sum() > kept)  # unless they are one block's factor
        rows = np.tile(np.rint(counts @ self.sizes * self.free_share).astype(np.int64), tables)
        roots = roots.reshape(len(rows), width, -1)
        return Decomposition.from_roots(
            roots, rows, self.shift, self.terms, self.blur, triangular=triangular
        )

    def squared_errors(self, counts: Ints, trained: Decomposition, paths: Floats) -> Floats:
        """(tables, sets, grid) error sums, over the blocks in `counts`, of each problem's path."""
        out = np.zeros((len(self.columns), len(counts), paths.shape[2]))
        paths = np.ascontiguousarray(paths)
        _score(self.columns, self.starts, counts, trained.offset, trained.inverse_scale, paths, out)
        return out

    def batch_size(self) -> int:
        """How many sets to decompose at a time, to keep memory bounded."""
        tables, width, kept = self.columns.shape
        return max(1, 8_000_000 // (tables * width * max(min(width, kept), 100)))


def _any_layout(array: Floats) -> Floats:
    """A view with a dummy last axis: never contiguous, so one compilation serves every layout."""
    return np.broadcast_to(array[..., None], (*array.shape, 2))


@kernel
def _score(
    columns: Floats,
    starts: Ints,
    counts: Ints,
    offset: Floats,
    inverse_scale: Floats,
    paths: Floats,
    out: Floats,
) -> None:
    sets, blocks = counts.shape
    _, p, grid = paths.shape
    centred, residual = np.empty((SCORED_ROWS, p + 1)), np.empty((SCORED_ROWS, grid))
    slopes = np.full((p + 1, grid), -1.0)  # the last row subtracts the response
    for problem in range(len(paths)):
        table, s = problem // sets, problem % sets
        data, total, used = columns[table], out[table, s], 0
        for j in range(p):
            copy_scaled(slopes[j], inverse_scale[problem, j], paths[problem, j], grid)
        for block in range(blocks):
            weight = sqrt(counts[s, block])
            for row in range(starts[block], starts[block + 1] if weight else 0):
                for j in range(p + 1):
                    centred[used, j] = (
                        data[j + 1, row] - data[0, row] * offset[problem, j]
                    ) * weight
                used += 1
                if used == SCORED_ROWS:
                    _add_squares(total, centred, slopes, residual)
                    used = 0
        _add_squares(total, centred[:used], slopes, residual[:used])


@kernel
def _add_squares(total: Floats, left: Floats, right: Floats, product: Floats) -> None:
    np.dot(left, right, product)
    for row in product:
        for t in range(len(total)):
            total[t] += row[t] ** 2
