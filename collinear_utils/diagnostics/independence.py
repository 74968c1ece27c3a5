"""Signs that rows taken to be independent are not."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from collinear_utils.arrays import Floats
from collinear_utils.design.build import Design
from collinear_utils.inference.least_squares import LeastSquares

NOTABLE_LIKENESS = 0.25
STRONG_LIKENESS = 0.5
LEVEL = 0.001


@dataclass(frozen=True)
class Likeness:
    """A correlation between the residuals of rows that are neighbours, or share a `column`."""

    correlation: float
    column: str | None = None
    is_date: bool = False
    sorted_by_response: bool = False  # which makes neighbours alike whatever the truth

    @property
    def is_strong(self) -> bool:
        return self.correlation >= STRONG_LIKENESS and not self.sorted_by_response


def find_likeness(design: Design, ols: LeastSquares) -> Likeness | None:
    """The clearest one that the errors do not allow for. A named column comes before file order."""
    dependence = ols.dependence
    one_series = dependence.timeline and dependence.timeline.moments.max() + 1 == len(design.y)
    if dependence.clusters is not None or one_series or not ols.sigma > 0:
        return None
    rows = np.arange(len(design.y))
    if dependence.copies is not None:
        rows = np.unique(dependence.copies, return_index=True)[1]
    residuals = ols.basis.residuals
    if dependence.timeline is not None:
        residuals = residuals - dependence.timeline.in_cell(residuals)
    unused = [name for name, why in design.left_out.columns.items() if name != design.response]
    found = [
        _within(design.table[name].iloc[design.rows[rows]], residuals[rows]) for name in unused
    ]
    by_column = max(filter(None, found), key=lambda each: each.correlation, default=None)
    in_order = _in_file_order(residuals[rows], design.y[rows])
    if by_column and (by_column.is_strong or not (in_order and in_order.is_strong)):
        return by_column
    return in_order


def _in_file_order(residuals: Floats, y: Floats) -> Likeness | None:
    correlation = float(residuals[1:] @ residuals[:-1] / max(float(residuals @ residuals), 1e-300))
    if correlation < max(NOTABLE_LIKENESS, 2.6 / np.sqrt(len(y))):
        return None
    steps = np.diff(y)
    return Likeness(correlation, sorted_by_response=bool((steps >= 0).all() or (steps <= 0).all()))


def _within(cells: pd.Series, residuals: Floats) -> Likeness | None:
    """By the one-way analysis of variance, for labels, dates and codes."""
    if cells.dtype.kind == "f" or cells.dtype == object or cells.isna().any():
        return None
    labels = pd.factorize(cells)[0]
    sizes, n = np.bincount(labels), len(labels)
    if not 5 <= len(sizes) <= n / 2:
        return None
    residuals = residuals - residuals.mean()
    total, between = (
        float(residuals @ residuals),
        float((np.bincount(labels, residuals) ** 2 / sizes).sum()),
    )
    df = len(sizes) - 1, n - len(sizes)
    f = between / df[0] / max((total - between) / df[1], 1e-12 * between, 1e-300)
    correlation = (f - 1) / (f - 1 + (n - sizes @ sizes / n) / df[0])
    if correlation < NOTABLE_LIKENESS or fdtrc(*df, f) > LEVEL:
        return None
    return Likeness(float(correlation), str(cells.name), cells.dtype.kind == "M")
