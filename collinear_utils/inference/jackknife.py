"""The jackknife covariance, without refitting: HC3 for single rows, and CR3 for clusters.

For orthonormal columns Q, a row's leverage is h = |q|^2, and deleting it moves Q'y by q e/(1 - h).
A cluster's rows are first rotated to be orthogonal to each other, after which the same formula
holds, and their moves add up.

Under equal spread the estimate runs high by a known factor, and varies like a chi-square whose
degrees of freedom are known too. Intervals allow for both, as in Hansen's "Jackknife Standard
Errors for Clustered Regression"; joint tests match the same moments to Hotelling's T^2.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.linalg.basis import Basis, Scores
from collinear_utils.linalg.cluster_moves import cluster_moves
from collinear_utils.linalg.decomposition import reciprocal
from collinear_utils.parallel import over_rows

# A row of leverage one is fitted exactly, so nothing shows how noisy it is. It is taken to be
# typical; a contrast that owes it more than this share of its variance gets no error at all.
FULL_LEVERAGE = 1 - 1e-6
MOST_UNSEEN = 0.2
NEGLIGIBLE = 1e-4  # the share past which a single slope or a joint test is said to rest on it
FAR = 3  # times the mean leverage
MOST_FEARED = 3  # times the usual variance
EXACT_WORK = 1e9  # past this many operations, a lower bound stands in for the degrees of freedom
# Where no cluster has this leverage, there are at least 250 degrees of freedom. A bound on them
# then widens an interval by under half a percent.
LIGHT = 0.004
MOST_ABSORBED = 0.9  # a row alone in its level has no residual, and no pull on the slopes
CHUNK_CELLS = 8_000_000


@dataclass(frozen=True)
class Margins:
    """For each of q contrasts; NaN where the data cannot tell."""

    variance: Floats
    debiased: Floats  # the variance that intervals use
    df: Floats
    unseen: Floats  # the share of the variance that is owed to rows of full leverage


@dataclass(frozen=True)
class Jackknife:
    rows: Floats  # (N, K) rotated rows of Q, cluster by cluster
    starts: Ints | None  # of each cluster, or None if each row is one
    leverage: Floats  # (N,) zero for an unseen row
    stretch: Floats  # (N,) 1 / sqrt(1 - h), and zero for an unseen row
    unseen: Floats  # (rows of full leverage, K)
    estimate: Floats  # (K, K) the covariance of Q'y
    expected: Floats  # (K, K) its mean, if the truth is the identity
    transform: Floats  # (K, k) takes the caller's contrasts to contrasts of Q'y
    heaviest: float  # the largest leverage of a cluster

    @classmethod
    def of(
        cls,
        columns: Floats,
        residuals: Floats,
        clusters: Ints | None,
        transform: Floats,
        absorbed: Floats | None = None,
    ) -> Self:
        """`absorbed` (n,) is each row's leverage on fixed effects that reach past its cluster."""
        rows, starts = columns, None
        leverage = np.einsum("ik,ik->i", rows, rows)
        heaviest = float((leverage if clusters is None else np.bincount(clusters, leverage)).max())
        if clusters is not None and absorbed is not None:
            absorbed = np.bincount(clusters, absorbed) / np.maximum(np.bincount(clusters), 1)
        if clusters is not None and heaviest < LIGHT:
            spare = np.ones(clusters.max() + 1)
            spare -= 0 if absorbed is None else np.minimum(absorbed, MOST_ABSORBED)
            moves = cluster_moves(columns, residuals, clusters, spare, heaviest)
            # So light, the clusters inflate the estimate only through their fixed effects.
            expected = np.eye(rows.shape[1]) * (leverage @ (1 / spare)[clusters] / leverage.sum())
            return cls._light(moves.T @ moves, expected, transform, heaviest)
        if clusters is not None:
            rows, residuals, starts, owners = _rotated(columns, residuals, clusters)
            leverage = np.einsum("ik,ik->i", rows, rows)
            absorbed = None if absorbed is None else absorbed[owners]
        if absorbed is not None:
            leverage += np.minimum(absorbed, MOST_ABSORBED * (1 - leverage))
        seen = leverage < FULL_LEVERAGE
        unseen, leverage = rows[~seen], leverage * seen
        stretch = seen / np.sqrt(1 - leverage)
        residuals = residuals * stretch
        if starts is None:
            (spread,) = _grams(rows, residuals * stretch)
        else:
            moves = _by_cluster(rows * (residuals * stretch)[:, None], starts)
            spread = moves.T @ moves
        typical = leverage @ residuals**2 / max(leverage.sum(), 1e-300)
        estimate = spread + typical * unseen.T @ unseen
        expected = _grams(rows, stretch)[0] + unseen.T @ unseen
        return cls(rows, starts, leverage, stretch, unseen, estimate, expected, transform, heaviest)

    @classmethod
    def of_light_rows(cls, basis: Basis, transform: Floats) -> Self:
        """For independent rows that are all `LIGHT`, which need never be held at once."""
        spare = 1 - basis.leverage
        estimate, expected = _grams(basis.scores, basis.residuals / spare, spare**-0.5)
        return cls._light(estimate, expected, transform, float(basis.leverage.max()))

    @classmethod
    def _light(cls, estimate: Floats, expected: Floats, transform: Floats, heaviest: float) -> Self:
        none = estimate[:0]
        return cls(
            none, None, none[:, 0], none[:, 0], none, estimate, expected, transform, heaviest
        )

    def _own(self, contrasts: Floats) -> Floats:
        return self.transform[:, : len(contrasts)] @ contrasts

    def matrix(self, contrasts: Floats, *, debiased: bool = False) -> Floats:
        own = self._own(contrasts)
        if debiased:
            axes, triangle = np.linalg.qr(own)
            own = axes @ _inverse_root(axes.T @ self.expected @ axes) @ triangle
        return np.asarray(own.T @ self.estimate @ own)

    def exposure(self, contrasts: Floats) -> Floats:
        """(q,) the mean of their estimated variances, if each row's is one."""
        own = self._own(contrasts)
        return np.asarray((own * (self.expected @ own)).sum(axis=0))

    def margins(self, contrasts: Floats) -> Margins:
        own = self._own(contrasts)
        size, df = (own**2).sum(axis=0), np.full(own.shape[1], np.nan)
        unseen = ((self.unseen @ own) ** 2).sum(axis=0) * reciprocal(size)
        bias = self.exposure(contrasts) * reciprocal(size)
        # A cluster's unseen part may be far noisier than what is seen of it.
        most = MOST_UNSEEN if self.starts is None else MOST_UNSEEN / 10
        able = np.flatnonzero((unseen < most) & (bias > unseen + 1e-12))
        unit = own[:, able] / np.sqrt((bias - unseen)[able] * size[able])
        df[able] = 1 / self.heaviest if self.heaviest < LIGHT else self._each_df(unit)
        variance = np.where(np.isnan(df), np.nan, np.abs((own * (self.estimate @ own)).sum(axis=0)))
        return Margins(variance, variance * reciprocal(bias), df, unseen)

    def _each_df(self, contrasts: Floats) -> list[float]:
        chunks = np.array_split(contrasts.T, 1 + contrasts.shape[1] * len(self.rows) // CHUNK_CELLS)
        return [self._df(each[:, None], 1) for chunk in chunks for each in chunk @ self.rows.T]

    def joint(self, contrasts: Floats) -> tuple[Floats, float]:
        axes, triangle = np.linalg.qr(self._own(contrasts))
        unseen = self.unseen @ axes
        shares, directions = np.linalg.eigh(unseen.T @ unseen)
        seen = directions[:, shares < NEGLIGIBLE]
        tested, own = contrasts @ np.linalg.solve(triangle, seen), axes @ seen
        if (q := seen.shape[1]) == 0:
            return tested, np.nan
        if self.heaviest < LIGHT:
            return tested, (q + 1) / (2 * self.heaviest)
        own = own @ _inverse_root(own.T @ (self.expected - self.unseen.T @ self.unseen) @ own)
        if self.starts is None and not self._is_small(q):  # only each row's length matters
            rows = self.rows
            lengths = over_rows(lambda at: np.linalg.norm(rows[at] @ own, axis=1), rows.shape)
            return tested, self._df(np.concatenate(lengths)[:, None], q)
        return tested, self._df(self.rows @ own, q)

    def _is_small(self, q: int) -> bool:
        n, k = self.rows.shape
        return max(n, 200) * k**2 * max(k, q**2) <= EXACT_WORK

    def _df(self, weights: Floats, q: int) -> float:
        """For q contrasts whose estimates' mean is the identity; `weights` are those on `rows`.

        The estimate is a quadratic form in the errors. Its variance sums over pairs of clusters:
        each with itself (`within`), and those that fitting has tied to each other (`between`).
        """
        starts, weights = self.starts, weights * self.stretch[:, None]
        squares = np.einsum("iq,iq->i", weights, weights)
        share = _by_cluster(squares, starts)
        within = 2 * share**2
        if starts is not None and q > 1:
            products = (_by_cluster(weights * column[:, None], starts) for column in weights.T)
            within = share**2 + sum((each**2).sum(axis=1) for each in products)
        if self._is_small(q):
            ties = (weights * self.stretch[:, None])[:, :, None] * self.rows[:, None]
            between = _between(_by_cluster(ties, starts))
        else:  # exact for a level's own rows, and otherwise a little too large
            reach = _by_cluster(squares / (1 - self.leverage), starts)
            reach = np.minimum(reach, 2 * np.partition(reach, -2)[-2])
            between = (
                within * reciprocal(share**2) * reach @ _by_cluster(squares * self.leverage, starts)
            )
        df = q * (q + 1) / (within.sum() + between)
        if starts is None:
            noisy = share * self._feared_variance
            df *= min((noisy.sum() / share.sum()) ** 2 * (share @ share) / (noisy @ noisy), 1)
        return float(max(df, 1.0))

    @cached_property
    def _feared_variance(self) -> Floats:
        """(N,) far rows are often noisy too. A few then decide the error, and mask each other."""
        return np.clip(
            self.leverage / (FAR * self.leverage[self.leverage > 0].mean()), 1, MOST_FEARED
        )


def _grams(rows: Floats | Scores, *factors: Floats) -> Floats:
    """One for each set of factors, of the rows times those."""

    def grams(at: slice) -> Floats:
        own = rows[at]
        return np.array([chunk.T @ chunk for chunk in (own * each[at, None] for each in factors)])

    # So many rows at a time that their results take far less room than they do.
    return np.asarray(sum(over_rows(grams, rows.shape, least=40 * rows.shape[1])))


def _inverse_root(matrix: Floats) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return np.asarray(vectors / np.sqrt(values) @ vectors.T)


def _by_cluster(values: Floats, starts: Ints | None) -> Floats:
    return values if starts is None else np.add.reduceat(values, starts, axis=0)


def _between(ties: Floats) -> float:
    """The sum of tr(P)^2 + tr(PP) over pairs of different clusters, where P = ties[g] ties[h]'."""
    clusters, q, k = ties.shape
    flat = ties.reshape(clusters, q * k)
    pairs, own = (flat.T @ flat).reshape(q, k, q, k), ties @ ties.mT
    every = np.vdot(pairs, pairs) + np.einsum("satb,sbta->", pairs, pairs)
    return float(every - np.vdot(own, own) - (np.trace(own, axis1=1, axis2=2) ** 2).sum())


def _rotated(
    columns: Floats, residuals: Floats, clusters: Ints
) -> tuple[Floats, Floats, Ints, Ints]:
    """Each cluster as at most K orthogonal rows: those, their residuals, where each cluster starts,
    and each row's cluster."""
    sizes, k = np.bincount(clusters), columns.shape[1]
    order, ends = np.argsort(clusters, kind="stable"), np.cumsum(sizes)
    rows, errors, owners = [], [], []
    for size in np.unique(sizes[sizes > 0]).tolist():  # clusters of one size make one stack
        members = order[ends[sizes == size, None] - 1 - np.arange(size)]
        q, e = columns[members], residuals[members, None]
        if size <= k:
            turn = np.linalg.eigh(q @ q.mT)[1].mT
            q, e = turn @ q, turn @ e
        else:
            squares, turn = np.linalg.eigh(q.mT @ q)
            lengths = np.sqrt(np.where(squares > 1e-14, squares, 0))[..., None]
            q, e = lengths * turn.mT, reciprocal(lengths) * (turn.mT @ (q.mT @ e))
        rows.append(q.reshape(-1, k))
        errors.append(e.ravel())
        owners.append(np.flatnonzero(sizes == size).repeat(min(size, k)))
    owner = np.concatenate(owners)
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    return np.concatenate(rows), np.concatenate(errors), starts, owner
