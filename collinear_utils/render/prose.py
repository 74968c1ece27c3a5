"""Makes a notebook's HTML stand alone: pictures embedded, formulas typeset, links resolved.

Whatever cannot be, is replaced by a visible mark, and adds a warning.
"""

import base64
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from http.client import HTTPException
from pathlib import Path
from urllib.parse import unquote
from urllib.request import urlopen

from bs4 import BeautifulSoup, Tag
from PIL import Image

from collinear_utils.render.markdown import MATHS
from collinear_utils.render.maths import Formula, as_mathml
from collinear_utils.render.tex import Rewriter

HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
LINKABLE = [*HEADINGS, "a", "span", "div", "p"]
VERBATIM = ["code", "pre", "style", MATHS]
NEEDS_NETWORK_OR_SCRIPT = ["iframe", "video", "audio", "object", "embed", "canvas"]
TOP = "top"  # the title's id


def data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def slug(words: str) -> str:
    return re.sub(r"[^\w-]", "", re.sub(r"\s", "-", words.strip().lower()))


def _picture(content: bytes) -> str:
    """As an address, in a format that every writer takes. Raises OSError if it is no picture."""
    if b"<svg" in content[:2000]:
        return data_address("image/svg+xml", content)
    image = Image.open(io.BytesIO(content))
    if image.format not in ("PNG", "JPEG", "GIF"):
        image.convert("RGBA").save(buffer := io.BytesIO(), "PNG")
        return data_address("image/png", buffer.getvalue())
    return data_address(Image.MIME[image.format], content)


@dataclass
class Editor:
    """Takes a notebook's fragments in order, and then `finish` with all of them."""

    folder: Path  # where pictures are looked for
    formulas: list[Formula] = field(default_factory=list)  # a <tex-math> holds its position here
    warnings: list[str] = field(default_factory=list)
    files: set[Path] = field(default_factory=set)  # the pictures that were looked for
    _rewriter: Rewriter = field(default_factory=Rewriter)

    def fragment(self, html: str, attachments: Mapping[str, Mapping[str, str]]) -> BeautifulSoup:
        soup = BeautifulSoup(html, "html.parser")
        for unwanted in soup(["script", "link", "meta", "base", "title"]):
            unwanted.decompose()
        # An output may be a whole page, and pandoc would keep nothing but its main part.
        for frame in soup.select("html, head, body, main, [role=main]"):
            frame.unwrap()
        for element in soup(NEEDS_NETWORK_OR_SCRIPT):
            self.mark(element, f"the {element.name}", "")
        for anchor in soup.select(f":is({', '.join(HEADINGS)}):not([id]) > a[id]:empty"):
            anchor.find_parents()[0]["id"] = anchor["id"]
            anchor.decompose()
        for image in soup("img"):
            address = str(image.get("src", ""))
            try:
                image["src"] = _picture(self._fetch(address, attachments))
            except (OSError, ValueError, KeyError, HTTPException):
                name = "" if address.startswith("data:") else unquote(address).rpartition("/")[2]
                self.mark(image, "the picture", name)
        for element in soup(MATHS):
            self._note_formula(element)
        return soup

    def _fetch(self, address: str, attachments: Mapping[str, Mapping[str, str]]) -> bytes:
        if address.startswith("attachment:"):
            name = address.removeprefix("attachment:")
            kind, content = [*(attachments.get(name) or attachments[unquote(name)]).items()][-1]
            is_text = kind == "image/svg+xml" and "<svg" in content
            return content.encode() if is_text else base64.b64decode(content)
        if address.startswith(("data:", "http://", "https://")):
            with urlopen(address, timeout=10) as response:
                return bytes(response.read())
        self.files.add(path := self.folder / unquote(address))
        return path.read_bytes()

    def _note_formula(self, element: Tag) -> None:
        typed = element.get_text().strip()
        try:
            tex = self._rewriter.rewrite(typed)
        except ValueError:
            self.mark(element, "the formula", typed)
            return
        if tex:
            element["n"] = str(len(self.formulas))
            self.formulas.append(Formula(typed, tex, element.has_attr("display")))
        else:
            element.decompose()

    def mark(self, element: Tag, what: str, detail: str) -> None:
        """Put a visible mark in the place of what cannot be shown."""
        words = f"Could not show {what}{': ' * bool(detail)}{' '.join(detail.split())}"
        self.warnings.append(words)
        mark = Tag(name="mark")
        mark.append(code := Tag(name="code"))
        code.string = f"[{words}]"
        element.replace_with(mark)

    def finish(
        self, fragments: Sequence[BeautifulSoup], title: Tag | None, anchors: Sequence[str] = ()
    ) -> None:
        """`anchors` are the ids of figures and tables, which no heading may take."""
        self._link(fragments, title, anchors)
        typeset = zip(self.formulas, as_mathml(self.formulas), strict=True)
        self.formulas = [replace(formula, mathml=mathml) for formula, mathml in typeset]
        for element in _all(fragments, [MATHS]):
            if not (formula := self.formulas[int(str(element["n"]))]).mathml:
                self.mark(element, "the formula", formula.typed)

    def _link(
        self, fragments: Sequence[BeautifulSoup], title: Tag | None, anchors: Sequence[str]
    ) -> None:
        """Give each heading an id, and point links at it as Jupyter or GitHub would spell it."""
        targets = {"": TOP, TOP: TOP} | {slug(anchor): anchor for anchor in anchors}
        taken = Counter([TOP, *anchors])
        self.warnings += [f"The anchor {it!r} is used twice" for it in taken if taken[it] > 1]
        # An id that the author chose goes before one that is made from a heading's words.
        chosen = {str(it["id"]) for it in _all(fragments, LINKABLE) if it.get("id")}
        for element in _all(fragments, LINKABLE):
            own = str(element.get("id") or element.get("name") or "")
            words = element.get_text() if element.name in HEADINGS else ""
            if not (own or words):
                continue
            # A style sheet may know an element by its own id.
            name = own if re.fullmatch(r"[\w-]+", own) else slug(own or words) or "section"
            if not own and name in chosen:
                name = words = f"{name}-heading"
            unique = f"{name}-{taken[name]}" if taken[name] else name
            element["id"] = TOP if element is title else unique
            taken[name] += 1
            for spelling in (own, words, str(element["id"])):
                targets.setdefault(slug(spelling), str(element["id"]))
        for link in _all(fragments, ["a"]):
            if not (address := unquote(str(link.get("href", "")))).startswith("#"):
                continue
            if target := targets.get(slug(address)):
                link["href"] = f"#{target}"
            else:
                link.insert_after(place := Tag(name="span"))
                self.mark(place, "where this link leads", address)
                link.unwrap()


def _all(fragments: Sequence[BeautifulSoup], names: list[str]) -> Iterator[Tag]:
    return (element for fragment in fragments for element in fragment(names))


def curl_quotes(soup: BeautifulSoup) -> None:
    before = " "
    for text in list(soup.strings):
        if not text.find_parent(VERBATIM):
            opened = re.sub(r"""(?<=[\s(\[])["']""", lambda q: "“‘"[q[0] == "'"], before + text)
            text.replace_with(opened[1:].replace('"', "”").replace("'", "’"))
        before = text[-1:] or before
