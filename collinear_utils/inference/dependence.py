"""Which rows are not independent of each other: clusters, times and copies."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.inference.timeline import Timeline, numbered

NEARLY_ALWAYS = 0.8


@dataclass(frozen=True)
class Dependence:
    clusters: Ints | None = None  # (n,) from 0
    timeline: Timeline | None = None
    copies: Ints | None = None  # (n,) the same for rows that repeat one observation

    @property
    def units(self) -> Ints | None:
        """What is independent if time is left aside; None if each row is."""
        return self.copies if self.clusters is None else self.clusters

    def distinct_rows(self, rows: int) -> int:
        return rows if self.copies is None else int(self.copies.max()) + 1

    def originals(self, rows: int) -> Ints:
        """The position of each distinct row's first copy."""
        return (
            np.arange(rows) if self.copies is None else np.unique(self.copies, return_index=True)[1]
        )

    def subset(self, kept: Flags) -> Self:
        clusters, copies = (
            None if labels is None else numbered(labels[kept])
            for labels in (self.clusters, self.copies)
        )
        timeline = self.timeline and replace(
            self.timeline, times=self.timeline.times[kept], clusters=clusters
        )
        return replace(self, clusters=clusters, timeline=timeline, copies=copies)


def find_copies(x: Floats, y: Floats, timeline: Timeline | None) -> Ints | None:
    """(n,) a number for each distinct row, if identical rows are too many to be coincidences.

    They are if the same predictors nearly always come with the same response, or if the response is
    recorded too finely for ties. In a designed experiment or a survey, neither is so.
    Rows at different times are never copies.
    """
    n = len(y)
    blend = np.sort(y + np.pi * x[:, 0] + 2**0.5 * x[:, -1])  # in which copies would tie
    if (blend[1:] > blend[:-1]).all():
        return None
    values = np.unique(y)
    moments = np.zeros(n, np.int64) if timeline is None else timeline.moments
    if len(values) == n or (same_x := _alike(x.T, moments)).max() == n - 1:
        return None
    same = _alike([y], same_x)
    if same.max() == n - 1:
        return None
    if len(values) > 2 and np.ptp(values) > 10 * n**2 * np.diff(values).min():
        return same
    chance = _pairs(numbered(y)) / (n * (n - 1))
    agreeing = _pairs(same) / _pairs(same_x) >= chance + NEARLY_ALWAYS * (1 - chance)
    splits, repeated = same.max() - same_x.max(), (np.bincount(same_x) > 1).sum()
    if len(values) == 2 and chance**repeated > 1e-3:  # a few rows can easily agree on yes or no
        return None
    return same if agreeing and splits <= (1 - NEARLY_ALWAYS) * repeated else None


def _pairs(labels: Ints) -> int:
    sizes = np.bincount(labels)
    return int(sizes @ (sizes - 1))


def _alike(columns: Iterable[Floats], labels: Ints) -> Ints:
    """Split `labels` until rows share one only if they agree in every column."""
    n = len(labels)
    labels, tied = labels.copy(), np.arange(n)
    for depth, column in enumerate(columns, 1):
        split = pd.factorize(labels[tied] * n + pd.factorize(column[tied])[0])[0]
        labels[tied] = depth * n + split
        if len(tied := tied[np.bincount(split)[split] > 1]) == 0:
            return np.arange(n)
    return pd.factorize(labels)[0].astype(np.int64)
