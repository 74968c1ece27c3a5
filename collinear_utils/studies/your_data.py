"""Loading the table for the `your_data` notebook."""

from pathlib import Path
from typing import Any

import pandas as pd

from collinear_utils.reading.datasets import load_dataset
from collinear_utils.reading.read import read_table


def load(file: str, example: str = "seatpos", **options: Any) -> tuple[pd.DataFrame, str]:
    """The table, or the example if there is no file; and code that loads it, without its folder."""
    if not file:
        return load_dataset(example), f"cu.load_dataset({example!r})"
    given = {name: value for name, value in options.items() if value}
    arguments = [repr(Path(file).name), *(f"{name}={value!r}" for name, value in given.items())]
    return read_table(file, **given), f"cu.read_table({', '.join(arguments)})"
