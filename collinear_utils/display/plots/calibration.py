"""Whether predictions can be taken at face value."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from collinear_utils.arrays import Floats
from collinear_utils.display.plots import style

MOST_BINS = 10
ROWS_PER_BIN = 25
Z = 1.96


@style.styled
def plot_calibration(
    held_out: Mapping[str, tuple[Floats, Floats, Floats]],
    what: str,
    rows: int,
    ax: Axes | None = None,
) -> Axes:
    """Each method has its responses, predictions and weights, in which `rows` rows may repeat."""
    ax = style.axes_or_new(ax, 3.0)
    for label, (y, predicted, weights) in held_out.items():
        bins = np.array_split(np.argsort(predicted), np.clip(rows // ROWS_PER_BIN, 3, MOST_BINS))
        repeats = max(len(y) / rows, 1)
        points = np.array(
            [_point(y[own], predicted[own], weights[own], repeats) for own in bins if len(own)]
        )
        means, seen, low, high = points.T
        bars = np.maximum([seen - low, high - seen], 0)
        ax.errorbar(means, seen, bars, fmt="o", markersize=4, linewidth=1, label=label)
    ax.axline((0, 0), slope=1, color=style.MUTED, linewidth=0.8, zorder=0)
    ax.set(xlabel=f"Predicted {what}", ylabel=f"Observed {what}")
    ax.legend()
    return ax


def _point(y: Floats, predicted: Floats, weights: Floats, repeats: float) -> tuple[float, ...]:
    mean, seen = np.average([predicted, y], axis=1, weights=weights)
    n = weights.sum() ** 2 / (weights @ weights) / repeats
    centre, half = seen, Z * np.sqrt(np.average((y - seen) ** 2, weights=weights) / n)
    if np.isin(y, (0, 1)).all():  # Wilson's interval, which keeps its width at 0 and 1
        widening = 1 + Z**2 / n
        centre, half = (seen + Z**2 / (2 * n)) / widening, np.hypot(half, Z**2 / (2 * n)) / widening
    return mean, seen, centre - half, centre + half
