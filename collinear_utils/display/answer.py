"""The box of findings at the top of a notebook.

A kernel can rewrite an earlier output only in the page that first received it. So numbers that were
saved in the box could never be taken back after a reload. Each finding is therefore shown under the
cell that makes it, and the box holds them only while it can vouch for them: from the end of one
pass through the cells until any of those runs again, and only in the page that watched.
"""

import json
import time
from typing import Any, ClassVar
from uuid import uuid4

from IPython.core.getipython import get_ipython
from IPython.display import display

from collinear_utils.display.markup import KEY, markdown_bundle, one_line
from collinear_utils.display.parts import bullets

EMPTY = (
    "Each finding appears under the cell that computes it. Run All Cells gathers them here, as the "
    "report does."
)
# A page that was opened later, or has drawn this output before, is reading a saved copy.
LIVE = """<div><em>{empty}</em></div><script>
if (performance.timeOrigin < {now} && !window.{token}) {{
  window.{token} = true;
  document.currentScript.previousElementSibling.innerHTML = {html};
}}</script>"""


class Answer:
    """The box of findings that opens a report. Create it near the top, and fill it from any cell.

    In Jupyter, each finding appears under its own cell. The box gathers them when `record` ends an
    unbroken run, and empties as soon as one of those cells runs again.

    Methods
    -------
    title(words)
        Set the report's title.
    headline(*sentences)
        Set the main finding.
    add(topic, *sentences)
        Set a point below it.
    """

    _latest: ClassVar["Answer | None"] = None  # until a cell is run a second time

    def __init__(self) -> None:
        self._title = self._headline = ""
        self._points: dict[str, str] = {}
        self._cells: set[str] = set()
        self._filled = False
        self._box = display(markdown_bundle(f"*{EMPTY}*"), raw=True, display_id=True)
        if Answer._latest:
            Answer._latest._close()
        self._shell: Any = get_ipython()
        if self._shell:
            Answer._latest = self
            self._shell.events.register("pre_run_cell", self._before_cell)
        self._refresh()

    def title(self, words: str) -> None:
        """Set the report's title, in place of the notebook's opening heading.

        Parameters
        ----------
        words : str
            Plain text, so a user's names need no escaping.
        """
        self._title = one_line(words)
        self._refresh()

    def headline(self, *sentences: str) -> None:
        """Set the main finding, which the index of reports shows too.

        Parameters
        ----------
        *sentences : str
            Markdown, joined by spaces. Empty ones are skipped.
        """
        self._headline = " ".join(filter(None, sentences))
        self._found(self._headline)

    def add(self, topic: str, *sentences: str) -> None:
        """Set the point on a topic, replacing any earlier one.

        Parameters
        ----------
        topic : str
            The words in bold that open the point.
        *sentences : str
            Markdown, joined by spaces. If all are empty, the topic is left out.
        """
        point = " ".join(filter(None, sentences))
        self._points[topic] = point and f"**{topic}.** {point}"
        self._found(self._points[topic])

    def _found(self, finding: str) -> None:
        if finding:
            quoted = "> " + finding.replace("\n", "\n> ")
            display(markdown_bundle(quoted), raw=True, metadata={KEY: {"role": "finding"}})
        self._refresh()

    def _before_cell(self, cell: Any) -> None:
        # Without an id there is no editor, and so no going back.
        if cell.cell_id in self._cells:
            self._close()
        elif cell.cell_id:
            self._cells.add(cell.cell_id)

    def _close(self) -> None:
        self._shell.events.unregister("pre_run_cell", self._before_cell)
        Answer._latest, self._filled = None, False
        self._refresh()

    def _refresh(self) -> None:
        if self._box is None:  # there is none outside Jupyter
            return
        markdown = f"{self._headline}\n\n{bullets(filter(None, self._points.values()))}".strip()
        bundle = _live(markdown) if self._filled else markdown_bundle(f"*{EMPTY}*")
        about = {"role": "answer", "headline": self._headline, "markdown": markdown}
        self._box.update(bundle, raw=True, metadata={KEY: about | {"title": self._title}})


def fill_open_box() -> None:
    if Answer._latest:
        Answer._latest._filled = True
        Answer._latest._refresh()


def _live(markdown: str) -> dict[str, str]:
    import mistune

    html = json.dumps(mistune.create_markdown(escape=True)(markdown)).replace("<", "\\u003c")
    page = LIVE.format(empty=EMPTY, now=time.time() * 1000, token=f"_{uuid4().hex}", html=html)
    return {"text/html": page, "text/plain": EMPTY}
