"""A table that declares its own types."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import infer_dtype

from collinear_utils.arrays import Floats, Ints
from collinear_utils.errors import InputError
from collinear_utils.reading.dates import as_times, looks_like_durations, parse_dates

_DTYPES: dict[str, Any] = dict.fromkeys(["floating", "mixed-integer-float", "decimal"], "Float64")
_DTYPES |= {"integer": "Int64", "boolean": "boolean", "timedelta": "timedelta64[us]"}
_LEFT_ALONE = ("categorical", "bytes", "empty")


def as_frame(data: Any) -> pd.DataFrame:
    """A pandas, Polars or Arrow table with distinct names as text, and pandas' own dtypes."""
    if not isinstance(data, pd.DataFrame):
        if not hasattr(data, "to_pandas") or len(getattr(data, "shape", ())) != 2:
            raise InputError(
                f"The data must be a pandas or Polars DataFrame or an Arrow table, not "
                f"{type(data).__name__}; read_table reads one from a file."
            )
        data = from_arrow(data)
    if not isinstance(data.columns.dtype, pd.StringDtype):
        data = data.set_axis([str(name) for name in data.columns], axis=1)
    if not data.columns.is_unique:
        name = data.columns[data.columns.duplicated()][0]
        raise InputError(f"More than one column is named {name!r}. Rename or remove one of them.")
    # Arrow-backed columns lack much of pandas' arithmetic, and hide their categories and dates.
    backed = [j for j, own in enumerate(data.dtypes.tolist()) if isinstance(own, pd.ArrowDtype)]
    if backed:
        data = data.copy(deep=False)
        plain = from_arrow(pa.table({data.columns[j]: data.iloc[:, j] for j in backed}))
        data.isetitem(backed, plain.set_axis(data.index))
    return data


def from_arrow(table: Any, **options: bool) -> pd.DataFrame:
    """Or from Polars. Whole numbers with gaps become floats, unless that would merge long codes."""
    arrow = table.to_arrow() if hasattr(table, "to_arrow") else table
    codes = {
        name: pd.array(cells.to_pylist())
        for name, cells in zip(arrow.column_names, arrow.columns, strict=True)
        if pa.types.is_integer(cells.type)
        and cells.null_count
        and max(abs(end or 0) for end in pc.min_max(cells).as_py().values()) >= 2**53
    }
    return table.to_pandas(**options).assign(**codes)


def as_matrix(table: pd.DataFrame, columns: Ints) -> Floats:
    """The columns at these rising positions. Picking them all would slow a small fit."""
    chosen = table if len(columns) == table.shape[1] else table.take(columns, axis=1)
    return np.asarray(chosen.to_numpy(float))


def settled(table: pd.DataFrame, keep: Collection[str], order: str | None = None) -> pd.DataFrame:
    """Python objects get their dtype, and dates become dates, in all columns but `keep`."""
    kinds = np.array([dtype.kind for dtype in table.dtypes.tolist()], str)
    numeric = np.flatnonzero((kinds == "f") | (kinds == "i"))
    largest = np.fmax.reduce(as_matrix(table.iloc[:50], numeric), initial=0)
    dated = numeric[(abs(largest - 195e3) < 15e3) | (abs(largest - 195e5) < 15e5)]  # as 20240131
    table = table.copy(deep=False)
    for name in (table.columns[j] for j in (*dated, *np.flatnonzero(kinds == "O"))):
        if name not in keep:
            table[name] = _settled(name, table[name], order)
    return table


def as_declared(name: str, cells: pd.Series) -> pd.Series:
    """Python objects, periods and durations with their dtype, which even one cell shows."""
    if cells.dtype.kind != "O" or (kind := infer_dtype(cells)) in _LEFT_ALONE:
        return cells
    if kind == "period":
        return parse_dates(name, cells)
    if kind in _DTYPES:
        return cells.astype(_DTYPES[kind])
    durations = as_times(name, cells.astype("str")) if looks_like_durations(cells) else None
    return cells if durations is None else durations


def _settled(name: str, cells: pd.Series, order: str | None) -> pd.Series:
    if cells.dtype.kind != "O":
        text = cells.astype("str").str.removesuffix(".0")
        times = as_times(name, text) if cells.nunique() > 2 else None
        return cells if times is None else times
    cells = as_declared(name, cells)
    if cells.dtype.kind != "O" or infer_dtype(cells) in _LEFT_ALONE:
        return cells
    text = cells.astype("str")
    return text if (times := as_times(name, text, order)) is None else times
