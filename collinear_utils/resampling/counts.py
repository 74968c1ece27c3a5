"""Whether counts are better served by a linear model or by a Poisson one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.design.build import Design
from collinear_utils.diagnostics.thresholds import CLEAR_Z
from collinear_utils.estimators.ols import Ols
from collinear_utils.families import POISSON
from collinear_utils.resampling.advice import LEAST_GAIN
from collinear_utils.resampling.nested import nested_errors
from collinear_utils.resampling.splits import Validation

FEWEST_ROWS = 3  # for each column; with fewer, neither unpenalised model says much


@dataclass(frozen=True)
class CountTrial:
    negative: int  # the linear model's fitted counts that are below zero
    change: float = np.nan  # in held-out MSE, from the linear model to Poisson
    change_se: float = np.nan

    @classmethod
    def of(
        cls, design: Design, fitted: Floats, validation: Validation, seed: int, distinct: Ints
    ) -> Self:
        negative = int((fitted < -1e-6 * design.y.std()).sum())
        if design.fixed:
            return cls(negative)
        linear, poisson = (
            nested_errors(each, [Ols()], validation, 1, np.random.default_rng(seed), distinct)
            for each in (design, replace(design, family=POISSON))
        )
        splits = [
            (y, np.column_stack([own[:, 0], POISSON.mean(np.minimum(eta[:, 0], 50)), own[:, 1]]), w)
            for (y, own, w), (_, eta, _) in zip(linear.splits, poisson.splits, strict=True)
        ]
        both = replace(linear, splits=splits)
        gap, scale = both.loss[1] - both.loss[0], both.reference(0)
        return cls(negative, float(gap / scale), float(both.difference_se(0)[1] / scale))

    @property
    def poisson_predicts_better(self) -> bool:
        return bool(-self.change >= max(LEAST_GAIN, CLEAR_Z * self.change_se))

    @property
    def favours_poisson(self) -> bool:
        return self.negative > 0 or self.poisson_predicts_better
