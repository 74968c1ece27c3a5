"""Replacing tangled columns by one that combines them."""

import numpy as np
import pandas as pd

from collinear_utils.design.columns import as_numbers, find_columns
from collinear_utils.design.spec import Names
from collinear_utils.errors import InputError, check_choice
from collinear_utils.reading.frames import as_frame, settled


def combine(
    data: pd.DataFrame, columns: Names, how: str = "index", *, name: str | None = None
) -> pd.DataFrame:
    """A copy of a table, with some columns replaced by one that combines them.

    Parameters
    ----------
    data : DataFrame
    columns : list of str
    how : {"index", "product", "ratio"}
        The index is the mean of the z-scores, each signed to agree with the first column. It uses
        this table's means and deviations, so combine new rows together with the old ones.
    name : str, optional
        Of the new column. By default it joins the old names.
    """
    check_choice("way to combine", how, ("product", "ratio", "index"))
    data = as_frame(data)
    names = find_columns(columns, data.columns.tolist())
    if len(names) < 2 or (how == "ratio" and len(names) > 2):
        raise InputError(f"A {how} takes {'' if how == 'ratio' else 'at least '}two columns.")
    typed = settled(data[names], ())
    numbers = {column: as_numbers(column, typed[column]) for column in names}
    for column, values in numbers.items():
        if values is None or (how == "index" and np.nanmin(values) == np.nanmax(values)):
            raise InputError(f"Column {column!r} must hold numbers that vary to be combined.")
    parts = pd.DataFrame(numbers, index=data.index)
    if how == "product":
        combined = parts.prod(axis=1, skipna=False)
    elif how == "ratio":
        if (parts[names[1]] == 0).any():
            raise InputError(f"Column {names[1]!r} has zeros, so it cannot be a denominator.")
        combined = parts[names[0]] / parts[names[1]]
    else:
        signs = np.where(parts.corrwith(parts[names[0]]) < 0, -1, 1)
        combined = ((parts - parts.mean()) / parts.std() * signs).mean(axis=1, skipna=False)
    name = name or "_".join([*names, how])
    rest = data.drop(columns=names)
    if name in rest:
        raise InputError(f"There is already a column {name!r}; give another name.")
    rest[name] = combined
    return rest
