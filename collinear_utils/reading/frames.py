"""A table that is already in memory."""

import pandas as pd

from collinear_utils.errors import InputError


def with_text_names(data: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(data, pd.DataFrame):
        raise InputError(
            f"The data must be a pandas DataFrame, not {type(data).__name__}; "
            "read_table reads one from a file."
        )
    if not isinstance(data.columns.dtype, pd.StringDtype):
        data = data.set_axis([str(name) for name in data.columns], axis=1)
    if not data.columns.is_unique:
        name = data.columns[data.columns.duplicated()][0]
        raise InputError(f"More than one column is named {name!r}. Rename or remove one of them.")
    return data
