"""What each column can be used for."""

import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from collinear_utils.arrays import Floats
from collinear_utils.design.given_names import are_people
from collinear_utils.design.identifiers import is_identifier, may_identify
from collinear_utils.errors import InputError
from collinear_utils.reading.dates import looks_like_dates, parse_dates
from collinear_utils.reading.frames import as_declared
from collinear_utils.reading.layout import UNNAMED
from collinear_utils.reading.names import find_column as find_column
from collinear_utils.reading.names import find_columns as find_columns
from collinear_utils.reading.numbers import check_labels, is_number

_DATE_NAME = re.compile(r"(?i:(^|[ ._-])(date|datum|fecha)($|[ ._-])|^day$)|[a-z]Date$")

Dtypes = dict[str, Any]  # of all a table's columns, in order; pandas is slow to list them


def dtypes_of(table: pd.DataFrame) -> Dtypes:
    return dict(zip(table.columns.tolist(), table.dtypes.tolist(), strict=True))


def is_plain_number(dtype: object) -> bool:
    return getattr(dtype, "kind", "O") in "fiub"


def as_numbers(name: str, cells: pd.Series) -> Floats | None:
    """A column's values, dates and durations in days; None if it holds labels.

    Text that the reader could not type, such as numbers with a stray word, raises its question.
    """
    cells = as_declared(name, cells)
    if is_plain_number(cells.dtype):
        return np.asarray(cells.to_numpy(float, na_value=np.nan))
    if cells.dtype.kind == "c":
        raise InputError(f"Column {name!r} holds complex numbers.")
    if infer_dtype(cells) in ("categorical", "bytes"):
        return None
    if cells.dtype.kind == "M" or looks_like_dates(cells):
        cells = parse_dates(name, cells) - pd.Timestamp("1970-01-01")
    if cells.dtype.kind == "m":
        return np.asarray(cells.dt.total_seconds() / 86_400, float)
    check_labels(name, cells)
    return None


def reason_to_set_aside(name: str, cells: pd.Series) -> str | None:
    """Why a column that nobody asked for by name should not be a predictor."""
    present, kind = cells.dropna(), infer_dtype(cells)
    if name.startswith(UNNAMED):
        return "it has no name, like a row index"
    if kind == "bytes":
        return "it holds binary data"
    if cells.dtype.kind == "M" or (kind == "string" and looks_like_dates(present)):
        return "it holds dates"
    if present.empty or cells.dtype.kind in "mcb":
        return None
    if is_identifier(name, present) or (cells.dtype.kind == "O" and are_people(present)):
        return (
            "it is an identifier"
            if is_plain_number(cells.dtype)
            else "it holds names or identifiers"
        )
    if is_plain_number(cells.dtype):
        day_counts = _DATE_NAME.search(name) and present.between(20_000, 70_000).all()
        return "it holds dates" if day_counts else None  # as a spreadsheet counts them, from 1900
    labels = present.astype("str")
    if not mostly_differ(labels.nunique(), len(present)):
        return None
    if kind == "string" and labels.iloc[:200].map(is_number).mean() > 0.5:
        return None  # to be asked about
    wordy = labels.iloc[:200].str.count(" ").mean() >= 3
    return "it is free text" if wordy else "most of its labels differ, like an identifier's"


def mostly_differ(labels: int, rows: int) -> bool:
    return labels > max(rows / 2, 5) or labels == rows > 2


def needs_screening(name: str, dtype: object) -> bool:
    """A quick test that spares ordinary numeric columns the full one."""
    suspect = name.startswith(UNNAMED) or may_identify(name) or _DATE_NAME.search(name)
    return bool(suspect) or isinstance(dtype, pd.Int64Dtype) or not is_plain_number(dtype)
