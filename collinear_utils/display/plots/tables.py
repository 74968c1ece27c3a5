"""Pictures of a table's predictors and of a fit's residuals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from scipy.special import ndtri

from collinear_utils.arrays import Floats
from collinear_utils.diagnostics.thresholds import HIGH_VIF, NOTABLE_VIF
from collinear_utils.display.markup import plot_labels
from collinear_utils.display.plots import style
from collinear_utils.display.text import fixed

MOST_POINTS = 2_000
MOST_BARS = 25


@style.styled
def plot_correlations(
    matrix: pd.DataFrame, boxes: Sequence[tuple[str, int]] = (), ax: Axes | None = None
) -> Axes:
    """`boxes` outline successive squares on the diagonal: each is a name and a size."""
    p = len(matrix)
    ax = style.axes_or_new(ax, float(np.clip(1.4 + 0.25 * p, 2.4, 5.0)))
    least = float(matrix.min(axis=None))
    alike = 0.8 < least < 1 and p > 14  # on the whole scale, they would be one colour
    image = ax.imshow(
        matrix, cmap="Reds" if alike else "RdBu_r", vmin=least if alike else -1, vmax=1
    )
    key = ax.inset_axes((1.04, 0.15, 0.04, 0.7))
    ax.figure.colorbar(image, key, label="Correlation", ticks=None if alike else [-1, 0, 1])
    shown = np.arange(0, p, -(-p // 30))
    labels = plot_labels(matrix.index[shown], 20)
    ax.set_xticks(shown, labels, rotation=45 if p < 20 else 90, ha="right", rotation_mode="anchor")
    ax.set_yticks(shown, labels)
    ax.tick_params(length=0, labelsize=8 if p < 20 else 7)
    ax.spines[:].set_visible(False)
    for (i, j), value in np.ndenumerate(matrix.to_numpy() if p <= 14 else np.empty((0, 0))):
        if i != j:
            colour = "white" if abs(value) > 0.6 else style.INK
            digits = fixed(value, 2).replace("0.", ".")
            ax.text(j, i, digits, ha="center", va="center", fontsize=6.5, color=colour)
    start = -0.5
    for name, size in boxes:
        ax.add_patch(
            Rectangle((start, start), size, size, fill=False, lw=1.6, ec=style.INK, clip_on=False)
        )
        if size > p / 25:
            place = (start + size / 2, 1)
            ax.annotate(
                name, place, (0, 4), ("data", "axes fraction"), "offset points", ha="center"
            )
        start += size
    return ax


@style.styled
def plot_vifs(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The largest finite `vif` values, with `low` and `high` limits."""
    table = table[np.isfinite(table["vif"])].nlargest(MOST_BARS, "vif")
    ax = style.axes_or_new(ax, 0.9 + 0.19 * len(table))
    rows = np.arange(len(table))
    ax.hlines(rows, table["low"], table["high"], linewidth=1.2)
    ax.plot(table["vif"], rows, "o")
    for threshold in (NOTABLE_VIF, HIGH_VIF):
        style.reference_line(ax, threshold, f"{threshold:g}", vertical=True)
    style.name_rows(ax, list(table.index))
    ax.set(xlabel="VIF", xlim=(0.9, 1.3 * np.nanmax([HIGH_VIF, *table["high"], *table["vif"]])))
    style.log_axis(ax, "x")
    return ax


@style.styled
def plot_residuals(
    fitted: Floats, residuals: Floats, axes: Sequence[Axes] | None = None
) -> list[Axes]:
    """Residuals against fitted values, and against normal quantiles. Large tables are binned."""
    left, right = style.panels(2, height=2.6) if axes is None else axes
    n = len(fitted)
    if n > MOST_POINTS:
        left.hist2d(
            fitted, residuals, (60, 40), cmin=1, cmap="viridis_r", norm="log", rasterized=True
        )
        left.set_title(f"All {n:,} rows, binned")
        right.set_title(f"{MOST_POINTS:,} quantiles")
    else:
        left.scatter(fitted, residuals, s=10, alpha=0.6, linewidth=0, rasterized=True)
    left.axhline(0, color=style.MUTED, linewidth=0.8)
    left.set(xlabel="Fitted value", ylabel="Residual")
    ranks = np.linspace(0, n - 1, min(n, MOST_POINTS)).astype(int)
    normal = ndtri((ranks + 0.5) / n)
    right.plot(normal, normal * residuals.std(), color=style.MUTED, linewidth=0.8)
    right.plot(normal, np.sort(residuals)[ranks], ".", markersize=3, rasterized=True)
    right.set(xlabel="Normal quantile", ylabel="Residual")
    return [left, right]
