"""Dates in the usual spellings."""

import pandas as pd

from collinear_utils.errors import InputError

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_YEAR_LAST = r"(\d{1,2})([-/.])(\d{1,2})[-/.](?:\d{4}|\d{2})"
_DATE = "|".join(
    [
        r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",
        r"(?:1[89]|20)\d\d[-/](?:0[1-9]|1[0-2])",
        _YEAR_LAST,
        rf"(?:[a-z]+,? )?(?:{_DAY}[-/ ]{_MONTH}|{_MONTH} {_DAY}),?[-/ ]\d{{2,4}}",
        rf"{_MONTH}[- ]\d{{4}}",
    ]
)


def looks_like_dates(text: pd.Series) -> bool:
    sample = text.dropna().iloc[:200]
    matches = sample.str.fullmatch(rf"(?i)(?:{_DATE})(?:,?[ T]\d{{1,2}}:\d\d.*)?")
    return len(sample) > 0 and bool(matches.mean() > 0.9)


def parse_dates(name: str, cells: pd.Series, order: str | None = None) -> pd.Series:
    """Timestamps without a zone. `order` is "dmy" or "mdy", unless the cells show which."""
    if not pd.api.types.is_datetime64_any_dtype(cells):
        text = cells.astype("str").str.strip()
        day_first = _day_first(name, text, order)
        cells = pd.to_datetime(text, format="mixed", dayfirst=day_first, utc=True, errors="coerce")
        if (unread := cells.isna() & text.notna()).any():
            raise InputError(f"Column {name!r} has {text[unread].iloc[0]!r}, which is not a date.")
    return cells.dt.tz_convert(None) if cells.dt.tz else cells


def _day_first(name: str, text: pd.Series, order: str | None) -> bool:
    spelt = text[text.str.match(_YEAR_LAST)].drop_duplicates()
    if spelt.empty or order:
        return not spelt.empty and order == "dmy"
    parts = spelt.str.extract(_YEAR_LAST)
    first, second = parts[0].astype(int), parts[2].astype(int)
    day_first, month_first = first.max() > 12 or (parts[1] == ".").all(), second.max() > 12
    if day_first == month_first and (first != second).any():
        raise InputError(
            f"Column {name!r} has {spelt[first != second].iloc[0]!r}, which could be day-month or "
            "month-day. Say which with --dates dmy or --dates mdy (read_table's dates=)."
        )
    return bool(day_first)
