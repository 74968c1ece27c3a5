"""The compiled subset updates, against fresh least squares."""

import numpy as np
import pandas as pd
import pytest

import collinear_utils as cu
from collinear_utils.linalg.subset import Subset

WIDTHS = np.array([1, 3, 1, 2, 1, 4])
OWNER = np.repeat(np.arange(len(WIDTHS)), WIDTHS)


@pytest.mark.parametrize("seed", range(5))
def test_any_run_of_changes_agrees_with_refitting(seed):
    rng = np.random.default_rng(seed)
    z, target = rng.normal(size=(len(OWNER), 20)), rng.normal(size=20)
    z[9] = z[0] - z[2]

    def refit(columns):
        slopes, _, rank, _ = np.linalg.lstsq(z[columns].T, target, rcond=1e-10)
        return np.sum((target - slopes @ z[columns]) ** 2), rank, slopes

    subset = Subset(z, target, np.full(len(z), 1e-13))
    for column in rng.integers(len(z), size=60).tolist():
        if column in subset.chosen:
            subset.remove(column)
        else:
            is_new = refit([*subset.chosen, column])[1] > subset.size
            assert subset.add(column) == is_new
        chosen = subset.chosen
        error, rank, slopes = refit(chosen)
        assert subset.error == pytest.approx(error)
        assert subset.solution()[0] == pytest.approx(slopes)
        gains, ranks = subset.gains(WIDTHS)
        losses, _ = subset.losses(OWNER[chosen], len(WIDTHS))
        for term in range(len(WIDTHS)):
            smaller, more, _ = refit(np.union1d(chosen, np.flatnonzero(term == OWNER)))
            assert (gains[term], ranks[term]) == pytest.approx((error - smaller, more - rank))
            assert losses[term] == pytest.approx(refit(chosen[OWNER[chosen] != term])[0] - error)


def test_the_order_of_the_rows_does_not_choose_between_equivalent_equations():
    rng = np.random.default_rng(0)
    a, b, c, noise = rng.normal(size=(4, 200))
    data = pd.DataFrame({"a": a, "near": a + noise / 10, "b": b, "c": c, "total": b + c})
    for seed in range(20):
        groups = cu.diagnose(data.sample(frac=1, random_state=seed)).groups
        found = [(each.column, *each.weights) for group in groups for each in group.relations]
        assert found == [("total", "b", "c"), ("near", "a")]
