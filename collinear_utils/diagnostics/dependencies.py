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
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.inflation import identified_columns, inverse_root
from collinear_utils.linalg.subset import Subset

CHANCE = 0.01  # of any false link in a table
LEAST_PARTIAL_R2 = 0.2  # a partner must explain this share of what the others leave
LEAST_EXTRA_R2 = 0.6  # the same, for a column that one neighbour already explains
LEAST_R2 = 0.7  # of a dependency
STRONG_CORRELATION = 0.85  # two inflated columns this close are always linked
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

    def link(columns: Ints) -> None:
        joined = np.zeros(len(component), bool)
        joined[component[owner[columns]]] = True
        component[joined[component]] = joined.argmax()

    found: list[Dependency] = []
    rare = _rare_levels(problem)
    # One level's exact dependency makes a factor's VIF infinite. Its other levels have their own.
    own = np.where(identified_columns(problem), (inverse_root(problem) ** 2).sum(axis=1), np.inf)
    reach = np.where(np.isinf(vifs[owner]), own, vifs[owner])
    chance = _chance_correlation(problem)
    for column, correlation in zip(seeds.tolist(), _correlation_rows(z[seeds]), strict=True):
        strength = np.abs(correlation) * (owner[seeds] != owner[column])
        close = seeds[strength >= max(STRONG_CORRELATION, chance)]
        close = close[~rare[close] & ~rare[column]]
        link(np.append(close, column))
        if len(close) and len(z) > MANY_COLUMNS:  # among so many, the nearest neighbour will do
            dependency = _explain(problem, column, np.inf, seeds[[strength.argmax()]])
        else:
            dependency = _explain(problem, column, reach[column], np.arange(len(z)))
        if dependency and (dependency.unexplained == 0 or not rare[column]):
            found.append(dependency)
            needed = ~rare[dependency.partners] | (dependency.unexplained == 0)
            link(np.append(dependency.partners[needed | (not needed.any())], column))
    # Of equivalent equations, the one with no minus signs reads best: total = a + b.
    found.sort(key=lambda d: (d.unexplained, len(d.partners), (d.weights < 0).sum(), -d.column))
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


def _rare_levels(problem: Decomposition) -> Flags:
    """(p,) levels of a larger factor that have only a few of many rows. One odd row can make such a
    level look like anything, and would chain unrelated terms together."""
    share, terms = problem.mean[0, :-1], problem.terms
    indicator = np.isclose(problem.scale[0, :-1] ** 2, share * (1 - share))
    few = (share * problem.rows[0] < FEW_ROWS + 0.5) & (share < 0.01)
    return np.asarray(indicator & few & (terms.widths > 1)[terms.of_column])


def _correlation_rows(z: Floats) -> Iterator[Floats]:
    for start in range(0, len(z), 256):
        yield from z[start : start + 256] @ z.T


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


def _log_p(share_left: float, added: int, df: int) -> float:
    """Of the F test for `added` columns that leave this share of an error, on `df` degrees."""
    return log(max(betainc(df / 2, added / 2, min(share_left, 1.0)), 1e-300)) if df > 0 else 0.0


def _explain(problem: Decomposition, column: int, vif: float, pool: Ints) -> Dependency | None:
    z, owner, p = problem.z[0], problem.terms.of_column, problem.z.shape[1]
    pool = np.array(
        sorted({*pool.tolist(), *problem.terms.columns(owner[column]).tolist()} - {column}), int
    )
    subset = Subset(z[pool], z[column], problem.noise[0, pool])
    for sibling in np.flatnonzero(owner[pool] == owner[column]).tolist():
        subset.add(sibling)  # a factor's levels always predict each other; that is no finding
    own, start = len(subset.chosen), subset.error
    exact = float(problem.noise[0] @ problem.noise[0])
    if start <= exact:
        return None
    rows, level = int(problem.rows[0]) - 1, log(CHANCE / p**2)
    saturated = problem.residual_df[0] < 1
    truly_exact = np.isinf(vif) and not saturated

    explained_by_one = subset.gains().max() >= STRONG_CORRELATION**2 * start
    needed = LEAST_EXTRA_R2 if explained_by_one else LEAST_PARTIAL_R2

    idle = 0
    most = rows - 1 if truly_exact else min(own + MOST_PARTNERS, own + (rows - own + 1) // 2)
    while len(subset.chosen) < most and subset.error > exact:
        gains, before = subset.gains(), subset.error
        if not subset.add(int(gains.argmax())):
            break
        useful = _log_p(subset.error / before, 1, rows - len(subset.chosen)) < level
        idle = 0 if useful else idle + 1
        # Parts of a sum look weak until the last one enters, so go on while more can be explained.
        room = (rows - len(subset.chosen)) / max(int(problem.residual_df[0]), 1)
        if (idle > 3 and saturated) or (idle and subset.error < 1.1 * room * start / vif):
            break

    while len(subset.chosen) > own:
        losses, error = subset.losses()[own:], max(subset.error, exact)
        slot = int(losses.argmin())
        without = subset.error + losses[slot]
        small = error > (1 - needed) * without and without < (1 - LEAST_R2) * start
        if not small and _log_p(error / without, 1, rows - len(subset.chosen)) < level:
            break
        subset.remove(subset.chosen[own + slot])

    k = len(subset.chosen) - own
    if k == 0 or subset.error > (1 - LEAST_R2) * start:
        return None
    searched = log(p) + lgamma(p) - lgamma(k + 1) - lgamma(p - k)
    if _log_p(subset.error / start, k, rows - own - k) + searched > log(CHANCE):
        return None
    for sibling in subset.chosen[:own]:  # those that do no work would only clutter the equation
        if subset.losses()[subset.chosen.index(sibling)] <= max(subset.error / 20, exact):
            subset.remove(sibling)
    weights = subset.solution()[0]
    order = np.argsort(subset.chosen)
    unexplained = 0.0 if subset.error <= exact else subset.error
    return Dependency(int(column), pool[subset.chosen][order], weights[order], unexplained)
