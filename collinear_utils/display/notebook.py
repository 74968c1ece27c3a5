"""What notebooks call to put sentences, tables and figures on the page."""

import hashlib
import io
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from collinear_utils.display.markup import KEY, escape_html
from collinear_utils.display.parts import Displayable, Picture, bullets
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
    """Display anything, with a caption that reports number.

    Parameters
    ----------
    item
        A DataFrame or Series; matplotlib axes, a figure or a seaborn grid; a result of this
        package, with its figures; a string of Markdown; a list or iterator of these; or any other
        object, which appears as Jupyter would show it.
    caption : str
        Plain text.
    formats : mapping, optional
        For a table: a column's name to its number of decimals, or to a function that returns text.
    decimals : int, optional
        For a table: the decimals of the other columns of floats.
    statistics : bool, default False
        For a table: read its columns as this package names them, so that `low` and `high` are a
        95% interval, `change` is a share of MSE, and `x` with `x_se` is shown as "x ± se".
    """
    if isinstance(item, pd.DataFrame | pd.Series):
        display(Table(pd.DataFrame(item), caption, formats or {}, decimals, statistics))
    elif isinstance(item, Table):
        display(replace(item, caption=caption or item.caption))
    elif isinstance(item, Picture):
        show(item.draw(), caption or item.caption)
    elif (figure := _figure_of(item)) is not None:
        _show_figure(figure, caption)
    else:
        parts = item.parts() if isinstance(item, Displayable) else item
        if isinstance(item, str):
            say(item)
        elif isinstance(item, Displayable | Iterator) or _is_list_of_parts(item):
            for part in parts:
                show(part, formats=formats, decimals=decimals, statistics=statistics)
        else:
            display(item)
        _show_caption(caption)


def _is_list_of_parts(item: Any) -> bool:
    kinds = str | Table | Picture | Displayable | pd.DataFrame | pd.Series
    return isinstance(item, list | tuple) and all(
        isinstance(part, kinds) or _figure_of(part) is not None for part in item
    )


def _figure_of(item: Any) -> Any:
    """The one matplotlib figure that `item` is, or is drawn on; else None."""
    if "matplotlib.figure" not in sys.modules:  # then nothing has been drawn
        return None
    from matplotlib.figure import FigureBase

    if isinstance(item, np.ndarray) and item.dtype == object:
        item = list(item.flat)
    if isinstance(item, list | tuple):
        figures = {_figure_of(each) for each in item}
        return figures.pop() if len(figures) == 1 else None
    figure = getattr(item, "figure", None)
    return figure.figure if isinstance(figure, FigureBase) else None


def _show_caption(caption: str, **about: Any) -> None:
    if caption:
        html = f"<p><small>{escape_html(caption)}</small></p>"
        display({"text/html": html, "text/plain": caption}, raw=True, metadata={KEY: about})


def _show_figure(figure: Any, caption: str) -> None:
    import matplotlib.pyplot as plt
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    from collinear_utils.display.plots.paths import slider_data
    from collinear_utils.display.plots.style import styled

    for ax in figure.axes:
        ax.title.set_fontsize(9)
    # Without a layout engine, labels and a seaborn grid's legend may lie outside the figure.
    bounds = None if isinstance(figure.get_layout_engine(), ConstrainedLayoutEngine) else "tight"
    buffer = io.StringIO()
    styled(figure.savefig)(
        buffer, format="svg", dpi=130, bbox_inches=bounds, metadata={"Date": None}
    )
    plt.close(figure)
    about = {"caption": caption, "slider": None if bounds else slider_data(figure)}
    display(
        {"image/svg+xml": buffer.getvalue(), "text/plain": caption}, raw=True, metadata={KEY: about}
    )
    _show_caption(caption, role="caption")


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
