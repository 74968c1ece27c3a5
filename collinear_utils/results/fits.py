"""What every fitted model offers, and what tuned ones add."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.design.build import Design
from collinear_utils.diagnostics.residuals import ResidualChecks, check_residuals
from collinear_utils.display import text
from collinear_utils.display.equation import equation
from collinear_utils.display.markup import code
from collinear_utils.display.parts import Displayable, Part
from collinear_utils.display.readings.usage import usage_summary
from collinear_utils.display.table import Table
from collinear_utils.errors import check_count
from collinear_utils.estimators.base import Estimator, Grid
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.resampling.bootstrap import Resampler
from collinear_utils.resampling.splits import Validation
from collinear_utils.resampling.tuning import Curve, Training, Tuned, cross_validate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROWS_SHOWN = 40


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Displayable):
    method: str
    design: Design
    _estimator: Estimator
    _validation: Validation
    _training: Training
    _tuned: Tuned

    @property
    def _problem(self) -> Decomposition:
        return self._training.whole

    def _by_column(self, values: Any, name: str) -> pd.Series:
        return pd.Series(values, pd.Index(self.design.columns, name="term"), name=name)

    @cached_property
    def _model(self) -> tuple[Floats, float]:
        coef, intercept = self._problem.in_data_units(self._tuned.slopes)
        return coef[0], float(intercept[0])

    @property
    def coef(self) -> pd.Series:
        """Slopes in the data's own units."""
        return self._by_column(self._model[0], "coef")

    @property
    def intercept(self) -> float:
        return self._model[1]

    @property
    def standardised_coef(self) -> pd.Series:
        """Response SDs per predictor SD."""
        return self._by_column(self._tuned.slopes[0] / self._problem.scale[0, -1], "standardised")

    @property
    def settings(self) -> dict[str, float]:
        """The options that give this fit without tuning."""
        chosen = {name: values.item() for name, values in self._tuned.chosen.items()}
        return {name: int(v) if name == "components" else v for name, v in chosen.items()}

    @property
    def rows_used(self) -> int:
        return len(self.design.y)

    @property
    def rank(self) -> int:
        return int(self._problem.spectrum.rank[0])

    @property
    def selected(self) -> list[str]:
        """The terms with a slope other than zero."""
        terms = self.design.terms
        return [terms.names[term] for term in np.unique(terms.of_column[self._model[0] != 0])]

    @property
    def training_mse(self) -> float:
        return float(self._problem.mean_squared_error(self._tuned.slopes)[0])

    @property
    def training_mae(self) -> float:
        return float(self.residuals.abs().mean())

    @property
    def r_squared(self) -> float:
        """1 - SSE / SST on the rows fitted."""
        return float(1 - self.training_mse / self._problem.scale[0, -1] ** 2)

    def _predict(self, x: Floats) -> Floats:
        mean, coef = self._problem.mean[0], self._model[0]
        chunks = np.array_split(x, max(1, x.size // 200_000))
        return np.asarray(
            np.concatenate([(chunk - mean[:-1]) @ coef for chunk in chunks]) + mean[-1]
        )

    def predict(self, data: pd.DataFrame) -> pd.Series:
        """One value for each row, NaN where a predictor is missing."""
        values = self._predict(self.design.encoder.encode(data))
        return pd.Series(values, data.index, name=self.design.response)

    @property
    def fitted(self) -> pd.Series:
        index = self.design.table.index[self.design.rows]
        return pd.Series(self._predict(self.design.x), index, name="fitted")

    @property
    def residuals(self) -> pd.Series:
        return (self.design.y - self.fitted).rename("residual")

    @cached_property
    def residual_checks(self) -> ResidualChecks:
        time = self._validation.unit if self._validation.ordered else None
        order: Any = slice(None) if time is None else np.argsort(time, kind="stable")
        fitted = self._predict(self.design.x)[order]
        return check_residuals(fitted, self.design.y[order] - fitted)

    def equation(self, digits: int = 4) -> str:
        weights = dict(zip(self.design.columns, self._model[0], strict=True))
        return equation(self.design.response, self.intercept, weights, digits=digits)

    def bootstrap(self, draws: int = 1000, seed: int = 0) -> pd.DataFrame:
        """Slopes refitted on resampled rows, a row per draw, with the tuning held fixed."""
        check_count("draws", draws, 2)
        check_count("seed", seed, 0)
        resampler = Resampler(self.design, self._validation, seed)
        slopes = resampler.slopes(self._estimator, self._tuned.chosen, draws)
        return pd.DataFrame(slopes, columns=self.coef.index)

    def bootstrap_se(self, draws: int = 1000, seed: int = 0) -> pd.Series:
        """The spread of `bootstrap`. It leaves out any bias, so it gives no confidence interval."""
        return self.bootstrap(draws, seed).std().rename("bootstrap_se")

    @property
    def optimality(self) -> float | None:
        """For the lassos, the largest breach of the optimality conditions over the penalty."""
        return self._estimator.violation(self._problem, self._tuned.slopes[0], self._tuned.chosen)

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"estimate": self.coef, "standardised": self.standardised_coef})

    def plot_residuals(self, axes: "list[Axes] | None" = None) -> "list[Axes]":
        from collinear_utils.display.plots.tables import plot_residuals

        return plot_residuals(self.fitted.to_numpy(), self.residuals.to_numpy(), axes)

    def parts(self) -> Iterator[Part]:
        settings = [f"{name} {value:.4g}" for name, value in self.settings.items()]
        yield (
            f"**{self._estimator.label}** for {code(self.design.response)}"
            + (f", with {text.listing(settings)}" if settings else "")
            + f". Intercept {text.number(self.intercept, 4)}; R² on these rows "
            f"{text.fixed(self.r_squared, 3)}. {usage_summary(self.design)}"
        )
        table, caption = self.table, ""
        if len(table) > MOST_ROWS_SHOWN:
            largest = self.standardised_coef.abs().nlargest(MOST_ROWS_SHOWN).index
            table = table[table.index.isin(largest) & (table["estimate"] != 0)]
            caption = f"The {len(table)} largest standardised slopes; .table has all of them."
        yield Table(table, caption)


