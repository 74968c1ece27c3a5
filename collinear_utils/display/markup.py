"""Keeps users' text as text, in Markdown, HTML and plots. All escaping is here."""

import html
import re
import sys
from collections import Counter
from collections.abc import Iterable
from os.path import commonprefix
from unicodedata import east_asian_width

from collinear_utils.errors import InputError

KEY = "collinear"  # of the output metadata that notebooks leave for the renderer
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_PLAINER = {"−": "-", "∞": "inf", "≈": "~", "≤": "<=", "≥": ">=", "\u200e": ""}


def one_line(text: object) -> str:
    return _CONTROL.sub(" ", str(text))


def checked_name(name: str, what: str) -> str:
    """`name`, if it can stand as it is in an address, a PDF's label and a file's name."""
    if not re.fullmatch(r"[\w-]*", name, re.ASCII):
        raise InputError(f"{what} may hold only letters, digits, - and _, unlike {name!r}.")
    return name


def left_to_right(name: object) -> str:
    """Ends Arabic or Hebrew with a mark that stops it from reordering the numbers that follow."""
    return f"{name}\u200e" if _RIGHT_TO_LEFT.search(str(name)) else str(name)


def code(name: object) -> str:
    """A user's text as a Markdown code span, inside which nothing is markup."""
    text = left_to_right(one_line(name))
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def code_block(source: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", source)), default=0))
    return f"{fence}{language}\n{source}\n{fence}"


def markdown_bundle(markdown: str) -> dict[str, str]:
    return {"text/markdown": markdown, "text/plain": markdown}


def escape_html(text: object) -> str:
    # Separate elements stop Jupyter from reading a pair of dollar signs as mathematics.
    return html.escape(one_line(text)).replace("$", "<span>$</span>")


def plot_label(name: object, longest: int = 24) -> str:
    """A user's text for matplotlib, which reads dollar signs as mathematics."""
    return plot_labels([name], longest)[0]


def plot_labels(names: Iterable[object], longest: int = 24) -> list[str]:
    """Names for one figure: short, safe from matplotlib's reading of `$`, and still distinct.

    Parameters
    ----------
    names : iterable
    longest : int, default 24
        In Latin letters. A label is longer only if it would otherwise equal another.
    """
    texts = [one_line(name) for name in names]
    labels = {text: _shortened(text, longest) for text in texts}
    while clashes := [label for label, n in Counter(labels.values()).items() if n > 1]:
        for clash in clashes:
            alike = [text for text, label in labels.items() if label == clash]
            labels |= {text: _around_difference(text, alike, longest) for text in alike}
        longest += 4  # in the end, each is whole
    return [labels[text].replace("$", r"\$") for text in texts]


def _room(text: str, longest: int) -> int:
    """How many of its characters fit. East Asian ones are as wide as two letters."""
    wide = sum(east_asian_width(sign) in "WF" for sign in text)
    return max(longest * len(text) // max(len(text) + wide, 1), 4)


def _shortened(text: str, longest: int) -> str:
    half = (room := _room(text, longest)) // 2
    return text if len(text) <= room else f"{text[:half]}…{text[1 - half :]}"


def _around_difference(text: str, alike: list[str], longest: int) -> str:
    """Its opening, and then from the word at which it parts from the others."""
    if len(text) <= (room := _room(text, longest)):
        return text
    shared, head = len(commonprefix(alike)), room // 4  # noqa: RUF071
    word = max(text.rfind(gap, max(shared - head, 0), shared) for gap in " _.-") + 1
    start = word or max(shared - 2, 0)
    rest = text if start <= head else f"{text[:head]}…{text[start:]}"
    return rest if len(rest) <= room else f"{rest[: room - 1]}…"


def printable(text: str) -> str:
    """`text` as standard output can carry it. A sign that it lacks is spelt out, never dropped."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    for sign, plain in _PLAINER.items():
        if not sign.encode(encoding, "ignore"):
            text = text.replace(sign, plain)
    return text.encode(encoding, "backslashreplace").decode(encoding)
