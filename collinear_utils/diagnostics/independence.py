"""Signs that rows taken to be independent are not."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtr

from collinear_utils.arrays import Floats, Ints
from collinear_utils.design.build import Design
from collinear_utils.design.times import possible_times
from collinear_utils.inference.least_squares import LeastSquares
from collinear_utils.inference.timeline import Timeline
from collinear_utils.linalg.basis import residuals_of

NOTABLE_LIKENESS = 0.25
STRONG_LIKENESS = 0.5
LEVEL = 0.001
PAIRS_LEVEL = 0.01  # of a second test, which has less power on few clusters


@dataclass(frozen=True)
class Likeness:
    """A correlation between the residuals of rows that share `groups`, of those next in `time`, or
    of both; or else of neighbours in the file."""

    correlation: float
    groups: str | None = None
    time: str | None = None
    sorted_by_response: bool = False  # and no more alike than that alone would make them

    @property
    def is_strong(self) -> bool:
        return self.correlation >= STRONG_LIKENESS and not self.sorted_by_response


def find_likeness(design: Design, ols: LeastSquares) -> Likeness | None:
    """The clearest one that the errors do not allow for. Named columns come before file order."""
    dependence = ols.dependence
    one_series = dependence.timeline and dependence.timeline.moments.max() + 1 == len(design.y)
    if design.roles.groups is not None or one_series or not ols.sigma > 0:
        return None
    if dependence.clusters is not None and len(design.roles.absorb) > 1:
        return None
    rows = dependence.originals(len(design.y))
    residuals = residuals_of(design, ols.problem)
    if dependence.timeline is not None:
        residuals = residuals - dependence.timeline.in_cell(residuals)
    residuals, labelled = (
        residuals[rows],
        design.table.loc[
            :, [dtype.kind != "f" and dtype.name != "object" for dtype in design.table.dtypes]
        ],
    )
    table = labelled.iloc[design.rows[rows]]
    table = table.drop(columns=list(design.roles.absorb), errors="ignore")
    unused = [name for name in design.left_out.columns if name in table]
    found = [_within(table[name], residuals) for name in unused]
    for time, times in possible_times(design):
        found += [_in_panel(cells, time, times[rows], residuals) for _, cells in table.items()]
    if dependence.clusters is None:
        found.append(_in_file_order(residuals, ols.model.source.y[rows], ols))

    def clearness(each: Likeness) -> tuple[bool, bool, bool, float]:
        return each.is_strong, bool(each.groups), bool(each.time), each.correlation

    return max(filter(None, found), key=clearness, default=None)


def _is_notable(correlation: float, pairs: int) -> bool:
    return correlation >= max(NOTABLE_LIKENESS, 2.6 / pairs**0.5)


def _in_file_order(residuals: Floats, y: Floats, ols: LeastSquares) -> Likeness | None:
    total = max(float(residuals @ residuals), 1e-300)
    correlation = float(residuals[1:] @ residuals[:-1] / total)
    if not _is_notable(correlation, len(y)):
        return None
    steps = np.diff(y)
    # Sorting alone correlates neighbours' residuals by the share that the model leaves unexplained.
    by_sorting = correlation < total / (len(y) * y.var()) + STRONG_LIKENESS
    is_sorted = (steps >= 0).all() or (steps <= 0).all()
    if is_sorted and not ols.model.source.is_linear:  # events are often listed together
        return None
    return Likeness(correlation, sorted_by_response=bool(is_sorted and by_sorting))


def _pairs_p_value(labels: Ints, residuals: Floats) -> float:
    """That residuals under one label lie on one side of the median only by chance. Unlike the F
    test, this is not fooled where the rare labels are the noisy rows."""
    ranks = pd.Series(residuals).rank().to_numpy() - (len(labels) + 1) / 2
    sums, squares, fourths = (np.bincount(labels, ranks**power) for power in (1, 2, 4))
    variance = 2 * (squares**2 - fourths).sum()
    return float(ndtr((squares - sums**2).sum() / np.sqrt(variance))) if variance > 0 else 1.0


def _labels(cells: pd.Series) -> Ints | None:
    """Numbers for labels, dates or codes that most rows share with another."""
    if cells.isna().any():
        return None
    labels = pd.factorize(cells)[0].astype(np.int64)
    return labels if 0 < labels.max() < len(labels) / 2 else None


def _in_panel(cells: pd.Series, time: str, times: Floats, residuals: Floats) -> Likeness | None:
    """For a column with at most one row for each of its labels at each time."""
    if (labels := _labels(cells)) is None or len(np.unique(times)) > len(times) / 2:
        return None
    timeline = Timeline(times, labels)
    if timeline.cells.max() + 1 < len(times) or not timeline.follows.any():
        return None
    correlation = timeline.autocorrelation(residuals) / timeline.follows.mean()
    notable = _is_notable(correlation, int(timeline.follows.sum()))
    return Likeness(min(float(correlation), 1.0), str(cells.name), time) if notable else None


def _within(cells: pd.Series, residuals: Floats) -> Likeness | None:
    """By the one-way analysis of variance."""
    if (labels := _labels(cells)) is None or labels.max() < 4:
        return None
    sizes, n = np.bincount(labels), len(labels)
    residuals = residuals - residuals.mean()
    total, between = (
        float(residuals @ residuals),
        float((np.bincount(labels, residuals) ** 2 / sizes).sum()),
    )
    # A number that the residuals follow in a line is a measurement left out, and names no clusters.
    if (
        cells.dtype.kind in "iu"
        and np.corrcoef(cells.astype(float), residuals)[0, 1] ** 2 * total > between / 3
    ):
        return None
    df = len(sizes) - 1, n - len(sizes)
    f = between / df[0] / max((total - between) / df[1], 1e-12 * between, 1e-300)
    correlation = (f - 1) / (f - 1 + (n - sizes @ sizes / n) / df[0])
    if (
        correlation < NOTABLE_LIKENESS
        or fdtrc(*df, f) > LEVEL
        or _pairs_p_value(labels, residuals) > PAIRS_LEVEL
    ):
        return None
    if cells.dtype.kind == "M":
        return Likeness(float(correlation), time=str(cells.name))
    return Likeness(float(correlation), groups=str(cells.name))
