"""A file's rows before they are typed, and which of them are still taken for data."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from collinear_utils.arrays import Flags, Ints
from collinear_utils.errors import InputError
from collinear_utils.reading.account import Account


@dataclass
class Grid:
    cells: Any  # an Arrow table of text, or a DataFrame if the file declares its types
    lines: Ints  # the line on which each row starts
    lengths: Ints  # how many cells each row has in the file
    account: Account
    gap_words: set[str] = field(default_factory=set)  # in the columns that are numbers already
    measured: pd.DataFrame | None = None  # those columns again, as one block of the same memory

    def __post_init__(self) -> None:
        self.kept: Flags = np.ones(len(self.lines), bool)

    def leave_out(self, rows: Flags | Ints, why: str) -> None:
        if lines := self.lines[rows][self.kept[rows]].tolist():
            self.account.left_out.setdefault(why, []).extend(lines)
            self.kept[rows] = False

    def skip(self, spans: list[str]) -> None:
        for span in spans:
            if not (ends := re.fullmatch(r"(\d+)(?:-(\d+))?", span)):
                raise InputError(f"Write lines to skip as 2 or 30-35, not {span!r}.")
            first, last = int(ends[1]), int(ends[2] or ends[1])
            self.leave_out((first <= self.lines) & (self.lines <= last), "skipped as asked")

    @property
    def rows(self) -> Ints:
        return np.flatnonzero(self.kept)


def grid_of(cells: Any, account: Account) -> Grid:
    """For a format whose rows all have one line, and one length."""
    account.lines, width = cells.shape
    return Grid(cells, np.arange(account.lines) + 1, np.full(account.lines, width), account)
