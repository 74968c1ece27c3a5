"""Tangled groups in the user's own names and units, and what kind each is."""

from dataclasses import dataclass

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.design.build import Design
from collinear_utils.diagnostics.centring import vif_after_centring
from collinear_utils.diagnostics.dependencies import Dependency, find_tangles
from collinear_utils.diagnostics.digits import digits_needed
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.inflation import adjusted_vifs

SHORT_EQUATION = 6


@dataclass(frozen=True)
class Relation:
    """column = intercept + sum of weights, with this R^2."""

    column: str
    intercept: float
    weights: dict[str, float]
    r_squared: float
    exact: bool
    kind: str  # "duplicate", "units", "dummy_trap", "overlap", "exact" or "near"
    digits: int  # at which the equation, once printed, still holds


@dataclass(frozen=True)
class Group:
    name: str
    members: list[str]
    relations: list[Relation]  # tightest first
    largest_vif: float
    centred_vif: float | None  # the same once powers and products are centred, if there are any
    kind: str  # the tightest relation's, or "structural" if centring removes the collinearity


def find_groups(design: Design, problem: Decomposition, threshold: float) -> list[Group]:
    vifs, groups = adjusted_vifs(problem), []
    for position, tangle in enumerate(find_tangles(problem, vifs, threshold)):
        relations = [_relation(design, problem, each) for each in tangle.dependencies]
        centred = vif_after_centring(design, tangle.terms)
        groups.append(
            Group(
                name=_letters(position),
                members=[design.terms.names[term] for term in tangle.terms],
                relations=relations,
                largest_vif=float(vifs[tangle.terms].max()),
                centred_vif=centred,
                kind="structural"
                if centred is not None and centred < threshold
                else relations[0].kind,
            )
        )
    return groups


def _letters(position: int) -> str:
    return (_letters(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)


def _relation(design: Design, problem: Decomposition, found: Dependency) -> Relation:
    mean, scale = problem.mean[0], problem.scale[0]
    weights = found.weights * scale[found.column] / scale[found.partners]
    intercept = mean[found.column] - weights @ mean[found.partners]
    if abs(intercept) < 1e-9 * (abs(mean[found.column]) + scale[found.column]):
        intercept = 0.0
    exact, alone = found.unexplained == 0, len(weights) == 1
    columns, terms = found.columns, design.terms
    indicators = all(design.indicators[j] for j in columns)
    unchanged = alone and abs(weights[0] - 1) < 0.01
    if any(terms.widths[terms.of_column[j]] > 1 for j in columns):
        kind = "overlap" if exact else "near"
    elif exact and unchanged and intercept == 0 and abs(weights[0] - 1) < 1e-9:
        kind = "duplicate"
    elif exact and indicators and np.allclose([intercept, *-weights], 1):
        kind = "dummy_trap"
    elif alone and not indicators and (exact or _is_conversion(design, scale, found, unchanged)):
        kind = "units"
    else:
        kind = "exact" if exact else "near"
    names = [design.columns[partner] for partner in found.partners.tolist()]
    order = list(range(len(names)))
    if len(names) > SHORT_EQUATION:  # it gets cut short, so its largest parts come first
        order.sort(key=lambda i: -abs(found.weights[i]))
    tolerance = scale[found.column] * max(np.sqrt(found.unexplained) / 4, 1e-3)
    return Relation(
        design.columns[found.column],
        float(intercept),
        {names[i]: float(weights[i]) for i in order},
        1 - found.unexplained,
        exact,
        kind,
        digits_needed(intercept, weights, design.extremes[:, found.partners], tolerance, 3),
    )


def _is_conversion(design: Design, scale: Floats, found: Dependency, unchanged: bool) -> bool:
    """Whether two columns differ by no more than the rounding of their stored decimals."""
    if unchanged or found.unexplained > 0.01:
        return False
    rounding = sum((_last_decimal(design.x[:, j]) / scale[j]) ** 2 for j in found.columns) / 12
    if found.unexplained > 2 * rounding:
        return False
    # Whole years and their squares are as close as that, but what parts them is a curve.
    own, other = design.x[:: 1 + len(design.y) // 2000, [found.column, found.partners[0]]].T
    powers = np.vander((other - other.mean()) / scale[found.partners[0]], 3)
    line, curve = (
        np.linalg.norm(own - terms @ np.linalg.lstsq(terms, own)[0])
        for terms in (powers[:, 1:], powers)
    )
    return bool(curve > line / 2)


def _last_decimal(values: Floats) -> float:
    values = values[values != 0]
    values = values[:: 1 + len(values) // 2000]
    for decimals in range(13):
        if (np.round(values, decimals) == values).all():
            return 10.0**-decimals
    return 0.0
