"""Phrases that several studies share."""

import math
from collections.abc import Iterable

from collinear_utils.text import percent


def moves(what: str, change: float, se: float = 0.0) -> str:
    """A relative change as a verb and its size: "lowers the MSE by 4.4% ± 5.5%"."""
    if max(abs(change), se) < 0.0005:
        return f"leaves {what} as it is"
    decimals = int(abs(change) < 0.1)
    doubt = f"\u00a0±\u00a0{percent(se, decimals)}" if se >= 0.0005 else ""
    verb = "lowers" if change < 0 else "raises"
    return f"{verb} {what} by {percent(abs(change), decimals)}{doubt}"


def bound(changes: Iterable[float]) -> str:
    """The largest relative change either way, rounded up so that it stays a bound."""
    return percent(math.ceil(1000 * max(map(abs, changes))) / 1000, 1)
