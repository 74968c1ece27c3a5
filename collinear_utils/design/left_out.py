"""An account of what a design leaves out. It counts and numbers rows, and never quotes them."""

from dataclasses import asdict, dataclass, field
from typing import Any

from collinear_utils.reading.account import Account, Note

ABSORBED = "the fixed effects absorb it"
MANY_LEVELS_ABSORBED = "it gives fixed effects, having too many levels for a slope each"


@dataclass
class LeftOut:
    total_rows: int
    file: Account | None  # of the lines that never reached the table
    notes: list[Note] = field(default_factory=list)  # on the table, and on the columns used
    rows: dict[tuple[str, str], int] = field(default_factory=dict)  # (why, column): how many
    lacking: dict[str, int] = field(default_factory=dict)  # `rows` counts a row only once
    regained: tuple[tuple[str, ...], int] = ((), 0)  # excluding these brings so many rows back
    columns: dict[str, str] = field(default_factory=dict)  # name: why

    def causes(self) -> str:
        """Why rows went, to follow an error's first sentence."""
        verbs = {"missing": "lack", "no events": "have only counts of zero in their level of"}
        sentences = (
            f" {n} {verbs.get(why, 'have a zero')} {name!r}."
            for (why, name), n in self.rows.items()
            if name
        )
        return "".join(sentences)[:600]

    def to_dict(self) -> dict[str, Any]:
        rows = [
            {"reason": why, "column": name or None, "rows": n}
            for (why, name), n in self.rows.items()
        ]
        file = self.file
        return {
            "rows_left_out": rows,
            "rows_lacking": self.lacking,
            "columns_left_out": self.columns,
            "notes": [note.sentence() for note in self.notes],
            "reading_notes": [asdict(note) | {"cells": list(note.cells)} for note in self.notes],
            "file": None
            if file is None
            else {
                "lines": file.lines,
                "header_line": file.header,
                "rows": file.rows,
                "lines_left_out": file.left_out,
            },
        }
