"""Finds which columns are tangled with which.

Each inflated column is regressed on a few others, chosen forwards and pruned backwards. A partner
stays if it matters in size, and if it is significant allowing for the whole search; so neither a
large table's faint links nor a small table's chance ones create a group. Dependencies that share a
term form one group, which other terms join if they correlate strongly with a member.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import lgamma, log

import numpy as np
from scipy.special import betainc, betaincinv

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.diagnostics.search import (
    LEAST_R2,
    STRONG_CORRELATION,
    prune_backwards,
    search_forwards,
)
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.inflation import identified_columns, inverse_root
from collinear_utils.parallel import in_parallel

CHANCE = 0.01  # of any false link in a table
SATELLITE_CORRELATION = 0.7  # a column in no group joins the one that it is this close to
MOST_PARTNERS = 30
MANY_COLUMNS = 150
FEW_ROWS = 5


@dataclass(frozen=True)
class Dependency:
    """Standardised column `column` is about `weights` times the `partners`."""

    column: int
    partners: Ints
    weights: Floats
    unexplained: float  # 1 - R^2; zero if exact

    @property
    def columns(self) -> frozenset[int]:
        return frozenset([self.column, *self.partners.tolist()])


@dataclass(frozen=True)
class Tangle:
    terms: Ints
    dependencies: list[Dependency]  # tightest first; each brings in a new column


def find_tangles(problem: Decomposition, vifs: Floats, threshold: float) -> list[Tangle]:
    """`vifs` (terms,) are GVIF^(1/df). Groups come tightest first."""
    owner, z = problem.terms.of_column, problem.z[0]
    seeds = np.flatnonzero((vifs[owner] >= threshold) & z.any(axis=1))
    component = np.arange(len(vifs))

    def link(column: int, others: Ints) -> None:
        own, labels = component[owner[column]], component[owner[others]]
        if np.count_nonzero(labels != own):
            joined = np.zeros(len(component), bool)
            joined[labels] = joined[own] = True
            component[joined[component]] = joined.argmax()

    found: list[Dependency] = []
    rare = _rare_levels(problem)
    # One level's exact dependency makes a factor's VIF infinite. Its other levels have their own.
    own = np.where(identified_columns(problem), (inverse_root(problem) ** 2).sum(axis=1), np.inf)
    reach = np.where(np.isinf(vifs[owner]), own, vifs[owner])
    chance, search = _chance_correlation(problem), _Search(problem)
    every, searches = np.arange(len(z)), []
    for column, nearest, close in _neighbours(
        problem, seeds, rare, max(STRONG_CORRELATION, chance)
    ):
        link(column, close)
        if len(close) and len(z) > MANY_COLUMNS:  # among so many, the nearest neighbour will do
            searches.append((column, np.inf, nearest))
        else:
            searches.append((column, reach[column], every))
    # Only a factor's given levels make a search long enough to be worth a thread.
    work = z.size * (problem.terms.widths.max() - 1)
    dependencies = in_parallel(lambda own: search.explain(*own), searches, "Finding groups", work)
    for column, dependency in zip(seeds.tolist(), dependencies, strict=True):
        if dependency and (dependency.unexplained == 0 or not rare[column]):
            found.append(dependency)
            needed = ~rare[dependency.partners] | (dependency.unexplained == 0)
            link(column, dependency.partners[needed] if needed.any() else dependency.partners)
    found.sort(key=_reading_order)
    by_component: dict[int, list[Dependency]] = {}
    for dependency in found:
        by_component.setdefault(component[owner[dependency.column]], []).append(dependency)
    grouped = np.isin(component, list(by_component))[owner]
    if grouped.any():
        closeness = np.abs(z[~grouped] @ z[grouped].T) * ~rare[grouped]
        for column, row in zip(np.flatnonzero(~grouped).tolist(), closeness, strict=True):
            if row.max() >= max(SATELLITE_CORRELATION, chance):
                component[owner[column]] = component[owner[grouped][row.argmax()]]
    return [
        Tangle(np.flatnonzero(component == label), _covering(dependencies))
        for label, dependencies in by_component.items()
    ]


def _reading_order(d: Dependency) -> tuple[float, int, int, int]:
    """Tightest first, to six digits so that rounding error plays no part. Of equivalent equations,
    the one with no minus signs reads best: total = a + b."""
    return (
        float(f"{d.unexplained:.5e}"),
        len(d.partners),
        int(np.count_nonzero(d.weights < 0)),
        -d.column,
    )


def _rare_levels(problem: Decomposition) -> Flags:
    """(p,) levels of a larger factor that have only a few of many rows. One odd row can make such a
    level look like anything, and would chain unrelated terms together."""
    share, terms = problem.mean[0, :-1], problem.terms
    indicator = np.isclose(problem.scale[0, :-1] ** 2, share * (1 - share))
    few = (share * problem.rows[0] < FEW_ROWS + 0.5) & (share < 0.01)
    return np.asarray(indicator & few & (terms.widths > 1)[terms.of_column])


def _neighbours(
    problem: Decomposition, seeds: Ints, rare: Flags, least: float
) -> Iterator[tuple[int, Ints, Ints]]:
    """Each seed, with the nearest one of another term, and all that correlate at least so much."""
    z, owner = problem.z[0, seeds], problem.terms.of_column[seeds]
    for start in range(0, len(z), 256):
        own = slice(start, start + 256)
        strength = np.abs(z[own] @ z.T) * (owner[own, None] != owner)
        close = (strength >= least) & ~rare[seeds] & ~rare[seeds[own], None]
        nearest = seeds[strength.argmax(axis=1), None]
        yield from zip(seeds[own].tolist(), nearest, (seeds[row] for row in close), strict=True)


def _covering(dependencies: list[Dependency]) -> list[Dependency]:
    covered: set[int] = set()
    chosen = []
    for dependency in dependencies:
        if not dependency.columns <= covered:
            chosen.append(dependency)
            covered |= dependency.columns
    return chosen


def _chance_correlation(problem: Decomposition) -> float:
    """The size that the largest of all pairwise correlations passes only with CHANCE."""
    pairs = problem.z.shape[1] ** 2 / 2
    return float(np.sqrt(1 - betaincinv((problem.rows[0] - 2) / 2, 0.5, CHANCE / pairs)))


class _Search:
    """What the searches for one table's dependencies have in common."""

    def __init__(self, problem: Decomposition) -> None:
        self.z, noise, self.terms = problem.z[0], problem.noise[0], problem.terms
        self.rows, self.exact = int(problem.rows[0]) - 1, float(noise @ noise)
        residual_df = int(problem.residual_df[0])
        self.saturated = residual_df < 1
        # By the number of columns chosen: the share of an error at which the last is significant,
        # and how many times the least error of all is near enough to it.
        df = self.rows - np.arange(min(self.rows, len(self.z)) + 1)
        self.critical = np.nan_to_num(betaincinv(df / 2, 0.5, CHANCE / len(self.z) ** 2))
        self.room = 1.1 * df / max(residual_df, 1)
        # By the number of columns given, how many there may be in all.
        own = np.arange(min(problem.z.shape[1:]) + 1)
        self.most = np.minimum(
            own + np.minimum(MOST_PARTNERS, (self.rows - own + 1) // 2), len(df) - 1
        )
        self.most_if_exact = np.full(len(own), min(self.rows - 1, len(df) - 1))

    def explain(self, column: int, vif: float, pool: Ints) -> Dependency | None:
        """By columns of the pool. A factor's levels always predict each other, which is no finding,
        so the others of its own are given."""
        owner = self.terms.of_column
        siblings = self.terms.columns(owner[column])
        given, pool = siblings[siblings != column], pool[owner[pool] != owner[column]]
        most = self.most_if_exact if vif == np.inf and not self.saturated else self.most
        limits = self.exact, self.critical
        chosen, own, start, needed = search_forwards(
            self.z,
            column,
            pool,
            given,
            *limits,
            self.room / vif,
            most,
            3 if self.saturated else self.rows,
        )
        if len(chosen) == own:
            return None
        partners, weights, error, added, with_given = prune_backwards(
            self.z, column, chosen, own, start, needed, *limits
        )
        if not added or not self._is_finding(with_given / start, own, added):
            return None
        order = partners.argsort()
        return Dependency(column, partners[order], weights[order], error * (error > self.exact))

    def _is_finding(self, share_left: float, own: int, added: int) -> bool:
        """Large, and significant by an F test that allows for every such set of columns."""
        p, df = len(self.z), self.rows - own - added
        if share_left > 1 - LEAST_R2 or df < 1:
            return False
        searched = log(p) + lgamma(p) - lgamma(added + 1) - lgamma(p - added)
        return log(max(betainc(df / 2, added / 2, share_left), 1e-300)) + searched <= log(CHANCE)
