"""Input columns to model columns, the same way for fitting and for predicting."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeAlias

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.design.columns import as_numbers, find_column
from collinear_utils.errors import InputError
from collinear_utils.limits import MAX_LEVELS, check_values
from collinear_utils.reading.cells import label_keys
from collinear_utils.reading.frames import with_text_names
from collinear_utils.terms import Terms

Column: TypeAlias = Floats | pd.Categorical
Levels = Mapping[str, tuple[str, ...] | None]  # None for a number


class Expansion(Protocol):
    """A rule that builds model columns from typed input columns."""

    @property
    def terms(self) -> Terms: ...
    @property
    def columns(self) -> tuple[str, ...]: ...
    def matrix(self, inputs: Mapping[str, Column]) -> Floats: ...


def as_labels(cells: pd.Series) -> pd.Categorical:
    """Levels in the column's own order if it has one, else sorted; 4.0 is spelt 4."""
    if cells.dtype == object:
        cells = cells.astype("str")
    labels = pd.Categorical(cells)
    whole = labels.categories.dtype.kind == "f" and (labels.categories % 1 == 0).all()
    return labels.rename_categories([str(int(v) if whole else v) for v in labels.categories])


def levels_of(inputs: Mapping[str, Column]) -> Levels:
    levels = {
        name: tuple(column.categories) if isinstance(column, pd.Categorical) else None
        for name, column in inputs.items()
    }
    for name, labels in levels.items():
        if labels and len(labels) > MAX_LEVELS:
            raise InputError(
                f"Column {name!r} has {len(labels):,} different labels; the limit is {MAX_LEVELS}. "
                "Group its rare labels, or leave it out with --exclude."
            )
    return levels


@dataclass(frozen=True)
class MainEffects:
    """Numbers as they are, and an indicator for each level of a factor but the first."""

    levels: Levels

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


@dataclass(frozen=True)
class Encoder:
    levels: Levels
    expansion: Expansion

    def encode(self, data: pd.DataFrame) -> Floats:
        """(rows, p) model columns for new rows; a row of NaN where an input is missing."""
        data = with_text_names(data)
        names = list(data.columns)
        inputs = {
            name: _like_training(
                name, data[name if name in data else find_column(name, names)], own
            )
            for name, own in self.levels.items()
        }
        complete = ~np.any([pd.isna(column) for column in inputs.values()], axis=0)
        if not complete.all():
            inputs = {name: column[complete] for name, column in inputs.items()}
        x = (
            self.expansion.matrix(inputs)
            if complete.any()
            else np.empty((0, len(self.expansion.columns)))
        )
        for j in np.flatnonzero(~np.isfinite(x).all(axis=0)):
            check_values(self.expansion.columns[j], x[:, j], np.flatnonzero(complete))
        if complete.all():
            return x
        padded = np.full((len(data), x.shape[1]), np.nan)
        padded[complete] = x
        return padded


def _like_training(name: str, cells: pd.Series, levels: tuple[str, ...] | None) -> Column:
    if levels is None:
        numbers = as_numbers(name, cells if cells.notna().any() else cells.astype(float))
        if numbers is None:
            raise InputError(f"Column {name!r} held numbers when fitting, but now holds labels.")
        return numbers
    labels = as_labels(cells).remove_unused_categories()
    seen = pd.Series(labels.categories, dtype="str")
    by_key = dict(zip(label_keys(pd.Series(levels, dtype="str")), levels, strict=True))
    codes = []
    for label, key in zip(seen, label_keys(seen), strict=True):
        if label not in levels and key not in by_key:
            raise InputError(f"Column {name!r} has the label {label!r}, not seen when fitting.")
        codes.append(levels.index(label if label in levels else by_key[key]))
    return pd.Categorical.from_codes(np.array([*codes, -1])[labels.codes], pd.Index(levels))
