"""Input columns to model columns, the same way for fitting and for predicting."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeAlias

import numpy as np
import pandas as pd

from collinear_utils.arrays import Flags, Floats
from collinear_utils.design.columns import as_numbers, find_column
from collinear_utils.design.shifts import Shifts
from collinear_utils.errors import InputError
from collinear_utils.limits import MAX_LEVELS, check_values
from collinear_utils.reading.account import as_written
from collinear_utils.reading.dates import parse_dates
from collinear_utils.reading.frames import as_declared, as_frame
from collinear_utils.reading.names import plain_key
from collinear_utils.reading.numbers import GAPS, parse_numbers
from collinear_utils.reading.options import GAP_LEVEL
from collinear_utils.terms import Terms

Column: TypeAlias = Floats | pd.Categorical
Levels = Mapping[str, tuple[str, ...] | None]  # None for a number
Note = Callable[[Flags, str], None]  # takes some rows, and a few words on what is wrong with them
UNSEEN = "{} has a level not seen when fitting"


class Expansion(Protocol):
    """A rule that builds model columns from typed input columns."""

    @property
    def terms(self) -> Terms: ...
    @property
    def columns(self) -> tuple[str, ...]: ...
    @property
    def definitions(self) -> tuple[str, ...]: ...
    def matrix(self, inputs: Mapping[str, Column]) -> Floats: ...
    def unseen_levels(self, inputs: Mapping[str, Column]) -> dict[str, Flags]: ...


def as_labels(cells: pd.Series) -> pd.Categorical:
    """Levels in the column's own order if it has one, else sorted; 4.0 is spelt 4."""
    if cells.dtype == object:
        cells = cells.astype("str")
    labels = pd.Categorical(cells)
    whole = ".0" if labels.categories.dtype.kind == "f" else ""
    return labels.rename_categories([str(v).removesuffix(whole) for v in labels.categories])


def levels_of(inputs: Mapping[str, Column]) -> Levels:
    levels = {
        name: tuple(column.categories) if isinstance(column, pd.Categorical) else None
        for name, column in inputs.items()
    }
    for name, labels in levels.items():
        if labels and len(labels) > MAX_LEVELS:
            raise InputError(
                f"Column {name!r} has {len(labels):,} different labels; the limit is {MAX_LEVELS}. "
                "Group its rare labels, give it as --absorb, or leave it out with --exclude."
            )
    return levels


@dataclass(frozen=True)
class MainEffects:
    """Numbers as they are, and an indicator for each level of a factor but the first."""

    levels: Levels
    definitions = ()

    @cached_property
    def terms(self) -> Terms:
        widths = [1 if labels is None else len(labels) - 1 for labels in self.levels.values()]
        return Terms(tuple(self.levels), np.array(widths, np.int64))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(
            column
            for name, labels in self.levels.items()
            for column in ([name] if labels is None else [f"{name}[{v}]" for v in labels[1:]])
        )

    def matrix(self, inputs: Mapping[str, Column]) -> Floats:
        terms = self.terms
        out = np.empty((terms.widths.sum(), len(inputs[terms.names[0]])))
        for name, start, width in zip(terms.names, terms.starts, terms.widths, strict=True):
            if isinstance(column := inputs[name], pd.Categorical):
                out[start : start + width] = column.codes == np.arange(1, width + 1)[:, None]
            else:
                out[start] = column
        return out.T

    def unseen_levels(self, inputs: Mapping[str, Column]) -> dict[str, Flags]:
        return {}  # it makes no factor of its own


