"""A DataFrame as a captioned table: every row, sensible digits, and nothing read as markup."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from collinear_utils.display import text
from collinear_utils.display.markup import escape_html, one_line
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
    """Columns `x` and `x_se` are shown as one, "x ± se". `formats` maps a column to a function or
    to a number of decimals; `decimals` is the default for the other columns of floats."""

    frame: pd.DataFrame
    caption: str = ""
    formats: Mapping[str, Format | int] = field(default_factory=dict)
    decimals: int | None = None
    statistics: bool = True  # whether names such as `low` and `change` have this package's meaning

    def _cells(self, name: Any, values: pd.Series, *, ours: bool) -> list[str]:
        style = self.formats.get(name, FORMATS.get(name) if ours else None)
        if style is None and values.dtype.kind == "f":
            style = _shared_decimals(values) if self.decimals is None else self.decimals
        if isinstance(style, int):
            style = partial(text.fixed, decimals=style)
        return [one_line((style or _plain)(value)) for value in values]

    def columns(self) -> list[tuple[str, list[str], bool]]:
        """Each column's heading and cells, and whether it holds numbers."""
        frame, columns = self.frame, []
        if not (isinstance(frame.index, pd.RangeIndex) and frame.index.name is None):
            keys: list[tuple[str, ...]] = [()] * len(frame)
            for level, name in enumerate(frame.index.names):
                labels = [_label(value, name) for value in frame.index.get_level_values(level)]
                keys = [(*key, label) for key, label in zip(keys, labels, strict=True)]
                outer = level < frame.index.nlevels - 1
                cells = [
                    "" if outer and i and keys[i] == keys[i - 1] else label
                    for i, label in enumerate(labels)
                ]
                columns.append((_heading(name or ""), cells, False))
        # Named columns are data, such as terms or methods.
        ours = self.statistics and frame.columns.name is None
        for name, values in frame.items():
            if ours and str(name).endswith("_se") and str(name)[:-3] in frame:
                continue
            if ours and f"{name}_se" in frame:
                cells = self._with_errors(str(name), values, frame[f"{name}_se"])
            else:
                cells = self._cells(name, values, ours=ours)
            heading = _heading(name) if ours else _label(name, frame.columns.name)
            columns.append((heading, cells, values.dtype.kind in "fiu"))
        return columns

    def _with_errors(self, name: str, values: pd.Series, errors: pd.Series) -> list[str]:
        if f"{name}_se" in FORMATS:
            means = self._cells(name, values, ours=True)
            pairs = zip(means, map(FORMATS[f"{name}_se"], errors), errors, strict=True)
            return [f"{mean} ± {shown}" if error > 0 else mean for mean, shown, error in pairs]
        return [plus_minus(value, error) for value, error in zip(values, errors, strict=True)]

    def _repr_html_(self) -> str:
        columns = self.columns()
        sides = [f' style="text-align:{"right" if numeric else "left"}"' for *_, numeric in columns]

        for j, (_, cells, _) in enumerate(columns):  # short labels read better unwrapped
            sides[j] += ' class="short"' * (max(map(len, cells), default=0) <= 18)

        def row(tag: str, cells: Any) -> str:
            pairs = zip(sides, cells, strict=True)
            return (
                "<tr>" + "".join(f"<{tag}{s}>{escape_html(c)}</{tag}>" for s, c in pairs) + "</tr>"
            )

        head = row("th", [heading for heading, *_ in columns])
        head = re.sub(r"(?<=[a-z]_)(?=[a-z])", "<wbr>", head)  # long names may wrap
        body = "".join(row("td", cells) for cells in zip(*(c for _, c, _ in columns), strict=True))
        caption = f"<caption>{escape_html(self.caption)}</caption>" if self.caption else ""
        return f"<table>{caption}<thead>{head}</thead><tbody>{body}</tbody></table>"

    def __repr__(self) -> str:
        padded = []
        for heading, cells, numeric in self.columns():
            width = max(map(len, [heading, *cells]))
            padded.append(
                [c.rjust(width) if numeric else c.ljust(width) for c in [heading, *cells]]
            )
        lines = ["  ".join(cells).rstrip() for cells in zip(*padded, strict=True)]
        return "\n".join([one_line(self.caption)] * bool(self.caption) + lines)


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
