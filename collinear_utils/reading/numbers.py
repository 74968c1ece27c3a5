"""Numbers as people write them: 1,234.5 or 1.234,5, with a currency, a percent sign or a unit."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collinear_utils.errors import InputError

FEW_LABELS = 10
_GAPS = "NA N/A n.a. n.a NaN -nan <NA> #N/A #NA null none missing unknown \\N . .. ... ? - -- --- "
_GAPS += "\u2013 \u2014 #NULL! #DIV/0! #VALUE! #NUM! #REF! #NAME?"
GAPS = {form for w in _GAPS.split() for form in (w, w.lower(), w.upper(), w.title())}
_GAP_ARRAY = pa.array(sorted(GAPS))
_CURRENCY = r"[$€£¥₹₩₽¢]|R\$|US\$|USD|EUR|GBP|CHF|JPY|CAD|AUD|kr\.?"
_SIGN = rf"\s*(?:{_CURRENCY}|%)\s*"
_UNIT = r"\s?[\pL°][\pL°/²³.]{0,7}$"
_REWRITES = [
    ("[\u2212\u2013]", "-"),
    (r"([0-9])[ '’]([0-9]{3})", r"\1\2"),
    (r"([0-9])[ '’]([0-9]{3})", r"\1\2"),  # matches cannot overlap
    (r"^\((.*)\)$|^([0-9.,]*[.,][0-9]+)-$", r"-\1\2"),  # "2-" may be a grade
    (r"^['+]|^=\"(.*)\"$", r"\1"),
]


class Percent(float):
    """A workbook's number that is shown with a percent sign."""

    def __str__(self) -> str:
        return f"{self:.15g}%"


def _grammar(decimal: str) -> str:
    point, group = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    return rf"-?(?:(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?|[iI]nf(?:inity)?)"


def _bare(text: pd.Series) -> pd.Series:
    text = pd.Series(pc.utf8_normalize(pa.array(text), "NFKC"), text.index, dtype="str")
    for pattern, replacement in [(_SIGN, ""), *_REWRITES]:
        text = text.str.replace(pattern, replacement, regex=True)
    return text


def is_number(text: pd.Series) -> pd.Series:
    """True where a cell is a number under either decimal mark."""
    found = text.str.fullmatch(r"-?\d+(?:\.\d+)?").to_numpy(copy=True)
    if (odd := ~found & text.str.contains(r"\pN|nf").to_numpy()).any():
        found[odd] = _bare(text[odd]).str.fullmatch(f"{_grammar('.')}|{_grammar(',')}")
    return pd.Series(found, text.index)


def decimal_mark(table: pd.DataFrame, delimiter: str | None) -> str:
    """The mark that most of the text cells which can be read only one way have."""
    if any(dtype.kind == "f" for dtype in table.dtypes):  # Arrow has read points already
        return "."
    for part in [table.head(100), table][: 1 if delimiter == "," else 2]:
        cells = pd.Series(part.to_numpy(object).ravel())
        text = cells[[isinstance(c, str) and ("." in c or "," in c) for c in cells]].astype("str")
        point, comma = (_bare(text).str.fullmatch(_grammar(mark)) for mark in ".,")
        if point.sum() != comma.sum():
            return "." if point.sum() > comma.sum() else ","
    if delimiter != "," and len(unsure := text[point & comma]):
        raise InputError(
            f"Column {table.columns[unsure.index[0] % table.shape[1]]!r} has {unsure.iloc[0]!r}, "
            "where the mark could separate decimals or thousands. Say which with --decimal . or "
            "--decimal , (decimal= in Python)."
        )
    return "."


def plain_numbers(text: pd.Series) -> pd.Series | None:
    """The quick way: Arrow's own reading, if every cell is a bare number or a gap."""
    with suppress(pa.ArrowInvalid):
        cells = pa.array(text)
        for part in (cells[:50], cells):  # a cast is slow to fail
            part = pc.if_else(pc.is_in(part, _GAP_ARRAY), None, part)
            values = pc.cast(part, pa.float64()).to_numpy(zero_copy_only=False)
        with suppress(pa.ArrowInvalid):
            if (np.abs(values) >= 2**53).any():  # floats would merge long codes
                values = pd.Int64Dtype().__from_arrow__(pc.cast(part, pa.int64()))
        return pd.Series(values, text.index)
    return None


def parse_numbers(cells: pd.Series, decimal: str = ".") -> tuple[pd.Series, list[str]]:
    """Floats, NaN where a cell is no number; and the units on them, "" for none."""
    text = cells.astype("str")
    units = text.str.replace(rf"^.*?(?:({_CURRENCY}|%).*|[0-9]({_UNIT})|$)", r"\1\2", regex=True)
    bare = _bare(text.str.replace(f"([0-9]){_UNIT}", r"\1", regex=True))
    valid = bare.where(bare.str.fullmatch(_grammar(decimal)))
    valid = valid.str.replace("," if decimal == "." else ".", "").str.replace(",", ".")
    if cells.dtype == object:  # a workbook's stored numbers have a point, whatever its text has
        valid = valid.mask(cells.map(lambda cell: isinstance(cell, float)), bare)
    values = valid.astype("float64[pyarrow]").astype(float)
    return values, units[values.abs() > 0].str.strip().unique().tolist()


def is_quantity(values: pd.Series, units: list[str]) -> bool:
    """Whether the numbers share one scale. A few values such as 3G and 4G may be labels."""
    signs = pd.Series(units, dtype="str").str.fullmatch(f"|{_CURRENCY}")
    if signs.all():
        return len(set(units) - {""}) <= 1
    return len(units) == 1 and (units == ["%"] or values.nunique() > FEW_LABELS)


def check_labels(name: str, cells: pd.Series) -> None:
    """Refuse to treat text as labels, unasked, if it is mostly numbers."""
    text = cells.astype("str").reset_index(drop=True)
    if not any(character.isdigit() for character in str(text.unique().tolist())):
        return
    text = text[text.notna() & ~text.isin(GAPS)]
    values, units = parse_numbers(text)
    numbers, many = is_number(text), values.nunique() > max(FEW_LABELS, text.nunique() / 2)
    nearly = numbers | is_number(text.str.replace("^[<>≤≥~]=? ?|[+-]$", "", regex=True))
    if not (many or (numbers.any() and nearly.mean() > 0.5)):
        return
    if (odd := values.isna() if many else values.isna() | ~numbers).any():
        cause = f"row {odd.idxmax() + 1} has {text[odd].iloc[0]!r} (cells like it: {odd.sum()})"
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
