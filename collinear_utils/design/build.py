"""From a DataFrame and a `Spec` to the numbers that get fitted."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.design.columns import as_numbers, dtypes_of, find_columns
from collinear_utils.design.encoding import Encoder, Expansion, MainEffects, levels_of
from collinear_utils.design.inputs import Inputs, is_constant
from collinear_utils.design.labels import column_label
from collinear_utils.design.left_out import MANY_LEVELS_ABSORBED, LeftOut
from collinear_utils.design.response import Response
from collinear_utils.design.roles import Roles
from collinear_utils.design.rows import usable_rows, with_summaries_marked
from collinear_utils.design.selection import Selection, is_formula, select_columns
from collinear_utils.design.shifts import Shifts
from collinear_utils.design.spec import FAMILY_CHOICES, Spec
from collinear_utils.errors import InputError, check_choice
from collinear_utils.families import BINOMIAL, GAUSSIAN
from collinear_utils.limits import check_model_shape, check_shape, check_values
from collinear_utils.options import completed
from collinear_utils.reading.frames import as_frame
from collinear_utils.reading.names import listed
from collinear_utils.sample import Sample, is_indicator
from collinear_utils.terms import Terms

MANY_LEVELS, MANY_CELLS, ROWS_PER_LEVEL = 100, 5_000_000, 20


@dataclass(frozen=True)
class Design(Sample):
    response: str  # empty if there is none
    outcomes: tuple[str, ...]  # the labels that y's 0, 1, ... stand for, if it holds any
    columns: tuple[str, ...]
    rows: Ints  # (n,) positions in the table
    left_out: LeftOut
    encoder: Encoder
    roles: Roles
    table: pd.DataFrame  # holding it makes pandas copy before changing memory that `x` shares

    @property
    def has_model(self) -> bool:
        return bool(self.response) and len(self.outcomes) <= 2

    def require_model(self) -> None:
        if not self.response:
            raise InputError("Name the response column, or give a formula.")
        if not self.has_model:
            raise InputError(
                f"The response {self.response!r} holds {len(self.outcomes):,} different labels, "
                "and "
                "these methods need a number or two labels. `diagnose` still applies."
            )

    @cached_property
    def extremes(self) -> Floats:
        """(2, p) each column's least and greatest value."""
        return np.array([self.x.min(axis=0), self.x.max(axis=0)])

    @cached_property
    def indicators(self) -> Flags:
        return is_indicator(self.x)

    @cached_property
    def _labels(self) -> dict[str, str]:
        owners = (self.terms.names[term] for term in self.terms.of_column)
        labels = [
            column_label(*pair, self.encoder.levels)
            for pair in zip(self.columns, owners, strict=True)
        ]
        return (
            dict(zip(self.columns, labels, strict=True)) if len(set(labels)) == len(labels) else {}
        )

    def label(self, column: str) -> str:
        """A column as a report names it."""
        return self._labels.get(column, column)

    def symbol(self, column: str) -> str:
        """Its label for an equation, in which a level's is bracketed."""
        return column if self.label(column) == column else f"[{self.label(column)}]"

    def cells(self, name: str) -> pd.Series:
        """A column of the table, on the rows used."""
        column = self.table[name]
        return column if len(self.rows) == len(column) else column.iloc[self.rows]

    def without(self, gone: Flags, why: str) -> Self:
        """With some model columns left out, and named as such."""
        kept, terms = ~gone, self.terms
        widths = np.add.reduceat(kept, terms.starts, dtype=np.int64)
        names = [
            self.columns[j] if widths[term] else terms.names[term]
            for j, term in zip(np.flatnonzero(gone), terms.of_column[gone], strict=True)
        ]
        left_out = replace(self.left_out, columns=self.left_out.columns | dict.fromkeys(names, why))
        _require_predictors(list(compress(self.columns, kept)), left_out)
        return replace(
            self,
            x=self.x[:, kept],
            terms=Terms(tuple(compress(terms.names, widths)), widths[widths > 0]),
            columns=tuple(compress(self.columns, kept)),
            left_out=left_out,
            encoder=replace(self.encoder, kept=tuple(np.flatnonzero(kept).tolist())),
        )


