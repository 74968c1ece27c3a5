"""Daily weather records, prepared as in Ahmed's study of Sulaimani."""

from collections.abc import Sequence

import pandas as pd

from collinear_utils.design.columns import as_numbers, find_column, find_columns
from collinear_utils.errors import InputError
from collinear_utils.reading.dates import parse_dates

FEWEST_DAYS = 25  # a month with fewer would have a misleadingly small total


def prepare(
    days: pd.DataFrame,
    *,
    date_column: str,
    response: str,
    predictors: Sequence[str],
    start: str,
    end: str,
    monthly: bool,
    summed: Sequence[str] | None,
    empty_is_zero: Sequence[str] | None,
) -> pd.DataFrame:
    """A `date` column, the response, then the predictors (by default, every other number)."""
    names = days.columns.tolist()
    date, target = find_column(date_column, names), find_column(response, names)
    chosen = find_columns(predictors, names) or [
        name for name in names if name not in (date, target)
    ]
    numbers = {name: as_numbers(name, days[name]) for name in [target, *chosen]}
    for name in [target, *find_columns(predictors, names)]:
        if numbers[name] is None:
            raise InputError(f"Column {name!r} must hold numbers.")
    index = pd.DatetimeIndex(parse_dates(date, days[date]), name="date")
    table = pd.DataFrame({k: v for k, v in numbers.items() if v is not None}, index)
    zeros = [target] if empty_is_zero is None else find_columns(empty_is_zero, names)
    table = table.fillna(dict.fromkeys(zeros, 0.0))
    table = table[table.index.notna()].sort_index()
    try:
        period = table.loc[start or None : end or None]
    except (TypeError, ValueError) as error:
        raise InputError(f"Write start and end as 2012-01, not {start!r} and {end!r}.") from error
    if period.empty:
        raise InputError(
            f"No rows fall between {start!r} and {end!r}; the record runs from "
            f"{index.min():%Y-%m} to {index.max():%Y-%m}. Set start and end."
        )
    if monthly:
        sunshine = [name for name in table if "sunshine" in str(name).lower()]
        totals = (
            [target, *sunshine] if summed is None else find_columns(summed, table.columns.tolist())
        )
        months = period.resample("MS")
        period = months.mean()
        period[totals] = months.sum(min_count=1)[totals]
        period = period[months.size() >= FEWEST_DAYS]
        if period.empty:
            raise InputError(
                f"No month has {FEWEST_DAYS} days. For monthly rows, set monthly=false."
            )
    return period.dropna().reset_index()
