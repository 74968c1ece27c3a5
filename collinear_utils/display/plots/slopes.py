"""Pictures of slopes: with their intervals, and along a spectrum."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from collinear_utils.display.markup import plot_label, plot_labels
from collinear_utils.display.plots import style
from collinear_utils.display.plots.tangles import colour_of, name_groups
from collinear_utils.display.text import fixed

WIDEST = 6  # times the typical reach: an interval past it would flatten the others


def _intervals(
    ax: Axes, table: pd.DataFrame, colours: Sequence[str], label: str, *, ratios: bool
) -> None:
    """`table` has `estimate`, `low` and `high`. A point is hollow if its interval includes zero."""
    values = table[["estimate", "low", "high"]].to_numpy()
    reach = np.where(np.isfinite(values), np.abs(values), 0).max(axis=1)
    limit = (
        min(max(WIDEST * np.median(reach), 1.05 * np.abs(values[:, 0]).max()), 1.1 * reach.max())
        or 1.0
    )
    limit = min(limit, 200) if ratios else limit
    shown = np.clip(values, -limit, limit)
    points = np.exp(shown) if ratios else shown
    for row, (colour, (estimate, low, high)) in enumerate(zip(colours, points, strict=True)):
        ax.plot([low, high], [row, row], color=colour, linewidth=1.5)
        clear = values[row, 1] > 0 or values[row, 2] < 0
        ax.plot(
            estimate,
            row,
            "o",
            markersize=5,
            color=colour,
            markerfacecolor=colour if clear else "white",
        )
        for end, marker, cut in [
            (low, "<", values[row, 1] < -limit),
            (high, ">", values[row, 2] > limit),
        ]:
            if cut:
                ax.plot(end, row, marker, color=colour)
    ax.axvline(int(ratios), color=style.MUTED, linewidth=0.8, zorder=0)
    style.name_rows(ax, list(table.index))
    if ratios:
        style.log_axis(ax, "x")
    elif 1e4 <= limit < 1e8:
        ax.xaxis.set_major_formatter(lambda value, _: fixed(value, 0))
    ax.set_xlabel(plot_label(label, 80))


@style.styled
def plot_slopes(table: pd.DataFrame, label: str, *, ratios: bool, ax: Axes | None = None) -> Axes:
    """`table` also has each slope's `group`, and its rows are in the groups' order."""
    ax = style.axes_or_new(ax, 0.8 + 0.19 * len(table))
    _intervals(ax, table, [colour_of(group) for group in table["group"]], label, ratios=ratios)
    name_groups(ax, list(table["group"]))
    return ax


@style.styled
def plot_moves(table: pd.DataFrame, label: str, *, ratios: bool, ax: Axes | None = None) -> Axes:
    """One slope in several models, the first of which is the one reported."""
    ax = style.axes_or_new(ax, 0.9 + 0.26 * len(table))
    _intervals(ax, table, [style.BLUE, *[style.MUTED] * (len(table) - 1)], label, ratios=ratios)
    ends = ax.lines[0].get_xdata()
    ax.axvspan(*np.asarray(ends), color=style.BLUE, alpha=0.08, linewidth=0, zorder=0)
    ax.get_yticklabels()[0].set_fontweight("bold")
    return ax


@style.styled
def plot_along(
    curves: pd.DataFrame, label: str, *, joined: bool, level: float = 0, ax: Axes | None = None
) -> Axes:
    """Each column of `curves` against the predictors' order. Unless `joined`, they have none."""
    ax, places = style.axes_or_new(ax, 2.4), np.arange(len(curves))
    for (name, values), colour in zip(curves.items(), style.PALETTE, strict=False):
        if joined:
            ax.plot(places, values, color=colour, label=name)
        else:
            ax.vlines(
                places,
                level,
                values,
                colour,
                linewidth=0.8,
                label=name,
                rasterized=len(places) > 500,
            )
    ax.axhline(level, color=style.MUTED, linewidth=0.8, zorder=0)
    ticks = np.unique(np.linspace(0, len(curves) - 1, 6).round().astype(int))
    ax.set_xticks(ticks, plot_labels(curves.index[ticks], 12))
    ax.set_ylabel(plot_label(label, 40))
    if curves.shape[1] > 1:
        ax.legend(ncols=curves.shape[1], loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax
