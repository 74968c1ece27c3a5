"""Numbers and names as they appear in prose. Sentences are Markdown."""

import math
from collections.abc import Iterable
from itertools import accumulate

from collinear_utils.display.markup import code
from collinear_utils.estimators.catalogue import CATALOGUE, label_of

MINUS = "−"


def number(value: float, digits: int = 3) -> str:
    """`digits` significant digits, though never fewer than the whole part has."""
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
    return f"{value:z,.{decimals}f}".replace("-", MINUS) if math.isfinite(value) else number(value)


def percent(share: float, decimals: int = 0, *, signed: bool = False) -> str:
    if not math.isfinite(share):
        return number(share)
    text = fixed(100 * share, decimals) if abs(share) < 1e4 else number(100 * share, 2)
    return ("+" if signed and round(100 * share, decimals) > 0 else "") + text + "%"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else fixed(value, 3)


def p_is(value: float) -> str:
    return (f"p {p_value(value)}" if value < 0.001 else f"p = {p_value(value)}").replace(
        " ", "\u00a0"
    )


def near_one(value: float) -> str:
    """An R^2 or a correlation, with enough digits to show how far it is from 1."""
    gap = 1 - abs(value)
    return fixed(value, min(max(2, 1 - math.floor(math.log10(gap))), 12) if 0 < gap < 0.01 else 2)


def count(quantity: int, noun: str, plural: str = "") -> str:
    return f"{quantity:,} {noun if quantity == 1 else plural or noun + 's'}"


def listing(items: Iterable[object], most: int = 8, *, empty: str = "none") -> str:
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    if len(words) < 2:
        return words[0] if words else empty
    return f"{', '.join(words[:-1])} and {words[-1]}"


def names(items: Iterable[object], most: int = 8, *, empty: str = "none") -> str:
    """Users' names as code; fewer than `most` if they are long."""
    spans = [code(item) for item in items]
    fitting = sum(total <= 18 * most for total in accumulate(map(len, spans)))
    return listing(spans, min(most, max(fitting + 1, 3)), empty=empty)


def method_name(method: str) -> str:
    """A method as it is written in the middle of a sentence."""
    if method not in CATALOGUE:
        return code(method)
    label = label_of(method)
    words = label if label.isupper() else label[0].lower() + label[1:]
    return f"the {words}" if words.endswith(("lasso", "net")) else words
