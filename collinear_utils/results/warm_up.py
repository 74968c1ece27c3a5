"""Compiles the kernels and builds the font cache, so that the first report need not wait."""

from importlib import import_module

from collinear_utils.reading.datasets import load_dataset
from collinear_utils.results.fitting import fit

if __name__ == "__main__":
    import_module("matplotlib.font_manager")
    for method in ("lasso", "fused_lasso"):
        _ = fit(load_dataset("cement"), "y", method).optimality
