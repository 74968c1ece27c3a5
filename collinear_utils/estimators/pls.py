"""Partial least squares, in Garthwaite's formulation.

Each component is a weighted sum of the simple regressions of what is left of the response on what
is left of each predictor. Weights proportional to the predictors' remaining variances give the
usual PLS1; equal weights give a different estimator. With several responses (PLS2), a component
follows the combination of them that covaries most with the predictors.
"""

from dataclasses import dataclass, fields

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.errors import check_choice
from collinear_utils.estimators.base import ComponentEstimator
from collinear_utils.linalg.decomposition import ROUNDING, Decomposition, Spectrum, reciprocal
from collinear_utils.linalg.svd import svd


@dataclass(frozen=True, kw_only=True)
class Pls(ComponentEstimator):
    label = "PLS"
    weighting: str = "variance"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("weighting", self.weighting, ("variance", "equal"))

    def scores(self, problems: Decomposition, count: int) -> Floats:
        spectrum = problems.spectrum
        return self.shared_scores(spectrum, spectrum.response[..., None], count)

    def shared_scores(self, spectrum: Spectrum, responses: Floats, count: int) -> Floats:
        """(problems, count, r) scores for (problems, r, k) responses, in the spectrum's basis."""
        singular = spectrum.singular[..., None]
        scores = np.zeros((len(singular), count, singular.shape[1]))
        residual = responses.copy()
        exhausted = ROUNDING * _length(responses)
        remaining = spectrum.directions.mT**2 @ singular**2 if self.weighting == "equal" else None
        for component in range(count):
            unfinished = _length(residual) > exhausted
            if not unfinished.any():
                break
            weights = singular * residual
            if weights.shape[2] > 1:
                weights = svd(weights)[0][..., :1]
            if remaining is not None:
                simple = spectrum.slopes(weights) * reciprocal(remaining * (remaining > ROUNDING))
                weights = spectrum.directions @ simple
            score, earlier = singular * weights, scores[:, :component]
            for _ in range(2):  # the second pass restores orthogonality lost to rounding
                score -= earlier.mT @ (earlier @ score)
                score *= reciprocal(_length(score)) * unfinished
            scores[:, component] = score[..., 0]
            residual -= score @ (score.mT @ residual)
            if remaining is not None:
                remaining -= spectrum.slopes(singular * score) ** 2
        return scores


@dataclass(frozen=True, kw_only=True)
class SharedPls(Pls):
    """PLS2. The stack holds the same problems once for each response, response-major."""

    pools = True
    responses: int

    def scores(self, problems: Decomposition, count: int) -> Floats:
        spectrum, size = problems.spectrum, len(problems) // self.responses
        first = Spectrum(*(getattr(spectrum, part.name)[:size] for part in fields(spectrum)))
        # Each copy has its own SVD, whose signs need not agree with the first's.
        to_first = np.tile(first.directions, (self.responses, 1, 1)) @ spectrum.directions.mT
        response = spectrum.response * reciprocal(problems.scale[:, -1:])
        stacked = (to_first @ response[..., None]).reshape(self.responses, size, -1)
        scores = self.shared_scores(first, stacked.transpose(1, 2, 0), count)
        return np.tile(scores, (self.responses, 1, 1)) @ to_first


def _length(matrices: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("brk,brk->b", matrices, matrices))[:, None, None])
