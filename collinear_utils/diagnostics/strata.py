"""Factors that are in the model as fixed effects in all but name.

A panel's predictors differ far more between its units than within them, so the units' indicators
give each a huge VIF. That says nothing of whether the predictors are tangled with each other.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from collinear_utils.arrays import Flags, Floats
from collinear_utils.design.build import Design
from collinear_utils.design.shifts import mentions
from collinear_utils.linalg.decomposition import Decomposition, reciprocal
from collinear_utils.linalg.inflation import adjusted_vifs

FEWEST_LEVELS = 10
MANY_LEVELS = 20
LITTLE_LEFT = 0.2  # of a predictor's variance; the factors alone then give it a VIF of 5


@dataclass(frozen=True)
class Strata:
    terms: Flags  # (terms,)
    problem: Decomposition  # within them; their own columns are empty
    vifs: Floats  # (terms,) within them, and NaN for themselves

    @classmethod
    def of(cls, design: Design, problem: Decomposition) -> Self | None:
        """Large factors, if they explain a numeric predictor; middling ones must explain most."""
        terms, roles = design.terms, design.roles.labels
        if (terms.widths == 1).all():
            return None
        indicators = np.logical_and.reduceat(design.indicators, terms.starts)
        large = indicators & (terms.widths >= FEWEST_LEVELS - 1)
        named = (
            indicators
            & (terms.widths > 1)
            & [any(mentions(t, r) for r in roles) for t in terms.names]
        )
        numbers = (~indicators)[terms.of_column]
        if not (large | named).any() or not numbers.any() or problem.residual_df[0] < 1:
            return None
        for chosen in (large | named, named):
            within, left = _within(problem, chosen[terms.of_column])
            explained = left[numbers] <= LITTLE_LEFT
            plainly = (chosen == named).all() or terms.widths[chosen].max() >= MANY_LEVELS - 1
            if explained.sum() >= (1 if plainly else max(2, len(explained) / 2)):
                vifs = np.where(chosen, np.nan, adjusted_vifs(within))
                return cls(chosen, within, vifs) if np.isfinite(vifs[~chosen]).all() else None
        return None


def _within(problem: Decomposition, held: Flags) -> tuple[Decomposition, Floats]:
    """The problem with the `held` columns regressed out, and the variance left in each column."""
    z = problem.z[0]
    rest = z - np.linalg.lstsq(z[held].T, z.T)[0].T @ z[held]
    lengths = np.linalg.norm(rest, axis=1) * ~held
    lengths[lengths < 1e-7] = 0.0
    within = replace(
        problem,
        z=(rest * reciprocal(lengths)[:, None])[None],
        scale=problem.scale * np.append(lengths, 1),
        rows=problem.rows - held.sum(),
        blur=problem.noise[0] * problem.scale[0, :-1],
    )
    return within, lengths**2
