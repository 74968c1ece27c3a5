"""Fits on components: PCR, PLS, and PLS with several responses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from collinear_utils.design.build import Design
from collinear_utils.display import text
from collinear_utils.display.parts import Displayable, Part
from collinear_utils.display.table import Table
from collinear_utils.estimators.base import ComponentEstimator
from collinear_utils.estimators.pls import SharedPls
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.resampling.splits import Validation
from collinear_utils.resampling.tuning import Curve, Training, cross_validate, repeat_grid
from collinear_utils.results.fits import TunedFit


@dataclass(frozen=True, repr=False, eq=False)
class ComponentFit(TunedFit):
    _estimator: ComponentEstimator

    @property
    def components(self) -> int:
        return int(self.settings["components"])

    @cached_property
    def explained_variance(self) -> pd.DataFrame:
        """The cumulative shares of the standardised predictors' variance, and of the response's."""
        spectrum = self._problem.spectrum
        scores = self._estimator.scores(self._problem, self.rank)[0]
        shares = {
            "x_variance": scores**2 @ spectrum.eigenvalues[0] / spectrum.eigenvalues[0].sum(),
            "y_variance": (scores @ spectrum.response[0] / self._problem.scale[0, -1]) ** 2,
        }
        return pd.DataFrame(shares, pd.RangeIndex(1, self.rank + 1, name="components")).cumsum()

    @cached_property
    def adjusted_cv(self) -> pd.Series:
        """Cross-validated MSE, corrected for training on fewer rows (adjCV in R's pls, squared)."""
        training, grid = self._training, self._grid
        everything = np.ones((1, len(training.blocks.sizes)), np.int64)

        def on_all_rows(problems: Any) -> Any:
            paths = self._estimator.path(problems, repeat_grid(grid, len(problems)))
            counts = np.repeat(everything, len(problems), axis=0)
            return training.blocks.squared_errors(counts, problems, paths)[0] / self.rows_used

        folds = np.concatenate([on_all_rows(problems) for problems, _ in training.folds()])
        optimism = (
            np.average(folds, axis=0, weights=self._curve.sizes) - on_all_rows(self._problem)[0]
        )
        return pd.Series(self._curve.mean[0] - optimism, self._index, name="adjusted_mse")


@dataclass(frozen=True, repr=False, eq=False)
class MultiResponseFit(Displayable):
    """PLS2. The responses are standardised, so that their units do not weight them."""

    coef: pd.DataFrame  # a column per response
    intercept: pd.Series
    components: int
    _design: Design

    @classmethod
    def of(
        cls,
        designs: Sequence[Design],
        validation: Validation,
        rng: np.random.Generator,
        **options: Any,
    ) -> Self:
        first, estimator = designs[0], SharedPls(responses=len(designs), **options)
        y = np.array([design.y for design in designs])
        mean, scale = y.mean(axis=1), y.std(axis=1)
        labels, splits = validation.draw(rng)
        x = np.broadcast_to(first.x, (len(y), *first.x.shape))
        blocks = Blocks.read(x, (y - mean[:, None]) / scale[:, None], first.terms, labels)
        training = Training(blocks, lambda: splits)
        counts = estimator.grid(training.whole)["components"]
        if counts.shape[1] > 1:
            curve = cross_validate(estimator, training, {"components": counts})
            counts = counts[
                :, Curve(curve.sums.sum(axis=0)[None], curve.sizes).choose(estimator.rule)
            ]
        slopes = estimator.path(training.whole, {"components": counts})[..., 0]
        coef, intercept = training.whole.in_data_units(slopes)
        responses = pd.Index([design.response for design in designs], name="response")
        return cls(
            pd.DataFrame(coef.T * scale, pd.Index(first.columns, name="term"), responses),
            pd.Series(intercept * scale + mean, responses),
            int(counts[0, 0]),
            first,
        )

    def predict(self, data: pd.DataFrame) -> pd.DataFrame:
        values = (
            self._design.encoder.encode(data) @ self.coef.to_numpy() + self.intercept.to_numpy()
        )
        return pd.DataFrame(values, data.index, self.coef.columns)

    def parts(self) -> Iterator[Part]:
        components = text.count(self.components, "component")
        yield f"**PLS** for {text.names(self.coef.columns)}, with {components}."
        yield Table(self.coef)
