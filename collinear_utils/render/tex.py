"""TeX as Jupyter's MathJax takes it, rewritten into the smaller language that pandoc reads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

Tokens = list["str | Tokens"]  # a group in braces is a list

TOKEN = re.compile(
    r"(?s)\\(?:begin|end)\{[^}]*\}|\\[a-zA-Z]+|\\\\(?:\[[\d.\-]+\w\w\])?|\\.|%[^\n]*|."
)
SWITCHES = {rf"\{name}": rf"\math{name}" for name in ("rm", "bf", "it", "cal", "sf", "tt")}
INFIXES = {r"\over": r"\frac{%s}{%s}", r"\atop": r"\substack{%s \\ %s}"}
SYNONYMS = {
    r"\hbox": r"\text",
    r"\textcolor": r"\color",
    r"\bmod": r"\mathbin{\mathrm{mod}}",
    r"\S": r"\text{§}",
    '"': "''",
    # pandoc gives Typst the wrong sign or width for these.
    r"\&": r"\text{\&}",
    r"\;": r"\ ",
    r"\:": r"\,",
    r"\!": "",
}
SIZES = "tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge"
IGNORED = {rf"\{name}" for name in f"{SIZES} notag nonumber".split()}
DEFINITIONS = (r"\newcommand", r"\renewcommand", r"\DeclareMathOperator", r"\def")


@dataclass
class Rewriter:
    """For one notebook's formulas in order, since a macro or a label holds from then on."""

    macros: list[str] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)  # by label

    def rewrite(self, tex: str) -> str:
        """Empty if `tex` only defines macros. Raises ValueError if its braces do not pair, or if it
        refers to a label that no earlier formula has tagged."""
        flat = TOKEN.findall(tex)
        if min(depths := [0, *accumulate((t == "{") - (t == "}") for t in flat)]) or depths[-1]:
            raise ValueError(tex)
        tokens = _grouped(iter(flat))
        tags = re.findall(r"\\tag\*?\{(.*?)\}", tex)
        self.tags |= dict(zip(re.findall(r"\\label\{(.*?)\}", tex), tags, strict=False))
        body = self._text(tokens).strip()
        if "\\\\" in tokens and not any(str(token).startswith("\\begin") for token in tokens):
            body = rf"\begin{{gathered}}{body}\end{{gathered}}"
        return body and "".join([*self.macros, body])

    def _text(self, tokens: Tokens) -> str:
        done: list[str] = []
        rest = list(tokens)
        while rest:
            token = rest.pop(0)
            if isinstance(token, list):
                done.append(f"{{{self._text(token)}}}")
            elif token in INFIXES:
                return INFIXES[token] % ("".join(done), self._text(rest))
            elif token in SWITCHES:
                done.append(self._text([SWITCHES[token], _until_row_end(rest)]))
            elif token == r"\mathbf":  # whose letters pandoc would slant in MathML
                word = self._argument(rest).strip()
                done.append(rf"{{\{'text' if word.isalpha() else 'math'}bf{{{word}}}}}")
            elif token in DEFINITIONS:
                self._define(token, rest)
            elif token == r"\tag":
                shape = "%s" if rest[:1] == ["*"] and rest.pop(0) else "(%s)"
                tag = rf"\qquad\text{{{shape % self._argument(rest)}}}"
                done += [self._text(_until_row_end(rest)), tag]
            elif token == r"\label":
                self._argument(rest)
            elif token in (r"\eqref", r"\ref"):
                if (label := self._argument(rest)) not in self.tags:
                    raise ValueError(label)
                tag = self.tags[label]
                done.append(rf"\text{{({tag})}}" if token == r"\eqref" else rf"\text{{{tag}}}")
            elif token.startswith("\\\\"):
                done.append("\\\\")
            elif token not in IGNORED and not token.startswith("%"):
                done.append(SYNONYMS.get(token, token))
        return "".join(done)

    def _argument(self, rest: Tokens) -> str:
        while rest and str(rest[0]).isspace():
            rest.pop(0)
        argument = rest.pop(0) if rest else ""
        return self._text(argument) if isinstance(argument, list) else argument

    def _define(self, command: str, rest: Tokens) -> None:
        star = str(rest.pop(0)) if rest[:1] == ["*"] else ""
        name, between = self._argument(rest), ""
        while rest and isinstance(rest[0], str):
            between += str(rest.pop(0))
        if command == r"\def":
            command, between = r"\newcommand", f"[{between.count('#')}]"
        self.macros.append(f"{command}{star}{{{name}}}{between.strip()}{{{self._argument(rest)}}}")


def _grouped(tokens: Iterator[str]) -> Tokens:
    group: Tokens = []
    for token in tokens:
        if token == "}":
            break
        group.append(_grouped(tokens) if token == "{" else token)
    return group


def _until_row_end(rest: Tokens) -> Tokens:
    """Take from `rest` as far as a switch such as `\\rm` reaches."""
    taken: Tokens = []
    depth = 0
    while rest:
        word = rest[0] if isinstance(rest[0], str) else ""
        closes = word == r"\right" or word.startswith("\\end{")
        if not depth and (closes or word == "&" or word.startswith("\\\\")):
            break
        depth += (word == r"\left" or word.startswith("\\begin{")) - closes
        taken.append(rest.pop(0))
    return taken
