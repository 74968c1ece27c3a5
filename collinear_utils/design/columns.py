"""Finding columns by name, and deciding what each can be used for."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.design.spec import Names
from collinear_utils.errors import InputError, unknown
from collinear_utils.reading.dates import looks_like_dates, parse_dates
from collinear_utils.reading.layout import UNNAMED, as_text
from collinear_utils.reading.numbers import (
    SAMPLE,
    is_gap,
    looks_numeric,
    parse_numbers,
    stray_word_error,
)

_IDENTIFIER = re.compile(
    r"(?i:(.*[ ._-])?(id|uuid|key)|id[ ._-].*|index|idx|row[ ._]?(names?|num|number|no)?|#|no\.?|nr"
    r"|(case|obs|observation|record|sample|serial|subject|patient)([ ._]?(no\.?|nr|num|number))?)"
    r"|.*[a-z](Id|ID)"
)
_DATE_NAME = re.compile(r"(?i:(^|[ ._-])date($|[ ._-]))|[a-z]Date$")


def _key(name: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def find_column(name: Hashable, columns: Sequence[str], kind: str = "column") -> str:
    """The column of that name, or the only one that differs from it just in case and spacing."""
    if str(name) in columns:
        return str(name)
    alike = [column for column in columns if _key(column) == _key(name)]
    if len(alike) != 1:
        raise unknown(kind, name, columns)
    return alike[0]


def find_columns(names: Names, columns: Sequence[str], kind: str = "column") -> list[str]:
    listed = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    # "a,b" is two names, unless a column is called that.
    parts = [[n] if str(n) in columns else str(n).split(",") for n in listed]
    return list(dict.fromkeys(find_column(n, columns, kind) for part in parts for n in part))


def is_plain_number(dtype: object) -> bool:
    return getattr(dtype, "kind", "O") in "fiub"


def _has_digits(cells: pd.Series) -> bool:
    """A quick test that spares ordinary labels the patterns for numbers and dates."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return False
    return bool(re.search(r"\d", " ".join(cells.dropna().iloc[:SAMPLE].astype("str").unique())))


def is_date(cells: pd.Series) -> bool:
    if is_plain_number(cells.dtype) or not _has_digits(cells):
        return False
    return cells.dtype.kind == "M" or looks_like_dates(as_text(cells.dropna().iloc[:SAMPLE]))


def _is_numeric_text(cells: pd.Series) -> bool:
    return _has_digits(cells) and looks_numeric(as_text(cells.dropna().iloc[:SAMPLE]))


def as_numbers(name: str, cells: pd.Series) -> Floats | None:
    """A column's values, dates and durations in days; None if it holds labels."""
    if is_plain_number(cells.dtype):
        return np.asarray(cells.to_numpy(float, na_value=np.nan))
    if is_date(cells):
        cells = parse_dates(name, cells) - pd.Timestamp("1970-01-01")
    if cells.dtype.kind == "m":
        return np.asarray(cells.dt.total_seconds() / 86_400, float)
    if cells.dtype.kind == "c":
        raise InputError(f"Column {name!r} holds complex numbers.")
    if not _is_numeric_text(cells):
        return None
    text = as_text(cells)
    numbers = parse_numbers(text)
    if (strays := numbers.isna() & ~is_gap(text)).any():
        raise stray_word_error(name, text, strays)
    return np.asarray(numbers, float)


def _are_day_numbers(values: pd.Series) -> bool:
    """A spreadsheet's day count from 1900, or dates written as 20240131."""
    return bool(values.between(20_000, 70_000).all() or values.between(18e6, 22e6).all())


def reason_to_set_aside(name: str, cells: pd.Series) -> str | None:
    """Why a column that nobody asked for by name should not be a predictor."""
    if name.startswith(UNNAMED):
        return "it has no name, like a row index"
    if is_date(cells):
        return "it holds dates"
    present = cells.dropna()
    if is_plain_number(cells.dtype) or cells.dtype.kind == "m" or _is_numeric_text(cells):
        if _DATE_NAME.search(name) and is_plain_number(cells.dtype) and _are_day_numbers(present):
            return "it holds dates"
        # Years, times and doses are distinct whole numbers too, so the name must say "identifier".
        if not _IDENTIFIER.fullmatch(name):
            return None
        whole = not is_plain_number(cells.dtype) or bool((present % 1 == 0).all())
        named_id = re.search(r"(?i)id$", name)
        return "it is an identifier" if whole and (named_id or present.is_unique) else None
    labels = present.astype("str")
    distinct = labels.nunique()
    if distinct > max(len(present) / 2, 5) or distinct == len(present) > 2:
        wordy = labels.iloc[:200].str.count(" ").mean() >= 3
        return "it is free text" if wordy else "most of its labels differ, like an identifier's"
    return None


def needs_screening(name: str, dtype: object) -> bool:
    """A quick test that spares ordinary numeric columns the full one."""
    suspect = name.startswith(UNNAMED) or _IDENTIFIER.fullmatch(name) or _DATE_NAME.search(name)
    return bool(suspect) or not is_plain_number(dtype)
