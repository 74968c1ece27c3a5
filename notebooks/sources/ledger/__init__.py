"""Each source's tables and claims, beside our own computation."""

from collections.abc import Iterable

import collinear_utils as cu
from collinear_utils.text import number
from sources.ledger.entry import Entry


def show_evidence(entries: Iterable[Entry]) -> None:
    """In a study: the folded tables that the ledger links to."""
    cu.say(
        "These tables are the evidence for the [ledger](replication.html). They hold our values "
        "for the source's own analysis, whatever this run's parameters."
    )
    for entry in entries:
        if (table := entry.table) is None:
            continue
        if entry.compared.empty:
            caption = f"“{entry.item}”: {entry.verdict.lower()}."
        else:
            caption = f"{entry.item}: {entry.verdict.lower()}. {entry.found}"
            caption += " Brackets hold the printed value." * ("[" in table.to_string())
        digits = dict.fromkeys(table.select_dtypes("number"), number)
        cu.show(table, caption, formats=digits, statistics=True, anchor=entry.anchor, folded=True)
