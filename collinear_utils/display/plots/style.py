"""The one visual style."""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from collinear_utils.display.markup import plot_labels
from collinear_utils.estimators.catalogue import CATALOGUE

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

WIDTH = 6.8  # inches: the PDF's text width
INK, MUTED, FAINT = "#222222", "#6b6b6b", "#c8c8c8"
# Okabe and Ito's colours, which stay distinct with any common colour blindness.
BLUE, VERMILION, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
PALETTE = (BLUE, VERMILION, GREEN, PURPLE, "#e69f00", "#56b4e9", INK)
MARKERS = "osD^vP*X<>"
SYMBOL_FONTS = re.compile(r"<tspan[^>]*'(STIX|cm|DejaVu Sans Display)")
FALLBACK_FONTS = (
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "PingFang SC",
    "Hiragino Sans",
    "Microsoft YaHei",
    "Malgun Gothic",
    "WenQuanYi Zen Hei",
    "Noto Sans Devanagari",
    "Noto Sans Thai",
    "Arial Unicode MS",
)


@cache
def _settings() -> dict[Any, Any]:
    installed = set(font_manager.get_font_names())
    fallbacks = [name for name in FALLBACK_FONTS if name in installed]
    # Not from seaborn's styles, as importing it loads all of scipy.stats.
    return dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK) | {
        "font.family": ["DejaVu Sans", *fallbacks, "sans-serif"],
        "font.sans-serif": ["DejaVu Sans", "Verdana"],  # about as wide, for readers who lack it
        "font.size": 8.5,
        "axes.titlesize": 9,
        "axes.axisbelow": True,
        "axes.facecolor": "white",
        "axes.grid": False,
        "axes.edgecolor": MUTED,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=PALETTE),
        "lines.linewidth": 1.4,
        "lines.markersize": 4,
        "lines.solid_capstyle": "round",
        "patch.edgecolor": "white",
        "patch.force_edgecolor": True,
        "legend.frameon": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "collinear",
    }


def styled(draw: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    @wraps(draw)
    def in_style(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        # Not `rc_context`, which restores every setting. The first figure starts Jupyter's backend,
        # and that would undo its `interactive`, without which later figures never appear.
        before = {name: plt.rcParams[name] for name in _settings()}
        plt.rcParams.update(_settings())
        try:
            return draw(*args, **kwargs)
        finally:
            plt.rcParams.update(before)

    return in_style


@styled
def panels(count: int = 1, *, columns: int = 2, height: float = 2.7, **shared: Any) -> list[Axes]:
    """Axes on one figure of the report's width and style, to draw on and pass to `show`.

    Parameters
    ----------
    count : int, default 1
        How many axes.
    columns : int, default 2
        How many stand side by side.
    height : float, default 2.7
        Of each row, in inches.
    **shared
        For `matplotlib.pyplot.subplots`, such as `sharey=True`.

    Returns
    -------
    list of Axes
    """
    columns = min(columns, count)
    rows = -(-count // columns)
    _, axes = plt.subplots(
        rows, columns, figsize=(WIDTH, height * rows), layout="constrained", squeeze=False, **shared
    )
    for spare in axes.flat[count:]:
        spare.remove()
    return list(axes.flat[:count])


@styled
def as_svg(figure: Figure, bounds: str | None) -> str:
    """With text as text, for the reader's fonts to draw in any script. But a formula may need
    matplotlib's own symbol fonts, which no reader has. Then all is outlines, unless a name would
    become boxes."""

    def saved() -> str:
        buffer = io.StringIO()
        figure.savefig(buffer, format="svg", dpi=130, bbox_inches=bounds, metadata={"Date": None})
        return buffer.getvalue()

    with warnings.catch_warnings(record=True, action="always") as caught:
        svg = saved()
    if not SYMBOL_FONTS.search(svg) or any("Glyph" in str(it.message) for it in caught):
        return svg
    plt.rcParams["svg.fonttype"] = "path"  # until `styled` restores it
    return saved()


def axes_or_new(ax: Axes | None, height: float = 3.0) -> Axes:
    return panels(height=height)[0] if ax is None else ax


def log_axis(ax: Axes, which: str) -> None:
    """A logarithmic axis with plain numbers on it."""
    getattr(ax, f"set_{which}scale")("log")
    axis = getattr(ax, f"{which}axis")
    axis.set_major_formatter(
        FuncFormatter(
            lambda value, _: re.sub(r"e\+?(-?)0*", r"e\1", f"{value:g}").replace("-", "−")
        )
    )
    axis.set_minor_locator(NullLocator())
    low, high = sorted(axis.get_view_interval())
    if high / low < 100:
        steps = (1, 1.5, 2, 3, 5, 7) if high / low < 8 else (1, 2, 5)
        ticks = np.outer(10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high) + 1), steps)
        if len(inside := ticks[(ticks >= low) & (ticks <= high)]) > 1:
            axis.set_ticks(inside)
        if len(inside) < 3:
            axis.set_major_locator(MaxNLocator(5))


def method_style(method: str, position: int) -> dict[str, Any]:
    """A method keeps its colour and marker from figure to figure."""
    order = ["ridge", "lasso", "pcr", "pls", "elastic_net", "stepwise", "ols"]
    index = (order + list(CATALOGUE)).index(method) if method in CATALOGUE else position
    return {"color": PALETTE[index % len(PALETTE)], "marker": MARKERS[index % len(MARKERS)]}


def name_rows(ax: Axes, labels: Sequence[object]) -> None:
    ax.set_yticks(range(len(labels)), plot_labels(labels, 32))
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def reference_line(
    ax: Axes, value: float, label: str, *, vertical: bool = False, align: str = "center"
) -> None:
    style: dict[str, Any] = {"color": MUTED, "linewidth": 0.8, "linestyle": "--", "zorder": 1}
    words: dict[str, Any] = {"color": MUTED, "fontsize": 7.5, "textcoords": "offset points"}
    if vertical:
        ax.axvline(value, **style)
        ax.annotate(label, (value, 1), (0, 2), ("data", "axes fraction"), ha=align, **words)
    else:
        ax.axhline(value, **style)
        ax.annotate(label, (1, value), (2, 0), ("axes fraction", "data"), va="center", **words)
