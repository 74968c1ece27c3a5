"""Grids of simulations, and how to read them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from collinear_utils.arrays import Floats
from collinear_utils.diagnostics.thresholds import CLEAR_Z
from collinear_utils.display.plots.methods import plot_ratios
from collinear_utils.display.plots.style import log_axis, panels, styled
from collinear_utils.display.text import listing, method_name, percent
from collinear_utils.estimators.ridge import Ridge
from collinear_utils.inference.shrinkage import exact_ridge_error
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.resampling.simulation.run import run_replicates
from collinear_utils.resampling.simulation.scenarios import FixedDesignScenario
from collinear_utils.resampling.simulation.summary import by_method
from collinear_utils.results.simulation import simulate
from collinear_utils.terms import Terms

MATERIAL = 0.02  # a smaller change in MSE is called a tie, however precisely it is measured


def run_grid(
    cells: Mapping[tuple[Any, Any], Mapping[str, Any]], names: Sequence[str], **shared: Any
) -> pd.DataFrame:
    """`simulate` for each cell's arguments: summaries indexed by the two `names`, then method."""
    summaries = {key: simulate(**arguments, **shared).summary for key, arguments in cells.items()}
    return pd.concat(summaries, names=list(names))


def outcomes(grid: pd.DataFrame) -> pd.Series:
    """Each method's slope error against that of OLS: "better", "worse" or "tie"."""
    change, se = grid["coef_mse_ratio"] - 1, grid["coef_mse_ratio_se"]
    clear = change.abs() > np.maximum(CLEAR_Z * se, MATERIAL)
    words = np.where(clear, np.where(change < 0, "better", "worse"), "tie")
    return pd.Series(words, grid.index).drop("ols", level="method")


def where(outcome: pd.Series, wanted: str) -> str:
    """The settings with that outcome, neighbours joined into ranges; empty if there is none."""
    runs = (outcome != outcome.shift()).cumsum()[outcome == wanted]
    spans = [run.index for _, run in runs.groupby(runs)]
    return listing(
        (f"{s[0]:g}" if len(s) == 1 else f"{s[0]:g} to {s[-1]:g}" for s in spans), empty=""
    )


def reading(grid: pd.DataFrame, setting: str, *, prediction: bool = True) -> str:
    """Where each method's slopes are better and worse than those of OLS, along one setting."""
    clauses = []
    for method, outcome in outcomes(grid).unstack(setting, sort=False).iterrows():
        found = {word: where(outcome, word) for word in ("better", "worse")}
        parts = [
            f"{word} at {setting} {'= ' * (setting == 'n')}{at}" for word, at in found.items() if at
        ]
        clauses.append(
            f"{method_name(str(method))} is {', and '.join(parts) or 'level throughout'}"
        )
    sentence = f"Against OLS on slope error, {'; '.join(clauses)}."
    if not prediction:
        return sentence
    change = ratios(grid, "prediction_mse")[0].to_numpy() - 1
    low, high = (percent(value, 1, signed=True) for value in (change.min(), change.max()))
    return f"{sentence} Prediction MSE changes by {low} to {high}."


def ratios(grid: pd.DataFrame, measure: str = "coef_mse") -> tuple[pd.DataFrame, pd.DataFrame]:
    """Ratios to OLS and their errors, with a column for each other method."""
    others = grid.drop("ols", level="method")
    value, se = (
        others[f"{measure}_ratio{end}"].unstack("method", sort=False) for end in ("", "_se")
    )
    return value, se


@styled
def plot_grid(grid: pd.DataFrame, measure: str, xlabel: str, *, log: bool = False) -> list[Axes]:
    """A panel for each value of the grid's first name, along its second."""
    value, se = ratios(grid, measure)
    titles = value.index.unique(0)
    axes = panels(len(titles), height=2.4, sharey=True)
    what = "Slope MSE / OLS" if measure == "coef_mse" else "Prediction MSE / OLS"
    for i, (ax, title) in enumerate(zip(axes, titles, strict=True)):
        plot_ratios(value.loc[title], se.loc[title], xlabel, "" if i % 2 else what, ax)
        ax.set_title(str(title))
        if log:
            log_axis(ax, "x")
            ax.set_xticks(value.loc[title].index)
    return axes


def ridge_error_check(
    x: pd.DataFrame, beta: Floats, sigma: float, reps: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Ridge's slope error on these fixed rows by penalty: exact curves, and simulated points."""
    values = x.to_numpy(float)
    blocks = Blocks.read(values[None], (values @ beta)[None], Terms.single(list(x.columns)))
    problem, penalties = blocks.decompose(), np.geomspace(1e-4, 10, 101)
    truth = beta * problem.scale[0, :-1]
    bias, variance = exact_ridge_error(problem, truth, sigma, penalties)
    exact = pd.DataFrame(
        {"Squared bias": bias, "Variance": variance, "MSE": bias + variance}, penalties
    )
    points = penalties[10::20]
    scenario = FixedDesignScenario(blocks, truth[None], sigma)
    run = run_replicates(scenario, [Ridge(penalty=k) for k in points], reps, seed)
    summary = by_method(run, sigma, [str(k) for k in points], 0).set_axis(points)
    simulated = pd.DataFrame({"mse": summary["coef_mse"], "mse_se": summary["coef_mse_se"]})
    return exact, simulated.assign(
        z=(simulated["mse"] - exact["MSE"][points]) / simulated["mse_se"]
    )
