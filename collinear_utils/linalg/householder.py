"""Kernels that fold rows into triangular factors.

Every matrix is stored by column, `matrix[column, row]`, which is LAPACK's layout.
"""

from math import copysign, sqrt
from typing import Any

import numpy as np
from llvmlite import binding
from numba import types
from numba.extending import get_cython_function_address

from collinear_utils.arrays import Floats, Ints
from collinear_utils.linalg.compiled import add_multiple, copy_scaled, dot, kernel, step

BUFFER_ROWS = 264  # fits the cache, and is not a power of two, whose strides collide there
PANEL = 8
NARROW = 32  # up to this many columns, LAPACK's call overhead outweighs its blocking

# Binding by symbol name rather than by address keeps the kernels cacheable.
binding.add_symbol(
    "collinear_dtpqrt", get_cython_function_address("scipy.linalg.cython_lapack", "dtpqrt")
)
_dtpqrt: Any = types.ExternalFunction("collinear_dtpqrt", types.void(*[types.voidptr] * 12))


@kernel
def _absorb_blocked(factor: Floats, buffer: Floats, used: int) -> None:
    width = len(factor)
    panel = PANEL if width < 200 else 2 * PANEL
    sizes = np.empty(6, np.int32)
    sizes[0], sizes[1], sizes[2], sizes[3], sizes[4] = used, width, 0, panel, buffer.shape[1]
    work = np.empty((2, panel * width))
    rows, columns, zero, block = sizes.ctypes, sizes[1:].ctypes, sizes[2:].ctypes, sizes[3:].ctypes
    _dtpqrt(
        rows, columns, zero, block, factor.ctypes, columns, buffer.ctypes, sizes[4:].ctypes,
        work[0].ctypes, block, work[1].ctypes, sizes[5:].ctypes,
    )  # fmt: skip


@step
def _absorb(factor: Floats, buffer: Floats, used: int) -> None:
    """Replace `factor` by the triangular factor of itself stacked on `used` buffered rows."""
    width = len(factor)
    if width > NARROW:
        _absorb_blocked(factor, buffer, used)
        return
    for j in range(width):
        below = dot(buffer[j], buffer[j], used)
        if below < 1e-290:  # nothing left but rounding error, about to underflow
            continue
        diagonal = -copysign(sqrt(factor[j, j] ** 2 + below), factor[j, j])
        head = factor[j, j] - diagonal
        factor[j, j] = diagonal
        scale = 1.0 / (diagonal * head)
        for k in range(j + 1, width):
            weight = (head * factor[k, j] + dot(buffer[j], buffer[k], used)) * scale
            factor[k, j] += weight * head
            add_multiple(buffer[k], weight, buffer[j], used)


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
    A block whose slot in `out` has room for all of its rows is copied as it is.
    """
    tables, rows, p, _ = x.shape
    width, blocks = p + 2, len(sizes)
    slots = np.empty(blocks, np.int64)
    tall = 0
    for block in range(blocks):
        slots[block] = -1
        if sizes[block] > starts[block + 1] - starts[block]:
            slots[block] = tall
            tall += 1
    buffers = np.empty((tall, width, BUFFER_ROWS))
    for table in range(tables):
        factors = np.zeros((tall, width, width))
        used = np.zeros(blocks, np.int64)
        for row in range(rows):
            block = labels[row] - first
            if not 0 <= block < blocks:
                continue
            slot, at = slots[block], used[block]
            target = buffers[slot] if slot >= 0 else out[table]
            at += 0 if slot >= 0 else starts[block]
            root = roots[row] if len(roots) else 1.0
            target[0, at] = root
            for j in range(p):
                target[j + 1, at] = (x[table, row, j, 0] - shift[j]) * root
            target[p + 1, at] = (y[table, row, 0] - shift[p]) * root
            used[block] += 1
            if slot >= 0 and used[block] == BUFFER_ROWS:
                _absorb(factors[slot], target, used[block])
                used[block] = 0
        for block in range(blocks):
            slot = slots[block]
            if slot >= 0:
                _absorb(factors[slot], buffers[slot], used[block])
                for j in range(width):
                    copy_scaled(out[table, j, starts[block] :], 1.0, factors[slot, j], width)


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
    buffer = np.empty((width, BUFFER_ROWS))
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
                _absorb_blocks(factor, columns[table], starts, extra, buffer)