def build_design(data: pd.DataFrame, target: Hashable | None, options: Mapping[str, Any]) -> Design:
    """`target` is a column, a formula or None."""
    spec: Spec = completed(Spec, options)
    if spec["family"] is not None:
        check_choice("family", spec["family"], FAMILY_CHOICES)
    data = as_frame(data)
    check_shape(*data.shape)
    names = data.columns.tolist()
    factors, roles = find_columns(spec["categorical"], names), Roles.of(spec, names)
    data, usable, left_out = with_summaries_marked(data, factors, roles.labels)
    left_out.columns |= roles.reasons
    shifts = None
    if is_formula(target, names):
        target, shifts = Shifts.found_in(str(target), data, roles.time, roles.series)
        data = data if shifts is None else shifts.added_to(data)
    excluded = find_columns(spec["exclude"], names)
    dtypes = dtypes_of(data)
    made = list(dtypes)[len(names) :]
    chosen = select_columns(
        data, dtypes, target, spec["predictors"], excluded, factors, left_out, made
    )
    outcome = Inputs.take(data, dtypes, chosen.outcomes, factors)
    inputs = Inputs.take(data, dtypes, chosen.predictors, factors)
    family = _family(spec["family"], roles)

    rows = usable_rows(data, usable, outcome, inputs, chosen, roles, left_out)
    name, response = _response(data, outcome, rows, chosen, family, spec["event"], left_out)
    if roles.absorb and response.family != GAUSSIAN:
        rows = _with_events(data, rows, response, roles, left_out)
        name, response = _response(data, outcome, rows, chosen, family, spec["event"], left_out)
    if spec["family"] == "auto" and response.family == GAUSSIAN and chosen.formula is None:
        named = [*listed(options.get("keep") or ()), *listed(options.get("focus") or ())]
        roles = replace(
            roles, absorb=(*roles.absorb, *_too_many_levels(inputs, len(rows), named, left_out))
        )
    expansion, levels, x = _predictors(inputs, rows, len(rows) == len(data), chosen, left_out)
    used = {None, *chosen.outcomes, *levels}
    left_out.notes = [note for note in left_out.notes if note.column in used]
    dates, durations = (
        frozenset(name for name, dtype in dtypes.items() if dtype.kind == kind) for kind in "Mm"
    )
    weights, exposure = (
        None if column is None else np.asarray(as_numbers(column, data[column]))[rows]
        for column in (roles.weights, roles.exposure)
    )
    return Design(
        x,
        response.y,
        expansion.terms,
        name,
        response.outcomes,
        expansion.columns,
        rows,
        left_out,
        Encoder(levels, expansion, dates, shifts, durations=durations),
        roles,
        data,
        weights=None if weights is None else weights / weights.mean(),
        family=response.family,
        offset=None if exposure is None else np.log(exposure),
        fixed=tuple(_levels(data[column], rows) for column in roles.absorb),
    )


def _family(asked: str | None, roles: Roles) -> str | None:
    if roles.exposure is None:
        return asked
    if asked not in (None, "auto", "poisson"):
        raise InputError(f"An exposure belongs to a Poisson model, not to family={asked!r}.")
    return "poisson"


def _too_many_levels(inputs: Inputs, rows: int, named: list[str], left_out: LeftOut) -> list[str]:
    """Factors that a report absorbs: their indicators would take minutes, and nobody would read
    them."""
    used = {name: own for name, own in inputs.columns.items() if name not in left_out.columns}
    levels = {
        name: len(own.categories) for name, own in used.items() if isinstance(own, pd.Categorical)
    }
    large = [
        name
        for name, count in levels.items()
        if MANY_LEVELS <= count <= rows / ROWS_PER_LEVEL
        and count * rows >= MANY_CELLS
        and name not in named
    ]
    large = large if len(large) < len(used) else []
    left_out.columns |= dict.fromkeys(large, MANY_LEVELS_ABSORBED)
    return large


