"""What every fitted model offers, and what tuned ones add."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.design.build import Design
from collinear_utils.design.encoding import as_labels
from collinear_utils.design.rule import Rule
from collinear_utils.diagnostics.digits import digits_needed
from collinear_utils.diagnostics.residuals import ResidualChecks, check_residuals
from collinear_utils.display import text
from collinear_utils.display.equation import equation
from collinear_utils.display.markup import code
from collinear_utils.display.parts import Displayable, Part
from collinear_utils.display.readings.usage import usage_summary
from collinear_utils.display.readings.words import Words, linear_predictor, ratios
from collinear_utils.display.table import Table
from collinear_utils.errors import check_count
from collinear_utils.estimators.base import Estimator, Grid
from collinear_utils.inference.linearised import Linearised
from collinear_utils.inference.submodels import linear_predictor as eta_of
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.resampling.bootstrap import Resampler
from collinear_utils.resampling.trainer import training_of
from collinear_utils.resampling.training import Training
from collinear_utils.resampling.tuning import Curve, Tuned
from collinear_utils.results.diagnosis import Diagnosis
from collinear_utils.results.evidence import Selection
from collinear_utils.results.regression import Regression

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from collinear_utils.results.review import Review
    from collinear_utils.results.saved.model import Model

MOST_ROWS_SHOWN = 40


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Displayable):
    method: str
    regression: Regression
    estimator: Estimator

    @cached_property
    def training(self) -> Training:
        regression = self.regression
        return training_of(
            regression.trained, self.estimator, regression.validation, regression.generator()
        )

    @cached_property
    def tuned(self) -> Tuned:
        return self.training.tune(self.estimator)

    @property
    def family(self) -> str:
        return self.design.family.name

    @property
    def words(self) -> Words:
        return Words.about(self.design)

    @property
    def design(self) -> Design:
        return self.regression.design

    @property
    def label(self) -> str:
        return self.words.label_of(self.method)

    @property
    def problem(self) -> Decomposition:
        return self.training.whole

    def by_column(self, values: Any, name: str) -> pd.Series:
        return pd.Series(values, pd.Index(self.design.columns, name="term"), name=name)

    @property
    def slopes(self) -> Floats:
        """(p,) in the linear predictor's units per predictor SD."""
        return self.tuned.slopes[0]

    @property
    def level(self) -> float:
        """The linear predictor at the predictors' means."""
        return float(self.tuned.levels[0])

    @property
    def coef(self) -> pd.Series:
        """Slopes in the data's own units."""
        return self.by_column(self.slopes * self.problem.inverse_scale[0], "coef")

    @property
    def intercept(self) -> float:
        return float(self.level - self.coef.to_numpy() @ self.problem.mean[0, :-1])

    @property
    def standardised_coef(self) -> pd.Series:
        """Per predictor SD: response SDs, log odds or log rates."""
        return self.by_column(self.slopes / self.unit, "standardised")

    @property
    def unit(self) -> float:
        """Of standardised slopes: the response's SD, or 1 on a link's scale."""
        return float(self.problem.scale[0, -1]) if self.design.is_linear else 1.0

    @cached_property
    def fixed_effects(self) -> dict[str, pd.Series]:
        """What each level of an absorbed factor adds to the linear predictor."""
        design, along, effects = self.design, np.append(-self.coef, 1), {}
        for name, levels, own in zip(design.roles.absorb, design.fixed, self._effects, strict=True):
            labels = as_labels(design.cells(name).iloc[np.unique(levels, return_index=True)[1]])
            effects[name] = pd.Series(
                own @ along, pd.Index(np.asarray(labels), name=name), name="effect"
            )
        return effects

    @property
    def _effects(self) -> list[Floats]:
        return self.regression.model.effects if self.design.fixed else []

    @property
    def settings(self) -> dict[str, float]:
        """The options that give this fit without tuning."""
        chosen = {name: values.item() for name, values in self.tuned.chosen.items()}
        return {name: int(v) if name == "components" else v for name, v in chosen.items()}

    @property
    def rows_used(self) -> int:
        return len(self.design.y)

    @property
    def rank(self) -> int:
        return int(self.problem.spectrum.rank[0])

    @property
    def selected(self) -> list[str]:
        """The terms with a slope other than zero."""
        terms = self.design.terms
        return [terms.names[term] for term in np.unique(terms.of_column[self.slopes != 0])]

    @property
    def training_mse(self) -> float:
        if not self.design.is_linear:
            return float(np.average(self.residuals**2, weights=self.design.weights))
        return float(self.problem.mean_squared_error(self.tuned.slopes)[0])

    @property
    def training_mae(self) -> float:
        return float(np.average(self.residuals.abs(), weights=self.design.weights))

    @property
    def r_squared(self) -> float:
        """1 - SSE / SST on the rows fitted, within any fixed effects. For a logistic or Poisson
        model, the share of the deviance that it explains."""
        design, family = self.design, self.design.family
        if design.is_linear:
            return float(1 - self.training_mse / self.problem.scale[0, -1] ** 2)
        weights, offsets = design.row_weights, design.row_offsets
        null = family.level(design.y, offsets, weights) + offsets
        if design.fixed:
            null = eta_of(Linearised.of(design, np.zeros(len(design.columns), bool)))
        left, whole = (weights @ family.deviance(design.y, eta) for eta in (self._eta, null))
        return float(1 - left / whole)

    @property
    def adjusted_r_squared(self) -> float:
        free = int(self.problem.rows[0]) - 1
        return 1 - (1 - self.r_squared) * free / (free - self.rank) if free > self.rank else np.nan

    @cached_property
    def rule(self) -> Rule:
        """All that it takes to predict."""
        design = self.design
        return Rule(
            design.response,
            design.family,
            design.encoder,
            self.problem.mean[0, :-1],
            self.coef.to_numpy(),
            self.level,
            design.roles.exposure,
            self.fixed_effects,
        )

    def predict(self, data: pd.DataFrame) -> pd.Series:
        """One value for each row, NaN where a predictor is missing. For a logistic model it is the
        event's probability, and for a Poisson one the mean count."""
        return self.rule.predict(data)

    @cached_property
    def portable(self) -> "Model":
        """The model without its rows, as `load_model` gives it. Making it cross-validates."""
        from collinear_utils.results.saved.calibration import calibrated

        return calibrated(self)

    def predict_interval(self, data: pd.DataFrame) -> pd.DataFrame:
        """For each row, its `prediction`, a 95% interval for its response from `low` to `high`, and
        why it is `unusual`, if it is. A yes/no response has no interval."""
        return self.portable.predict_interval(data)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON, for `load_model`. Only an earlier model is ever replaced."""
        self.portable.save(path)

    @cached_property
    def _eta(self) -> Floats:
        design = self.design
        eta = self.rule.from_slopes(design.x) + design.row_offsets
        for levels, effects in zip(design.fixed, self._effects, strict=True):
            eta += (effects @ np.append(-self.coef, 1))[levels]
        return eta

    @property
    def fitted(self) -> pd.Series:
        index = self.design.table.index[self.design.rows]
        return pd.Series(self.design.family.mean(self._eta), index, name="fitted")

    @property
    def residuals(self) -> pd.Series:
        return (self.design.y - self.fitted).rename("residual")

    @cached_property
    def residual_checks(self) -> ResidualChecks:
        timeline = self.regression.dependence.timeline
        order: Any = slice(None) if timeline is None else np.argsort(timeline.cells, kind="stable")
        return check_residuals(self.fitted.to_numpy()[order], self.residuals.to_numpy()[order])

    def equation_terms(self) -> tuple[pd.Series, Floats]:
        """The weights, and the least and greatest value that each multiplies."""
        return self.coef, self.design.extremes

    def equation(self, digits: int | None = None, *, labels: bool = False) -> str:
        """As text. By default it has the digits to match `predict` on the rows fitted, to a
        thousandth of their residuals. With `labels`, levels are named as a report names them."""
        weights, extremes = self.equation_terms()
        if digits is None:
            error = np.sqrt(self.training_mse) if self.design.is_linear else 1.0
            tolerance = 1e-3 * max(error, 1e-3 * self.unit)
            digits = digits_needed(self.intercept, weights.to_numpy(), extremes, tolerance, 4)
        weights = weights.rename(self.design.symbol) if labels else weights
        line = equation(
            linear_predictor(self.design), self.intercept, weights.to_dict(), digits=digits
        )
        return " + ".join([line, *(f"effect of {name}" for name in self.design.roles.absorb)])

    @property
    def _resampled(self) -> Design:
        return self.regression.working if self.design.fixed else self.design

    def bootstrap(self, draws: int = 1000, seed: int = 0) -> pd.DataFrame:
        """Slopes refitted on resampled rows, a row per draw, with the tuning held fixed. A
        slope is NaN in a draw that cannot tell it, as when a rare level is absent."""
        check_count("draws", draws, 2)
        check_count("seed", seed, 0)
        resampler = Resampler(self._resampled, self.regression.validation, seed)
        slopes = resampler.slopes(self.estimator, self.tuned.chosen, draws)
        return pd.DataFrame(slopes, columns=self.coef.index)

    def bootstrap_se(self, draws: int = 1000, seed: int = 0) -> pd.Series:
        """The spread of `bootstrap`. It leaves out any bias, so it gives no confidence interval."""
        return self.bootstrap(draws, seed).std().rename("bootstrap_se")

    @property
    def optimality(self) -> float | None:
        """For the lassos, the largest breach of the optimality conditions over the penalty."""
        return self.training.violation(self.estimator, self.tuned) if self.tuned.chosen else None

    @property
    def table(self) -> pd.DataFrame:
        table = pd.DataFrame({"estimate": self.coef, "standardised": self.standardised_coef})
        return table if self.design.is_linear else table.assign(ratio=ratios(self.coef))

    def plot_residuals(self, axes: "list[Axes] | None" = None) -> "list[Axes]":
        from collinear_utils.display.plots.tables import plot_residuals

        return plot_residuals(self.fitted.to_numpy(), self.residuals.to_numpy(), axes)

    def selection(self, diagnosis: Diagnosis) -> Selection:
        """How often each term, and each tangled group, is kept in bootstrap samples."""
        return Selection(self, diagnosis)

    def review(self) -> "Review":
        """Its equation, residual checks and refitting code. `Comparison.review` adds its error."""
        from collinear_utils.results.review import Review

        return Review(self)

    def caption(self) -> str:
        return ""

    def parts(self) -> Iterator[Part]:
        settings = [f"{name} {value:.4g}" for name, value in self.settings.items()]
        design = self.design
        target = code(linear_predictor(design))
        measure = (
            "R²" if design.is_plain else "within R²" if design.is_linear else "deviance explained"
        )
        yield (
            f"**{self.label}** for {target}"
            + (f", with {text.listing(settings)}" if settings else "")
            + f". Intercept {text.number(self.intercept, 4)}; {measure} on these rows "
            f"{text.fixed(self.r_squared, 3)}. {usage_summary(self.design)}"
        )
        table, caption = self.table, self.caption()
        if len(table) > MOST_ROWS_SHOWN:
            largest = self.standardised_coef.abs().nlargest(MOST_ROWS_SHOWN).index
            table = table[table.index.isin(largest) & (table["estimate"] != 0)]
            caption += f" The {len(table)} largest standardised slopes; .table has all of them."
        yield Table(table, caption.strip())


@dataclass(frozen=True, repr=False, eq=False)
class TunedFit(Fit):
    """A fit that lies on a path. The path and its errors exist even if the setting was given."""

    @property
    def _setting(self) -> str:
        return next(iter(self.tuned.chosen))

    @cached_property
    def grid(self) -> Grid:
        if self.tuned.curve is not None:
            return self.tuned.grid
        free = {name: None for name in (self._setting, "variance") if hasattr(self.estimator, name)}
        options: dict[str, Any] = {"rule": "min", **free}
        return self.training.grid(replace(self.estimator, **options))

    @cached_property
    def curve(self) -> Curve:
        return self.tuned.curve or self.training.curve(self.estimator, self.grid)

    @property
    def grid_index(self) -> pd.Index:
        values = self.grid[self._setting][0]
        return pd.Index(
            values.astype(int) if self._setting == "components" else values, name=self._setting
        )

    @cached_property
    def path(self) -> pd.DataFrame:
        """Standardised slopes, a row for each setting."""
        slopes = self.training.path(self.estimator, self.grid)[0] / self.unit
        return pd.DataFrame(slopes.T, self.grid_index, self.coef.index)

    @cached_property
    def cv(self) -> pd.DataFrame:
        """Cross-validated error for each setting. Its minimum flatters; `compare` does not."""
        curve, name = self.curve, "mse" if self.design.is_linear else "deviance"
        return pd.DataFrame(
            {name: curve.mean[0], f"{name}_se": curve.standard_error[0]}, self.grid_index
        )

    def choice(self, rule: str) -> float:
        """The setting that "min" or "one_se" picks on this fit's folds."""
        return self.grid_index[self.curve.choose(rule)[0]].item()

    @property
    def at_grid_edge(self) -> bool:
        """Whether the error still fell, by over 0.01% a step, where the penalties ran out."""
        if self.tuned.curve is None or self._setting != "penalty":
            return False
        error, last = self.curve.mean[0], self.grid_index[-1]
        return bool(self.settings["penalty"] == last > 0 and error[-2] > 1.0001 * error[-1])

    @property
    def _cv_label(self) -> str:
        return f"Cross-validated {'MSE' if self.design.is_linear else 'deviance'}"

    def readings(self) -> dict[str, pd.Series]:
        return {self._cv_label: self.cv.iloc[:, 0]}

    def plot_path(self, ax: "Axes | None" = None) -> "Axes":
        from collinear_utils.display.plots.paths import plot_path

        chosen, shown = self.settings[self._setting], self
        if chosen not in self.grid_index:  # so that the slider can rest on it
            stops: dict[str, Any] = {"rule": "min", "penalty": sorted({*self.grid_index, chosen})}
            shown = replace(self, estimator=replace(self.estimator, **stops))
        return plot_path(shown.path, chosen, shown.readings(), ax)

    def plot_cv(self, ax: "Axes | None" = None) -> "Axes":
        from collinear_utils.display.plots.paths import plot_curve

        one_se = self.choice("one_se") if len(self.curve.sizes) > 1 else np.nan
        ax = plot_curve(self.cv.set_axis(["mse", "mse_se"], axis=1), self.choice("min"), one_se, ax)
        ax.set_ylabel(self._cv_label)
        return ax
