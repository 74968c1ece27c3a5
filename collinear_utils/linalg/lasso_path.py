"""Exact paths for |u - Zb|^2 / 2 + l1 * sum(weight * |b|) + l2 * |b|^2 / 2.

Coordinate descent stalls on collinear columns, so this is an active-set method. At each grid value
it solves the linear system for the current signs, stops at the first slope to reach zero, and
admits columns that violate optimality. The objective falls at every step, so ties and dependent
columns cannot make it cycle. Gradients come from the residual, which refines away the digits that
the Gram matrix loses. Where the active set holds still, the lasso is linear in l1, and grid values
up to the next knot are filled in without solving.
"""

from math import sqrt

import numpy as np

from collinear_utils.arrays import EPSILON, Floats, Ints
from collinear_utils.linalg import cholesky
from collinear_utils.linalg.compiled import add_multiple, copy_scaled, dot, kernel, step

TOLERANCE = 1e-10  # of the penalty
HEALTHY_PIVOT = 1e-6
# A factor that once held dependent columns keeps their rounding error. It is rebuilt when refining
# leaves this many times the expected error.
STALE = 100


@step
def _gradient(
    z: Floats, u: Floats, active: Ints, b: Floats, size: int, residual: Floats, out: Floats
) -> None:
    """out = Z'(u - Zb), for slopes b on the active columns."""
    m = len(residual)
    copy_scaled(residual, 1.0, u, m)
    for slot in range(size):
        add_multiple(residual, -b[slot], z[active[slot]], m)
    for j in range(len(out)):
        out[j] = dot(z[j], residual, m)


@step
def _next_knot(
    l1: float, weight: Floats, gradient: Floats, drift: Floats, sign: Floats, slack: float
) -> float:
    """The largest penalty below `l1` at which an inactive column's gradient meets its bound."""
    knot = 0.0
    for j in range(len(gradient)):
        at_zero = gradient[j] + l1 * drift[j]
        if sign[j] == 0 and abs(at_zero) > slack:
            room = weight[j] + (drift[j] if at_zero > 0 else -drift[j])
            knot = max(knot, abs(at_zero) / room if room > 0 else l1)
    return knot


@step
def _forget(gram: Floats, active: Ints, b: Floats, pull: Floats, size: int, slot: int) -> None:
    for i in range(slot, size - 1):
        active[i], b[i], pull[i] = active[i + 1], b[i + 1], pull[i + 1]
        copy_scaled(gram[i], 1.0, gram[i + 1], slot)
        copy_scaled(gram[i, slot:], 1.0, gram[i + 1, slot + 1 :], i + 1 - slot)


@step
def _worst_violator(gradient: Floats, weight: Floats, sign: Floats, l1: float, slack: float) -> int:
    worst, largest = -1, slack
    for j in range(len(gradient)):
        excess = abs(gradient[j]) - l1 * weight[j] * (1 + TOLERANCE)
        if excess > largest and sign[j] == 0:
            worst, largest = j, excess
    return worst