@dataclass(frozen=True, repr=False, eq=False)
class TunedFit(Fit):
    """A fit that lies on a path. The path and its errors exist even if the setting was given."""

    @property
    def _setting(self) -> str:
        return next(iter(self._tuned.chosen))

    @cached_property
    def _grid(self) -> Grid:
        if self._tuned.curve is not None:
            return self._tuned.grid
        free = {
            name: None for name in (self._setting, "variance") if hasattr(self._estimator, name)
        }
        options: dict[str, Any] = {"rule": "min", **free}
        return replace(self._estimator, **options).grid(self._problem)

    @cached_property
    def _curve(self) -> Curve:
        return self._tuned.curve or cross_validate(self._estimator, self._training, self._grid)

    @property
    def _index(self) -> pd.Index:
        values = self._grid[self._setting][0]
        return pd.Index(
            values.astype(int) if self._setting == "components" else values, name=self._setting
        )

    @cached_property
    def path(self) -> pd.DataFrame:
        """Standardised slopes, a row for each setting."""
        slopes = self._estimator.path(self._problem, self._grid)[0] / self._problem.scale[0, -1]
        return pd.DataFrame(slopes.T, self._index, self.coef.index)

    @cached_property
    def cv(self) -> pd.DataFrame:
        """Cross-validated error for each setting. Its minimum flatters; `compare` does not."""
        curve = self._curve
        return pd.DataFrame({"mse": curve.mean[0], "mse_se": curve.standard_error[0]}, self._index)

    def choice(self, rule: str) -> float:
        """The setting that "min" or "one_se" picks on this fit's folds."""
        return self._index[self._curve.choose(rule)[0]].item()

    @property
    def at_grid_edge(self) -> bool:
        """Whether the error still fell, by over 0.01% a step, where the penalties ran out."""
        if self._tuned.curve is None or self._setting != "penalty":
            return False
        error, last = self._curve.mean[0], self._index[-1]
        return bool(self.settings["penalty"] == last > 0 and error[-2] > 1.0001 * error[-1])

    def _readings(self) -> dict[str, pd.Series]:
        return {"Cross-validated MSE": self.cv["mse"]}

    def plot_path(self, ax: "Axes | None" = None) -> "Axes":
        from collinear_utils.display.plots.paths import plot_path

        return plot_path(self.path, self.settings[self._setting], self._readings(), ax)

    def plot_cv(self, ax: "Axes | None" = None) -> "Axes":
        from collinear_utils.display.plots.paths import plot_curve

        one_se = self.choice("one_se") if len(self._curve.sizes) > 1 else np.nan
        return plot_curve(self.cv, self.choice("min"), one_se, ax)
