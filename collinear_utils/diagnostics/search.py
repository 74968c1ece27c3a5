"""The compiled search for the few columns that explain another, on the arrays of a `Subset`.

Its first `own` columns are given. Another is significant if the error with it, as a share of the
error without it, is below `critical[size]`, where `size` counts it. An error up to `exact` is none.
"""

from collinear_utils.arrays import Floats, Ints
from collinear_utils.linalg.compiled import dot, kernel, step
from collinear_utils.linalg.subset import add_column, remove_slot

LEAST_PARTIAL_R2 = 0.2  # a partner must explain this share of what the others leave
LEAST_EXTRA_R2 = 0.6  # the same, for a column that one neighbour already explains
LEAST_R2 = 0.7  # of a dependency
STRONG_CORRELATION = 0.85  # two inflated columns this close are always linked
TIE = 1e-9  # columns that do this nearly as well are equals, and the earlier one is preferred


@kernel
def choose_partners(
    columns: Floats,
    root: Floats,
    slots: Ints,
    own: int,
    floor: float,
    exact: float,
    critical: Floats,
    enough: Floats,
    patience: int,
) -> int:
    """Returns the new size, which is below `len(critical)`. Parts of a sum look weak until the last
    one enters, so the forward search goes on until the error is below `enough[size]`, or more than
    `patience` columns in a row have been of no use."""
    size, idle, needed = own, 0, LEAST_PARTIAL_R2
    error = start = _error(columns, size)
    while size + 1 < len(critical) and error > exact:
        column, gain = _strongest(columns, size, floor)
        if size == own and gain >= STRONG_CORRELATION**2 * start:
            needed = LEAST_EXTRA_R2
        if not add_column(columns, root, slots, size, floor, column):
            break
        size += 1
        before, error = error, _error(columns, size)
        idle = 0 if error < critical[size] * before else idle + 1
        if idle > patience or (idle and error < enough[size]):
            break
    while size > own:
        slot, loss = _weakest(columns, root, own, size)
        left, without = max(error, exact), error + loss
        small = left > (1 - needed) * without and without < (1 - LEAST_R2) * start
        if not small and left < critical[size] * without:
            break
        remove_slot(columns, root, slots, size, slot)
        size -= 1
        error = _error(columns, size)
    return size


@step
def _error(columns: Floats, size: int) -> float:
    residual = columns[-1, size:]
    return dot(residual, residual, len(residual))


@step
def _strongest(columns: Floats, size: int, floor: float) -> tuple[int, float]:
    target, best, most = columns[-1, size:], 0, 0.0
    for j in range(len(columns) - 1):
        gain = _explained(target, columns[j, size:], floor)
        if gain > most * (1 + TIE):
            best, most = j, gain
    return best, most


@step
def _weakest(columns: Floats, root: Floats, own: int, size: int) -> tuple[int, float]:
    worst, least = own, 0.0
    for slot in range(own, size):
        loss = _explained(columns[-1, :size], root[slot], 0.0)
        if slot == own or loss < least * (1 + TIE):
            worst, least = slot, loss
    return worst, least


@step
def _explained(target: Floats, direction: Floats, floor: float) -> float:
    """The target's squared length along a direction; 0 if that is only rounding error."""
    square = along = 0.0
    for i in range(len(target)):
        square += direction[i] ** 2
        along += direction[i] * target[i]
    return along**2 / square if square > floor**2 else 0.0
