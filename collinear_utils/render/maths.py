"""Formulas as MathML and as Typst, both by pandoc."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import unescape

from collinear_utils.render.pandoc import SEAM, pandoc

ARRAY = re.compile(r"(?s)\\begin\{array\}.*?\\end\{array\}")
# Of a sign in Typst. Strings, functions and named arguments are passed over.
NAME = re.compile(
    r'"(?:\\.|[^"\\])*"|(?<![#.a-zA-Z])(?P<name>[a-z]{2,}+(?:\.[a-z]++)*+)(?![(:A-Z])'
)


@dataclass(frozen=True)
class Formula:
    typed: str  # as its author wrote it
    tex: str  # as pandoc reads it
    display: bool
    mathml: str = ""


def _converted(formulas: Sequence[Formula], writer: str, *options: str) -> list[str]:
    if not formulas:
        return []
    blocks = []
    for formula in formulas:
        kind = {"t": "DisplayMath" if formula.display else "InlineMath"}
        inlines = [{"t": "Math", "c": [kind, formula.tex]}, {"t": "Str", "c": SEAM}]
        blocks.append({"t": "Plain", "c": inlines})
    tree = json.dumps({"pandoc-api-version": [1, 23], "meta": {}, "blocks": blocks})
    return [piece.strip() for piece in pandoc(tree, "json", writer, *options).split(SEAM)[:-1]]


def as_mathml(formulas: Sequence[Formula]) -> list[str]:
    """Empty for a formula that pandoc cannot read."""
    written = _converted(formulas, "html", "--mathml")
    # Chromium stretches an overline, but not the macron that pandoc writes for one.
    return [it.replace(">¯<", ">‾<") if it.startswith("<math") else "" for it in written]


def as_typst(formulas: Sequence[Formula]) -> list[str]:
    """With signs as characters: pandoc's names for them are those of whichever Typst it knew."""
    mathml = unescape("".join(formula.mathml for formula in formulas))
    signs = sorted(set(re.findall(r"[\u2016\u2100-\u2bff]", mathml)))
    spaced = [replace(it, tex=ARRAY.sub(_with_gaps, it.tex)) for it in formulas]
    written = _converted([*spaced, *(Formula("", sign, False) for sign in signs)], "typst")
    named = {name.strip("$"): s for name, s in zip(written[len(formulas) :], signs, strict=True)}
    named["parallel"] = "‖"  # as a relation, a norm's last bar would get limits, not scripts
    typeset = written[: len(formulas)]
    return [NAME.sub(lambda it: named.get(it["name"], it[0]), text) for text in typeset]


def _with_gaps(array: re.Match[str]) -> str:
    """Typst would run an array's columns together."""
    return re.sub(r"(?<!\\)&", r"&\\quad ", array[0])
