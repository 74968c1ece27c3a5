"""Numbers as people write them: 1,234.5 or 1.234,5, with a currency, a percent sign or a unit."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from math import inf, isnan, nan
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collinear_utils.arrays import Flags
from collinear_utils.errors import InputError
from collinear_utils.reading.arrow import EDGE, Text, blanked, flattened

FEW_LABELS = 10
_GAPS = "NA N/A n.a. n.a NaN -nan <NA> #N/A #NA null none missing unknown \\N . .. ... ? - -- --- "
_GAPS += "\u2013 \u2014 #NULL! #DIV/0! #VALUE! #NUM! #REF! #NAME?"
GAPS = {form for w in _GAPS.split() for form in (w, w.lower(), w.upper(), w.title())}
_CURRENCY = r"[$€£¥₹₩₽¢]|R\$|US\$|USD|EUR|GBP|CHF|JPY|CAD|AUD|kr\.?"
_UNIT = r"(?:[^\W\d_]|°)(?:[^\W\d_]|[°/.]){0,7}"
# What may surround a number, here 0, besides its unit; and the sign that this gives it.
_SIGNS = {
    "0": 1,
    "+0": 1,
    "'0": 1,
    '="0"': 1,
    "-0": -1,
    "'-0": -1,
    '="-0"': -1,
    "(0)": -1,
    "0-": -1,
}
_TO_ASCII = {0xFEE0 + code: code for code in range(33, 127)}  # full-width forms
_TO_ASCII |= str.maketrans("\u2212\u2013\u00a0\u2009\u202f\u2019\uffe5", "--   '¥")


def _grammar(point: str, group: str) -> re.Pattern[str]:
    thousands = rf"[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+"
    lakhs = rf"[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    number = rf"(?:(?:{thousands}|{lakhs}|\d+)(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][+-]?\d+)?"
    return re.compile(rf"(\D*?)({number}|[iI]nf(?:inity)?$)(\D*)")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_TO_PLAIN = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def parse_number(cell: str, decimal: str) -> tuple[float, str]:
    """A cell's value, or NaN; and its unit."""
    if not (
        match := _GRAMMARS[decimal].fullmatch(cell if cell.isascii() else cell.translate(_TO_ASCII))
    ):
        return nan, ""
    before, digits, after = match.groups()
    if after == "-" and decimal not in digits:  # "2-" may be a grade
        return nan, ""
    sign, unit = _sign_and_unit(f"{before}0{after}")
    return sign * float(digits.translate(_TO_PLAIN[decimal])), unit


@lru_cache(maxsize=1000)
def _sign_and_unit(frame: str) -> tuple[float, str]:
    frame = frame.replace(" ", "")
    found = re.search(f"(?<=0){_UNIT}$|{_CURRENCY}|%", frame)
    unit = found[0] if found else ""
    return _SIGNS.get(frame.replace(unit, "", 1), nan), unit


@lru_cache(maxsize=1000)
def is_number(cell: str, marks: str = ".,") -> bool:
    """Under any of these decimal marks. Money and percentages count, but "3G" does not."""
    readings = (parse_number(cell, mark) for mark in marks)
    return any(not isnan(v) and re.fullmatch(f"|%|{_CURRENCY}", unit) for v, unit in readings)


def are_numbers(text: Text) -> Flags:
    found = np.array(pc.match_substring_regex(text, r"^-?\d+([.,]\d+)?$").fill_null(False))
    others = pc.unique(text.filter(~found)).drop_null().to_pylist()
    return found | np.array(pc.is_in(text, pa.array(filter(is_number, others), text.type)))


