"""Which rows of a table can be used, with an account of the rest."""

from dataclasses import replace

import numpy as np
import pandas as pd

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.design.columns import as_numbers
from collinear_utils.design.inputs import Inputs
from collinear_utils.design.left_out import LeftOut
from collinear_utils.design.roles import Roles
from collinear_utils.design.selection import Selection
from collinear_utils.errors import InputError
from collinear_utils.reading.account import account_of, as_written
from collinear_utils.reading.frames import settled
from collinear_utils.reading.totals import summary_rows

FEWEST_ROWS = 3


def usable_rows(
    data: pd.DataFrame,
    usable: Flags,
    outcome: Inputs,
    inputs: Inputs,
    chosen: Selection,
    roles: Roles,
    left_out: LeftOut,
) -> Ints:
    required = outcome.gaps() | {name: data[name].isna().to_numpy() for name in roles.labels}
    for role, name in [("weight", roles.weights), ("exposure", roles.exposure)]:
        if name is None:
            continue
        given = _amounts(data[name], usable, role)
        required[name], none = np.isnan(given), usable & (given == 0)
        if role == "exposure":
            _require_no_events(name, none, outcome)
        if none.any():
            left_out.rows[f"zero {role}", name] = int(none.sum())
        usable = usable & ~none
    gaps = inputs.gaps()
    for name in [name for name in chosen.optional if name in gaps and 0 < gaps[name].mean() <= 0.5]:
        if len(pd.unique(inputs.columns[name][~gaps[name]])) == 1:  # so its gaps cost no rows
            left_out.columns[name] = "it is constant"
            del gaps[name]
    return _complete_rows(usable, required, gaps, set(chosen.optional), left_out)


def _amounts(cells: pd.Series, usable: Flags, role: str) -> Floats:
    amounts = as_numbers(str(cells.name), cells) if cells.dtype.kind != "M" else None
    if amounts is None:
        raise InputError(f"Column {cells.name!r} must hold numbers to give the {role}s.")
    if (bad := usable & ((amounts < 0) | np.isinf(amounts))).any():
        raise InputError(
            f"{role.capitalize()}s must be finite and not negative, but {cells.name!r} is "
            f"{amounts[bad][0]:g} in row {bad.argmax() + 1}."
        )
    return amounts


def _require_no_events(exposure: str, unexposed: Flags, outcome: Inputs) -> None:
    for name, counts in outcome.columns.items():
        if isinstance(counts, np.ndarray) and (impossible := unexposed & (counts > 0)).any():
            raise InputError(
                f"Row {impossible.argmax() + 1} has a count in {name!r} but no {exposure!r}. "
                "Correct or remove that row."
            )


def with_summaries_marked(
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


def _complete_rows(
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
        raise InputError(
            f"At least {FEWEST_ROWS} complete rows are needed, and the table has {usable.sum()}."
            + left_out.causes()
        )
    return np.flatnonzero(usable)
