"""The benchmark's check on answers can fail."""

import numpy as np

import collinear_utils as cu
from benchmarks import speed
from benchmarks.harness import Row, Timing, agreement, table


def test_least_squares_does_not_pass_as_a_lasso():
    data = table(500, 13)
    lasso = Timing(1, {"slopes": cu.fit(data, "y", "lasso", **speed.SETTINGS["lasso"]).coef})
    tolerances = {"slopes": speed.SLOPES}
    assert agreement(Row(lasso, {"same": lasso, "absent": None}, tolerances))[1]
    for slopes in (cu.fit(data, "y").coef, np.full(13, np.nan)):
        rivals = {"same": lasso, "other": Timing(1, {"slopes": slopes})}
        text, agreed = agreement(Row(lasso, rivals, tolerances))
        assert not agreed and "other by" in text
