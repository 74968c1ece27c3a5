"""A DataFrame as a captioned table: every row, sensible digits, and nothing read as markup."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from collinear_utils.display import text
from collinear_utils.display.markup import KEY, checked_name, one_line, printable
from collinear_utils.display.results_json import strict_json
from collinear_utils.display.table_data import Column, TableData, as_notebook_html, as_text
from collinear_utils.estimators.catalogue import label_of

Format = Callable[[Any], str]

HEADINGS = {
    "se": "SE",
    "t": "t",
    "n": "n",
    "k": "k",
    "df": "df",
    "p_value": "p",
    "low": "95% from",
    "high": "to",
    "vif": "VIF",
    "gvif": "GVIF",
    "r_squared": "R²",
    "mse": "MSE",
    "rmse": "RMSE",
    "mae": "MAE",
    "auc": "AUC",
    "brier": "Brier score",
    "ratio_low": "Ratio from",
    "ratio_high": "Ratio to",
    "cv_rmse": "CV RMSE",
    "training_mse": "Training MSE",
    "coef_mse": "Slope MSE",
    "coef_bias2": "Squared bias",
    "coef_variance": "Variance",
    "coef_mse_ratio": "Slope MSE ratio",
    "prediction_mse": "Prediction MSE",
    "prediction_mae": "Prediction MAE",
    "prediction_mse_ratio": "Prediction MSE ratio",
    "change": "Change in MSE",
    "largest_vif": "Largest VIF",
    "effective_df": "Effective df",
    "x_variance": "Variance of X",
    "y_variance": "Variance of y",
}
FORMATS: dict[str, Format] = {
    "p_value": text.p_value,
    "t": partial(text.fixed, decimals=2),
    "df": lambda df: text.fixed(df, 1).removesuffix(".0"),
    "vif": text.number,
    "largest_vif": text.number,
    "change": partial(text.percent, decimals=1, signed=True),
    "change_se": partial(text.percent, decimals=1),
    "sign_stability": text.percent,
    "selection_rate": text.percent,
    "selection_rate_se": partial(text.percent, decimals=1),
    "x_variance": partial(text.percent, decimals=1),
    "y_variance": partial(text.percent, decimals=1),
}


@dataclass(frozen=True)
class Table:
    """`formats` maps a column to a function or to a number of decimals; `decimals` is the default
    for the other columns of floats. With `statistics`, names such as `low` and `change` have this
    package's meaning, and columns `x` and `x_se` are shown as one, "x ± se". The other fields are
    as for `show`."""

    frame: pd.DataFrame
    caption: str = ""
    formats: Mapping[str, Format | int] = field(default_factory=dict)
    decimals: int | None = None
    statistics: bool = True
    anchor: str = ""
    folded: bool = False
    most_rows: int | None = None
    always: Collection[Any] = ()
    headings: Mapping[str, str] = field(default_factory=dict)  # in place of the usual ones

    def data(self) -> TableData:
        """What every writer gets: the values whole, and each as it is to be printed."""
        columns = [*self._index_columns(), *self._value_columns()]
        data: TableData = {"caption": one_line(self.caption), "columns": columns}
        if self.anchor:
            data["anchor"] = checked_name(self.anchor, "An anchor")
        if len(shown := self._shown_rows()) < len(self.frame):
            data["shown"] = shown
        return data

    def _shown_rows(self) -> list[int]:
        index = self.frame.index
        most = 0 if self.folded else len(index) if self.most_rows is None else self.most_rows
        labels = [self.always] if isinstance(self.always, str) else list(self.always)
        levels = [index.to_flat_index(), *map(index.get_level_values, range(index.nlevels))]
        named = np.any([level.isin(labels) for level in levels], axis=0)
        return np.flatnonzero(named | (np.cumsum(~named) <= most - named.sum())).tolist()

    def _index_columns(self) -> Iterator[Column]:
        index = self.frame.index
        if isinstance(index, pd.RangeIndex) and index.name is None:
            is_count = index.equals(pd.RangeIndex(len(index)))
            if self.statistics or is_count:
                return
        keys: list[tuple[str, ...]] = [()] * len(index)
        for level, name in enumerate(index.names):
            values = pd.Series(index.get_level_values(level))
            labels = [_label(v, name) for v in values] if self.statistics else _verbatim(values)
            keys = [(*key, label) for key, label in zip(keys, labels, strict=True)]
            outer = level < index.nlevels - 1
            cells = [
                "" if outer and i and keys[i] == keys[i - 1] else label
                for i, label in enumerate(labels)
            ]
            heading = (_heading if self.statistics else one_line)("" if name is None else name)
            yield _column(name, heading, values, cells) | {"numeric": False, "outer": outer}

    def _value_columns(self) -> Iterator[Column]:
        frame = self.frame
        # Named columns are data, such as terms or methods.
        ours = self.statistics and frame.columns.name is None
        for name, values in frame.items():
            if ours and str(name).endswith("_se") and str(name)[:-3] in frame:
                continue
            if self.statistics:
                heading = (
                    self.headings.get(name) or _heading(name)
                    if ours
                    else _label(name, frame.columns.name)
                )
            else:
                heading = " ".join(map(one_line, name if isinstance(name, tuple) else [name]))
            if ours and (errors := frame.get(f"{name}_se")) is not None:
                cells = self._with_errors(str(name), values, errors)
                yield _column(name, heading, values, cells) | {"errors": _whole(errors)}
            else:
                yield _column(name, heading, values, self._cells(name, values, ours=ours))

    def _cells(self, name: Any, values: pd.Series, *, ours: bool) -> list[str]:
        style = self.formats.get(name, FORMATS.get(name) if ours else None)
        if style is None and values.dtype.kind == "f":
            style = self.decimals
            if style is None and self.statistics:
                style = _shared_decimals(values)
        if style is None and not self.statistics:
            return _verbatim(values)
        if isinstance(style, int):
            style = partial(text.fixed if self.statistics else _ungrouped, decimals=style)
        return ["–" if value is pd.NA else one_line((style or _plain)(value)) for value in values]

    def _with_errors(self, name: str, values: pd.Series, errors: pd.Series) -> list[str]:
        if f"{name}_se" in FORMATS:
            means = self._cells(name, values, ours=True)
            pairs = zip(means, map(FORMATS[f"{name}_se"], errors), errors, strict=True)
            return [f"{mean} ± {shown}" if error > 0 else mean for mean, shown, error in pairs]
        return [plus_minus(value, error) for value, error in zip(values, errors, strict=True)]

    def _repr_html_(self) -> str:
        return as_notebook_html(self.data())

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        data = self.data()
        bundle = {"text/html": as_notebook_html(data), "text/plain": as_text(data)}
        return bundle, {KEY: {"parts": [data]}}

    def __repr__(self) -> str:
        return printable(as_text(self.data()))


def _column(name: Any, heading: str, values: pd.Series, cells: list[str]) -> Column:
    return {
        "name": "" if name is None else str(name),
        "heading": heading,
        "numeric": values.dtype.kind in "fiu",
        "cells": cells,
        "values": _whole(values),
    }


def _whole(values: pd.Series) -> list[Any]:
    """As JSON can hold them: gaps are None, and what is not a finite number or a truth is text."""
    kinds = int | float | np.integer | np.floating | np.bool_
    return [
        None if gap else strict_json(value if isinstance(value, kinds) else str(value))
        for value, gap in zip(values, values.isna(), strict=True)
    ]


def _verbatim(values: pd.Series) -> list[str]:
    """A user's values with the digits that pandas shows, and no separator that a year would get."""
    present = values.dropna()
    if values.dtype.kind == "f" and len(present):
        floats = present.astype(float).reset_index(drop=True)
        if (floats % 1 == 0).all() and floats.abs().max() < 2**53:
            shown = [_ungrouped(value, 0) for value in floats]
        else:
            shown = floats.to_string(index=False).replace("-", text.MINUS).split()
    elif values.dtype.kind == "i":
        shown = [str(value).replace("-", text.MINUS) for value in present]
    else:
        shown = [one_line(value) for value in present.astype(str)]
    rest = iter(shown)
    return ["–" if gap else next(rest) for gap in values.isna()]


