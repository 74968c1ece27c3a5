"""Printed numbers beside ours, cell by cell."""

from collections.abc import Mapping, Sequence

import pandas as pd

from collinear_utils.text import number
from sources.published import Cells, agrees, printed

MOST_COLUMNS = 6  # tables stand side by side up to this, and are stacked beyond it
SPELT_OUT = {"^py_": "", "_": " ", "RR": "ridge", "LR": "lasso"}


def compare(
    source: str, names: str, ours: Mapping[str, Cells], only: Sequence[str], tolerance: float = 0.0
) -> pd.DataFrame:
    """A row for each printed number that we can recompute."""
    rows = [
        (name, row, column, text, value, tolerance, agrees(text, value, tolerance))
        for name in names.split()
        for (row, column), text in printed(source, name).items()
        if (value := ours[name].get((row, column))) is not None
        and row != column  # a correlation of 1 checks nothing
        and (not only or row in only or column in only)
    ]
    labels = ["table", "row", "column"]
    cells = pd.DataFrame(rows, columns=[*labels, "text", "value", "tolerance", "agrees"])
    cells[labels] = cells[labels].replace(SPELT_OUT, regex=True)
    return cells


def _pair(text: str, value: float) -> tuple[str, str]:
    """Ours to as many digits as were printed, and the printed text."""
    digits = len(text.split("e")[0].lstrip("-0.").replace(".", ""))
    return number(value, min(max(digits, 3), 6)), text.replace("-", "−")


def summary(cells: pd.DataFrame, proviso: str) -> str:
    """How many agree, and the disagreement that is most units of its last digit."""
    wrong, total = cells[~cells["agrees"]], len(cells)
    if wrong.empty:
        return f"All {total} values agree{proviso}." if total > 1 else f"It agrees{proviso}."
    theirs = pd.to_numeric(wrong["text"], errors="coerce").fillna(0)
    decimals = wrong["text"].str.partition(".")[2].str.len()
    gaps = (theirs - wrong["value"]).abs() * 10.0**decimals
    worst = wrong.loc[gaps.idxmax()]
    ours, text = _pair(worst["text"], worst["value"])
    tally = f"{total - len(wrong) or 'None'} of {total} values agree{proviso}"
    return f"{tally}. At worst, {text} is printed for {ours}."


def as_printed(cells: pd.DataFrame) -> pd.DataFrame:
    """Our values in the source's layout, with the printed one in brackets where it differs."""
    shown = [
        text.replace("-", "−") if agrees(text, value) else "{} [{}]".format(*_pair(text, value))
        for text, value in zip(cells["text"], cells["value"], strict=True)
    ]
    cells, rows = cells.assign(shown=shown), ["row"]
    overall = cells["row"] == "model"  # F and R² take a row each, not a nearly empty column
    cells.loc[overall, "row"] += " " + cells["column"][overall]
    cells.loc[overall, "column"] = "estimate"
    if cells["table"].nunique() > 1:
        headings = cells["table"] + ": " + cells["column"]
        if headings.nunique() <= MOST_COLUMNS:
            cells["column"] = headings
        else:
            rows = ["table", "row"]
    table = cells.pivot_table("shown", rows, "column", "first", fill_value="", sort=False)
    return table[cells["column"].unique()]
