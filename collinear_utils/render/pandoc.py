"""The pandoc that pip installs."""

import subprocess
from collections.abc import Sequence
from uuid import uuid4

import pypandoc

from collinear_utils.errors import NotebookError

SEAM = f"seam{uuid4().hex}"  # a word that no notebook holds


def pandoc(text: str, reader: str, writer: str, *options: str) -> str:
    command = [pypandoc.get_pandoc_path(), "-f", reader, "-t", writer, "--wrap=none", *options]
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise NotebookError(f"The notebook's text could not be typeset:\n{done.stderr.strip()}")
    return done.stdout


def convert_each(fragments: Sequence[str], reader: str, writer: str, *options: str) -> list[str]:
    """Convert pieces of HTML in one run, since starting pandoc is most of the cost."""
    if not fragments:
        return []
    whole = pandoc(f"\n<p>{SEAM}</p>\n".join(fragments), reader, writer, *options)
    return [piece.strip() for piece in whole.replace(f"<p>{SEAM}</p>", SEAM).split(SEAM)]
