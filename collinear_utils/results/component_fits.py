"""Fits on components: PCR, PLS, and PLS with several responses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.design.build import Design
from collinear_utils.display import text
from collinear_utils.display.parts import Displayable, Part
from collinear_utils.display.table import Table
from collinear_utils.errors import InputError
from collinear_utils.estimators.base import ComponentEstimator
from collinear_utils.estimators.pls import SharedPls
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.decomposition import reciprocal
from collinear_utils.reading.frames import as_frame
from collinear_utils.resampling.training import Training
from collinear_utils.resampling.tuning import repeat_grid
from collinear_utils.results.fits import TunedFit
from collinear_utils.results.regression import Regression


@dataclass(frozen=True, repr=False, eq=False)
class ComponentFit(TunedFit):
    estimator: ComponentEstimator

    @property
    def components(self) -> int:
        return int(self.settings["components"])

    @cached_property
    def explained_variance(self) -> pd.DataFrame:
        """The cumulative shares of the standardised predictors' variance, and of the response's."""
        spectrum = self.problem.spectrum
        scores = self.estimator.scores(self.problem, self.rank)[0]
        shares = {
            "x_variance": scores**2 @ spectrum.eigenvalues[0] / spectrum.eigenvalues[0].sum(),
            "y_variance": (scores @ spectrum.response[0] / self.problem.scale[0, -1]) ** 2,
        }
        return pd.DataFrame(shares, pd.RangeIndex(1, self.rank + 1, name="components")).cumsum()

    @cached_property
    def _scores(self) -> Floats:
        """(components, r)"""
        return self.estimator.scores(self.problem, self.components)[0]

    @property
    def loadings(self) -> pd.DataFrame:
        """Each predictor's correlation with each component."""
        spectrum = self.problem.spectrum
        values = self._scores * spectrum.singular[0] @ spectrum.directions[0]
        return pd.DataFrame(
            values.T, self.coef.index, pd.RangeIndex(1, self.components + 1, name="component")
        )

    @property
    def vip(self) -> pd.Series:
        """Wold's variable importance in projection, for PLS in its usual form."""
        if self.method != "pls" or getattr(self.estimator, "weighting", "") != "variance":
            raise InputError("VIP scores belong to PLS with its usual weighting.")
        spectrum, scores = self.problem.spectrum, self._scores
        along = scores @ spectrum.response[0]
        fitted = scores * along[:, None]
        left = spectrum.response[0] - (fitted.cumsum(axis=0) - fitted)  # before each component
        squares = (left * spectrum.singular[0] @ spectrum.directions[0]) ** 2
        shares = along**2 * reciprocal(squares.sum(axis=1)) @ squares / max(along @ along, 1e-300)
        return self.by_column(np.sqrt(len(shares) * shares), "vip")

    @cached_property
    def adjusted_cv(self) -> pd.Series:
        """Cross-validated MSE, corrected for training on fewer rows (adjCV in R's pls, squared)."""
        training, grid = self.training, self.grid
        everything = np.ones((1, len(training.blocks.sizes)), np.int64)

        def on_all_rows(problems: Any) -> Any:
            paths = self.estimator.path(problems, repeat_grid(grid, len(problems)))
            counts = np.repeat(everything, len(problems), axis=0)
            return training.blocks.squared_errors(counts, problems, paths)[0] / self.rows_used

        folds = np.concatenate([on_all_rows(problems) for problems, _ in training.folds()])
        optimism = (
            np.average(folds, axis=0, weights=self.curve.sizes) - on_all_rows(self.problem)[0]
        )
        return pd.Series(self.curve.mean[0] - optimism, self.grid_index, name="adjusted_mse")


@dataclass(frozen=True, repr=False, eq=False)
class MultiResponseFit(Displayable):
    """PLS2. The responses are standardised, so that their units do not weight them."""

    coef: pd.DataFrame  # a column per response
    intercept: pd.Series
    components: int
    _design: Design

    @classmethod
    def of(cls, regressions: Sequence[Regression], **options: Any) -> Self:
        designs = [regression.design for regression in regressions]
        for design in designs:
            design.require_model()
            if not design.is_plain:
                raise InputError(
                    "PLS takes several responses only in a linear model without fixed effects."
                )
        first, estimator = designs[0], SharedPls(responses=len(designs), **options)
        y = np.array([design.y for design in designs])
        mean = np.average(y, axis=1, weights=first.weights)
        scale = np.sqrt(np.average((y - mean[:, None]) ** 2, axis=1, weights=first.weights))
        labels, splits = regressions[0].validation.draw(regressions[0].generator())
        x = np.broadcast_to(first.x, (len(y), *first.x.shape))
        blocks = Blocks.read(
            x, (y - mean[:, None]) / scale[:, None], first.terms, labels, weights=first.weights
        )
        training = Training(blocks, lambda: splits)
        tuned = training.tune(estimator)
        coef, intercept = training.whole.in_data_units(tuned.slopes)
        responses = pd.Index([design.response for design in designs], name="response")
        return cls(
            pd.DataFrame(coef.T * scale, pd.Index(first.columns, name="term"), responses),
            pd.Series(intercept * scale + mean, responses),
            int(tuned.chosen["components"][0, 0]),
            first,
        )

    def predict(self, data: pd.DataFrame) -> pd.DataFrame:
        data = as_frame(data)
        values = (
            self._design.encoder.encode(data) @ self.coef.to_numpy() + self.intercept.to_numpy()
        )
        return pd.DataFrame(values, data.index, self.coef.columns)

    def parts(self) -> Iterator[Part]:
        components = text.count(self.components, "component")
        yield f"**PLS** for {text.names(self.coef.columns)}, with {components}."
        yield Table(self.coef)
