"""Turns columns of cells into numbers, dates and labels."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from collinear_utils.arrays import Floats
from collinear_utils.errors import InputError
from collinear_utils.reading.dates import looks_like_dates, parse_dates
from collinear_utils.reading.layout import as_text, stripped
from collinear_utils.reading.numbers import (
    MISSING_LABELS,
    decimal_marks,
    is_gap,
    looks_numeric,
    parse_numbers,
    unmistakable_numbers,
    without_unit,
)
from collinear_utils.reading.totals import summary_rows


def type_columns(
    table: pd.DataFrame,
    *,
    delimiter: str | None,
    decimal: str | None,
    missing: Collection[str],
    dates: str | None,
    exact_labels: bool,
) -> tuple[pd.DataFrame, list[str]]:
    """The typed table, and notes on what was changed. A column with a stray word stays text."""
    table = table.reset_index(drop=True)
    columns = {str(name): cells for name, cells in table.items()}
    numbers, texts = _numbers(columns, delimiter, decimal, missing)
    words = {name: text for name, text in texts.items() if name not in numbers}
    for name in texts.keys() & numbers.keys():
        unread = texts[name][np.isnan(numbers[name])]
        if len(unread := unread[~is_gap(unread)]):
            words[name] = unread.reindex(table.index)
    if missing:
        codes = parse_numbers(pd.Series(list(missing), dtype="str"))
        numbers = {name: np.where(np.isin(v, codes), np.nan, v) for name, v in numbers.items()}

    notes = []
    typed = pd.DataFrame(columns | numbers, copy=False)
    if (summaries := summary_rows(len(table), list(numbers.values()), words.values())).any():
        rows = ", ".join(str(row + 1) for row in table.index[summaries][:10])
        notes.append(f"Totals or other summaries were left out: row {rows}.")
        typed = typed[~summaries]
    for name, text in words.items():
        if name not in numbers:
            typed[name] = _dates_or_labels(name, text[typed.index], dates, exact_labels, notes)
        elif text[typed.index].notna().any():
            typed[name] = text.fillna(pd.Series(numbers[name]).astype("str").str.removesuffix(".0"))
    return typed.reset_index(drop=True), notes


def _numbers(
    columns: dict[str, pd.Series],
    delimiter: str | None,
    decimal: str | None,
    missing: Collection[str],
) -> tuple[dict[str, Floats], dict[str, pd.Series]]:
    """The numeric columns, NaN where a cell is no number; and the text of the doubtful ones."""
    numbers: dict[str, Floats] = {}
    texts, seen = {}, set()
    for name, cells in columns.items():
        if not pd.api.types.is_string_dtype(cells.dtype):
            numbers |= {name: cells.to_numpy(float)} if cells.dtype.kind in "fiu" else {}
        elif cells.dtype == object and infer_dtype(cells) in (
            "floating",
            "integer",
            "mixed-integer-float",
        ):
            numbers[name] = cells.to_numpy(float, na_value=np.nan)
        elif cells.dtype != object and (quick := unmistakable_numbers(stripped(cells), decimal)):
            numbers[name] = quick[0]
            seen |= {quick[1]} if quick[1] else set()
        else:
            texts[name] = without_unit(as_text(cells).mask(lambda text: text.isin(missing)))
    written = {name: text for name, text in texts.items() if looks_numeric(text)}
    # A workbook's numeric cells are already numbers, whatever the marks in its text cells.
    native = {
        name: columns[name].where(columns[name].map(type).isin([int, float])).astype(float)
        for name in written
        if columns[name].dtype == object
    }
    written |= {name: written[name].mask(values.notna()) for name, values in native.items()}
    marks = dict.fromkeys(written, decimal) if decimal else decimal_marks(written, delimiter, seen)
    for name, text in written.items():
        parsed = parse_numbers(text, marks[name])
        numbers[name] = (native[name].fillna(parsed) if name in native else parsed).to_numpy()
    return numbers, texts


def _dates_or_labels(
    name: str, text: pd.Series, dates: str | None, exact: bool, notes: list[str]
) -> pd.Series:
    text = text.mask(text.str.lower().isin(MISSING_LABELS))
    if looks_like_dates(text):
        with suppress(InputError):  # raised again if the column is ever used
            return parse_dates(name, text, dates)
        return text
    if exact:
        return text
    spellings = text.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    labels = spellings.index.to_series()
    usual = labels.groupby(label_keys(labels)).transform("first")
    changed = usual[usual != labels]
    if changed.empty:
        return text
    notes.append(
        f"In {name!r}, labels that differ only in case or spaces were merged, such as "
        f"{changed.index[0]!r} with {changed.iloc[0]!r}; --exact-labels keeps them apart."
    )
    return text.map(usual)


def label_keys(labels: pd.Series) -> pd.Series:
    """What is left of labels once case, spacing and Unicode form are ignored."""
    return (
        labels.str.normalize("NFKC").str.casefold().str.replace(r"\s+", " ", regex=True).str.strip()
    )