def _levels(cells: pd.Series, rows: Ints) -> Ints:
    own = cells if len(rows) == len(cells) else cells.iloc[rows]
    return pd.factorize(own)[0].astype(np.int64, copy=False)


def _response(
    data: pd.DataFrame,
    outcome: Inputs,
    rows: Ints,
    chosen: Selection,
    family: str | None,
    event: Any,
    left_out: LeftOut,
) -> tuple[str, Response]:
    if not chosen.outcomes:
        return "", Response(np.zeros(len(rows)))
    columns = outcome.subset(rows, chosen.outcomes, all_rows=len(rows) == len(data)).columns
    name, column = next(iter(columns.items()))
    truth = data[name].dtype.kind == "b"
    if (formula := chosen.parsed_formula([])) and formula.transforms_response:
        name, column = formula.response(columns)
        truth = any(sign in name for sign in "<=>")
        check_values(name, column, rows)
    if is_constant(column):
        where = f" in the {len(rows):,} usable rows" * (len(rows) < len(data))
        raise InputError(
            f"The response {name!r} is constant{where}, so there is nothing to explain."
            + left_out.causes()
        )
    return name, Response.of(name, column, family, event, truth=truth)


def _with_events(
    data: pd.DataFrame, rows: Ints, response: Response, roles: Roles, left_out: LeftOut
) -> Ints:
    """A level whose counts are all zero is fitted perfectly, whatever the slopes."""
    if response.family == BINOMIAL:
        raise InputError(
            "A logistic model cannot absorb fixed effects: with few rows to a level, its slopes "
            "would be biased. Give family='gaussian' for a linear probability model, or use the "
            "factor as a predictor."
        )
    kept = np.ones(len(rows), bool)
    for name in roles.absorb:
        levels = _levels(data[name], rows)
        empty = kept & (np.bincount(levels, response.y)[levels] == 0)
        left_out.rows |= {("no events", name): int(empty.sum())} if empty.any() else {}
        kept &= ~empty
    return rows[kept]


def _predictors(
    inputs: Inputs, rows: Ints, all_rows: bool, chosen: Selection, left_out: LeftOut
) -> tuple[Expansion, Mapping[str, tuple[str, ...] | None], Floats]:
    kept = [name for name in chosen.predictors if name not in left_out.columns]
    inputs = inputs.subset(rows, kept, all_rows=all_rows)
    droppable = [name for name in chosen.optional if name in kept] if chosen.formula else kept
    if constant := [name for name in droppable if is_constant(inputs.columns[name])]:
        left_out.columns |= dict.fromkeys(constant, "it is constant")
        kept = [name for name in kept if name not in constant]
        inputs = Inputs({name: inputs.columns[name] for name in kept}, inputs.sums, None)
    _require_predictors(kept, left_out)
    levels = levels_of(inputs.columns)
    plain = MainEffects(levels)
    check_model_shape(len(rows), len(plain.columns))
    if (formula := chosen.parsed_formula(kept)) is None:
        return (
            plain,
            levels,
            plain.matrix(inputs.columns) if inputs.matrix is None else inputs.matrix,
        )
    expansion, x = formula.expand(inputs.columns)
    _require_predictors(list(expansion.columns), left_out)
    check_model_shape(*x.shape)
    for name, values in zip(expansion.columns, x.T, strict=True):
        check_values(name, values, rows)
    return expansion, levels, x


def _require_predictors(kept: list[str], left_out: LeftOut) -> None:
    if not kept:
        reasons = "".join(f" {name!r} is out: {why}." for name, why in left_out.columns.items())
        raise InputError(f"No predictor is left.{reasons[:600]}")
