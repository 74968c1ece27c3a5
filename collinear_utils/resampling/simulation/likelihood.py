"""Simulated yes/no responses and counts."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar, cast

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.families import BINOMIAL, Family
from collinear_utils.resampling.likelihood_training import LikelihoodTraining
from collinear_utils.resampling.simulation.scenarios import NormalScenario
from collinear_utils.resampling.splits import Splits, Validation
from collinear_utils.resampling.trainer import Trainer
from collinear_utils.resampling.training import Training
from collinear_utils.resampling.tuning import Tuned
from collinear_utils.sample import Sample

NODES, MASSES = np.polynomial.hermite_e.hermegauss(60)


@dataclass(frozen=True)
class LikelihoodScenario:
    """The linear predictor is intercept + X beta, for the predictors of a `NormalScenario`."""

    has_rows: ClassVar[bool] = False
    normal: NormalScenario
    family: Family
    intercept: float

    @property
    def cells(self) -> int:
        return 50 * self.normal.cells  # each table is fitted alone, so chunks may as well be small

    def draw(
        self, count: int, rng: np.random.Generator, *, keep_rows: bool
    ) -> tuple[list[Training], Floats]:
        return [self._training(rng) for _ in range(count)], np.tile(self.normal.beta, (count, 1))

    def _training(self, rng: np.random.Generator) -> Training:
        normal, binary = self.normal, self.family == BINOMIAL
        x = rng.standard_normal((normal.n, len(normal.beta))) @ normal.root
        mean = self.family.mean(self.intercept + x @ normal.beta)
        y = np.asarray(
            rng.binomial(1, mean) if binary else rng.poisson(np.minimum(mean, 1e15)), float
        )
        labels, splits = Validation(normal.n, normal.folds, events=y if binary else None).draw(rng)
        trainer = Trainer(Sample(x, y, normal.terms, family=self.family), labels)
        return trainer.on(partial(Splits, splits.train, splits.test), exact=False)

    def score(self, training: Training, tuned: Tuned, truth: Floats) -> tuple[Floats, ...]:
        """A new row's true and fitted linear predictors are normal, so quadrature gives its
        loss."""
        family, whole, root = self.family, training.whole, self.normal.root
        coef = tuned.slopes[0] * whole.inverse_scale[0]
        level = tuned.levels[0] - coef @ whole.mean[0, :-1]
        true, own = truth[0] @ root, coef @ root
        spread = np.linalg.norm(true)
        eta = self.intercept + spread * NODES
        expected = level + NODES * (own @ true / spread if spread else 0)  # given the true one
        fitted = family.cumulant(level + np.linalg.norm(own) * NODES)
        excess = fitted - family.cumulant(eta) - family.mean(eta) * (expected - eta)
        sample = cast(LikelihoodTraining, training).table.sample
        on_rows = family.deviance(sample.y, level + sample.x @ coef).mean()
        return coef[None], np.array([2 * excess @ MASSES / MASSES.sum()]), np.array([on_rows])
