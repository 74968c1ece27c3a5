"""From new rows to predictions. A fit and a model loaded from a file both go through this."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.design.clock import time_values
from collinear_utils.design.columns import find_column
from collinear_utils.design.encoding import Encoder, Note, known_labels, known_numbers
from collinear_utils.errors import InputError
from collinear_utils.families import Family
from collinear_utils.parallel import over_rows
from collinear_utils.reading.account import as_written
from collinear_utils.reading.dates import parse_dates
from collinear_utils.reading.frames import as_frame


@dataclass(frozen=True)
class Trend:
    time: str
    slope: float
    dated: bool  # whether time is in days since 1970
    order: tuple[str, ...]  # the labels whose positions are the times, if any

    def at(self, data: pd.DataFrame, note: Note | None) -> Floats:
        if self.order:
            effects = pd.Series(self.slope * np.arange(len(self.order)), self.order)
            return _of_levels(data, self.time, effects, note or (lambda rows, why: None))
        cells = data[find_column(self.time, data.columns.tolist())]
        if cells.dtype.kind == "M" and not self.dated:
            raise InputError(f"Column {self.time!r} held numbers when fitting, but now has dates.")
        times = time_values(parse_dates(self.time, cells) if self.dated else cells)
        if note:
            note(np.isnan(times), f"{self.time} is missing")
        return self.slope * times


@dataclass(frozen=True, eq=False)
class Rule:
    response: str
    family: Family
    encoder: Encoder
    centre: Floats  # (p,) taken off the columns first, so that an offset costs no digits
    coef: Floats  # (p,)
    level: float  # the linear predictor at `centre`
    exposure: str | None
    effects: Mapping[str, pd.Series]  # of each absorbed factor, by label
    trend: Trend | None = None

    def from_slopes(self, x: Floats) -> Floats:
        parts = over_rows(lambda rows: (x[rows] - self.centre) @ self.coef, x.shape)
        return np.concatenate(parts) + self.level

    def means(self, data: pd.DataFrame, x: Floats, note: Note | None = None) -> Floats:
        """`x` is `data` encoded, and `note` is as for that."""
        eta = self.from_slopes(x)
        if self.exposure is not None:
            eta += _log_exposure(data, self.exposure, note)
        for name, effects in self.effects.items():
            eta += _of_levels(data, name, effects, note)
        return self.family.mean(eta if self.trend is None else eta + self.trend.at(data, note))

    def predict(self, data: pd.DataFrame) -> pd.Series:
        data = as_frame(data)
        means = self.means(data, self.encoder.encode(data))
        return pd.Series(means, data.index, name=self.response)


def _log_exposure(data: pd.DataFrame, name: str, note: Note | None) -> Floats:
    exposure = known_numbers(name, data[find_column(name, data.columns.tolist())])
    bad = (exposure < 0) | np.isinf(exposure)
    if note:
        note(np.isnan(exposure), f"{name} is missing")
        note(bad, f"{name} is not a possible exposure")
    elif bad.any():
        raise InputError(
            f"The exposure {name!r} is {exposure[bad][0]:g} in row {bad.argmax() + 1}."
        )
    with np.errstate(divide="ignore"):
        return np.log(np.where(bad, np.nan, exposure))


def _of_levels(data: pd.DataFrame, name: str, effects: pd.Series, note: Note | None) -> Floats:
    own, levels = find_column(name, data.columns.tolist()), tuple(effects.index)
    dated = re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", levels[0])  # however a file spelt them
    cells = parse_dates(name, data[own]) if dated else as_written(data, own)
    return np.append(effects, np.nan)[known_labels(name, cells, levels, note).codes]
