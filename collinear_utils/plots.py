"""What makes a notebook's own figures match the reports'. See docs/writing.md."""

from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt

from collinear_utils.display.markup import plot_label as label
from collinear_utils.display.plots.paths import plot_path as path
from collinear_utils.display.plots.style import (
    MUTED,
    log_axis,
    method_style,
    panels,
    reference_line,
    styled,
)
from collinear_utils.estimators.catalogue import label_of

__all__ = [
    "MUTED",
    "label",
    "log_axis",
    "method_looks",
    "panels",
    "path",
    "reference_line",
    "use_style",
]


def use_style() -> None:
    """Give every later matplotlib and seaborn figure the reports' fonts, sizes and colours."""
    settings = styled(plt.rcParams.copy)()
    plt.rcParams.update(settings)


def method_looks(methods: Iterable[str]) -> tuple[dict[str, str], dict[str, Any]]:
    """What seaborn needs to draw each method as the results' own figures do.

    Parameters
    ----------
    methods : iterable of str
        Method names, such as "ridge", or labels of your own.

    Returns
    -------
    labels : dict
        Each method's name as it is printed, for renaming the data.
    looks : dict
        `hue_order`, `palette` and `markers` for those printed names.
    """
    labels = {method: label_of(method) for method in methods}
    styles = [method_style(method, position) for position, method in enumerate(labels)]
    return labels, {
        "hue_order": list(labels.values()),
        "palette": [style["color"] for style in styles],
        "markers": [style["marker"] for style in styles],
    }
