"""Drop the most inflated term until every VIF is under a threshold, then fit least squares."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from collinear_utils.arrays import Flags, Floats
from collinear_utils.errors import check_number
from collinear_utils.estimators.base import Estimator, Grid
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.inflation import generalised_vifs
from collinear_utils.linalg.subset import Subset


@dataclass(frozen=True, kw_only=True)
class DropVif(Estimator):
    """A factor is judged on GVIF^(1/df). Of terms with equal VIFs, infinite ones included, the one
    less correlated with the response goes, so that column order plays no part."""

    label = "Dropping by VIF"
    linear_only = False
    selects = True
    threshold: float = 10.0
    keep: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_number("threshold", self.threshold, 1)

    def path(self, problems: Decomposition, grid: Grid) -> Floats:
        kept = problems.terms.mask(self.keep)
        slopes = np.zeros((*problems.z.shape[:2], 1))
        for i in range(len(problems)):
            subset = Subset(problems.z[i], problems.u[i], problems.noise[i])
            for column in self._survivors(problems, i, kept):
                subset.add(column)
            slopes[i, subset.chosen, 0] = subset.solution()[0]
        return slopes

    def _survivors(self, problems: Decomposition, i: int, kept: Flags) -> list[int]:
        terms, z = problems.terms, problems.z[i]
        relevance = np.maximum.reduceat(np.abs(problems.covariance_with_response[i]), terms.starts)
        subset = Subset(z, problems.u[i], problems.noise[i])
        varying = z.any(axis=1)
        for term in np.lexsort((-relevance, ~kept)):
            added = {j: subset.add(j) for j in terms.columns(term) if varying[j]}
            if not all(added.values()) and not kept[term]:
                for column in filter(added.get, reversed(added)):
                    subset.remove(column)
        columns, root = subset.chosen, subset.solution()[1].copy()
        while len(columns):
            owner = terms.of_column[columns]
            present = owner[np.flatnonzero(np.diff(owner, prepend=-1))]
            vifs = generalised_vifs(z[columns], root, owner) ** (1 / np.bincount(owner)[present])
            vifs[kept[present]] = 0.0
            if vifs.max() <= self.threshold:
                break
            leaving = owner == present[vifs >= vifs.max() * (1 - 1e-9)][-1]
            # Projecting out the leaving rows gives the root of the smaller inverse.
            basis = np.linalg.qr(root[leaving].T)[0]
            columns, root = columns[~leaving], root[~leaving]
            root -= root @ basis @ basis.T
        return list(columns)
