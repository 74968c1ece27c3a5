"""Numbers and names for a notebook's sentences, which are Markdown. See docs/writing.md."""

from collinear_utils.display.markup import code, code_block
from collinear_utils.display.parts import bullets
from collinear_utils.display.text import (
    agreement,
    count,
    fixed,
    listing,
    method_name,
    names,
    number,
    p_is,
    percent,
    spans,
)

__all__ = [
    "agreement",
    "bullets",
    "code",
    "code_block",
    "count",
    "fixed",
    "listing",
    "method_name",
    "names",
    "number",
    "p_is",
    "percent",
    "spans",
]
