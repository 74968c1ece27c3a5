"""Slopes and errors along a tuning grid."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from collinear_utils.display.markup import one_line, plot_labels
from collinear_utils.display.plots import style
from collinear_utils.display.text import number

MOST_LABELLED = 14


@dataclass(frozen=True)
class _Trace:
    slopes: pd.DataFrame
    readings: dict[str, pd.Series]
    chosen: float


_TRACES: WeakKeyDictionary[Any, _Trace] = WeakKeyDictionary()


def _tuning_axis(ax: Axes, index: pd.Index) -> None:
    ax.set_xlabel(str(index.name).capitalize())
    if index.name == "penalty":
        ax.set_xlim(index.min() / 1.05, index.max() * 1.05)
        style.log_axis(ax, "x")
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))


def _drawable(frame: pd.DataFrame) -> pd.DataFrame:
    """A penalty of zero has no place on a logarithmic axis."""
    return (frame[frame.index > 0] if frame.index.name == "penalty" else frame).sort_index()


@style.styled
def plot_path(
    slopes: pd.DataFrame, chosen: float, readings: dict[str, pd.Series], ax: Axes | None = None
) -> Axes:
    """Slopes along a tuning grid.

    Parameters
    ----------
    slopes : DataFrame
        Standardised, a row for each setting. An index named "penalty" gets a logarithmic axis, and
        in HTML reports a slider.
    chosen : float
        The setting to mark with a dashed line.
    readings : dict of Series
        Further values by setting, for the slider to show.
    ax : Axes, optional
    """
    ax = style.axes_or_new(ax, 3.3)
    slopes = _drawable(slopes)
    penalised = slopes.index.name == "penalty"
    sizes = slopes.iloc[np.abs(slopes.index - chosen).argmin()].abs()
    named = sizes.nlargest(MOST_LABELLED if len(sizes) <= MOST_LABELLED else 6).index
    if len(rest := slopes.columns.difference(named)):
        ax.plot(slopes[rest], color=style.FAINT, linewidth=0.6, rasterized=len(rest) > 50)
    lines, named = [], slopes.columns[slopes.columns.isin(named)]
    for i, name in enumerate(named):
        colour, dashes = style.PALETTE[i % 7], "-" if i < 7 else "--"
        lines += ax.plot(slopes[name], color=colour, linestyle=dashes)
    labels = plot_labels(named, 18)
    if len(ax.figure.axes) == 1 or ax is ax.figure.axes[1]:
        ax.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1.02), fontsize=7.5)
    ax.axhline(0, color=style.MUTED, linewidth=0.5)
    ax.set_ylabel("Standardised slope")
    _tuning_axis(ax, slopes.index)
    if slopes.index.min() <= chosen <= slopes.index.max():
        style.reference_line(ax, chosen, "", vertical=True)
    if penalised and len(ax.figure.axes) == 1:
        _TRACES[ax.figure] = _Trace(slopes[named], readings, chosen)
    return ax


@style.styled
def plot_curve(curve: pd.DataFrame, best: float, one_se: float, ax: Axes | None = None) -> Axes:
    """Cross-validated `mse` with a band of one `mse_se`."""
    ax = style.axes_or_new(ax, 2.7)
    curve = _drawable(curve)
    mse, se = curve["mse"], curve["mse_se"]
    ax.fill_between(curve.index, (mse - se).clip(lower=mse / 10), mse + se, alpha=0.18, linewidth=0)
    ax.plot(mse)
    for value, label, marker in [(best, "minimum", "o"), (one_se, "one SE", "s")]:
        if not np.isnan(value):
            at = mse.index[np.abs(mse.index - value).argmin()]
            colour = style.VERMILION if marker == "o" else style.INK
            ax.plot(at, mse[at], marker, color=colour, label=label, clip_on=False)
    ax.legend(fontsize=7.5)
    ax.set_ylabel("Cross-validated MSE")
    if mse.max() > 8 * mse.min() > 0:
        style.log_axis(ax, "y")
    _tuning_axis(ax, curve.index)
    return ax


@style.styled
def plot_vif_trace(vifs: pd.DataFrame, lines: list[float], ax: Axes | None = None) -> Axes:
    """One or more measures of the largest VIF, by penalty."""
    ax = style.axes_or_new(ax, 2.7)
    vifs = _drawable(vifs)
    vifs = vifs[vifs.max(axis=1) > 0.2]
    for (name, values), dashes in zip(vifs.items(), ["-", "--", ":"], strict=False):
        ax.plot(values, linestyle=dashes, label=str(name))
    for value in lines:
        style.reference_line(ax, value, f"{value:g}")
    if vifs.shape[1] > 1:
        ax.legend()
    ax.set_ylabel("Largest VIF")
    style.log_axis(ax, "y")
    _tuning_axis(ax, vifs.index)
    return ax


def slider_data(figure: Figure) -> dict[str, Any] | None:
    """For a figure of one penalty path, what the slider shows at each grid point. Call it after
    drawing, when the layout is known. Positions are shares of the figure's size."""
    if (trace := _TRACES.get(figure)) is None:
        return None
    ax, penalties = figure.axes[0], trace.slopes.index
    to_figure = ax.transData + figure.transFigure.inverted()
    across = to_figure.transform(np.column_stack([penalties, np.zeros(len(penalties))]))[:, 0]
    readings = {"Penalty": penalties} | {k: v[penalties] for k, v in trace.readings.items()}
    return {
        "left": across.round(4).tolist(),
        "top": round(1 - ax.get_position().y1, 4),
        "height": round(ax.get_position().height, 4),
        "start": int(np.abs(penalties - trace.chosen).argmin()),
        "readings": [[name, [number(v, 4) for v in values]] for name, values in readings.items()],
        "slopes": [
            [one_line(name), [*map(number, values)]] for name, values in trace.slopes.items()
        ],
    }
