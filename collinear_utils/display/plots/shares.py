"""The picture of the terms' shares."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from collinear_utils.display.plots import style


@style.styled
def plot_shares(table: pd.DataFrame, label: str, ax: Axes | None = None) -> Axes:
    """Bars for `r_squared` in the colour of their `group`, with `low` and `high` limits."""
    ax = style.axes_or_new(ax, 0.9 + 0.19 * len(table))
    rows, groups = np.arange(len(table)), table["group"]
    names = [name for name in groups.unique() if name]
    colours = dict(zip(names, style.PALETTE[:-1], strict=False))
    keys = {f"Group {name}": (groups == name, colours[name]) for name in sorted(colours)}
    keys["Other groups"] = (groups.isin(names[len(colours) :]), style.MUTED)
    keys["In no group"] = (groups == "", style.FAINT)
    for key, (own, colour) in keys.items():
        if own.any():
            ax.barh(rows[own], table["r_squared"][own], 0.7, color=colour, alpha=0.8, label=key)
    ax.hlines(rows, table["low"], table["high"], color=style.INK, linewidth=1)
    style.name_rows(ax, list(table.index))
    ax.set(xlabel=label, xlim=(0, None))
    if names:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), handlelength=1)
    return ax
