"""The informal signs of collinearity, and predictors that look too good."""

from dataclasses import dataclass

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.design.build import Design
from collinear_utils.diagnostics.conditioning import correlation_p_values, response_correlations
from collinear_utils.diagnostics.thresholds import RESTATING_R2, SIGNIFICANCE
from collinear_utils.inference.dependence import Dependence
from collinear_utils.inference.least_squares import LeastSquares
from collinear_utils.linalg.decomposition import Decomposition

STILL_RESTATING = 0.85
FEWEST_DF = 5


@dataclass(frozen=True)
class Signs:
    f_without_t: bool  # the model is significant, yet no single slope is
    reversed: list[str]  # slopes whose sign opposes a significant correlation with the response


def informal_signs(design: Design, ols: LeastSquares) -> Signs:
    table, correlation = ols.slope_table(), response_correlations(ols.model.plain)
    clear = (
        correlation_p_values(
            np.clip(correlation, -1, 1), max(round(ols.model.source.effective_rows), 3)
        )
        < SIGNIFICANCE
    )
    numbers = design.terms.widths[design.terms.of_column] == 1  # a level's correlation says little
    opposed = numbers & ols.identified & clear & (table["estimate"] * correlation < 0)
    return Signs(
        ols.overall_test().p_value < SIGNIFICANCE and not (table["p_value"] < SIGNIFICANCE).any(),
        [design.columns[j] for j in np.flatnonzero(opposed)],
    )


def restating_columns(
    design: Design, problem: Decomposition, dependence: Dependence
) -> dict[str, float]:
    """Columns that all but restate the response, with their correlations, largest first.

    Economic series correlate as highly just by growing, or by measuring the same unit's size. So
    the likeness must also hold from row to row, and once the other predictors are taken out.
    """
    correlation = response_correlations(problem)
    suspects = correlation**2 >= RESTATING_R2
    if not suspects.any():
        return {}
    order = (
        np.arange(len(design.y))
        if dependence.timeline is None
        else np.argsort(dependence.timeline.cells)
    )
    z, u, steps = problem.z[0], problem.u[0], np.diff(design.y[order])
    if problem.residual_df[0] >= FEWEST_DF and not suspects.all():
        others = problem.keeping(~suspects).spectrum
        axes = others.directions[0] @ (z * ~suspects[:, None]) * others.inverse[0, :, None]
        z, u = z - z @ axes.T @ axes, u - u @ axes.T @ axes
    found = {}
    for j in np.argsort(-np.abs(correlation))[: suspects.sum()].tolist():
        own = np.diff(design.x[order, j])
        stepwise = _shared(own - own.mean(), steps - steps.mean())
        if correlation[j] ** 2 > 1 - 1e-9 or min(stepwise, _shared(z[j], u)) >= STILL_RESTATING:
            found[design.columns[j]] = correlation[j]
    return found


def _shared(one: Floats, other: Floats) -> float:
    return float((one @ other) ** 2 / max(float(one @ one * (other @ other)), 1e-300))
