"""The informal signs of collinearity, and predictors that look too good."""

from dataclasses import dataclass

import numpy as np

from collinear_utils.design.build import Design
from collinear_utils.diagnostics.conditioning import correlation_p_values, response_correlations
from collinear_utils.diagnostics.thresholds import RESTATING_R2, SIGNIFICANCE
from collinear_utils.inference.least_squares import LeastSquares
from collinear_utils.linalg.decomposition import Decomposition


@dataclass(frozen=True)
class Signs:
    f_without_t: bool  # the model is significant, yet no single slope is
    reversed: list[str]  # slopes whose sign opposes a significant correlation with the response


def informal_signs(design: Design, ols: LeastSquares) -> Signs:
    table, correlation = ols.slope_table(), response_correlations(ols.problem)
    clear = (
        correlation_p_values(np.clip(correlation, -1, 1), max(round(design.effective_rows), 3))
        < SIGNIFICANCE
    )
    numbers = design.terms.widths[design.terms.of_column] == 1  # a level's correlation says little
    opposed = numbers & ols.identified & clear & (table["estimate"] * correlation < 0)
    return Signs(
        ols.overall_test().p_value < SIGNIFICANCE and not (table["p_value"] < SIGNIFICANCE).any(),
        [design.columns[j] for j in np.flatnonzero(opposed)],
    )


def restating_columns(design: Design, problem: Decomposition) -> dict[str, float]:
    """Columns that all but restate the response, with their correlations, largest first."""
    correlation = response_correlations(problem)
    order = np.argsort(-np.abs(correlation))
    return {design.columns[j]: correlation[j] for j in order if correlation[j] ** 2 >= RESTATING_R2}