def _ungrouped(value: float, decimals: int) -> str:
    return text.fixed(value, decimals).replace(",", "")


def plus_minus(value: float, error: float) -> str:
    """A value to the digit of its error, or to the next if that error starts with a 1 or 2. An
    error under 0.05% of the value is left out."""
    if not (math.isfinite(error) and error > 0) or error < 5e-4 * abs(value):
        return text.number(value, 4)
    decimals = -math.floor(math.log10(error / 3))
    if not -5 < decimals < 8:
        return f"{text.number(value)} ± {text.number(error, 1)}"
    return " ± ".join(
        text.fixed(round(part, decimals), max(decimals, 0)) for part in (value, error)
    )


def _shared_decimals(values: pd.Series) -> Format | int:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)].to_numpy())
    if len(sizes) == 0 or sizes.max() > 100 * sizes.min() or not 1e-3 < sizes.max() < 1e7:
        return text.number
    if (sizes % 1 == 0).all():
        return 0
    return max(2 - math.floor(math.log10(sizes.max())), 1 - math.floor(math.log10(sizes.min())), 0)


def _plain(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer):
        return text.fixed(float(value), 0)
    return text.number(value) if isinstance(value, float) else "" if value is None else str(value)


def _label(value: Any, kind: Any) -> str:
    if kind == "method":
        return label_of(value)
    return one_line(f"{value:g}" if isinstance(value, float) else value)


def _heading(name: Any) -> str:
    words = str(name)
    if words in HEADINGS or not (
        words.isascii() and words.replace("_", "").replace(" ", "").isalpha()
    ):
        return HEADINGS.get(words, one_line(words))
    return words.replace("_", " ").capitalize() if words.islower() else words