@step
def _one_path(
    z: Floats,
    u: Floats,
    weight: Floats,
    l1: Floats,
    l2: Floats,
    start: Floats,
    out: Floats,
    active: Ints,
    matrices: Floats,
    work: Floats,
) -> bool:
    p, m = z.shape
    lower, gram, rotations = matrices[0], matrices[1], work[:2]
    b, pull, move, residual, zeros = work[2], work[3], work[4], work[5, :m], work[6]
    sign, gradient, drift = work[7, :p], work[8, :p], work[9, :p]
    for j in range(p):
        sign[j] = 0.0
    size, ridge, t, length = 0, 0.0, 0, sqrt(dot(u, u, m))
    slack = 2 * EPSILON * length
    for j in range(len(start)):
        if start[j] != 0 and size < len(lower):
            active[size], b[size], sign[j] = j, start[j], 1.0 if start[j] > 0 else -1.0
            for slot in range(size + 1):
                gram[size, slot] = dot(z[active[slot]], z[j], m)
            size, ridge = size + 1, -1.0  # no such ridge, so the factor gets built
    _gradient(z, u, active, b, size, residual, gradient)
    while t < len(l1) and l1[t] + l2[t] > 0:
        if l2[t] != ridge:
            ridge = l2[t]
            for slot in range(size):
                cholesky.append(lower, slot, gram[slot], ridge)
        changes, refinements, solved, fresh = 0, 0, size == 0, True
        while True:
            if changes > 1000 + 50 * p:
                return False
            if fresh:
                error, total = 0.0, length
                for slot in range(size):
                    j = active[slot]
                    pull[slot] = gradient[j] - ridge * b[slot] - l1[t] * weight[j] * sign[j]
                    error = max(error, abs(pull[slot]) - TOLERANCE * l1[t] * weight[j])
                    total += abs(b[slot])
                slack = 2 * EPSILON * total
                if refinements == 2 and error > STALE * slack:
                    for slot in range(size):
                        cholesky.append(lower, slot, gram[slot], ridge)
                if solved and (error <= slack / 4 or refinements > 3):
                    before = size
                    while size < min(len(lower), before + 1 + before // 8):
                        j = _worst_violator(gradient, weight, sign, l1[t], slack + 2 * error)
                        if j < 0:
                            break
                        active[size], b[size] = j, 0.0
                        for slot in range(size + 1):
                            gram[size, slot] = dot(z[active[slot]], z[j], m)
                        pivot = cholesky.append(lower, size, gram[size], ridge)
                        if pivot < HEALTHY_PIVOT and size > before:
                            break
                        sign[j] = 1.0 if gradient[j] > 0 else -1.0
                        pull[size] = gradient[j] - l1[t] * weight[j] * sign[j]
                        size += 1
                        if pivot < HEALTHY_PIVOT:  # a dependent column enters alone
                            break
                    if size == before:
                        break
                    changes, refinements = changes + 1, 0
            cholesky.solve(lower, size, pull, move)
            share, blocking = 1.0, -1
            for slot in range(size):
                if move[slot] * sign[active[slot]] < 0 and -b[slot] / move[slot] <= share:
                    share, blocking = max(-b[slot] / move[slot], 0.0), slot
            add_multiple(b, share, move, size)
            solved = fresh = blocking < 0
            if solved:
                refinements += 1
                _gradient(z, u, active, b, size, residual, gradient)
                continue
            sign[active[blocking]] = 0.0
            copy_scaled(pull, 1 - share, pull, size)
            cholesky.remove(lower, size, blocking, rotations)
            _forget(gram, active, b, pull, size, blocking)
            size, changes = size - 1, changes + 1
        for slot in range(size):
            out[active[slot], t] = b[slot]
        solved_at = l1[t]
        t += 1
        if t == len(l1) or ridge > 0 or (changes > 0 and p > 16):
            continue
        for slot in range(size):
            pull[slot] = weight[active[slot]] * sign[active[slot]]
        cholesky.solve(lower, size, pull, move)
        _gradient(z, zeros, active, move, size, residual, drift)
        knot = _next_knot(solved_at, weight, gradient, drift, sign, slack)
        for slot in range(size):
            if move[slot] * sign[active[slot]] < 0:
                knot = max(knot, solved_at + b[slot] / move[slot])
        first = t
        while t < len(l1) and l1[t] > max(knot, 1e-4 * solved_at) and l2[t] == 0:
            t += 1
        for slot in range(size):
            row = out[active[slot]]
            for filled in range(first, t):
                row[filled] = b[slot] + (solved_at - l1[filled]) * move[slot]
    return True


@kernel
def lasso_paths(
    z: Floats, u: Floats, weight: Floats, l1: Floats, l2: Floats, start: Floats, out: Floats
) -> bool:
    """Fill the zeroed `out` (problems, p, grid), for falling `l1`. False if a path stalled.

    `start` (problems, p) are slopes to begin from, or (problems, 0) to begin from none.
    Points with no penalty at all are left alone: least squares needs QR.
    """
    problems, p, m = z.shape
    capacity = min(p, m + 1)
    for value in l2.flat:
        capacity = p if value > 0 else capacity
    active = np.empty(capacity, np.int64)
    matrices = np.empty((2, capacity, capacity))
    work = np.zeros((10, max(p, m)))
    for i in range(problems):
        if not _one_path(
            z[i], u[i], weight[i], l1[i], l2[i], start[i], out[i], active, matrices, work
        ):
            return False
    return True
