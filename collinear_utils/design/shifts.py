"""`lag(x)` and `diff(x)` in a formula. They become columns before any row is left out."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats, Ints
from collinear_utils.design.clock import time_values, usual_gap, whole_steps
from collinear_utils.design.columns import as_numbers, dtypes_of, find_column
from collinear_utils.errors import InputError
from collinear_utils.reading.dates import parse_dates

_CALL = re.compile(r"`[^`]*`|(?<![\w.])(lag|diff)\(")
_BRACKET = re.compile(r"`[^`]*`|[()]")


@dataclass(frozen=True)
class Shift:
    name: str
    kind: str  # "lag" or "diff"
    steps: int
    columns: tuple[str, ...]  # those that it reads
    expression: str | None = None  # of them, unless it is of one column as it is

    @classmethod
    def of(cls, name: str, kind: str, steps: int, text: str, names: list[str]) -> Self:
        from collinear_utils.design.formula import ParsedFormula, columns_used
        from collinear_utils.design.formula_text import with_dotted_names_quoted

        if text.strip("`") in names:
            return cls(name, kind, steps, (text.strip("`"),))
        expression = f"I({with_dotted_names_quoted(text, names)})"
        used = columns_used(ParsedFormula.of_expression(expression).right, names)
        return cls(name, kind, steps, tuple(used), expression)


@dataclass(frozen=True)
class Shifts:
    """A row whose series has no row so many steps earlier gets a gap."""

    shifts: tuple[Shift, ...]  # the innermost first
    time: str
    groups: str | None
    gap: float = 1.0  # one step
    weekdays: bool = False  # whether Monday follows Friday
    dates: tuple[str, ...] = ()  # the columns read that held dates, as 20240131 may not show

    @classmethod
    def found_in(
        cls, formula: str, data: pd.DataFrame, time: str | None, groups: str | None
    ) -> tuple[str, Self | None]:
        """The formula with each call replaced by a column's name, and how to make those."""
        shifts: dict[str, Shift] = {}
        while calls := [call for call in _CALL.finditer(formula) if call[1]]:
            start, end = calls[-1].start(), _closing(formula, calls[-1].end())
            expression, steps = re.split(
                r",\s*(?=\d+\s*$)|$", formula[calls[-1].end() : end] + " "
            )[:2]
            name = formula[start : end + 1].replace("`", "")
            names = [*data.columns, *shifts]
            shifts[name] = Shift.of(name, calls[-1][1], int(steps or 1), expression.strip(), names)
            formula = f"{formula[:start]}`{name}`{formula[end + 1 :]}"
        if not shifts:
            return formula, None
        if time is None:
            raise InputError(
                f"{next(iter(shifts))} needs the rows' order: name its column as time."
            )
        days = time_values(data[time]) if data[time].dtype.kind == "M" else np.array([0.5])
        days = days[~np.isnan(days)]
        weekdays = (
            usual_gap(days) == 1
            and not (days % 1).any()
            and np.is_busday(days.astype("M8[D]")).all()
        )
        read = {time, *(name for shift in shifts.values() for name in shift.columns)}
        dates = tuple(name for name in data if name in read and data[name].dtype.kind == "M")
        own = cls(tuple(shifts.values()), time, groups, weekdays=bool(weekdays), dates=dates)
        times = own._times(data)
        return formula, replace(own, gap=usual_gap(times[~np.isnan(times)]))

    def _cells(self, data: pd.DataFrame, name: str) -> pd.Series:
        cells = data[find_column(name, data.columns.tolist())]
        return parse_dates(name, cells) if name in self.dates else cells

    def _times(self, data: pd.DataFrame) -> Floats:
        times = time_values(self._cells(data, self.time))
        return (
            times - 2 * ((times + 3) // 7) if self.weekdays else times
        )  # 1970 began on a Thursday

    def _earlier(self, data: pd.DataFrame, steps: int) -> Ints:
        """(n,) the position of each row's forerunner, or -1."""
        times = self._times(data)
        cells = np.zeros(len(data)) if self.groups is None else self._cells(data, self.groups)
        series = pd.factorize(cells)[0]
        placed = np.flatnonzero(~np.isnan(times) & (series >= 0))
        moments = whole_steps(times[placed], self.gap)
        keys = pd.Index(series[placed] * (moments.max(initial=0) + steps + 1) + moments)
        if not keys.is_unique:
            remedy = "Name the column that tells the series apart as groups." * (
                self.groups is None
            )
            raise InputError(
                f"{self.shifts[0].name} is ambiguous: row {placed[keys.duplicated().argmax()] + 1} "
                f"repeats the {self.time!r} of an earlier row of its series. {remedy}".strip()
            )
        earlier = np.full(len(data), -1)
        earlier[placed] = np.append(placed, -1)[keys.get_indexer(keys - steps)]
        return earlier

    def added_to(self, data: pd.DataFrame) -> pd.DataFrame:
        data = data.copy(deep=False)
        for shift in self.shifts:
            read = pd.DataFrame(
                {name: self._cells(data, name) for name in shift.columns}, data.index
            )
            values, earlier = _values(shift, read), self._earlier(data, shift.steps)
            before = values.iloc[earlier].set_axis(data.index).where(earlier >= 0)
            data[shift.name] = before if shift.kind == "lag" else values - before
        return data


def mentions(expression: str, column: str) -> bool:
    return re.search(rf"(?<![\w.]){re.escape(column)}(?![\w.(])", expression) is not None


def _closing(text: str, start: int) -> int:
    depth = 1
    for bracket in _BRACKET.finditer(text, start):
        depth += {"(": 1, ")": -1}.get(bracket[0], 0)
        if depth == 0:
            return bracket.start()
    raise InputError("The formula cannot be used: a bracket is not closed.")


def _values(shift: Shift, data: pd.DataFrame) -> pd.Series:
    """`data` holds the columns that the shift reads."""
    used = list(shift.columns)
    if shift.expression is None:
        if (numbers := as_numbers(used[0], data[used[0]])) is not None:
            return pd.Series(numbers, data.index)
        if shift.kind == "lag":
            return data[used[0]]
        raise InputError(f"{shift.name} needs numbers, and {used[0]!r} holds labels.")
    from collinear_utils.design.formula import ParsedFormula
    from collinear_utils.design.inputs import Inputs

    complete = data.notna().all(axis=1).to_numpy()
    values = np.full(len(data), np.nan)
    if used and complete.any():
        formula = ParsedFormula.of_expression(shift.expression)
        expansion, x = formula.expand(
            Inputs.take(data[complete], dtypes_of(data), used, ()).columns
        )
        if x.shape[1] != 1 or expansion.definitions or expansion.tied_column:
            raise InputError(
                f"{shift.name} must be of one number that each row gives by itself. Put center, "
                "scale and the like outside it."
            )
        values[complete] = np.where(np.isnan(x[:, 0]), np.inf, x[:, 0])  # refused, if it is used
    return pd.Series(values, data.index)
