"""The styling of figures that several studies draw, kept out of their narrative."""

from collections.abc import Collection, Mapping
from typing import Any, cast

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

import collinear_utils as cu
from collinear_utils.text import number, percent

PALE = "#b9c4cc"
LINE_OF_TEXT = 0.07  # as a share of a panel's height
WIDTH = 4.8  # inches: narrow enough for a phone to show the text at reading size


def panels(count: int = 1, *, height: float = 2.9, **shared: Any) -> list[Axes]:
    """Axes one above another."""
    axes = cu.panels(count, columns=1, height=height, **shared)
    cast(Figure, axes[0].figure).set_figwidth(WIDTH)
    return axes


def bars(values: pd.Series, stressed: Collection[str], label: str) -> Axes:
    """Bars from zero, each with its value, and those that matter in colour."""
    (ax,) = panels(height=0.5 + 0.25 * len(values))
    colours = ["C0" if name in stressed else PALE for name in values.index]
    words = map(number if values.dtype.kind == "f" else str, values)
    ax.bar_label(ax.barh(values.index, values, 0.7, color=colours), list(words), padding=3)
    ax.set(xlabel=label, xticks=[], ylim=(len(values) - 0.5, -0.5))
    ax.margins(x=0.15)
    ax.tick_params(length=0)
    ax.spines["bottom"].set_visible(False)
    return ax


def name_lines(ax: Axes) -> None:
    """Write each line's label beside its end, in place of a legend. Call it last."""
    to_share = ax.transScale + ax.transLimits
    ax.autoscale_view()
    lines = [line for line in ax.lines if not str(line.get_label()).startswith("_")]
    ends = np.array([to_share.transform(np.asarray(line.get_xydata())[-1])[1] for line in lines])
    order, steps = np.argsort(ends), LINE_OF_TEXT * np.arange(len(lines))
    # Pushed upwards until they are apart, and downwards; the mean keeps a cluster centred.
    up = np.maximum.accumulate(ends[order] - steps)
    down = np.minimum.accumulate((ends[order] - steps)[::-1])[::-1]
    for i, height in zip(order, (up + down) / 2 + steps, strict=True):
        words, colour = str(lines[i].get_label()), lines[i].get_color()
        ax.text(1.01, height, words, color=colour, va="center", transform=ax.transAxes)


def change_line(ax: Axes, change: pd.Series, se: pd.Series, name: str, **style: Any) -> None:
    """A relative change from OLS along the index, with two standard errors either way."""
    style.setdefault("marker", "o")
    (line,) = ax.plot(change, label=name, **style)
    ax.vlines(change.index, change - 2 * se, change + 2 * se, line.get_color(), linewidth=0.8)


def change_axis(ax: Axes, what: str) -> None:
    """Make the y axis a change from OLS, and name the lines."""
    ax.axhline(0, color=cu.plots.MUTED, linewidth=0.8, zorder=1)
    decimals = int(np.ptp(ax.get_ylim()) < 0.25) + int(np.ptp(ax.get_ylim()) < 0.008)
    ax.yaxis.set_major_formatter(
        FuncFormatter(lambda y, _: percent(y, decimals, signed=True) if abs(y) > 1e-9 else "OLS")
    )
    ax.set_ylabel(f"{what} (lower is better)")
    name_lines(ax)


def rows_axis(ax: Axes, sizes: Collection[int]) -> None:
    """A tick at each size that has room for one."""
    cu.plots.log_axis(ax, "x")
    low, high = ax.get_xlim()
    ticks: list[int] = []
    for size in sorted(sizes):
        if not ticks or size / ticks[-1] > (high / low) ** 0.08:
            ticks.append(size)
    ax.set(xlabel="Rows", xticks=ticks)


def slopes_by_method(fits: Mapping[str, Any]) -> Axes:
    labels, looks = cu.plots.method_looks(fits)
    slopes = pd.DataFrame({labels[m]: model.standardised_coef for m, model in fits.items()})
    long = slopes.melt(var_name="Method", ignore_index=False).reset_index()
    (ax,) = panels(height=1 + 0.28 * len(slopes))
    sns.pointplot(long, x="value", y="term", hue="Method", dodge=0.5, ls="", ms=3, ax=ax, **looks)
    ax.axvline(0, color=cu.plots.MUTED, linewidth=0.8)
    ax.set(xlabel="Standardised slope", ylabel="")
    ax.grid(axis="y", color="0.95", linewidth=17)
    tight = {"handletextpad": 0, "columnspacing": 0.6}
    sns.move_legend(ax, "lower center", bbox_to_anchor=(0.5, 1), ncols=5, title=None, **tight)
    return ax
