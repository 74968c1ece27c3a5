"""Short, seeded runs of the calibration in benchmarks/."""

import numpy as np
import pytest

from benchmarks import calibration, family_intervals, intervals


def test_planted_groups_are_recovered():
    assert [row for row in calibration.groups_recovered(40) if row[2] < 0.95] == []


def test_gains_are_called_proven_when_they_are_real():
    rows = list(calibration.remedies_proven(4))
    false, true = (
        np.mean([share for check, _, share in rows if word in check])
        for word in ("as good", "better")
    )
    assert false <= 0.1 and true > 0.5


@pytest.mark.parametrize("design", intervals.DESIGNS)
def test_intervals_cover(design):
    """A coarse check: 40 runs measure coverage to about 2%. `make calibrate` does 1,000."""
    runs = intervals.runs_of(design, 40)
    assert runs.filter(like="slope ").mean().mean() >= 0.85 and runs["found"].mean() >= 0.75
    assert "vif" not in runs or runs["vif"].mean() >= 0.85


@pytest.mark.parametrize("design", family_intervals.DESIGNS)
def test_intervals_cover_in_other_models(design):
    assert family_intervals.runs_of(design, 20).filter(like="slope ").mean().mean() >= 0.85


def test_clean_data_pays_little_in_width():
    assert 1 < intervals.runs_of("Clean, 40 rows", 60)["width"].mean() < 1.1
