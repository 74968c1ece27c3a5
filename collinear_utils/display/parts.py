"""What a result shows: a sequence of sentences, tables and figures."""

import re
import shutil
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from collinear_utils.display.markup import KEY, printable
from collinear_utils.display.table import Table
from collinear_utils.display.table_data import as_notebook_html


@dataclass(frozen=True)
class Picture:
    """A figure, drawn only if it is shown. `anchor` and `lead` are as for `show`."""

    draw: Callable[[], Any]
    caption: str
    anchor: str = ""
    lead: bool = False


Part = str | Table | Picture


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def as_terminal_text(parts: Iterable[Part]) -> str:
    width = min(shutil.get_terminal_size().columns, 100)

    def wrapped(markdown: str) -> str:
        if markdown.startswith("```"):  # code is printed as it is
            return markdown
        # Bold markers go; code spans, which hold users' names, stay as they are.
        plain = re.sub(r"((`+).*?\2)|\*\*", lambda match: match[1] or "", markdown)
        return "\n".join(
            textwrap.fill(line, width, subsequent_indent="  " * line.startswith("- "))
            for line in plain.split("\n")
        )

    shown = [part for part in parts if part and not isinstance(part, Picture)]
    return "\n\n".join(wrapped(b) if isinstance(b, str) else repr(b) for b in shown)


class Displayable(ABC):
    """Displays by itself, in a notebook and in a terminal."""

    @abstractmethod
    def parts(self) -> Iterable[Part]: ...

    def __repr__(self) -> str:
        return printable(as_terminal_text(self.parts()))

    def _repr_html_(self) -> str:
        return self._repr_mimebundle_()[0]["text/html"]

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        import mistune

        markdown = mistune.create_markdown(escape=True)
        parts = [part for part in self.parts() if not isinstance(part, Picture)]
        data = [part if isinstance(part, str) else part.data() for part in parts]
        html = "".join(
            str(markdown(it)) if isinstance(it, str) else as_notebook_html(it) for it in data
        )
        return {"text/html": html, "text/plain": as_terminal_text(parts)}, {KEY: {"parts": data}}
