"""A map of the tangles: a row for each term, so that names stay legible however many there are."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from collinear_utils.display.plots import style

# The least R² of a relation for each kind of line: its width, and its name.
LINES = {0.99: (2.4, "R² over 0.99"), 0.9: (1.3, "over 0.9"), 0.0: (0.5, "looser")}


def colour_of(group: str) -> str:
    return style.PALETTE[(ord(group[-1]) - ord("A")) % 6] if group else style.MUTED


def name_groups(ax: Axes, groups: Sequence[str]) -> None:
    """Rules between the rows of different groups, and each one's name at the right."""
    start = 0
    for group, rows in groupby(groups) if any(groups) else ():
        size = len(list(rows))
        if start:
            ax.axhline(start - 0.5, color=style.FAINT, linewidth=0.6)
        place, name = (1, start + (size - 1) / 2), f"Group {group}" if group else "No group"
        ax.annotate(
            name,
            place,
            (4, 0),
            ("axes fraction", "data"),
            "offset points",
            va="center",
            color=colour_of(group),
        )
        start += size


@style.styled
def plot_tangles(terms: pd.DataFrame, links: Mapping[tuple[str, str], float]) -> list[Axes]:
    """`terms` has `vif` and `group`, in order. `links` gives the R² that ties each pair."""
    height = 1.0 + 0.155 * len(terms)
    arcs, dots = style.panels(2, height=height, width_ratios=[1, 2])
    row, turn = {name: i for i, name in enumerate(terms.index)}, np.linspace(0, np.pi, 30)
    for (one, other), strength in links.items():
        centre, half = (row[one] + row[other]) / 2, abs(row[one] - row[other]) / 2
        width = next(line[0] for least, line in LINES.items() if strength >= least)
        colour = colour_of(terms["group"][one])
        arcs.plot(
            -(half**0.6) * np.sin(turn), centre + half * np.cos(turn), color=colour, linewidth=width
        )
    arcs.set(xlim=(min(arcs.get_xlim()[0], -3), 0), ylim=(len(terms) - 0.4, -0.6))
    arcs.axis("off")
    keys = [
        Line2D([], [], color=style.INK, linewidth=width, label=name)
        for width, name in LINES.values()
    ]
    arcs.figure.legend(handles=keys, ncols=3, loc="outside upper left")

    exact, colours = np.isinf(terms["vif"]), [colour_of(group) for group in terms["group"]]
    edge = 2 * max(10, *terms["vif"][~exact], 10)
    vifs = terms["vif"].mask(exact, edge)
    dots.hlines(range(len(terms)), 1, vifs, style.FAINT, linewidth=0.6)
    dots.scatter(
        vifs, range(len(terms)), s=np.where(exact, 0, 16), c=colours, linewidths=0, zorder=2
    )
    for at in np.flatnonzero(exact).tolist():
        dots.text(edge, at, "∞", color=colours[at], va="center", ha="left")
    dots.set(xlabel="VIF", xlim=(1, 1.3 * edge))
    style.log_axis(dots, "x")
    style.name_rows(dots, list(terms.index))
    name_groups(dots, list(terms["group"]))
    return [arcs, dots]
