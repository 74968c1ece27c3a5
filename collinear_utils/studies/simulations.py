"""The exact error of ridge, beside a simulation of it."""

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.estimators.ridge import Ridge
from collinear_utils.inference.shrinkage import exact_ridge_error
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.resampling.simulation.run import run_replicates
from collinear_utils.resampling.simulation.scenarios import FixedDesignScenario
from collinear_utils.resampling.simulation.summary import by_method
from collinear_utils.terms import Terms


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
