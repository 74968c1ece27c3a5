"""The unpenalised fit: maximum likelihood, or Firth's where the maximum lies at infinity.

It lies there if some direction improves a row's fit and worsens none. Newton's steps turn towards
such a direction, so checking each step proves separation without any guess from large slopes.
"""

from dataclasses import dataclass, replace

import numpy as np

from collinear_utils.arrays import EPSILON, Flags, Floats
from collinear_utils.estimators.likelihood.newton import Rows

MOST_STEPS = 100
MOST_FIRTH_STEPS = 500
EXACT = 1e-6  # the largest move in the last step; what it leaves is about its square
SURE = 25  # a linear predictor so far on its right side fits a row to eleven digits
WRONG_WAY = 1e-7  # of the largest move
SHORT, REMEMBERED = 0.1, 5  # the largest move in a step that is extrapolated, and from how many
LOSS_ROUNDING = 1e-8


@dataclass(frozen=True)
class Maximum:
    coordinates: Floats  # (k,)
    separated: Flags | None = None  # (n,) the rows that can be fitted perfectly, if any
    adjusted: tuple[Floats, Floats] | None = None  # the response and weights that Firth's fit fits


def maximise(rows: Rows, weights: Floats, start: Floats, tolerance: float = EXACT) -> Maximum:
    """`weights` are positive, and count rows."""
    found = likeliest(rows, weights, start, tolerance)
    if found.separated is None:
        return found
    return replace(firth(rows, weights, tolerance), separated=found.separated)


def firth(rows: Rows, weights: Floats, tolerance: float) -> Maximum:
    """The likelihood times Jeffreys' prior may have several peaks, so this takes no start: one from
    a fit to more rows would let those rows choose.

    A step holds the leverages fixed, and so converges only linearly. Short steps are therefore
    extrapolated by Anderson's method, as long as that loses no ground.
    """
    coordinates, loss = null_coordinates(rows, weights), np.inf
    ends: list[Floats] = []
    steps: list[Floats] = []
    for _ in range(MOST_FIRTH_STEPS):
        leverage, new_loss = _leverages_and_loss(rows, weights, coordinates)
        if len(ends) > 1 and not new_loss < loss + LOSS_ROUNDING:
            coordinates, ends, steps = ends[-1], [], []
            continue
        y, heavier = rows.family.with_prior(rows.y, weights, leverage)
        step, moves = _step(replace(rows, y=y), heavier, coordinates)
        reached, loss, largest = coordinates + step, new_loss, np.abs(moves).max()
        if largest < tolerance**1.5:
            break
        if largest > SHORT:
            ends, steps = [], []
        ends, steps = [*ends[-REMEMBERED:], reached], [*steps[-REMEMBERED:], step]
        shares = np.linalg.lstsq(np.diff(steps, axis=0).T, step)[0]
        coordinates = reached - shares @ np.diff(ends, axis=0)
    return Maximum(reached, adjusted=(y, heavier))


def likeliest(rows: Rows, weights: Floats, start: Floats, tolerance: float = EXACT) -> Maximum:
    """The maximum, or else the rows that leave it without one."""
    coordinates, side = start, rows.family.open_side(rows.y)
    for _ in range(MOST_STEPS):
        step, moves = _step(rows, weights, coordinates)
        coordinates, largest = coordinates + step, np.abs(moves).max()
        if largest < tolerance:
            return Maximum(coordinates)
        margins, moving = side * rows.eta(coordinates), np.abs(moves) > 10 * WRONG_WAY * largest
        if side.all() and (margins > 0).all():
            return Maximum(coordinates, side != 0)
        if np.where(side == 0, np.abs(moves), -side * moves).max() <= WRONG_WAY * largest:
            break
        # Rows that are far ahead may give ground while the rest run off, which hides separation.
        if margins[moving].min() > SURE:
            break
    return Maximum(coordinates, moving)


def null_coordinates(rows: Rows, weights: Floats) -> Floats:
    offset = np.zeros(len(rows.y)) if rows.offset is None else rows.offset
    return np.append(rows.family.level(rows.y, offset, weights), np.zeros(rows.scores.shape[1] - 1))


def _leverages_and_loss(rows: Rows, weights: Floats, coordinates: Floats) -> tuple[Floats, float]:
    """The loss is minus the logarithm of the likelihood times the prior."""
    eta, hessian = rows.eta(coordinates), _hessian(rows, weights, coordinates)
    distances = np.einsum("ik,ik->i", rows.scores @ np.linalg.inv(hessian), rows.scores)
    loss = (weights @ rows.family.deviance(rows.y, eta) - np.linalg.slogdet(hessian)[1]) / 2
    return weights * rows.family.variance(rows.family.mean(eta)) * distances, float(loss)


def _hessian(rows: Rows, weights: Floats, coordinates: Floats) -> Floats:
    hessian = rows.hessians(coordinates[None], weights[None])[0]
    return np.asarray(hessian + EPSILON * np.trace(hessian) * np.eye(len(hessian)))


def _step(rows: Rows, weights: Floats, coordinates: Floats) -> tuple[Floats, Floats]:
    """A safe step, and how far it moves each row's linear predictor."""
    gradient = rows.gradients(coordinates[None], weights[None])[0]
    step = np.linalg.solve(_hessian(rows, weights, coordinates), gradient)
    step *= rows.safe_lengths(coordinates[None], step[None], weights[None])
    return step, rows.scores @ step
