"""The fonts that Typst draws with, and what they lack."""

from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import typst


@cache
def fonts() -> typst.Fonts:
    """The system's and Typst's own, and the one with which matplotlib laid the figures out."""
    package = Path(str(getattr(find_spec("matplotlib"), "origin", ""))).parent
    files = package.glob("mpl-data/fonts/ttf/DejaVuSans[.-]*")
    return typst.Fonts(font_paths=sorted(map(str, files)))


def _is_drawn(text: str) -> bool:
    """Typst draws a box without a word, except in an archival PDF, which it then refuses."""
    source = b"#set document(date: datetime.today())\n#sys.inputs.text"
    try:
        typst.compile(source, font_paths=fonts(), sys_inputs={"text": text}, pdf_standards="a-2b")
    except typst.TypstError:
        return False
    return True


def missing_fonts(text: str) -> list[str]:
    """A warning, if some of the characters would be drawn as boxes."""
    signs = sorted(sign for sign in set(text) if sign.isprintable() and not sign.isascii())
    if _is_drawn(" ".join(signs)):
        return []
    examples = " ".join(islice((sign for sign in signs if not _is_drawn(sign)), 5))
    return [
        f"No installed font has characters such as {examples}, so they are boxes in the PDF and "
        "in exported figures. Install one, such as Noto, and run again. The HTML is not affected"
    ]