def decimal_mark(cells: pa.Table, delimiter: str | None) -> str:
    """The mark that most of the cells which can be read only one way have."""
    if delimiter == ",":
        cells = cells[:EDGE]
    else:  # whole numbers say nothing, and are quick to tell
        whole = [pc.all(pc.ascii_is_decimal(text)).as_py() for text in cells.columns]
        cells = cells.select([j for j, is_whole in enumerate(whole) if not is_whole])
    for part, most in [(cells[:EDGE], 60), (cells, inf)]:  # a sample usually settles it
        text = flattened(part)
        marked = text.filter(pc.match_substring_regex(text, r"[.,][0-9]"))
        sample = marked[:: int(len(marked) / most) + 1].to_pylist()
        point, comma = ([cell for cell in sample if is_number(cell, mark)] for mark in ".,")
        if len(point) != len(comma):
            return "." if len(point) > len(comma) else ","
    if delimiter != "," and (unsure := next((c for c in point if is_number(c, ",")), None)):
        name = cells.column_names[text.index(unsure).as_py() // len(cells)]
        raise InputError(
            f"Column {name!r} has {unsure!r}, where the mark could separate decimals or "
            "thousands. Say which with --decimal . or --decimal , (decimal= in Python)."
        )
    return "."


def plain_numbers(text: Text, decimal: str, gaps: Collection[str] = ()) -> Any:
    """Arrow's own reading, as an array, if every cell is a bare number or a gap; else None."""
    with suppress(pa.ArrowInvalid):
        for part in (text[:EDGE], text):  # a cast is slow to fail
            part = blanked(part, gaps)
            if decimal == ",":
                part = pc.replace_substring(pc.replace_substring(part, ".", "_"), ",", ".")
            values = part.cast(pa.float64()).to_numpy(zero_copy_only=False)
        if np.isnan(values).sum() > part.null_count:
            return None  # "NaN" is a word for a gap, like any other
        with suppress(pa.ArrowInvalid):
            if np.fmax.reduce(values, initial=0) >= 2**53:  # floats would merge long codes
                return pd.Int64Dtype().__from_arrow__(part.cast(pa.int64()))
        return values
    return None


def parse_numbers(cells: pd.Series, decimal: str = ".") -> tuple[pd.Series, list[str]]:
    """Floats, NaN where a cell is no number; and the units on them, "" for none."""
    parsed = [parse_number(cell, decimal) for cell in cells.astype("str").fillna("").tolist()]
    units = dict.fromkeys(unit for value, unit in parsed if abs(value) > 0)
    return pd.Series([value for value, _ in parsed], cells.index, float), list(units)


def is_quantity(values: pd.Series, units: list[str]) -> bool:
    """Whether the numbers share one scale. A few values such as 3G and 4G may be labels."""
    if all(re.fullmatch(f"|{_CURRENCY}", unit) for unit in units):
        return len(set(units) - {""}) <= 1
    return len(units) == 1 and (units == ["%"] or values.nunique() > FEW_LABELS)


def check_labels(name: str, cells: pd.Series) -> None:
    """Refuse to treat text as labels, unasked, if it is mostly numbers."""
    text = cells.astype("str").reset_index(drop=True)
    if not any(character.isdigit() for character in str(text.unique().tolist())):
        return
    text = text[text.notna() & ~text.isin(GAPS)]
    text, counts = text.drop_duplicates(), np.bincount(text.factorize()[0])
    values, units = parse_numbers(text)
    numbers, many = text.map(is_number), values.nunique() > max(FEW_LABELS, len(text) / 2)
    nearly = numbers | text.str.replace("^[<>≤≥~]=? ?|[-+½¼¾]$", "", regex=True).map(is_number)
    if not (many or (numbers.any() and counts[nearly].sum() > counts.sum() / 2)):
        return
    if (odd := values.isna() if many else values.isna() | ~numbers).any():
        alike = counts[odd].sum()
        cause = f"row {odd.idxmax() + 1} has {text[odd].iloc[0]!r} (cells like it: {alike})"
    elif len(units) > 1:
        kinds = text.groupby(text.str.replace(r"[-0-9.,\s]", "", regex=True), sort=False).first()
        cause = f"not on one scale: {', '.join(map(repr, kinds[:4]))}"
    elif many:
        cause = f"as text, such as {text.iloc[0]!r}"
    else:
        return
    raise InputError(
        f"Column {name!r} holds numbers, but {cause}. Correct it; or say how to read it with "
        "--missing, --decimal, --numeric or --skip (read_table's options); treat it as labels "
        "with --categorical; or leave it out with --exclude."
    )
