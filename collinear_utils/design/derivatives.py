"""How a model's columns move when one predictor does, through its powers and products too."""

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.design.build import Design
from collinear_utils.design.columns import dtypes_of
from collinear_utils.design.encoding import Column, MainEffects
from collinear_utils.design.inputs import Inputs
from collinear_utils.design.shifts import mentions

MOST_ROWS = 20_000


def _inputs_of(design: Design, term: str) -> list[str]:
    """`lag(x)` is an input of its own, and so no use of `x`."""
    found = []
    for name in sorted(design.encoder.levels, key=len, reverse=True):
        if mentions(term, name):
            found.append(name)
            term = term.replace(name, " ") if name.endswith(")") else term
    return found


def entwined(design: Design, term: str) -> list[str]:
    """The other terms that are made from any of the same inputs, and so cannot be held fixed."""
    if isinstance(design.encoder.expansion, MainEffects):
        return []
    own = set(_inputs_of(design, term))
    return [
        name for name in design.terms.names if name != term and own & set(_inputs_of(design, name))
    ]


def average_moves(design: Design, term: str) -> Floats | None:
    """(its columns, p) each column's mean change over the rows, for a unit of each of the term's.

    None unless the term is the first that is made from one input alone.
    """
    encoder, terms, (name, *more) = design.encoder, design.terms, _inputs_of(design, term)
    alone = [each for each in terms.names if _inputs_of(design, each) == [name]]
    if (
        more
        or term != (name if name in alone else alone[0])
        or getattr(encoder.expansion, "tied_column", None)
    ):
        return None
    rows, own = (
        slice(None, None, 1 + len(design.y) // MOST_ROWS),
        terms.columns(terms.names.index(term)),
    )
    factors = [each for each, labels in encoder.levels.items() if labels]
    taken = Inputs.take(design.table, dtypes_of(design.table), list(encoder.levels), factors)
    inputs = taken.subset(design.rows, list(encoder.levels), all_rows=False).columns
    values, weights = inputs[name], design.row_weights[rows]
    inputs = {each: column[rows] for each, column in inputs.items()}

    def encoded(column: Column) -> Floats:
        x = encoder.expansion.matrix(inputs | {name: column})
        return x if encoder.kept is None else x[:, encoder.kept]

    if isinstance(values, pd.Categorical) or term.startswith("C("):
        first = np.flatnonzero(~design.x[:, own].any(axis=1))[:1]
        each_level = [*first, *design.x[:, own].argmax(axis=0)]
        means = np.array(
            [np.average(encoded(values[[row] * len(weights)]), 0, weights) for row in each_level]
        )
        return means[1:] - means[0] if len(first) else None
    if len(own) > 1:
        return None
    step = 1e-6 * np.where(inputs[name] == 0, 1e-3 * np.std(values), np.abs(inputs[name]))
    with np.errstate(all="ignore"):
        change = encoded(inputs[name] + step) - encoded(inputs[name] - step)
        moves = np.average(change / change[:, own], 0, weights)
    return moves[None] if np.isfinite(moves).all() else None
