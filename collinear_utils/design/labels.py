"""How a report names a model's columns: "year 1971", where the code has "C(year)[1971.0]"."""

import re
from collections.abc import Mapping

_LEVEL = re.compile(r"(?:C\(([^,()]+)[^\[\]]*\)|([^:\[\]]+))\[([^\[\]]*)\]")


def column_label(column: str, term: str, levels: Mapping[str, tuple[str, ...] | None]) -> str:
    """`levels` has the labels of each input that holds any."""
    if column == term:
        return column
    if levels.get(term) and column.startswith(f"{term}["):
        return f"{term} {column[len(term) + 1 : -1]}"

    def plain(match: re.Match[str]) -> str:
        name = (match[1] or match[2]).strip("`")
        if match[1] and not levels.get(name):
            return f"{name} {match[3].removesuffix('.0')}"
        return f"{name} {match[3]}" if levels.get(name) else match[0]

    return _LEVEL.sub(plain, column)
