"""A figure as PNG, drawn by Typst so that it has the PDF's fonts."""

import tempfile
from pathlib import Path

import typst

from collinear_utils.render.fonts import fonts

PIXELS_PER_INCH = 300
PAGE = '#set page(width: auto, height: auto, margin: 0pt)\n#image(read("figure", encoding: none))'


def write_png(kind: str, image: bytes) -> bytes:
    """Empty if the image cannot be read."""
    if kind == "image/png":
        return image
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "figure").write_bytes(image)
        (page := Path(folder, "page.typ")).write_text(PAGE)
        try:
            return typst.compile(page, font_paths=fonts(), format="png", ppi=PIXELS_PER_INCH)
        except typst.TypstError:
            return b""
