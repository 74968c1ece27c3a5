"""Whether each slope can be trusted, and what a tangled group can still tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.design.build import Design
from collinear_utils.diagnostics.groups import Group
from collinear_utils.diagnostics.thresholds import STABLE_SIGN
from collinear_utils.inference.least_squares import FTest, LeastSquares, margin
from collinear_utils.parallel import in_parallel
from collinear_utils.sample import is_indicator

PRECISION = (
    0.1  # a pinned-down slope's margin, per predictor SD: in response SDs, or on the link's scale
)


def sign_stability(slopes: Floats, draws: Floats) -> Floats:
    """(p,) the share of bootstrap draws with each slope's sign, among those that estimate it."""
    estimated = np.isfinite(draws).sum(axis=0)
    return np.asarray((draws * slopes > 0).sum(axis=0) / np.where(estimated, estimated, np.nan))


def verdicts(
    fit: LeastSquares, stability: Floats, *, tangled: Flags, rest_on_few: Flags
) -> list[str]:
    """For each slope. `rest_on_few` marks those that are not clear without a few rows."""
    table, separation = fit.slope_table(), fit.model.separation
    clear = (table["low"] > 0) | (table["high"] < 0)
    rules = {
        "not identified": ~fit.identified | (fit.df < 1),
        "separates": np.zeros(len(clear), bool)
        if separation is None
        else separation.sides[1:] != 0,
        "unreplicated": np.isnan(table["low"]),
        "fragile": clear & ((stability < STABLE_SIGN) | rest_on_few),
        "usable": clear,
        "tangled": tangled,
    }
    return list(np.select(list(rules.values()), list(rules), "no clear effect").tolist())


@dataclass(frozen=True)
class GroupEffect:
    """The change in the response per unit of `anchor`, the other members moving along with it."""

    group: str
    anchor: str
    anchor_term: str
    step: float  # a change in the anchor that is worth quoting
    along: dict[str, float]  # each member column's change per unit of the anchor
    estimate: float
    low: float
    high: float
    test: FTest
    rows_needed: float  # for every member's own slope to reach PRECISION; inf if none would do
    slope_together: float  # the anchor's own slope, with its partners in the model
    slope_alone: float  # and with them dropped


def group_effects(design: Design, ols: LeastSquares, groups: Sequence[Group]) -> list[GroupEffect]:
    ols.slope_table()  # once, before the threads all want its covariance
    work = 0 if ols.model.source.is_linear else design.x.size * len(design.columns)  # of a refit
    return in_parallel(partial(_effect, design, ols), groups, "Refitting without each group", work)


def _effect(design: Design, ols: LeastSquares, group: Group) -> GroupEffect:
    problem, owner = ols.model.plain, design.terms.of_column
    inside = design.terms.mask(group.members)[owner]
    columns, units = np.flatnonzero(inside), problem.inverse_scale[0]
    z = problem.z[0, columns]
    # The most central member speaks for the group; a number is easier to read than a level.
    centrality = np.einsum("jm,jm->j", z @ (z.T @ z), z)
    centrality += len(columns) * (design.terms.widths[owner[columns]] == 1)
    anchor = columns[np.argmax(centrality >= centrality.max() * (1 - 1e-9))]
    moves = np.zeros(len(inside))
    moves[columns] = z @ problem.z[0, anchor] * units[anchor] * problem.scale[0, columns]
    effect = ols.contrast(moves * ols.problem.inverse_scale[0])
    rest = ~inside | (owner == owner[anchor])
    return GroupEffect(
        group=group.name,
        anchor=design.columns[anchor],
        anchor_term=design.terms.names[owner[anchor]],
        step=readable_step(ols, anchor),
        along={design.columns[j]: float(moves[j]) for j in columns},
        estimate=float(effect["estimate"]),
        low=float(effect["low"]),
        high=float(effect["high"]),
        test=ols.joint_test(columns),
        rows_needed=_rows_needed(ols, columns),
        slope_together=_own_slope(ols, anchor),
        slope_alone=np.nan if ols.is_saturated_by(rest) else _own_slope(ols.keeping(rest), anchor),
    )


def readable_step(fit: LeastSquares, column: int) -> float:
    """One unit, unless that is far more than the column varies, or would give a ratio of 1.000."""
    source, spread = fit.model.source, fit.problem.scale[0, column]
    if not source.is_plain or source.weights is not None:
        spread = source.x[:, column].std()
    ordinary = 0.2 <= spread <= (np.inf if source.is_linear else 30)
    if ordinary or spread == 0 or is_indicator(source.x[:, [column]])[0]:
        return 1.0
    return float(10.0 ** np.floor(np.log10(1.5 * spread)))


def _own_slope(fit: LeastSquares, column: int) -> float:
    slope = fit.slopes[column] * fit.problem.inverse_scale[0, column]
    return float(slope) if fit.identified[column] else np.nan


def _rows_needed(fit: LeastSquares, columns: Ints) -> float:
    """More rows shrink the error and add degrees of freedom. NaN if some slope has no margin, or
    for a series, whose next rows need not be like these."""
    if not fit.identified[columns].all():
        return np.inf
    if fit.whitened is not None or fit.model.separation is not None:
        return np.nan
    own, scale = fit.slope_margins, fit.model.plain_scale
    se = np.sqrt(own.debiased[columns]) * scale[columns] / (PRECISION * scale[-1])
    if np.isnan(se).any() or not se.any():
        return float(0 * se.sum())
    growth = (se.max() * margin(np.array(1.0), np.inf)) ** 2 * np.geomspace(1, 100, 200)[:, None]
    enough = (margin(se, np.maximum(own.df[columns] * growth, 1)) ** 2 <= growth).all(axis=1)
    return float(len(fit.sample.y) * growth[enough.argmax(), 0])
