"""What the reader did, as data that travels with the table in its `attrs`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from collinear_utils.errors import InputError
from collinear_utils.reading.arrow import trimmed

_SENTENCES = {
    "sheet": "The sheet read is {cells}; `--sheet` picks another.",
    "percents": "In an {cells} file, a cell that shows 12% is read as 0.12. Saved as `.xlsx`, it "
    "is 12.",
    "renamed": "Columns that share a name were numbered: {cells}.",
    "unproven": "Line {cells} is labelled like a summary, but was kept: the other rows do not give "
    "its values. `--skip` leaves a line out.",
    "apart": "The rows from line {cells} stand apart, under an empty line, but were kept. "
    "`--skip` leaves lines out.",
    "unit": "{column} is measured in {cells}.",
    "gaps": "In {column}, {cells} stands for a missing value.",
    "level": "In {column}, {cells} is a level. If it is a gap, say so with `--missing`.",
    "merged": "In {column}, slips of case or spacing were corrected, such as {cells}; "
    "`--exact-labels` keeps them apart.",
    "alike": "In {column}, {cells} differ only in case or spacing, and were kept apart.",
    "scale": "{column} has value labels, and is used as numbers; `--categorical` makes a factor.",
    "nominal": "{column} has value labels, and is used as a factor; `--numeric` uses its codes.",
    "no answer": "{column} counts {cells} as an answer. If it is none, say so with `--missing`.",
}


@dataclass(frozen=True)
class Note:
    kind: str
    column: str | None = None
    cells: tuple[str, ...] = ()

    def sentence(self, quote: Callable[[str], str] = repr) -> str:
        cells = ", ".join(map(quote, self.cells[:6]))
        return _SENTENCES[self.kind].format(column=quote(self.column or ""), cells=cells)


@dataclass(eq=False, repr=False)
class Account(dict[str, Any]):
    """Every line is the header, one of the `rows`, or in `left_out`. It is an empty dict so that
    pandas can still write the table to Parquet, which stores `attrs` as JSON."""

    lines: int = 0
    header: int | None = None
    rows: int = 0
    left_out: dict[str, list[int]] = field(default_factory=dict)  # why: line numbers, from 1
    notes: list[Note] = field(default_factory=list)
    # A column's text, a function that fetches it, or its value labels.
    written: dict[str, Any] = field(default_factory=dict)
    typed: pd.DataFrame = field(default_factory=pd.DataFrame)  # what became of that text

    def __deepcopy__(self, memo: object) -> Self:
        return self  # pandas copies `attrs` at every step

    def note(self, kind: str, column: str | None, cells: Iterable[str]) -> None:
        """Makes a note of these cells, if there are any."""
        if cells := tuple(cells):
            self.notes.append(Note(kind, column, cells))


def account_of(table: pd.DataFrame) -> Account | None:
    account = table.attrs.get("reading")
    return account if isinstance(account, Account) else None


def as_written(table: pd.DataFrame, name: str) -> pd.Series:
    """A column as its file spelt it, so that codes such as 1.1 and 1.10 stay apart."""
    account, cells = account_of(table), table[name]
    if account is None or name not in account.written:
        return cells
    if callable(account.written[name]):
        if cells.dtype.kind != "f":
            return cells  # edited since
        account.written[name] = account.written[name](account.typed[name])
    values, written = account.typed[name], account.written[name]
    text = values.map(written) if isinstance(written, dict) else trimmed(written).to_pandas()
    if cells.equals(values.reindex(cells.index)):
        text = text.reindex(cells.index).where(cells.notna())
    elif values.dtype == "str" or not cells.dropna().isin(values).all():
        return cells  # edited since
    else:
        spellings = text.groupby(values)
        if (spellings.nunique() > 1).any():
            raise InputError(
                f"The file spells some values of {name!r} in two ways, and the rows have been "
                "renumbered since. Keep the index that read_table gave them."
            )
        text = cells.map(spellings.first())
    in_order = text.iloc[cells.reset_index(drop=True).sort_values().index]
    return text.astype(pd.CategoricalDtype(in_order.dropna().unique()))
