"""Turns columns of text into numbers, dates and labels."""

import re
from math import isnan
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collinear_utils.reading.account import Account, Note
from collinear_utils.reading.arrow import EDGE, TEXT, Text, blanked, distinct, mapped, trimmed
from collinear_utils.reading.dates import (
    as_times,
    iso_dates,
    looks_like_dates,
    looks_like_durations,
)
from collinear_utils.reading.names import find_columns, listed, plain_key
from collinear_utils.reading.numbers import (
    GAPS,
    is_quantity,
    parse_number,
    parse_numbers,
    plain_numbers,
)
from collinear_utils.reading.options import ReadOptions

_Values = tuple[Any, list[str], list[str]]  # a column, the words that became gaps, and its units


def type_cells(
    cells: pa.Table, gap_words: set[str], options: ReadOptions, account: Account
) -> pd.DataFrame:
    """A column that is not plainly numbers or dates stays text, to be asked about if it is used."""
    typed: dict[str, Any] = dict(zip(cells.column_names, cells.columns, strict=True))
    columns = {name: own for name, own in typed.items() if own.type == TEXT}
    typed = {name: None if name in columns else own.to_numpy() for name, own in typed.items()}
    if missing := listed(options["missing"]):
        columns = {name: blanked(trimmed(text), missing) for name, text in columns.items()}
    account.written |= columns
    forced = find_columns(options["numeric"], list(typed))

    def values(name: str) -> _Values | None:
        return _values(name, columns[name], options, name in forced)

    def labels(name: str) -> list[Note]:
        own = Account()
        typed[name] = _labels(name, columns[name], gap_words, options["exact_labels"], own)
        return own.notes

    for name, result in zip(columns, mapped(values, columns, len(cells)), strict=True):
        if result is None:
            continue
        typed[name], words, units = result
        account.note("unit", name, filter(None, units))
        if words != ["NA"]:
            account.note("gaps", name, words)
        if words and pd.notna(typed[name]).any():
            gap_words = gap_words | GAPS.intersection(words)
    for notes in mapped(labels, [name for name in columns if typed[name] is None], len(cells)):
        account.notes += notes
    return pd.DataFrame(typed, copy=False)


def _values(name: str, text: Text, options: ReadOptions, forced: bool) -> _Values | None:
    """Numbers, dates or durations, by the quickest way that reads every cell; None for labels."""
    decimal, units = options["decimal"] or ".", list[str]()
    if (values := plain_numbers(text, decimal)) is not None:
        return values, [], units
    if (values := plain_numbers(text, decimal, GAPS)) is None:
        if not (forced or _may_be_values(text, decimal)):
            return None
        if not forced and (dates := iso_dates(text)) is not None:
            return dates, [], units
        present = blanked(trimmed(text), GAPS)
        values = plain_numbers(present, decimal)
    if values is None and not forced:
        values = as_times(name, present.to_pandas(), options["dates"])
    if values is None:
        spellings = pc.unique(present).drop_null()
        numbers, units = parse_numbers(spellings.to_pandas(), decimal)
        if not (forced or (numbers.notna().all() and is_quantity(numbers, units))):
            return None
        values = pa.array(numbers).take(pc.index_in(present, spellings)).to_numpy()
    words = pc.unique(text.filter(pa.array(pd.isna(values))))
    return values, pc.unique(trimmed(words)).drop_null().to_pylist(), units


def _may_be_values(text: Text, decimal: str) -> bool:
    """Most columns of labels show it in their first cells."""
    sample = [
        cell for cell in pc.unique(trimmed(text[:EDGE])).to_pylist() if cell and cell not in GAPS
    ]
    if sample and all(re.fullmatch(r"\(\d\)", cell) for cell in sample):
        return False  # these are not an accountant's losses
    numbers = not any(isnan(parse_number(cell, decimal)[0]) for cell in sample)
    return numbers or looks_like_dates(sample) or looks_like_durations(sample)


def _labels(name: str, text: Text, gap_words: set[str], exact: bool, account: Account) -> pd.Series:
    """A word such as NA is a level, unless the file's numbers use it for a gap."""
    spellings = distinct(text)
    labels = trimmed(spellings)
    words = set(labels.filter(pc.is_in(labels, pa.array(GAPS))).to_pylist())
    account.note("gaps", name, sorted(words & gap_words))
    account.note("level", name, sorted(words - gap_words))
    tidy = text if labels.equals(spellings) else trimmed(text)
    cells = pd.Series(blanked(tidy, words & gap_words), dtype="str")
    if exact or spellings is text:  # identifiers have no usual spelling
        return cells
    keys = [plain_key(label) for label in pc.unique(labels).drop_null().to_pylist()]
    slips = _slips(name, cells, account) if len(set(keys)) < len(keys) else {}
    return cells.map(slips).fillna(cells) if slips else cells


def _slips(name: str, cells: pd.Series, account: Account) -> dict[str, str]:
    """The usual spelling of each label that is plainly a slip of it."""
    counts: dict[Any, int] = cells.value_counts().to_dict()
    usual: dict[str, str] = {}
    odd = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        if (first := usual.setdefault(plain_key(label), label)) != label:
            odd[label] = first
    if not odd:
        return {}
    # "male" is a slip of "Male", but "Aa" is not one of "AA": short codes must be rare to be slips.
    words = [re.findall(r"[^\W\d]+", label) for label in odd]
    plain = all(w in (w.upper(), w.lower(), w.title()) for own in words for w in own)
    long = any(len("".join(own)) > 2 for own in words)
    one_each = len(set(odd.values())) == len(odd)
    rare = one_each and all(5 * counts[label] <= counts[odd[label]] for label in odd)
    example = next(iter(odd.items()))
    if len(usual) > 1 and plain and (rare or long):
        account.note("merged", name, example[:1])
        return odd
    account.note("alike", name, example)
    return {}
