"""The few rows that a slope rests on."""

from dataclasses import dataclass

import numpy as np

from collinear_utils.arrays import Ints
from collinear_utils.design.build import Design
from collinear_utils.errors import InputError
from collinear_utils.inference.jackknife import FULL_LEVERAGE
from collinear_utils.inference.least_squares import LeastSquares
from collinear_utils.linalg.decomposition import reciprocal

MOST_ROWS = 3
MOST_SLOPES = 5
ROWS_PER_DELETION = 20
LEAST_MOVE = 0.4  # standard errors; a row that moves a slope less is not worth a refit
LEAST_CHANGE = 1 / 3


@dataclass(frozen=True)
class DecisiveRows:
    """Without `rows`, the slope is `without`, and `estimate` lies outside its interval."""

    column: str
    rows: Ints  # positions in the table
    estimate: float
    without: float
    low: float
    high: float


def decisive_rows(design: Design, fit: LeastSquares) -> list[DecisiveRows]:
    """For the slopes most at risk, the fewest rows that pull one way and decide it."""
    if not fit.sigma > 0 or fit.df < 2 * MOST_ROWS or fit.model.separation is not None:
        return []
    table, columns, n = fit.slope_table(), fit.basis.scores, len(design.y)
    leverage = fit.basis.leverage
    deleted = fit.basis.residuals * reciprocal((1 - leverage) * (leverage < FULL_LEVERAGE))
    # By Cauchy and Schwarz, no other row can move any slope by a tenth of its standard error.
    rows = np.flatnonzero(np.abs(deleted) * np.sqrt(leverage) > 0.1 * fit.sigma)
    pulls = (columns[rows] * deleted[rows, None]) @ fit.slope_contrasts / np.sqrt(n)
    # A level with few rows plainly rests on them, and its interval already says so.
    common = np.count_nonzero(design.x, axis=0) >= 10 if len(rows) else False
    risk = np.abs(pulls).max(axis=0, initial=0) * reciprocal(table["se"]) * common
    found = []
    for j in np.argsort(-risk)[: min(MOST_SLOPES, (risk > LEAST_MOVE).sum())].tolist():
        pull = pulls[:, j] * np.sign(pulls[np.abs(pulls[:, j]).argmax(), j])
        suspects = rows[np.argsort(-pull)[: min(MOST_ROWS, max(n // ROWS_PER_DELETION, 1))]]
        for count in range(1, len(suspects) + 1):
            try:
                rest = fit.subset(~np.isin(np.arange(n), suspects[:count])).slope(j)
            except InputError:  # without them, the model has no finite fit
                break
            if _is_decided(table["estimate"][j], rest):
                positions = np.sort(design.rows[suspects[:count]])
                values = table["estimate"][j], rest["estimate"], rest["low"], rest["high"]
                found.append(DecisiveRows(design.columns[j], positions, *map(float, values)))
                break
    return found


def lone_rows(design: Design, fit: LeastSquares) -> Ints:
    """Positions in the table of the rows that are fitted exactly, whatever their response."""
    return design.rows[fit.basis.leverage >= FULL_LEVERAGE]


def _is_decided(estimate: float, rest: dict[str, float]) -> bool:
    change = abs(estimate - rest["estimate"]) / max(abs(estimate), abs(rest["estimate"]))
    return bool((estimate < rest["low"] or estimate > rest["high"]) and change >= LEAST_CHANGE)
