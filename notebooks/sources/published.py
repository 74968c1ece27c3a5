"""The sources' printed numbers, kept as text so that their precision and misprints survive."""

from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from pathlib import Path

import pandas as pd

DATA = Path(__file__).parent / "data"
Cells = Mapping[tuple[str, str], float]  # by row and column

FILES = {
    "textbook": "textbook_boston",
    "thesis": "owusu_ansah_thesis",
    "okeke": "okeke_comparison",
    "slides": "sas_ridge_slides",
    "ahmed": "ahmed_sulaimani",
}


@cache
def _transcription(source: str) -> pd.DataFrame:
    return pd.read_csv(
        DATA / "published" / f"{FILES[source]}.csv", dtype=str, keep_default_na=False
    )


def printed(source: str, table: str) -> dict[tuple[str, str], str]:
    cells = _transcription(source).query("table == @table")
    return dict(zip(zip(cells["row"], cells["column"], strict=True), cells["value"], strict=True))


def published(source: str, table: str) -> pd.DataFrame:
    """A printed table as numbers. glmnet prints a zero as a dot."""
    text = pd.Series(printed(source, table)).replace(".", "0")
    return pd.to_numeric(text, errors="coerce").unstack(sort=False)


def reference(name: str) -> pd.DataFrame:
    """R's folds, curves and normal draws behind the published tables."""
    return pd.read_csv(DATA / "reference" / f"{name}.csv")


def agrees(text: str, value: float, tolerance: float = 0.0) -> bool:
    """Whether `value` would be printed as `text`, give or take the share `tolerance` of it."""
    if text.startswith("<"):
        return value < float(text[1:])
    if text == ".":
        return value == 0
    half_a_digit = 0.5 * 10.0 ** int(Decimal(text).as_tuple().exponent)
    return abs(value - float(text)) <= half_a_digit * (1 + 1e-9) + tolerance * abs(float(text))


def as_cells(frame: pd.DataFrame) -> dict[tuple[str, str], float]:
    return {
        (str(row), str(name)): value
        for name, column in frame.items()
        for row, value in column.items()
    }
