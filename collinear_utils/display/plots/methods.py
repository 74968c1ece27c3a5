"""Pictures that set methods side by side."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from collinear_utils.display.markup import plot_label
from collinear_utils.display.plots import style
from collinear_utils.display.text import percent
from collinear_utils.estimators.catalogue import label_of

WIDEST_CHANGE = 1.0  # a method far worse than this would flatten the others


@style.styled
def plot_changes(change: pd.Series, se: pd.Series, label: str, ax: Axes | None = None) -> Axes:
    """Each method's relative change from a baseline, with one and two standard errors."""
    ax = style.axes_or_new(ax, 0.9 + 0.25 * len(change))
    rows, shown = np.arange(len(change)), (change <= WIDEST_CHANGE).to_numpy()
    for width, multiple in [(0.8, 2), (2.6, 1)]:
        low, high = change - multiple * se, (change + multiple * se).clip(upper=2 * WIDEST_CHANGE)
        ax.hlines(rows[shown], low[shown].clip(lower=-1), high[shown], linewidth=width)
    ax.plot(change[shown], rows[shown], "o", color=style.INK)
    for row in rows[~shown]:
        words = f"{percent(change.iloc[row], signed=True)} →"
        ax.text(1, row, words, transform=ax.get_yaxis_transform(), ha="right", va="center")
    ax.axvline(0, color=style.MUTED, linewidth=0.8)
    style.name_rows(ax, [label_of(method) for method in change.index])
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set_xlabel(plot_label(label, 80))
    return ax