@dataclass(frozen=True)
class Encoder:
    levels: Levels
    expansion: Expansion
    dates: frozenset[str] = frozenset()  # the inputs that are days since 1970
    shifts: Shifts | None = None
    kept: tuple[int, ...] | None = None  # of the expansion's columns, if not all
    durations: frozenset[str] = frozenset()  # the inputs that are lengths of time, in days

    def encode(self, data: pd.DataFrame, note: Note | None = None) -> Floats:
        """(rows, p) model columns for new rows; a row of NaN where an input is missing. A new level
        or an undefined value is an error, unless `note` is there to be told of it."""
        data = as_frame(data)
        data = data if self.shifts is None else self.shifts.added_to(data)
        inputs = {name: self._input(data, name, note) for name in self.levels}
        rows = np.flatnonzero(~np.any([pd.isna(column) for column in inputs.values()], axis=0))

        def of_rows() -> dict[str, Column]:
            return inputs if len(rows) == len(data) else {k: v[rows] for k, v in inputs.items()}

        if note and len(rows):
            unseen = self.expansion.unseen_levels(of_rows())
            for name, flags in unseen.items():
                note(np.bincount(rows, flags, len(data)) > 0, UNSEEN.format(name))
            rows = rows[~np.any([np.zeros(len(rows), bool), *unseen.values()], axis=0)]
        columns = self.expansion.columns
        x = self.expansion.matrix(of_rows()) if len(rows) else np.empty((0, len(columns)))
        for j in np.flatnonzero(~np.isfinite(x).all(axis=0)):
            if note is None:
                check_values(columns[j], x[:, j], rows)
            elif (undefined := ~np.isfinite(x[:, j])).any():
                note(np.bincount(rows, undefined, len(data)) > 0, f"{columns[j]} is undefined")
                x, rows = x[~undefined], rows[~undefined]
        if len(rows) < len(data):
            x, known = np.full((len(data), len(columns)), np.nan), x
            x[rows] = known
        return x if self.kept is None else x[:, self.kept]

    def _input(self, data: pd.DataFrame, name: str, note: Note | None) -> Column:
        own = find_column(name, data.columns.tolist())
        if (levels := self.levels[name]) is not None:
            return known_labels(name, as_written(data, own), levels, note)
        cells = data[own]
        if name in self.dates:
            cells = parse_dates(name, cells)
        elif name in self.durations:
            cells = as_declared(name, cells)
        elif cells.dtype.kind == "M":  # a few new numbers may have looked like dates
            cells = as_written(data, own).astype("str")
        values = known_numbers(name, cells)
        if note:
            note(np.isnan(values), f"{name} is missing")
            note(infinite := np.isinf(values), f"{name} is undefined")
            values = np.where(infinite, np.nan, values) if infinite.any() else values
        return values


def known_numbers(name: str, cells: pd.Series) -> Floats:
    """A few new rows say little of their type, so the fit's type decides how they are read."""
    if cells.dtype.kind != "O":
        return np.asarray(as_numbers(name, cells))
    text = cells.astype("str").str.strip().str.replace("(?i)^true$", "1", regex=True)
    text = text.str.replace("(?i)^false$", "0", regex=True).mask(text.isin(["", *GAPS]))
    numbers, units = parse_numbers(text)
    if len(odd := text[numbers.isna()].dropna()) or len(units) > 1:
        found = repr(odd.iloc[0]) if len(odd) else "several units"
        raise InputError(f"Column {name!r} held numbers when fitting, but now has {found}.")
    return np.asarray(numbers, float)


def _meaning(label: str) -> str | float:
    """What 4, 4.0 and 04 have in common, or True and 1, or "north" and "North "."""
    key = plain_key(label)
    is_short_number = re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", key)
    return float(key) if is_short_number else {"true": 1.0, "false": 0.0}.get(key, key)


def known_labels(
    name: str, cells: pd.Series, levels: tuple[str, ...], note: Note | None = None
) -> pd.Categorical:
    """A new label is an error; or, if `note` is there to be told of it, a gap."""
    labels = as_labels(cells).remove_unused_categories()
    exact, codes = {level: i for i, level in enumerate(levels)}, []
    meanings: dict[str | float, list[int]] = {}
    for level, i in exact.items() if not labels.categories.isin(levels).all() else ():
        meanings.setdefault(_meaning(level), []).append(i)
    for label in labels.categories:
        if label in exact:
            codes.append(exact[label])
        elif len(alike := meanings.get(_meaning(label), [])) == 1:
            codes.append(alike[0])
        elif label in GAPS or not label:
            codes.append(-1)
        elif note:
            codes.append(-2)
        else:
            raise InputError(f"Column {name!r} has the label {label!r}, not seen when fitting.")
    gap = levels.index(GAP_LEVEL) if GAP_LEVEL in levels else -1
    found = np.array([gap if code == -1 else code for code in [*codes, -1]])[labels.codes]
    if note:
        note(found == -1, f"{name} is missing")
        note(found == -2, UNSEEN.format(name))
    return pd.Categorical.from_codes(np.maximum(found, -1), pd.Index(levels))
