"""A linear equation as text."""

import sys
from collections.abc import Mapping

from collinear_utils.display.markup import left_to_right
from collinear_utils.display.text import MINUS, count, number


def equation(
    left: str,
    intercept: float,
    weights: Mapping[str, float],
    *,
    digits: int = 3,
    sign: str = "=",
    most: int = sys.maxsize,
) -> str:
    """Plain text; wrap it in `code` for prose."""
    terms = [(weight, f" {left_to_right(name)}") for name, weight in weights.items() if weight != 0]
    shown = [(intercept, "")] * (intercept != 0 or not terms) + terms[:most]
    text = "".join(
        f" {MINUS if weight < 0 else '+'} {number(abs(weight), digits)}{name}"
        for weight, name in shown
    )
    more = f" + {count(len(terms) - most, 'more term')}" if len(terms) > most else ""
    return f"{left_to_right(left)} {sign} {MINUS * (shown[0][0] < 0)}{text[3:]}{more}"
