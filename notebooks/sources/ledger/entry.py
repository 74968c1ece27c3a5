"""A line of the ledger, and the rules that give it a verdict."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from collinear_utils.text import percent
from sources.ledger import cells
from sources.published import Cells

FALSE = "False conclusion"
MISCOMPUTED = "Miscomputed table"
MISSTATED = "Misstated theory"
MISPRINTED = "Misprint or wrong label"
REPRODUCES = "Reproduces"
UNCHECKED = "Cannot be checked"
VERDICTS = (FALSE, MISCOMPUTED, MISSTATED, MISPRINTED, REPRODUCES, UNCHECKED)
MOSTLY = 0.85  # with this share of its cells right, a table's other cells are taken for misprints


@dataclass(frozen=True, eq=False)
class Entry:
    item: str
    verdict: str
    found: str
    reason: str = ""
    study: str = ""
    anchor: str = ""  # of the evidence in the study
    table: pd.DataFrame | None = None  # the evidence, unless the study's own analysis shows it
    compared: pd.DataFrame = field(default_factory=pd.DataFrame)  # a row for each printed number
    inference: str = ""  # an explanation that the computation suggests but does not show
    lesson: str = ""  # what to do instead

    @property
    def link(self) -> str:
        return f"{self.study}.html#{self.anchor}" if self.anchor else ""


@dataclass(frozen=True)
class Reading:
    """Another way to read what was printed: other values to compare, or a relative tolerance."""

    words: str  # they follow "if"
    tables: Mapping[str, Cells] = field(default_factory=dict)
    tolerance: float = 0.0
    verdict: str = REPRODUCES  # if it makes every value agree


def _anchor(item: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", item.lower()))


@dataclass(frozen=True)
class Checker:
    source: str
    study: str
    recomputed: Callable[[], Mapping[str, Cells]] = dict

    def tables(
        self,
        item: str,
        names: str,
        *,
        only: Sequence[str] = (),
        reading: Reading | None = None,
        note: str = "",
        fault: str = "",
        inference: str = "",
    ) -> Entry:
        """Compare the tables in `names` to the printed digit; `only` picks rows or columns.
        `fault` and `inference` are given only if they are miscomputed, and `note` only if not."""
        ours = self.recomputed()
        compared, verdict, proviso = cells.compare(self.source, names, ours, only), REPRODUCES, ""
        if reading and not compared["agrees"].all():
            reread = {**ours, **reading.tables}
            again = cells.compare(self.source, names, reread, only, reading.tolerance)
            if again["agrees"].mean() >= max(MOSTLY, compared["agrees"].mean()):
                within = f" within {percent(reading.tolerance, int(reading.tolerance < 0.01))}"
                proviso = f"{within * bool(reading.tolerance)} if {reading.words}"
                compared, verdict = again, reading.verdict
        if not compared["agrees"].all():
            verdict = MISPRINTED if compared["agrees"].mean() >= MOSTLY else MISCOMPUTED
        found, table = cells.summary(compared, proviso), cells.as_printed(compared)
        entry = Entry(item, verdict, found, note, self.study, _anchor(item), table, compared)
        return (
            replace(entry, reason=fault, inference=inference) if verdict == MISCOMPUTED else entry
        )

    def claim(
        self,
        item: str,
        found: str,
        holds: bool | None,
        evidence: str | pd.DataFrame,
        *,
        otherwise: str = FALSE,
        note: str = "",
        fault: str = "",
        lesson: str = "",
    ) -> Entry:
        """`evidence` is an anchor in the study, or a table for it to show. `note` is given only if
        the claim holds, and `fault` and `lesson` only if it fails; None is too close to call."""
        anchor, table = (evidence, None) if isinstance(evidence, str) else (_anchor(item), evidence)
        entry = Entry(item, REPRODUCES, found, note, self.study, anchor, table)
        if holds is None:
            return replace(entry, verdict=UNCHECKED, reason="That is too close to call.")
        return entry if holds else replace(entry, verdict=otherwise, reason=fault, lesson=lesson)


def unchecked(item: str, why: str, inference: str = "") -> Entry:
    return Entry(item, UNCHECKED, why, inference=inference)
