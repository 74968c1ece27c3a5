"""What notebooks call to put sentences, tables and figures on the page."""

import hashlib
import io
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd
from IPython.display import display

from collinear_utils.display.markup import KEY, escape_html
from collinear_utils.display.parts import Displayable, Part, Picture, bullets
from collinear_utils.display.table import Format, Table


def _emit(markdown: str, *, display_id: bool | None = None, **about: Any) -> Any:
    bundle = {"text/markdown": markdown, "text/plain": markdown}
    return display(bundle, raw=True, metadata={KEY: about}, display_id=display_id)


def say(*sentences: str) -> None:
    """One paragraph of Markdown. Empty sentences are skipped."""
    if paragraph := " ".join(filter(None, sentences)):
        _emit(paragraph)


def show(
    item: Any,
    caption: str = "",
    *,
    formats: Mapping[str, Format | int] | None = None,
    decimals: int | None = None,
    statistics: bool = False,
) -> None:
    """A DataFrame, a Series or matplotlib axes, with a plain-text caption that reports number; or a
    whole result, with its figures."""
    if isinstance(item, pd.DataFrame | pd.Series):
        display(Table(pd.DataFrame(item), caption, formats or {}, decimals, statistics))
    elif isinstance(item, Displayable | Iterator | Table):
        _show_parts(
            item.parts()
            if isinstance(item, Displayable)
            else [item]
            if isinstance(item, Table)
            else item
        )
    else:
        _show_figure(item, caption)


def _show_parts(parts: Iterable[Part]) -> None:
    for part in parts:
        if isinstance(part, Picture):
            _show_figure(part.draw(), part.caption)
        elif isinstance(part, Table):
            display(part)
        else:
            say(part)


def _show_figure(axes: Any, caption: str) -> None:
    import matplotlib.pyplot as plt
    import numpy as np

    from collinear_utils.display.plots.paths import slider_data
    from collinear_utils.display.plots.style import styled

    figure = np.ravel(axes)[0].figure
    for ax in figure.axes:
        ax.title.set_fontsize(9)
    buffer = io.StringIO()
    styled(figure.savefig)(buffer, format="svg", dpi=130, metadata={"Date": None})
    plt.close(figure)
    about = {"caption": caption, "slider": slider_data(figure)}
    display(
        {"image/svg+xml": buffer.getvalue(), "text/plain": caption}, raw=True, metadata={KEY: about}
    )
    if caption:
        html = f"<p><small>{escape_html(caption)}</small></p>"
        display({"text/html": html}, raw=True, metadata={KEY: {"role": "caption"}})


class Answer:
    """A box that stands where it is created, and fills as later cells work out the findings."""

    def __init__(self) -> None:
        self._headline = ""
        self._points: dict[str, str] = {}
        self._box = _emit("*Run the cells below to compute the answer.*", display_id=True)

    def headline(self, *sentences: str) -> None:
        self._headline = " ".join(filter(None, sentences))
        self._refresh()

    def add(self, topic: str, *sentences: str) -> None:
        """Set the point on this topic; running a cell again replaces it."""
        self._points[topic] = " ".join(filter(None, sentences))
        self._refresh()

    def _refresh(self) -> None:
        points = bullets(f"**{topic}.** {point}" for topic, point in self._points.items() if point)
        markdown = f"{self._headline}\n\n{points}"
        if self._box is not None:  # there is none outside Jupyter
            about = {"role": "answer", "headline": self._headline}
            self._box.update({"text/markdown": markdown}, raw=True, metadata={KEY: about})


def record(*tables: pd.DataFrame, results: Mapping[str, Any] | None = None) -> None:
    """Note the data's SHA-256 for the report's footer, and any `results` for results.json."""
    digest = hashlib.sha256()
    for table in tables:
        digest.update(repr(list(table.columns)).encode())
        hashable = table.astype({name: "str" for name, kind in table.dtypes.items() if kind == "O"})
        digest.update(pd.util.hash_pandas_object(hashable, index=False).to_numpy().tobytes())
    short = digest.hexdigest()[:16]
    _emit(f"Data SHA-256: `{short}`", role="record", data_hash=short, results=results)
