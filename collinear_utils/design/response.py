"""What kind of response a model has, and so which family fits it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.design.encoding import Column, known_labels
from collinear_utils.errors import InputError
from collinear_utils.families import BINOMIAL, FAMILIES, GAUSSIAN, POISSON, Family
from collinear_utils.reading.names import plain_key

LARGEST_LEAST_COUNT = 100  # whole numbers that are all above it are seldom counts


@dataclass(frozen=True)
class Response:
    y: Floats
    family: Family = GAUSSIAN
    outcomes: tuple[str, ...] = ()  # the labels that y's 0, 1, ... stand for

    @classmethod
    def of(cls, name: str, column: Column, family: str | None, event: Any, *, truth: bool) -> Self:
        """`truth` says that the column's 0 and 1 were false and true."""
        asked = FAMILIES.get(family or "")
        if isinstance(column, pd.Categorical):
            codes, labels = column.codes, tuple(column.categories)
        elif asked in (None, BINOMIAL) and _has_two_values(column):
            ends = (False, True) if truth else (column.min(), column.max())
            codes, labels = column == column.max(), tuple(str(v).removesuffix(".0") for v in ends)
        else:
            codes, labels = column, ()
        if len(labels) != 2 and (asked == BINOMIAL or event is not None):
            raise InputError(
                f"A logistic model needs a response with two values, and {name!r} has "
                f"{len(pd.unique(column)):,}. Make it yes or no, as in 'I({name} > 0) ~ ...'."
            )
        if asked == POISSON and (labels or codes.min() < 0):
            found = "labels" if labels else f"the value {codes.min():g}"
            raise InputError(f"A Poisson model needs counts, and {name!r} holds {found}.")
        if len(labels) != 2:
            return cls(np.asarray(codes, float), asked or GAUSSIAN, labels)
        first = plain_key(labels[0]) in ("yes", "true")
        if event is not None:
            first = _position(name, event, labels) == 0
        return cls((codes != first).astype(float), asked or BINOMIAL, labels[:: -1 if first else 1])


def _has_two_values(y: Floats) -> bool:
    if len(np.unique(y[:20])) > 2:
        return False
    return bool(y.min() < y.max() and ((y == y.min()) | (y == y.max())).all())


def _position(name: str, event: Any, labels: tuple[str, ...]) -> int:
    try:
        position = int(known_labels(name, pd.Series([str(event)]), labels).codes[0])
    except InputError:
        position = -1
    if position < 0:
        raise InputError(f"{name!r} is {labels[0]!r} or {labels[1]!r}, never {event!r}.")
    return position


def may_be_counts(y: Floats) -> bool:
    return bool(0 <= y.min() <= LARGEST_LEAST_COUNT and not (y % 1).any() and y.max() > 2)
