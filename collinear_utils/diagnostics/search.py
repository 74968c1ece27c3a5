"""The compiled search for the few columns that explain another.

Some columns are given. Another is significant if the error with it, as a share of the error without
it, is below `critical[size]`, where `size` counts it. A squared length up to `exact` is rounding
error.
"""

from math import sqrt

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.linalg.compiled import add_multiple, copy_scaled, dot, kernel, step
from collinear_utils.linalg.subset import add_column, remove_slot

LEAST_PARTIAL_R2 = 0.2  # a partner must explain this share of what the others leave
LEAST_EXTRA_R2 = 0.6  # the same, for a column that one neighbour already explains
LEAST_R2 = 0.7  # of a dependency
STRONG_CORRELATION = 0.85  # two inflated columns this close are always linked
TIE = 1e-9  # columns that do this nearly as well are equals, and the earlier one is preferred
STALE = 1e-3  # a squared length that subtraction has cut to this share is measured again


@kernel
def search_forwards(
    z: Floats,
    column: int,
    pool: Ints,
    given: Ints,
    exact: float,
    critical: Floats,
    enough: Floats,
    most: Ints,
    patience: int,
) -> tuple[Ints, int, float, float]:
    """The columns chosen; how many of them were given; the error with just those; and the share
    that a partner must explain. With `own` given ones, at most `most[own]` are chosen in all.

    Parts of a sum look weak until the last one enters, so the search goes on until the error is
    below `enough[size]` times the first, or over `patience` columns in a row have been of no use.
    `z` is only read, which keeps it in the cache from one column's search to the next.
    """
    m, floor = z.shape[1], sqrt(exact)
    basis, chosen = np.empty((m + 1, m)), np.empty(m + 1, np.int64)
    residual, lengths, own = np.empty(m), np.empty((2, len(pool))), 0
    copy_scaled(residual, 1.0, z[column], m)
    for at in range(len(pool)):
        lengths[0, at], lengths[1, at] = 0.0, 1.0  # so that each is measured when first needed
    for other in given:
        chosen[own] = other
        own += _extend(basis, own, z[other], residual, floor)
    size, idle, needed = own, 0, LEAST_PARTIAL_R2
    error = start = dot(residual, residual, m)
    while size < most[own] and error > exact:
        chosen[size], gain = _strongest(z, pool, basis, size, residual, lengths, floor)
        if size == own and gain >= STRONG_CORRELATION**2 * start:
            needed = LEAST_EXTRA_R2
        if gain == 0 or not _extend(basis, size, z[chosen[size]], residual, floor):
            break
        size += 1
        before, error = error, dot(residual, residual, m)
        idle = 0 if error < critical[size] * before else idle + 1
        if idle > patience or (idle and error < enough[size] * start):
            break
    return chosen[:size], own, start, needed


@step
def _project_out(vector: Floats, basis: Floats, size: int) -> float:
    """Leaves what the first rows of the basis do not span, and returns its squared length."""
    for i in range(size):
        add_multiple(vector, -dot(vector, basis[i], len(vector)), basis[i], len(vector))
    return dot(vector, vector, len(vector))


@step
def _orthogonalise(vector: Floats, basis: Floats, done: int, size: int) -> float:
    """The same, to the last digit, for one that is already clear of the first `done` rows. A pass
    that takes much away leaves rounding error along the basis, which a second removes."""
    before = dot(vector, vector, len(vector))
    square = _project_out(vector, basis[done:], size - done)
    return square if square > before / 2 else _project_out(vector, basis, size)


@step
def _extend(basis: Floats, size: int, column: Floats, residual: Floats, floor: float) -> bool:
    """Adds the column's own direction to the basis, if it has one, and updates the residual."""
    new = basis[size]
    copy_scaled(new, 1.0, column, len(new))
    length = sqrt(_orthogonalise(new, basis, 0, size))
    if length <= floor:
        return False
    copy_scaled(new, 1 / length, new, len(new))
    _orthogonalise(residual, basis, size, size + 1)
    return True


@step
def _strongest(
    z: Floats, pool: Ints, basis: Floats, size: int, residual: Floats, lengths: Floats, floor: float
) -> tuple[int, float]:
    """The column that would lower the error most, and by how much. `lengths` has the square of what
    the basis left of each column before its newest row, and that square when last measured."""
    newest, best, most = basis[size - 1] if size else residual, 0, 0.0
    for at in range(len(pool)):
        column, lost, along = z[pool[at]], 0.0, 0.0
        for i in range(len(column)):
            lost, along = lost + column[i] * newest[i], along + column[i] * residual[i]
        square = lengths[0, at] - lost**2
        if square < STALE * lengths[1, at] and lengths[1, at] > floor**2:
            copy_scaled(basis[size], 1.0, column, len(column))
            square = lengths[1, at] = _project_out(basis[size], basis, size)
        lengths[0, at] = square
        if square > floor**2 and along**2 > most * (1 + TIE) * square:
            best, most = pool[at], along**2 / square
    return best, most


@kernel
def prune_backwards(
    z: Floats,
    column: int,
    chosen: Ints,
    own: int,
    start: float,
    needed: float,
    exact: float,
    critical: Floats,
) -> tuple[Ints, Floats, float, int, float]:
    """Of what `search_forwards` chose: the columns that stay, their weights, and the error; then
    how many of them were not given, and the error before any given one left."""
    size, m = len(chosen), z.shape[1]
    columns, root = np.empty((size + 1, m)), np.zeros((size, size))
    slots = np.empty(size, np.int64)
    for slot in range(size + 1):
        copy_scaled(columns[slot], 1.0, z[chosen[slot] if slot < size else column], m)
    for slot in range(size):
        add_column(columns, root, slots, slot, 0.0, slot)
    while size > own:
        slot, loss = _weakest(columns, root, own, size)
        error = _error(columns, size)
        left, without = max(error, exact), error + loss
        small = left > (1 - needed) * without and without < (1 - LEAST_R2) * start
        if not small and left < critical[size] * without:
            break
        remove_slot(columns, root, slots, size, slot)
        size -= 1
    added, with_given, slot = size - own, _error(columns, size), 0
    for _ in range(own if added else 0):  # idle ones would only clutter the equation
        if _loss(columns, root, size, slot) > max(_error(columns, size) / 20, exact):
            slot += 1
        else:
            remove_slot(columns, root, slots, size, slot)
            size -= 1
    weights = np.empty(size)
    for slot in range(size):
        slots[slot], weights[slot] = chosen[slots[slot]], dot(root[slot], columns[-1], size)
    return slots[:size], weights, _error(columns, size), added, with_given


@step
def _error(columns: Floats, size: int) -> float:
    residual = columns[-1, size:]
    return dot(residual, residual, len(residual))


@step
def _weakest(columns: Floats, root: Floats, own: int, size: int) -> tuple[int, float]:
    worst, least = own, 0.0
    for slot in range(own, size):
        loss = _loss(columns, root, size, slot)
        if slot == own or loss < least * (1 + TIE):
            worst, least = slot, loss
    return worst, least


@step
def _loss(columns: Floats, root: Floats, size: int, slot: int) -> float:
    """How much the error rises without the column in this slot."""
    return dot(root[slot], columns[-1], size) ** 2 / dot(root[slot], root[slot], size)
