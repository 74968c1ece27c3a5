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

from collinear_utils.display.answer import fill_open_box
from collinear_utils.display.markup import KEY, escape_html, markdown_bundle
from collinear_utils.display.parts import Displayable, Picture
from collinear_utils.display.results_json import strict_json
from collinear_utils.display.table import Format, Table


def say(*sentences: str) -> None:
    """Display one paragraph.

    Parameters
    ----------
    *sentences : str
        Markdown, joined by spaces. Empty ones are skipped.
    """
    if paragraph := " ".join(filter(None, sentences)):
        display(markdown_bundle(paragraph), raw=True)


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
        is_unnamed = isinstance(item, pd.Series) and item.name is None
        frame = item.to_frame("") if is_unnamed else pd.DataFrame(item)
        display(Table(frame, caption, formats or {}, decimals, statistics))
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
    parts = item if isinstance(item, list | tuple) else ()
    return bool(parts) and all(isinstance(it, kinds) or _figure_of(it) for it in parts)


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


def record(*tables: pd.DataFrame, results: Mapping[str, Any] | None = None) -> None:
    """End a notebook: note what it used and found, and fill its answer box in Jupyter.

    Parameters
    ----------
    *tables : DataFrame
        The data, whose SHA-256 goes in the report's footer.
    results : mapping, optional
        Written beside the report, as NAME.json.
    """
    digest = hashlib.sha256()
    for table in tables:
        digest.update(repr(list(table.columns)).encode())
        hashable = table.astype({name: "str" for name, kind in table.dtypes.items() if kind == "O"})
        digest.update(pd.util.hash_pandas_object(hashable, index=False).to_numpy().tobytes())
    short = digest.hexdigest()[:16]
    about = {"role": "record", "data_hash": short, "results": strict_json(results)}
    display(markdown_bundle(f"Data SHA-256: `{short}`"), raw=True, metadata={KEY: about})
    fill_open_box()
