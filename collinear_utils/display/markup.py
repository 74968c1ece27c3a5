"""Keeps users' text as text, in Markdown, HTML and plots. All escaping is here."""

import html
import re
import sys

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
    text = one_line(name)
    if len(text) > longest:
        text = text[: longest // 2] + "…" + text[-(longest // 2 - 1) :]
    return text.replace("$", r"\$")


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_<\[$])", r"\\\1", text)


def printable(text: str) -> str:
    """`text` as standard output can carry it. A sign that it lacks is spelt out, never dropped."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    for sign, plain in _PLAINER.items():
        if not sign.encode(encoding, "ignore"):
            text = text.replace(sign, plain)
    return text.encode(encoding, "backslashreplace").decode(encoding)
