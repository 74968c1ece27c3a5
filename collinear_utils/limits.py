"""Sizes past which a table is refused rather than left to exhaust the machine."""

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.errors import InputError

MAX_ROWS = 20_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 500_000_000
MAX_SHORTER_SIDE = 2_000
MAX_LEVELS = 500
MAX_FILE_BYTES = 2_000_000_000
MAX_MAGNITUDE = 1e100  # squares of sums must neither overflow nor underflow


def check_bytes(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_FILE_BYTES:,} bytes; use Parquet.")


def check_shape(rows: int, columns: int) -> None:
    for size, limit, unit in [
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ]:
        if size > limit:
            raise InputError(f"The table has {size:,} {unit}; the limit is {limit:,}.")


def check_model_shape(rows: int, columns: int) -> None:
    check_shape(rows, columns)
    if min(rows, columns) > MAX_SHORTER_SIDE:
        raise InputError(
            f"The model has {rows:,} rows and {columns:,} columns, counting factor levels; "
            f"the limit is that one of the two is at most {MAX_SHORTER_SIDE:,}."
        )


def check_values(name: str, values: Floats, rows: Ints) -> None:
    if not (finite := np.isfinite(values)).all():
        at = int(np.argmin(finite))
        what = "undefined" if np.isnan(values[at]) else "infinite"
        raise InputError(f"{name!r} is {what} in row {rows[at] + 1}. Correct or remove that row.")
    largest = np.abs(values).max()
    if largest > 0 and not 1 / MAX_MAGNITUDE <= largest <= MAX_MAGNITUDE:
        raise InputError(
            f"{name!r} reaches {largest:.1e}; change its units to bring it between "
            f"{1 / MAX_MAGNITUDE:g} and {MAX_MAGNITUDE:g}."
        )
