"""What notebooks call to put sentences, tables and figures on the page."""

import hashlib
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from collinear_utils.display.answer import fill_open_box
from collinear_utils.display.markup import KEY, checked_name, escape_html, markdown_bundle
from collinear_utils.display.parts import Displayable, Picture
from collinear_utils.display.results_json import strict_json
from collinear_utils.display.table import Format, Table
from collinear_utils.errors import InputError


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
    anchor: str = "",
    lead: bool = False,
    folded: bool = False,
    most_rows: int | None = None,
    always: Collection[Any] = (),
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
    anchor : str, optional
        An id of letters, digits, - and _, so that a link to `NAME.html#id` lands here.
    lead : bool, default False
        For a figure: publish it under the answer box, and as the thumbnail in the index.
    folded : bool, default False
        For a table: fold it in HTML, and move it to the appendix of the PDF.
    most_rows : int, optional
        For a table: show only so many rows from the top, and fold the whole table below them.
    always : collection, optional
        For a table: the index labels of rows that are never folded away.
    """
    checked_name(anchor, "An anchor")
    options: dict[str, Any] = {"folded": folded, "most_rows": most_rows, "always": always}
    if isinstance(item, pd.DataFrame | pd.Series):
        is_unnamed = isinstance(item, pd.Series) and item.name is None
        frame = item.to_frame("") if is_unnamed else pd.DataFrame(item)
        display(Table(frame, caption, formats or {}, decimals, statistics, anchor, **options))
    elif isinstance(item, Table):
        display(
            replace(
                item,
                caption=caption or item.caption,
                anchor=anchor or item.anchor,
                folded=folded or item.folded,
                most_rows=item.most_rows if most_rows is None else most_rows,
                always=always if len(always) else item.always,
            )
        )
    elif isinstance(item, Picture):
        anchor, lead = anchor or item.anchor, lead or item.lead
        show(item.draw(), caption or item.caption, anchor=anchor, lead=lead)
    elif (figure := _figure_of(item)) is not None:
        _show_figure(figure, caption, anchor=anchor, lead=lead)
    else:
        if anchor:
            display({"text/html": f'<div id="{anchor}"></div>', "text/plain": ""}, raw=True)
        parts = item.parts() if isinstance(item, Displayable) else item
        if isinstance(item, str):
            say(item)
        elif isinstance(item, Displayable | Iterator) or _is_list_of_parts(item):
            options |= {"formats": formats, "decimals": decimals, "statistics": statistics}
            for part in parts:
                show(part, lead=lead, **options)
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


def _show_figure(figure: Any, caption: str, **placing: Any) -> None:
    import matplotlib.pyplot as plt
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    from collinear_utils.display.plots.paths import slider_data
    from collinear_utils.display.plots.style import as_svg

    for ax in figure.axes:
        ax.title.set_fontsize(9)
    # Without a layout engine, labels and a seaborn grid's legend may lie outside the figure.
    bounds = None if isinstance(figure.get_layout_engine(), ConstrainedLayoutEngine) else "tight"
    svg = as_svg(figure, bounds)
    plt.close(figure)
    about = {"caption": caption, "slider": None if bounds else slider_data(figure), **placing}
    display({"image/svg+xml": svg, "text/plain": caption}, raw=True, metadata={KEY: about})
    _show_caption(caption, role="caption")


def _row_hashes(table: pd.DataFrame) -> bytes:
    from collinear_utils.parallel import over_rows

    def hashes(rows: slice) -> bytes:
        return pd.util.hash_pandas_object(table.iloc[rows], index=False).to_numpy().tobytes()

    return b"".join(over_rows(hashes, table.shape, least=20_000))


def record(
    *tables: pd.DataFrame,
    results: Mapping[str, Any] | None = None,
    documents: Mapping[str, Any] | None = None,
) -> None:
    """End a notebook: note what it used and found, and fill its answer box in Jupyter.

    Parameters
    ----------
    *tables : DataFrame
        The data, whose SHA-256 goes in the report's footer.
    results : mapping, optional
        Written beside the report, as NAME.json.
    documents : mapping, optional
        Further JSON files. `{"model": ...}` is written as model.json beside report.html, and as
        NAME.model.json beside any other report. One that is None is not written.
    """
    further = {key: it for key, it in (documents or {}).items() if it is not None}
    if {checked_name(key, "A document's name") for key in further} & {"", "results"}:
        raise InputError("A document needs a name, other than 'results'.")
    digest = hashlib.sha256()
    for table in tables:
        digest.update(repr(list(table.columns)).encode())
        hashable = table.astype({name: "str" for name, kind in table.dtypes.items() if kind == "O"})
        digest.update(_row_hashes(hashable))
    short = digest.hexdigest()[:16]
    about = {"role": "record", "data_hash": short, "results": strict_json(results)}
    about["documents"] = strict_json(further)
    display(markdown_bundle(f"Data SHA-256: `{short}`"), raw=True, metadata={KEY: about})
    fill_open_box()
