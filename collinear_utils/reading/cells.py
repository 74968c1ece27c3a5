"""Turns a grid's columns of text into numbers, dates and labels."""

import re

import pandas as pd

from collinear_utils.reading.account import Account, Note
from collinear_utils.reading.dates import as_times
from collinear_utils.reading.names import find_columns, listed, plain_key
from collinear_utils.reading.numbers import GAPS, is_quantity, parse_numbers, plain_numbers
from collinear_utils.reading.options import ReadOptions


def type_cells(grid: pd.DataFrame, options: ReadOptions, account: Account) -> pd.DataFrame:
    """A column that is not plainly numbers or dates stays text, to be asked about if it is used."""
    missing, forced = listed(options["missing"]), find_columns(options["numeric"], list(grid))
    grid = grid.mask(grid.isin(missing)) if missing else grid
    typed, labels, gap_words = dict(grid.items()), {}, set()
    for name, cells in grid.select_dtypes(exclude="number").items():
        account.written[str(name)] = cells.astype("str")
        codes, spelt = pd.factorize(cells) if cells.iloc[:1000].nunique() < 900 else (None, cells)
        distinct = pd.Series(spelt, dtype=cells.dtype)
        values = _typed(str(name), distinct, options, name in forced, account)
        if values is None:
            labels[name] = account.written[str(name)]
            continue
        words = distinct[values.isna()].dropna().astype("str").unique()
        gap_words |= GAPS.intersection(words) if values.notna().any() else set()
        account.notes += [Note("gaps", str(name), tuple(words))] * any(w != "NA" for w in words)
        typed[name] = values if codes is None else values.reindex(codes).set_axis(grid.index)
    for name, text in labels.items():
        typed[name] = _labels(str(name), text, gap_words, options["exact_labels"], account)
    return pd.DataFrame(typed, copy=False)


def _typed(
    name: str, cells: pd.Series, options: ReadOptions, forced: bool, account: Account
) -> pd.Series | None:
    """Numbers, dates or durations; None for anything else."""
    text, decimal = cells.astype("str"), options["decimal"] or "."
    bare = text if decimal == "." else text.str.replace(".", "_").str.replace(",", ".")
    if (values := plain_numbers(bare)) is not None:
        return values
    text = text.mask(text.isin(GAPS))
    sample = text.dropna().iloc[:50]
    numbered = sample.str.fullmatch(r"\(\d\)").all()  # (1) and (2) are not an accountant's losses
    if not forced and (numbered or not sample.str.contains(r"\pN|nf").all()):
        return None
    if not forced and (times := as_times(name, text, options["dates"])) is not None:
        return times
    values, units = parse_numbers(cells, decimal)
    if not forced and not (values.count() == text.count() and is_quantity(values, units)):
        return None
    account.notes += [Note("unit", name, tuple(filter(None, units)))] * any(units)
    return values


def _labels(
    name: str, text: pd.Series, gap_words: set[str], exact: bool, account: Account
) -> pd.Series:
    """A word such as NA is a level, unless the file's numbers use it for a gap."""
    counts = text.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    gaps = [label for label in sorted(gap_words) if label in counts]
    levels = [label for label in sorted(GAPS - gap_words) if label in counts]
    account.notes += [Note("gaps", name, tuple(gaps))] * bool(gaps)
    account.notes += [Note("level", name, tuple(levels))] * bool(levels)
    text, counts = text.mask(text.isin(gaps)) if gaps else text, counts.drop(gaps)
    labels = counts.index.to_series()
    if exact or (keys := labels.map(plain_key)).is_unique:
        return text
    usual = labels.groupby(keys).transform("first")
    odd = labels[usual != labels]
    # "male" is a slip of "Male", but "Aa" is not one of "AA": short codes must be rare to be slips.
    words = [re.findall(r"[^\W\d]+", label) for label in odd]
    plain = all(w in (w.upper(), w.lower(), w.title()) for own in words for w in own)
    long = any(len("".join(own)) > 2 for own in words)
    rare = usual[odd].is_unique and all(5 * counts[label] <= counts[usual[label]] for label in odd)
    slips = bool(keys.nunique() > 1 and plain and (rare or long))
    example = (odd.iloc[0], usual[odd.iloc[0]])
    account.notes.append(Note("merged" if slips else "alike", name, example[: 2 - slips]))
    return text.map(usual) if slips else text
