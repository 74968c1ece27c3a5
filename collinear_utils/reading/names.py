"""Finding columns by name."""

import unicodedata
from collections.abc import Hashable, Iterable, Sequence

from collinear_utils.errors import unknown


def plain_key(text: object) -> str:
    """What is left of a name or a label without its case, spacing, Unicode form or full stop."""
    key = " ".join(unicodedata.normalize("NFKC", str(text)).casefold().split())
    return key.removesuffix(".") if key[:1].isalpha() else key


def find_column(name: Hashable, columns: Sequence[str], kind: str = "column") -> str:
    """The column of that name, or the only one that differs from it just in case and spacing."""
    if str(name) in columns:
        return str(name)
    alike = [column for column in columns if plain_key(column) == plain_key(name)]
    if len(alike) != 1:
        raise unknown(kind, name, columns)
    return alike[0]


def listed(items: object) -> list[str]:
    several = items if isinstance(items, Iterable) and not isinstance(items, str) else [items]
    return [str(item) for item in several]


def find_columns(names: object, columns: Sequence[str], kind: str = "column") -> list[str]:
    # "a,b" is two names, unless a column is called that.
    parts = [[name] if name in columns else name.split(",") for name in listed(names)]
    return list(dict.fromkeys(find_column(n, columns, kind) for part in parts for n in part))
