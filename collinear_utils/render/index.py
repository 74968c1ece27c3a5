"""The page that lists a folder's reports, each with its finding."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from collinear_utils.render.html import index_page
from collinear_utils.render.publish import is_ours, publish
from collinear_utils.render.recognise import read_about
from collinear_utils.render.report import INDEX


def write_index(names: Iterable[str], scratch: Path) -> None:
    """List those of `names` that have a report in the folder that is `locked`."""
    index = scratch.parent / INDEX
    reports = {name: read_about(index.with_name(f"{name}.html")) for name in names}
    page = index_page({name: about for name, about in reports.items() if about}, index.parent)
    if not index.is_file() or index.read_bytes() != page:
        publish({INDEX: page}, scratch, {})


def refresh_index(scratch: Path) -> None:
    """If the folder has an index of ours, bring its entries up to date."""
    if is_ours(index := scratch.parent / INDEX):
        listed = re.findall(r'<a href="([^"]+)\.html">HTML</a>', index.read_text("utf-8"))
        write_index(map(unquote, listed), scratch)
