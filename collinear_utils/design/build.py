"""From a DataFrame and a response to the numbers that get fitted."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.design.columns import find_columns
from collinear_utils.design.encoding import Encoder, Expansion, MainEffects, levels_of
from collinear_utils.design.inputs import Inputs, ends_with_totals, is_constant
from collinear_utils.design.selection import LeftOut, select_columns
from collinear_utils.design.spec import Names
from collinear_utils.errors import InputError
from collinear_utils.limits import check_model_shape, check_shape, check_values
from collinear_utils.reading.frames import with_text_names
from collinear_utils.terms import Terms

FEWEST_ROWS = 3


@dataclass(frozen=True)
class Design:
    x: Floats  # (n, p)
    y: Floats  # (n,); level numbers if the response is labels
    response: str
    response_is_labels: bool
    columns: tuple[str, ...]
    terms: Terms
    rows: Ints  # (n,) positions in the table
    left_out: LeftOut
    encoder: Encoder
    table: pd.DataFrame  # holding it makes pandas copy before changing memory that `x` shares

    def require_numeric_response(self) -> None:
        if self.response_is_labels:
            raise InputError(
                f"The response {self.response!r} holds labels, and these methods need a number. "
                "`diagnose` still applies: collinearity concerns the predictors alone."
            )


def build_design(
    data: pd.DataFrame,
    target: Hashable,
    *,
    predictors: Names | None = None,
    exclude: Names = (),
    categorical: Names = (),
    reserved: Names = (),
) -> Design:
    """`target` is a column or a formula. `reserved` columns define folds: every row used has them,
    and they are predictors only if named."""
    left_out = LeftOut(len(data := with_text_names(data)), list(data.attrs.get("notes", [])))
    check_shape(*data.shape)
    names = data.columns.tolist()
    factors, fold_columns = find_columns(categorical, names), find_columns(reserved, names)
    left_out.columns |= dict.fromkeys(fold_columns, "it defines the folds")
    chosen = select_columns(
        data, target, predictors, find_columns(exclude, names), factors, left_out
    )
    outcome = Inputs.take(data, chosen.outcomes, factors)
    inputs = Inputs.take(data, chosen.predictors, factors)

    required = outcome.gaps() | {name: data[name].isna().to_numpy() for name in fold_columns}
    usable = _usable_rows(inputs, outcome, required, set(chosen.optional), left_out)
    rows = np.flatnonzero(usable)
    all_rows = len(rows) == len(data)
    outcome = outcome.subset(rows, chosen.outcomes, all_rows=all_rows)
    kept = [name for name in chosen.predictors if name not in left_out.columns]
    inputs = inputs.subset(rows, kept, all_rows=all_rows)
    droppable = [name for name in chosen.optional if name in kept] if chosen.formula else kept
    if constant := [name for name in droppable if is_constant(inputs.columns[name])]:
        left_out.columns |= dict.fromkeys(constant, "it is constant")
        kept = [name for name in kept if name not in constant]
        inputs = Inputs({name: inputs.columns[name] for name in kept}, inputs.sums, None)
    _require_predictors(kept, left_out)

    levels = levels_of(inputs.columns)
    expansion: Expansion = MainEffects(levels)
    check_model_shape(len(rows), len(expansion.columns))
    if formula := chosen.parsed_formula(kept):
        expansion, x = formula.expand(inputs.columns)
        response, y, labelled = *formula.response(outcome.columns), False
        _require_predictors(list(expansion.columns), left_out)
        check_model_shape(*x.shape)
        for name, values in zip((*expansion.columns, response), (*x.T, y), strict=True):
            check_values(name, values, rows)
    else:
        x = expansion.matrix(inputs.columns) if inputs.matrix is None else inputs.matrix
        response, column = next(iter(outcome.columns.items()))
        labelled = isinstance(column, pd.Categorical)
        y = column.codes.astype(float) if isinstance(column, pd.Categorical) else column
    if is_constant(y):
        raise InputError(f"The response {response!r} is constant, so there is nothing to explain.")
    encoder = Encoder(levels, expansion)
    return Design(
        x,
        y,
        response,
        labelled,
        expansion.columns,
        expansion.terms,
        rows,
        left_out,
        encoder,
        data.copy(deep=False),
    )


def _usable_rows(
    inputs: Inputs,
    outcome: Inputs,
    required: dict[str, Flags],
    optional: set[str],
    left_out: LeftOut,
) -> Flags:
    """Complete rows. Each row left out is counted once, under its first reason."""
    usable = np.ones(left_out.total_rows, bool)
    if ends_with_totals(inputs, outcome):
        usable[-1] = False
        left_out.rows["totals", ""] = 1
    gaps = inputs.gaps()
    for name, missing in [*required.items(), *sorted(gaps.items(), key=lambda gap: gap[1].sum())]:
        lost, remaining = int((missing & usable).sum()), int(usable.sum())
        if name in optional and 2 * lost > remaining:
            left_out.columns[name] = f"it is empty in {lost:,} of the {remaining:,} usable rows"
        elif lost:
            left_out.rows["missing", name] = lost
            usable &= ~missing
    if usable.sum() < FEWEST_ROWS:
        causes = "".join(f" {n} lack {name!r}." for (_, name), n in left_out.rows.items() if name)
        raise InputError(
            f"At least {FEWEST_ROWS} complete rows are needed, and the table has {usable.sum()}."
            + causes[:600]
        )
    return usable


def _require_predictors(kept: list[str], left_out: LeftOut) -> None:
    if not kept:
        reasons = "".join(f" {name!r} is out: {why}." for name, why in left_out.columns.items())
        raise InputError(f"No predictor is left.{reasons[:600]}")
