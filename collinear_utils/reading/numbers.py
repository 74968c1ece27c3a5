"""Numbers as people write them: 1,234.5 or 1.234,5, with currency and percent signs."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from collinear_utils.arrays import Floats
from collinear_utils.errors import InputError

SAMPLE = 2_000
FEW_LABELS = 10
# In a column of labels, "None" and its like are real categories; among numbers they are gaps.
MISSING_LABELS = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "<na>", "null", "\\n", "#n/a", "#null!", "missing"}
    | {".", "..", "?", "-", "--", "\u2013", "\u2014"}
)
MISSING_NUMBERS = MISSING_LABELS | (
    {"none", "nil", "unknown", "n.a", "n/d", "nd", "n.d.", "not available", "...", "---"}
    | {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#na", "-nan"}
)

_CURRENCY = "[$€£¥₹₩₽¢]|R\\$|US\\$|USD|EUR|GBP|CHF|JPY|CAD|AUD|kr\\.?"
_NOT_THOUSANDS = re.compile(r"[.,](?:[0-9]{1,2}|[0-9]{4,})[ eE]|(?:^|[ -])(?:0|[0-9]{4,})[.,]")
_REWRITES = [
    ("[\u2212\u2013]", "-"),
    (f"\\s*(?:{_CURRENCY}|%)\\s*", ""),
    ("(\\d)[ '\u2019\u00a0\u202f\u2009](\\d{3})", r"\1\2"),
    ("(\\d)[ '\u2019\u00a0\u202f\u2009](\\d{3})", r"\1\2"),  # matches cannot overlap
    (r"^\((.*)\)$|^([\d.,]+)-$", r"-\1\2"),
    (r"^['+]|^=\"(.*)\"$", r"\1"),
]


def _pattern(decimal: str) -> str:
    point, group = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    pattern = rf"(?i)-?(?:(?:{whole}(?:{point}\d*)?|{point}\d+)(?:e[+-]?\d+)?|inf|infinity)"
    return pattern.replace(r"\d", "[0-9]")  # other scripts' digits would not convert


def _bare(text: pd.Series) -> pd.Series:
    if text.str.contains("[\uff00-\uffef]").any():  # full-width digits
        text = text.str.normalize("NFKC")
    for pattern, replacement in _REWRITES:
        text = text.str.replace(pattern, replacement, regex=True)
    return text


def parse_numbers(text: pd.Series, decimal: str = ".") -> pd.Series:
    """Floats from stripped text; NaN where a cell is not a number."""
    plain = text.str.fullmatch(
        r"-?[0-9]+(?:\.[0-9]+)?(?:e-?[0-9]+)?" if decimal == "." else "-?[0-9]+"
    )
    if not (plain | text.isna()).all():
        odd = _bare(text[~plain])
        odd = odd.where(odd.str.fullmatch(_pattern(decimal)))
        odd = odd.str.replace("," if decimal == "." else ".", "").str.replace(",", ".")
        text = text.where(plain, odd)
    return text.astype("float64[pyarrow]").astype(float)


def unmistakable_numbers(text: pa.Array, decimal: str | None) -> tuple[Floats, str | None] | None:
    """The quick way, for bare numbers: their values, and the decimal mark if they show one."""
    head = " ".join(filter(None, text[:100].to_pylist())) + " "
    mark = "," if "," in head else "." if "." in head else None
    if mark and ((decimal or mark) != mark or not _NOT_THOUSANDS.search(head)):
        return None
    if mark != "." and pc.any(pc.match_substring(text, ".")).as_py():
        return None
    try:
        numbers = pc.cast(
            pc.replace_substring(text, ",", ".") if mark == "," else text, pa.float64()
        )
    except pa.ArrowInvalid:
        return None
    return numbers.to_numpy(zero_copy_only=False), mark


def is_number(text: pd.Series) -> pd.Series:
    """True where a cell is a number under either convention."""
    return _bare(text).str.fullmatch(f"{_pattern('.')}|{_pattern(',').removeprefix('(?i)')}")


def is_gap(text: pd.Series) -> pd.Series:
    return text.isna() | text.str.lower().isin(MISSING_NUMBERS)


def _sample(text: pd.Series) -> pd.Series:
    """The first cells, without gaps."""
    sample = text.dropna().iloc[:SAMPLE]
    return sample[~is_gap(sample)]


def looks_numeric(text: pd.Series) -> bool:
    """Whether most cells, gaps aside, are numbers; or too many different ones to be labels."""
    sample = _sample(text)
    numbers = sample[is_number(sample)]
    return 2 * len(numbers) > len(sample) or numbers.nunique() > max(
        FEW_LABELS, sample.nunique() / 2
    )


def without_unit(text: pd.Series) -> pd.Series:
    """Cells such as "12 kg" as bare numbers, if they are many and all have the same unit."""
    sample = _sample(text)
    found = (
        re.fullmatch(r"-?[0-9][0-9.,]*\s*([^\d\s][^\d]{0,7})", sample.iloc[0])
        if len(sample)
        else None
    )
    if not found or sample.nunique() <= FEW_LABELS or not sample.str.endswith(found[1]).all():
        return text
    bare = text.str.removesuffix(found[1]).str.strip()
    return bare if looks_numeric(bare) else text


def decimal_marks(
    columns: Mapping[str, pd.Series], delimiter: str | None, seen: set[str]
) -> dict[str, str]:
    """Each column's decimal mark. One that could be read either way follows the others, and
    the marks already `seen` in the file."""
    marks, unsure = {}, {}
    for name, text in columns.items():
        marked = _bare(text[text.str.contains("[.,]")].iloc[:SAMPLE])
        point, comma = (marked.str.fullmatch(_pattern(mark)) for mark in ".,")
        if point.sum() != comma.sum():
            marks[name] = "." if point.sum() > comma.sum() else ","
        elif point.any():
            unsure[name] = marked[point].iloc[0]
    evidence = seen.union(marks.values())
    for name, cell in unsure.items():
        if len(evidence) == 1:
            marks[name] = next(iter(evidence))
        elif not evidence and (delimiter == "," or ("." in cell and delimiter != ";")):
            marks[name] = "."
        else:
            raise InputError(
                f"Column {name!r} has {cell!r}, where the mark could separate decimals or "
                "thousands. Say which with --decimal . or --decimal , (decimal= in Python)."
            )
    return dict.fromkeys(columns, ".") | marks


def stray_word_error(name: str, text: pd.Series, strays: pd.Series) -> InputError:
    row = int(np.argmax(strays.to_numpy()))
    return InputError(
        f"Column {name!r} holds numbers, but row {row + 1} has {text.iloc[row]!r} "
        f"(cells like it: {int(strays.sum())}). Correct it, declare it missing with --missing "
        "(read_table's missing=), treat the column as labels with --categorical, or leave it "
        "out with --exclude."
    )
