"""The public helpers for sentences and figures."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import pyplot as plt

import collinear_utils as cu
from collinear_utils.text import agreement, spans


@given(st.lists(st.booleans(), max_size=15))
def test_spans_name_exactly_the_settings_that_hold(flags):
    named = []
    for span in filter(None, spans(pd.Series(flags), empty="").replace(" and ", ", ").split(", ")):
        ends = [int(end) for end in span.split(" to ")]
        assert ends[0] - 1 not in named  # or it would have joined the span before
        named += range(ends[0], ends[-1] + 1)
    assert named == [i for i, flag in enumerate(flags) if flag]


@pytest.mark.parametrize(
    ("theirs", "same", "gap"),
    [
        ([[1e9, 0, 2e-9]], True, "0"),
        ([[1e9 + 30, 0, 2e-9]], True, "3e−8"),
        ([[1e9, 0, 1e-9]], False, "0.5"),  # a large column does not hide a small one
        ([[1e9, np.nan, 2e-9]], False, "–"),
    ],
)
def test_agreement_is_computed(theirs, same, gap):
    sentence = agreement("slopes", [[1e9, 0, 2e-9]], "R", theirs)
    assert sentence.startswith("R gives the same slopes") == same
    assert sentence.endswith(f" is {gap}.")


@pytest.mark.parametrize(("ours", "theirs"), [([1, 1], [1]), ([], [])])
def test_agreement_needs_like_things_to_compare(ours, theirs):
    with pytest.raises(cu.InputError, match="shapes"):
        agreement("slopes", ours, "R", theirs)


def test_own_figures_take_the_style_of_the_results():
    with plt.rc_context():
        size = cu.panels()[0].xaxis.label.get_fontsize()
        cu.plots.use_style()
        assert plt.subplots()[1].xaxis.label.get_fontsize() == size
    plt.close("all")


def test_a_method_keeps_its_looks_in_any_company():
    labels, looks = cu.plots.method_looks(["ols", "lasso", "mine"])
    assert list(labels.values()) == looks["hue_order"] == ["OLS", "Lasso", "mine"]
    alone = cu.plots.method_looks(["lasso"])[1]
    assert all(alone[name] == looks[name][1:2] for name in looks)
