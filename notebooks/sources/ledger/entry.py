"""A line of the ledger, and the rules that give it a verdict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from collinear_utils.text import count, number
from sources.published import Cells, agrees, printed

REPRODUCES = "Reproduces"
UNDER_READING = "Reproduces only under a stated reading"
CONTRADICTED = "Contradicted"
UNCHECKED = "Cannot be checked"
VERDICTS = (CONTRADICTED, UNDER_READING, REPRODUCES, UNCHECKED)
MOSTLY = 0.85  # with this share of its cells right, a table's other cells are taken for misprints


@dataclass(frozen=True)
class Entry:
    item: str
    published: str
    ours: str
    verdict: str
    reason: str
    study: str
    cells: int = 0  # printed numbers compared
    inference: str = ""  # an explanation that the computation suggests but does not show
    lesson: tuple[str, str] | None = None  # what to do instead, and why, if it is contradicted

    def teaching(self, advice: str, evidence: str) -> "Entry":
        """`evidence` may quote {published} and {ours}."""
        return replace(
            self, lesson=(advice, evidence.format(published=self.published, ours=self.ours))
        )

    def __str__(self) -> str:
        values = f"Published: {self.published}." + (f" Ours: {self.ours}." if self.ours else "")
        return f"**{self.item}.** {values} {self.reason} [Study]({self.study}.html)"


@dataclass(frozen=True)
class Reading:
    """Another way to read what was printed: other values to compare, or a tolerance."""

    words: str
    tables: Mapping[str, Cells] | None = None
    tolerance: float = 0.0


@dataclass(frozen=True)
class Checker:
    source: str
    study: str
    recomputed: Callable[[], Mapping[str, Cells]] = dict

    def tables(
        self,
        item: str,
        names: str,
        reason: str = "",
        *,
        only: Sequence[str] = (),
        reading: Reading | None = None,
        inference: str = "",
    ) -> Entry:
        """Compare the tables in `names` to the printed digit; `only` picks rows or columns."""

        def compared(tables: Mapping[str, Cells], tolerance: float) -> pd.DataFrame:
            rows = [
                (
                    f"{row}, {column}".removesuffix(", value"),
                    text,
                    value,
                    agrees(text, value, tolerance),
                )
                for name in names.split()
                for (row, column), text in printed(self.source, name).items()
                if (value := tables[name].get((row, column))) is not None
                and (not only or row in only or column in only)
            ]
            return pd.DataFrame(rows, columns=["cell", "text", "value", "agrees"])

        cells = compared(self.recomputed(), 0.0)
        verdict, words = REPRODUCES, ""
        if not cells["agrees"].all():
            verdict = UNDER_READING if cells["agrees"].mean() >= MOSTLY else CONTRADICTED
        if verdict == CONTRADICTED and reading:
            again = compared({**self.recomputed(), **(reading.tables or {})}, reading.tolerance)
            if again["agrees"].mean() >= MOSTLY:
                cells, verdict, words = again, UNDER_READING, f"Reading: {reading.words}. "
        wrong = cells[~cells["agrees"]]
        if verdict == UNDER_READING and len(wrong):
            words += f"Taken as misprinted or misrounded: {count(len(wrong), 'cell')}. "
        pool = wrong if len(wrong) else cells
        size = pd.to_numeric(pool["text"], errors="coerce")
        shown = pool.loc[((size - pool["value"]) if len(wrong) else size).abs().fillna(0).idxmax()]
        digits = len(shown["text"].split("e")[0].lstrip("-0.").replace(".", ""))
        agreeing = f"; {len(cells) - len(wrong)} of {len(cells)} values agree" * (len(cells) > 1)
        return Entry(
            item,
            shown["text"].replace("-", "−")
            + f" ({shown['cell']})".replace("_", " ") * (len(cells) > 1),
            number(shown["value"], max(digits, 3)) + agreeing,
            verdict,
            f"{words}{reason}".strip(),
            self.study,
            len(cells),
            inference,
        )

    def claim(self, item: str, published: str, ours: str, holds: bool, reason: str = "") -> Entry:
        return Entry(
            item, published, ours, REPRODUCES if holds else CONTRADICTED, reason, self.study
        )

    def unchecked(self, item: str, published: str, reason: str, inference: str = "") -> Entry:
        return Entry(item, published, "", UNCHECKED, reason, self.study, inference=inference)
