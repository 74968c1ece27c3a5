"""Whether counts are better served by a linear model or by a Poisson one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.design.build import Design
from collinear_utils.diagnostics.thresholds import CLEAR_Z
from collinear_utils.errors import InputError
from collinear_utils.estimators.ols import Ols
from collinear_utils.families import POISSON
from collinear_utils.inference.linearised import Linearised
from collinear_utils.inference.submodels import linear_predictor
from collinear_utils.resampling.advice import LEAST_GAIN
from collinear_utils.resampling.nested import nested_errors
from collinear_utils.resampling.splits import Validation

FAR_WORSE = 0.25  # in MSE: then a few negative predictions are the lesser fault
FEWEST_ROWS = 3  # for each column; with fewer, neither unpenalised model says much


@dataclass(frozen=True)
class CountTrial:
    negative: int  # the linear model's fitted counts that are below zero
    change: float  # in held-out MSE, from the linear model to Poisson
    change_se: float = np.nan

    @classmethod
    def of(
        cls, design: Design, fitted: Floats, validation: Validation, seed: int, distinct: Ints
    ) -> Self:
        """`fitted` are the linear model's. With fixed effects, the errors are on the rows
        fitted."""
        negative = int((fitted < -1e-6 * design.y.std()).sum())
        if design.fixed:
            return cls(negative, _change_on_the_rows(design, fitted))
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
        return bool(-self.change >= np.fmax(LEAST_GAIN, CLEAR_Z * self.change_se))

    @property
    def favours_poisson(self) -> bool:
        return self.poisson_predicts_better or (self.negative > 0 and self.change <= FAR_WORSE)


def _change_on_the_rows(design: Design, fitted: Floats) -> float:
    """A level without any counts is fitted exactly."""
    rows = np.all([np.bincount(levels, design.y)[levels] > 0 for levels in design.fixed], axis=0)
    errors = np.zeros(len(rows))
    try:
        model = Linearised.of(replace(design.subset(rows), family=POISSON))
    except InputError:  # it has no finite fit
        return np.inf
    errors[rows] = design.y[rows] - POISSON.mean(linear_predictor(model))
    return float(
        design.row_weights @ errors**2 / (design.row_weights @ (design.y - fitted) ** 2) - 1
    )
