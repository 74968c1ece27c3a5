"""Compiles the kernels and builds the font cache, so that the first report need not wait."""

from importlib import import_module

import numpy as np
import pandas as pd

from collinear_utils.reading.datasets import load_dataset
from collinear_utils.results.diagnosis import diagnose
from collinear_utils.results.fitting import fit
from collinear_utils.results.importance import importance

if __name__ == "__main__":
    import_module("matplotlib.font_manager")
    for method in ("lasso", "fused_lasso"):
        _ = fit(load_dataset("cement"), "y", method).optimality
    _ = importance(load_dataset("hitters"), "Salary").table
    _ = fit(load_dataset("cement"), "y", "stepwise").coef
    _ = fit(load_dataset("hitters"), "League", "ridge", penalty=1).coef
    repr(diagnose(load_dataset("cement"), "y"))
    rows = np.arange(20_000)  # enough for the errors to take their path for many light clusters
    panel = pd.DataFrame({"x": np.sin(rows), "y": np.cos(rows**2), "unit": rows // 2})
    _ = fit(panel, "y", absorb="unit").table
