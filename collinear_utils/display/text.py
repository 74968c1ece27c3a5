"""Numbers and names as they appear in prose. Sentences are Markdown."""

import math
from collections.abc import Iterable, Mapping
from itertools import accumulate, groupby

import numpy as np
from numpy.typing import ArrayLike

from collinear_utils.display.markup import code
from collinear_utils.errors import InputError
from collinear_utils.estimators.catalogue import CATALOGUE, label_of

MINUS = "−"
AGREEMENT = 1e-6  # iterative solvers stop near this, and reports print fewer digits


def number(value: float, digits: int = 3) -> str:
    """A number to so many significant digits, though never fewer than its whole part has.

    Parameters
    ----------
    value : float
        NaN is written as a dash, and infinity as ∞.
    digits : int
    """
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else f"{MINUS}∞"
    if value == 0:
        return "0"
    size = math.floor(math.log10(abs(float(f"{value:.{digits - 1}e}"))))
    if not -5 < size < max(7, digits):
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{mantissa}e{int(exponent)}".replace("-", MINUS)
    return fixed(value, max(digits - 1 - size, 0))


def fixed(value: float, decimals: int) -> str:
    """A number to so many decimals, with commas between thousands and a true minus sign."""
    return f"{value:z,.{decimals}f}".replace("-", MINUS) if math.isfinite(value) else number(value)


def percent(share: float, decimals: int = 0, *, signed: bool = False) -> str:
    """A share as a percentage.

    Parameters
    ----------
    share : float
        1 is 100%.
    decimals : int
    signed : bool
        Whether a rise gets a plus sign.
    """
    if not math.isfinite(share):
        return number(share)
    text = fixed(100 * share, decimals) if abs(share) < 1e4 else number(100 * share, 2)
    return ("+" if signed and round(100 * share, decimals) > 0 else "") + text + "%"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else fixed(value, 3)


def p_is(value: float) -> str:
    """A p-value as "p = 0.032" or "p < 0.001", which no line break parts."""
    return (f"p {p_value(value)}" if value < 0.001 else f"p = {p_value(value)}").replace(
        " ", "\u00a0"
    )


def near_one(value: float) -> str:
    """An R^2 or a correlation, with enough digits to show how far it is from 1."""
    gap = 1 - abs(value)
    return fixed(value, min(max(2, 1 - math.floor(math.log10(gap))), 12) if 0 < gap < 0.01 else 2)


def count(quantity: int, noun: str, plural: str = "") -> str:
    """A quantity with its noun, as "1 row" or "2 rows". Give `plural` if it takes no plain s."""
    return f"{quantity:,} {noun if quantity == 1 else plural or noun + 's'}"


def listing(items: Iterable[object], most: int = 8, *, empty: str = "none") -> str:
    """Items as "a, b and c".

    Parameters
    ----------
    items : iterable
        Markdown. For text that comes from a user's table, use `names`.
    most : int
        A longer list ends with a count of the rest.
    empty : str
        What to write if there are no items.
    """
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    if len(words) < 2:
        return words[0] if words else empty
    return f"{', '.join(words[:-1])} and {words[-1]}"


def names(items: Iterable[object], most: int = 8, *, empty: str = "none") -> str:
    """A `listing` of users' names, each as code; fewer than `most` if they are long."""
    every, seen = list(items), max(most, 3) + 1  # the rest are only counted
    quoted = [code(item) for item in every[:seen]]
    fitting = sum(total <= 18 * most for total in accumulate(map(len, quoted)))
    return listing([*quoted, *every[seen:]], min(most, max(fitting + 1, 3)), empty=empty)


def spans(holds: Mapping[float, bool], *, empty: str = "none") -> str:
    """Where something holds, with neighbours joined: "0 to 0.2 and 0.9".

    Parameters
    ----------
    holds : mapping or Series
        True or false for each setting, in order.
    empty : str
        What to write if it holds nowhere.
    """
    runs = groupby(holds.items(), key=lambda item: item[1])
    found = [[setting for setting, _ in run] for true, run in runs if true]
    words = [f"{run[0]:g}" if len(run) == 1 else f"{run[0]:g} to {run[-1]:g}" for run in found]
    return listing(words, empty=empty)


def method_name(method: str) -> str:
    """A method as it is written in the middle of a sentence."""
    if method not in CATALOGUE:
        return code(method)
    label = label_of(method)
    words = label if label.isupper() else label[0].lower() + label[1:]
    return f"the {words}" if words.endswith(("lasso", "net")) else words


def agreement(what: str, ours: ArrayLike, library: str, theirs: ArrayLike) -> str:
    """A sentence on whether another library gives the same numbers, to a millionth.

    Parameters
    ----------
    what : str
        The numbers, such as "ridge slopes".
    ours, theirs : array-like
        Of one shape, and in one order. Differences are relative to a column's largest value.
    library : str
        Where `theirs` came from.
    """
    first, second = np.asarray(ours, float), np.asarray(theirs, float)
    if first.shape != second.shape or first.size == 0:
        raise InputError(f"Cannot compare {what} of shapes {first.shape} and {second.shape}.")
    size = np.maximum(abs(first), abs(second)).max(axis=0)
    gap = float((abs(first - second) / np.where(size == 0, 1, size)).max())
    verdict = "gives the same" if gap <= AGREEMENT else "**does not** give the same"
    return f"{library} {verdict} {what}: the largest relative difference is {number(gap, 1)}."
