"""Kernels that fold rows into triangular factors.

Every matrix is stored by column, `matrix[column, row]`. Rows gather in a buffer, and Householder
reflections fold them in, four at a time as in LAPACK's `dtpqrt`. On the narrow shapes of
regression, these loops are up to three times as fast as that routine.
"""

from math import copysign, sqrt
from typing import Any

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.linalg.compiled import add_multiple, copy_scaled, dot, kernel, step

BUFFER_ROWS = 512
LINE = 8  # numbers in a cache line

Four = tuple[float, float, float, float]


@kernel
def _new_buffer(width: int, rows: int) -> Floats:
    """Each column starts a cache line. Loads that straddle two run at half the speed."""
    # A stride that is a power of two would collide in the cache.
    stride = (min(rows, BUFFER_ROWS) // LINE + 1) * LINE
    space = np.empty(width * stride + LINE)
    start = (LINE - np.int64(space.ctypes.data) // 8 % LINE) % LINE
    return space[start : start + width * stride].reshape(width, stride)


@step
def _reflect(factor: Floats, buffer: Floats, used: int, j: int, end: int) -> tuple[float, float]:
    """Folds in column j, and reflects those after it up to `end`. The reflection is I + scale vv',
    where v is `head` over what stays in the buffer's column. Returns `head` and `scale`."""
    below = dot(buffer[j], buffer[j], used)
    if below < 1e-290:  # nothing left but rounding error, about to underflow
        return 0.0, 0.0
    diagonal = -copysign(sqrt(factor[j, j] ** 2 + below), factor[j, j])
    head = factor[j, j] - diagonal
    factor[j, j] = diagonal
    scale = 1.0 / (diagonal * head)
    for k in range(j + 1, end):
        weight = (head * factor[k, j] + dot(buffer[j], buffer[k], used)) * scale
        factor[k, j] += weight * head
        add_multiple(buffer[k], weight, buffer[j], used)
    return head, scale


@step
def _products(buffer: Floats, used: int, j: int, k: int) -> tuple[Four, Four]:
    """Of columns k and k + 1 with the four from j on. So many sums just fill the registers."""
    a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = 0.0
    for i in range(used):
        a, b = buffer[k, i], buffer[k + 1, i]
        v0, v1, v2, v3 = buffer[j, i], buffer[j + 1, i], buffer[j + 2, i], buffer[j + 3, i]
        a0, a1, a2, a3 = a0 + a * v0, a1 + a * v1, a2 + a * v2, a3 + a * v3
        b0, b1, b2, b3 = b0 + b * v0, b1 + b * v1, b2 + b * v2, b3 + b * v3
    return (a0, a1, a2, a3), (b0, b1, b2, b3)


@step
def _reflect_four(factor: Floats, buffer: Floats, used: int, j: int) -> None:
    """Folds in four columns, and passes over each later one just twice."""
    head0, scale0 = _reflect(factor, buffer, used, j, j + 4)
    head1, scale1 = _reflect(factor, buffer, used, j + 1, j + 4)
    head2, scale2 = _reflect(factor, buffer, used, j + 2, j + 4)
    head3, scale3 = _reflect(factor, buffer, used, j + 3, j + 4)
    v0, v1, v2, v3 = buffer[j], buffer[j + 1], buffer[j + 2], buffer[j + 3]
    (_, v01, v02, v03), (_, _, v12, v13) = _products(buffer, used, j, j)
    v23 = dot(v2, v3, used)
    for k in range(j + 4, len(factor), 2):
        for later, (along0, along1, along2, along3) in enumerate(_products(buffer, used, j, k)):
            top, column = factor[k + later, j:], buffer[k + later]
            w0 = scale0 * (head0 * top[0] + along0)
            w1 = scale1 * (head1 * top[1] + along1 + w0 * v01)
            w2 = scale2 * (head2 * top[2] + along2 + w0 * v02 + w1 * v12)
            w3 = scale3 * (head3 * top[3] + along3 + w0 * v03 + w1 * v13 + w2 * v23)
            top[0], top[1] = top[0] + w0 * head0, top[1] + w1 * head1
            top[2], top[3] = top[2] + w2 * head2, top[3] + w3 * head3
            for i in range(used):
                column[i] += w0 * v0[i] + w1 * v1[i] + w2 * v2[i] + w3 * v3[i]


@step
def _absorb(factor: Floats, buffer: Floats, used: int) -> None:
    """Replace `factor` by the triangular factor of itself stacked on `used` buffered rows."""
    width = len(factor)
    singly = width if width < 12 else width % 4
    for j in range(singly):
        _reflect(factor, buffer, used, j, width)
    for j in range(singly, width, 4):
        _reflect_four(factor, buffer, used, j)


@kernel
def _by_block(labels: Ints, first: int, sizes: Ints) -> tuple[Ints, Ints]:
    """The rows of the blocks from `first` on, block after block; and where each block's end."""
    ends, total = np.empty(len(sizes), np.int64), 0
    for block in range(len(sizes)):
        ends[block] = total
        total += sizes[block]
    order = np.empty(total, np.int64)
    for row in range(len(labels)):
        block = labels[row] - first
        if 0 <= block < len(sizes):
            order[ends[block]] = row
            ends[block] += 1
    return order, ends


@step
def _gather(target: Floats, source: Floats, shift: Any, roots: Floats, rows: Ints) -> None:
    for i in range(len(rows)):
        target[i] = (source[np.uint64(rows[i]), 0] - shift) * roots[i]


@kernel
def compress(
    x: Floats,
    y: Floats,
    roots: Floats,
    shift: Floats,
    labels: Ints,
    first: int,
    sizes: Ints,
    starts: Ints,
    out: Floats,
) -> None:
    """One pass over the rows of `[1, x, y] - shift`, leaving each block's factor in `out`.

    `sizes` and `starts` describe some blocks from `first` on. The others' rows are passed over.
    Each row is multiplied by the root of its weight, unless `roots` is empty.
    `out` starts as zeros. A block whose slot has room for all of its rows is copied as it is.
    """
    p = x.shape[2]
    order, ends = _by_block(labels, first, sizes)
    longest = 0
    for size in sizes:
        longest = max(longest, size)
    buffer = _new_buffer(p + 2, longest)
    for table in range(len(x)):
        # Blocks take turns, so that rows which they share a cache line with are still at hand.
        for done in range(0, longest, BUFFER_ROWS):
            for block in range(len(sizes)):
                rows = order[ends[block] - sizes[block] + done : ends[block]][:BUFFER_ROWS]
                slot = out[table, :, starts[block] : starts[block + 1]]
                for i in range(len(rows)):
                    buffer[0, i] = roots[rows[i]] if len(roots) else 1.0
                for j in range(p):
                    _gather(buffer[j + 1], x[table, :, j], shift[j], buffer[0], rows)
                _gather(buffer[p + 1], y[table], shift[p], buffer[0], rows)
                if sizes[block] > slot.shape[1]:
                    _absorb(slot, buffer, len(rows))
                else:
                    for j in range(p + 2):
                        copy_scaled(slot[j, done:], 1.0, buffer[j], len(rows))


@step
def _absorb_blocks(
    factor: Floats, columns: Floats, starts: Ints, counts: Ints, buffer: Floats
) -> None:
    used = 0
    for block in range(len(counts)):
        weight, row = sqrt(counts[block]), starts[block]
        while weight > 0 and row < starts[block + 1]:
            taken = min(starts[block + 1] - row, BUFFER_ROWS - used)
            for j in range(len(factor)):
                copy_scaled(buffer[j, used:], weight, columns[j, row:], taken)
            row += taken
            used += taken
            if used == BUFFER_ROWS:
                _absorb(factor, buffer, used)
                used = 0
    if used:
        _absorb(factor, buffer, used)


@kernel
def merge(columns: Floats, starts: Ints, counts: Ints, out: Floats) -> None:
    """The factor of each set of blocks, where set `s` holds block `g` `counts[s, g]` times.

    The sets are the leaves of a binary tree, and blocks common to a subtree are absorbed once at
    its root, so that leaving out each of K folds in turn costs K log K merges, not K squared.
    """
    sets, blocks = counts.shape
    width = columns.shape[1]
    depth = 0
    while 1 << depth < sets:
        depth += 1
    factors = np.zeros((depth + 2, width, width))
    held = np.zeros((depth + 2, blocks), np.int64)
    extra = np.empty(blocks, np.int64)
    buffer = _new_buffer(width, BUFFER_ROWS)
    for table in range(len(columns)):
        for leaf in range(sets):
            for level in range(depth, -1, -1):
                if leaf % (1 << level):
                    continue
                for block in range(blocks):
                    common = counts[leaf, block]
                    for other in range(leaf + 1, min(leaf + (1 << level), sets)):
                        common = min(common, counts[other, block])
                    held[level, block] = common
                    extra[block] = common - held[level + 1, block]
                factor = factors[level] if level else out[table, leaf]
                for j in range(width):
                    copy_scaled(factor[j], 1.0, factors[level + 1, j], width)
                # As a slice, like those of `compress`, so that one compilation serves both.
                _absorb_blocks(factor[:, :width], columns[table], starts, extra, buffer)
