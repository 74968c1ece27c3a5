"""From a DataFrame and a response to the numbers that get fitted."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.design.columns import as_numbers, find_column, find_columns
from collinear_utils.design.encoding import Encoder, Expansion, MainEffects, levels_of
from collinear_utils.design.inputs import Inputs, is_constant
from collinear_utils.design.left_out import LeftOut
from collinear_utils.design.selection import select_columns
from collinear_utils.design.spec import Names
from collinear_utils.errors import InputError
from collinear_utils.limits import check_model_shape, check_shape, check_values
from collinear_utils.reading.account import account_of, as_written
from collinear_utils.reading.frames import settled, with_text_names
from collinear_utils.reading.totals import summary_rows
from collinear_utils.sample import Sample

FEWEST_ROWS = 3
LARGE_CELLS = 1_000_000
_LARGE: WeakValueDictionary[tuple[int, ...], Floats] = WeakValueDictionary()


@dataclass(frozen=True)
class Design(Sample):
    response: str
    response_is_labels: bool  # if so, `y` holds level numbers
    columns: tuple[str, ...]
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
    weights: Hashable | None = None,
) -> Design:
    """`target` is a column or a formula. `reserved` columns give groups or time: every row used has
    them, and they are predictors only if named."""
    data = with_text_names(data)
    check_shape(*data.shape)
    names = data.columns.tolist()
    factors, fold_columns = find_columns(categorical, names), find_columns(reserved, names)
    data, usable, left_out = _typed(data, factors, fold_columns)
    left_out.columns |= dict.fromkeys(fold_columns, "it gives the rows' groups or time order")
    weight_name = None if weights is None else find_column(weights, names)
    left_out.columns |= {} if weight_name is None else {weight_name: "it gives the rows' weights"}
    chosen = select_columns(
        data, target, predictors, find_columns(exclude, names), factors, left_out
    )
    outcome = Inputs.take(data, chosen.outcomes, factors)
    inputs = Inputs.take(data, chosen.predictors, factors)

    required = outcome.gaps() | {name: data[name].isna().to_numpy() for name in fold_columns}
    if weight_name is not None:
        given = _weights(data[weight_name], usable)
        required[weight_name] = np.isnan(given)
        if weightless := int((usable & (given == 0)).sum()):
            left_out.rows["zero weight", weight_name] = weightless
        usable = usable & (given != 0)
    gaps = inputs.gaps()
    for name in [name for name in chosen.optional if name in gaps and 0 < gaps[name].mean() <= 0.5]:
        if len(pd.unique(inputs.columns[name][~gaps[name]])) == 1:  # so its gaps cost no rows
            left_out.columns[name] = "it is constant"
            del gaps[name]
    rows = _usable_rows(usable, required, gaps, set(chosen.optional), left_out)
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
    used = {None, *chosen.outcomes, *kept}
    left_out.notes = [note for note in left_out.notes if note.column in used]
    dated = data.columns[[dtype.kind == "M" for dtype in data.dtypes.tolist()]]
    encoder = Encoder(levels, expansion, frozenset(dated))
    return Design(
        _shared(x),
        y,
        expansion.terms,
        response,
        labelled,
        expansion.columns,
        rows,
        left_out,
        encoder,
        data,
        weights=None if weight_name is None else given[rows] / given[rows].mean(),
    )


def _shared(x: Floats) -> Floats:
    """An equal array that an earlier design still holds, if there is one. A report makes several
    designs of one table, and each would otherwise keep its own copy."""
    earlier = _LARGE.get(x.shape) if x.size >= LARGE_CELLS else None
    if earlier is not None and earlier.strides == x.strides and np.array_equal(earlier, x):
        return earlier
    if x.size >= LARGE_CELLS and x.flags.writeable:  # a view of the user's table is read-only
        _LARGE[x.shape] = x
    return x


def _weights(cells: pd.Series, usable: Flags) -> Floats:
    weights = as_numbers(str(cells.name), cells) if cells.dtype.kind != "M" else None
    if weights is None:
        raise InputError(f"Column {cells.name!r} must hold numbers to give the weights.")
    if (bad := usable & ((weights < 0) | np.isinf(weights))).any():
        raise InputError(
            f"Weights must be finite and not negative, but {cells.name!r} is "
            f"{weights[bad][0]:g} in row {bad.argmax() + 1}."
        )
    return weights


def _typed(
    data: pd.DataFrame, factors: list[str], reserved: list[str]
) -> tuple[pd.DataFrame, Flags, LeftOut]:
    """The table with its codes as they were written, and which of its rows are not summaries."""
    account = account_of(data)
    read = [] if account is None else data.select_dtypes("number").columns.tolist()
    table = settled(data, {*factors, *read})
    for name in (*factors, *reserved) if account is not None else ():
        written = as_written(data, name)
        if name in factors or (
            table[name].dtype.kind != "M" and written.nunique() > table[name].nunique()
        ):
            table[name] = written
    table.attrs = {}
    if account is not None:
        notes = [n for n in account.notes if n.kind in ("gaps", "level") or n.column not in factors]
        return (
            table,
            np.ones(len(table), bool),
            LeftOut(
                len(table), replace(account, written={}, typed=pd.DataFrame(), notes=[]), notes
            ),
        )
    summaries, unproven = summary_rows(table, range(1, len(table) + 1))
    left_out = LeftOut(len(table), None, unproven)
    if summaries.any():
        left_out.rows["totals", ""] = int(summaries.sum())
    return table, ~summaries, left_out


def _usable_rows(
    usable: Flags,
    required: dict[str, Flags],
    gaps: dict[str, Flags],
    optional: set[str],
    left_out: LeftOut,
) -> Ints:
    """Complete rows. An optional column goes instead, if it is mostly empty or would cost most."""
    candidates = usable.copy()
    answered = usable & ~np.any(list(required.values()), axis=0)
    fullest_first = sorted(gaps.items(), key=lambda gap: gap[1].sum())
    for name, missing in [*required.items(), *fullest_first]:
        among = max(answered, usable, key=lambda rows: (missing & rows).sum() / max(rows.sum(), 1))
        empty = int((missing & among).sum())
        if name in optional and 2 * empty > among.sum():
            left_out.columns[name] = f"it is empty in {empty:,} of the {among.sum():,} usable rows"
        elif lacking := int((missing & candidates).sum()):
            left_out.lacking[name] = lacking
            if lost := int((missing & usable).sum()):
                left_out.rows["missing", name] = lost
            usable = usable & ~missing
    costly = [name for name, _ in fullest_first if name in left_out.lacking]
    for dropped in range(1, min(len(costly), 5) + 1):
        rest = answered & ~np.any([gaps[name] for name in costly[:-dropped]], axis=0)
        left_out.regained = tuple(costly[-dropped:][::-1]), int(rest.sum() - usable.sum())
        if 2 * left_out.regained[1] > answered.sum() - usable.sum():
            break
    if usable.sum() < FEWEST_ROWS:
        causes = "".join(
            f" {n} {'lack' if why == 'missing' else 'have a zero'} {name!r}."
            for (why, name), n in left_out.rows.items()
            if name
        )
        raise InputError(
            f"At least {FEWEST_ROWS} complete rows are needed, and the table has {usable.sum()}."
            + causes[:600]
        )
    return np.flatnonzero(usable)


def _require_predictors(kept: list[str], left_out: LeftOut) -> None:
    if not kept:
        reasons = "".join(f" {name!r} is out: {why}." for name, why in left_out.columns.items())
        raise InputError(f"No predictor is left.{reasons[:600]}")
