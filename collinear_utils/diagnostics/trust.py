"""Whether each slope can be trusted, and what a tangled group can still tell."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.design.build import Design
from collinear_utils.diagnostics.groups import Group
from collinear_utils.diagnostics.thresholds import NOTABLE_VIF, STABLE_SIGN
from collinear_utils.inference.least_squares import FTest, LeastSquares, t_table
from collinear_utils.linalg.inflation import identified_columns

PRECISION = 0.1  # a pinned-down slope's margin, in response SDs per predictor SD


def sign_stability(slopes: Floats, draws: Floats) -> Floats:
    """(p,) the share of bootstrap draws with each slope's sign, among those that estimate it."""
    return np.asarray((draws * slopes > 0).sum(axis=0) / np.maximum((draws != 0).sum(axis=0), 1))


def verdict(low: float, high: float, stability: float, vif: float, group: str) -> str:
    if np.isnan(low):
        return "not identified"
    if low > 0 or high < 0:
        return "usable" if stability >= STABLE_SIGN else "fragile"
    return "tangled" if group or vif >= NOTABLE_VIF else "no clear effect"


@dataclass(frozen=True)
class GroupEffect:
    """The change in the response per unit of `anchor`, the other members moving along with it."""

    group: str
    anchor: str
    anchor_term: str
    along: dict[str, float]  # each member column's change per unit of the anchor
    estimate: float
    low: float
    high: float
    test: FTest
    rows_needed: float  # for every member's own slope to reach PRECISION; inf if none would do
    slope_together: float  # the anchor's own slope, with its partners in the model
    slope_alone: float  # and with them dropped


def group_effects(design: Design, ols: LeastSquares, groups: Sequence[Group]) -> list[GroupEffect]:
    return [_effect(design, ols, group) for group in groups]


def _effect(design: Design, ols: LeastSquares, group: Group) -> GroupEffect:
    problem, owner = ols.problem, design.terms.of_column
    inside = design.terms.mask(group.members)[owner]
    columns, units = np.flatnonzero(inside), problem.inverse_scale[0]
    z = problem.z[0, columns]
    # The most central member speaks for the group; a number is easier to read than a level.
    centrality = np.einsum("jm,jm->j", z @ (z.T @ z), z)
    centrality += len(columns) * (design.terms.widths[owner[columns]] == 1)
    anchor = columns[np.argmax(centrality >= centrality.max() * (1 - 1e-9))]
    weights = np.zeros(len(inside))
    weights[columns] = z @ problem.z[0, anchor] * units[anchor]
    effect = t_table(np.array(weights @ ols.slopes), np.array(ols.contrast_se(weights)), ols.df)

    slopes = ols.slope_table()
    margins = ((slopes["high"] - slopes["estimate"]) * problem.scale[0, :-1])[columns]
    widest = margins.max() / (PRECISION * problem.scale[0, -1])
    alone = problem.keeping(~inside | (owner == owner[anchor]))
    return GroupEffect(
        group=group.name,
        anchor=design.columns[anchor],
        anchor_term=design.terms.names[owner[anchor]],
        along={design.columns[j]: float(weights[j] * problem.scale[0, j]) for j in columns},
        estimate=float(effect["estimate"]),
        low=float(effect["low"]),
        high=float(effect["high"]),
        test=ols.joint_test(columns),
        rows_needed=np.inf if np.isnan(widest) else float(len(design.y) * widest**2),
        slope_together=float(slopes["estimate"][anchor]) if ols.identified[anchor] else np.nan,
        slope_alone=float(alone.spectrum.least_squares[0, anchor] * units[anchor])
        if identified_columns(alone)[anchor]
        else np.nan,
    )
