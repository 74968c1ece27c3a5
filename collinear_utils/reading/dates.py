"""Dates and durations in the usual spellings."""

import re
from contextlib import suppress
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from collinear_utils.errors import InputError
from collinear_utils.reading.arrow import EDGE, Text

Cells: TypeAlias = pd.Series | list[str]
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY, _YEAR = r"\d{1,2}(?:st|nd|rd|th)?", r"(?:1[89]|20)\d\d"
_YEAR_LAST = r"^(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4}|\d\d)\b"
_DATE = "|".join(
    [
        r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",
        rf"{_YEAR}(?:[-/m]?(?:0[1-9]|1[0-2])(?:[0-3]\d)?|m[1-9]|[- ]?q[1-4]|[- ]{_MONTH})",
        _YEAR_LAST,
        rf"(?:[a-z]+,? )?(?:{_DAY}[-/ ]?{_MONTH}|{_MONTH} {_DAY},?)[-/ ]?\d{{2,4}}",
        rf"(?:{_MONTH}|q[1-4]|0[1-9]|1[0-2])[-/ ]{_YEAR}",
    ]
)
_DATE_AND_TIME = re.compile(rf"(?i)(?:{_DATE})(?:,?[ T]\d{{1,2}}:\d\d.*)?")
_DURATION = re.compile(r"-?\d+:[0-5]\d:[0-5]\d(?:\.\d+)?")
_REWRITES = [
    *((rf"(?i)^q{q}.(\d+)$|^(\d{{4}}).?q{q}$", rf"\1\2-{3 * q - 2}") for q in (1, 2, 3, 4)),
    (r"(?i)^(\d{4})m?(\d\d?)$", r"\1-\2"),
    (r"(?:GMT|UTC)([+-])", r"\1"),  # dateutil reads GMT+8 as eight hours behind
    (r" (?:[A-Z]{3,4})$", ""),
]


def looks_like_dates(text: Cells) -> bool:
    return _mostly(_DATE_AND_TIME, text, 0.9)


def looks_like_durations(text: Cells) -> bool:
    return _mostly(_DURATION, text, 0.999)


def _mostly(pattern: re.Pattern[str], text: Cells, share: float) -> bool:
    """Whether over this share of the first cells match."""
    if not isinstance(text, list):
        head = text.array[:100]
        text = (text.dropna().array[:100] if head.isna().any() else head).tolist()
    matches = sum(bool(pattern.fullmatch(str(cell).strip())) for cell in text)
    return matches > share * len(text)


def iso_dates(text: Text) -> Any:
    """Arrow's own reading, as an array, if every cell is such a date or is empty; else None."""
    with suppress(pa.ArrowInvalid):
        for part in (text[:EDGE], text):  # a cast is slow to fail
            dates = part.cast(pa.timestamp("us"))
        return dates.to_numpy(zero_copy_only=False)
    return None


def as_times(name: str, text: pd.Series, order: str | None = None) -> pd.Series | None:
    """Dates or durations, if every cell plainly is one."""
    with suppress(ValueError):  # `parse_dates` says why, if the column is ever used
        if looks_like_dates(text):
            return parse_dates(name, text, order)
        if looks_like_durations(text):
            return pd.to_timedelta(text)
    return None


def parse_dates(name: str, cells: pd.Series, order: str | None = None) -> pd.Series:
    """Timestamps without a zone. `order` is "dmy" or "mdy", unless the cells show which."""
    if infer_dtype(cells) == "period":  # the text of a fiscal quarter names another date
        return pd.Series(pd.PeriodIndex(cells).to_timestamp(), cells.index)
    if cells.dtype.kind != "M":
        text = (cells.astype("Int64") if cells.dtype.kind == "f" else cells).astype("str")
        if (plain := iso_dates(pa.array(text))) is not None:
            return pd.Series(plain, cells.index)
        spelt = text.dropna().drop_duplicates()
        iso = _year_first(name, spelt.str.strip(), order)
        for pattern, replacement in _REWRITES:
            iso = iso.str.replace(pattern, replacement, regex=True)
        dates = pd.to_datetime(iso, format="mixed", utc=True, errors="coerce")
        if len(unread := spelt[dates.isna()]):
            raise InputError(f"Column {name!r} has {unread.iloc[0]!r}, which is not a date.")
        cells = dates.set_axis(spelt).reindex(text).set_axis(cells.index)
    return cells.dt.tz_convert(None) if cells.dt.tz else cells


def _year_first(name: str, text: pd.Series, order: str | None) -> pd.Series:
    """Rewriting 01/02/2024 leaves no order to guess, and the column's ISO dates untouched."""
    parts = text[text.str.match(_YEAR_LAST)].str.extract(_YEAR_LAST)
    first, second = parts[0].astype(int), parts[2].astype(int)
    day_first, month_first = (first > 12).any() or (parts[1] == ".").all(), (second > 12).any()
    if not order and day_first == month_first and (first != second).any():
        raise InputError(
            f"Column {name!r} has {text[text.str.match(_YEAR_LAST)][first != second].iloc[0]!r}, "
            "which could be day-month or month-day. Say which with --dates dmy or --dates mdy "
            "(read_table's dates=)."
        )
    swap = order == "dmy" if order else day_first
    text = text.str.replace(_YEAR_LAST, r"\4-\3-\1" if swap else r"\4-\1-\3", regex=True)
    short = text.str.replace(r"^([0-6]\d-\d+-)", r"20\1", regex=True)
    return short.str.replace(r"^([7-9]\d-\d+-)", r"19\1", regex=True)
