"""`analyse`: everything that the report on a user's own table computes."""

from collections.abc import Hashable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.design.build import Design
from collinear_utils.design.columns import find_columns
from collinear_utils.design.spec import AnalysisSpec
from collinear_utils.diagnostics.trust import GroupEffect, group_effects, sign_stability, verdict
from collinear_utils.display.parts import Displayable, Part
from collinear_utils.display.results_json import strict_json
from collinear_utils.errors import check_count
from collinear_utils.estimators.catalogue import make_estimator, make_estimators
from collinear_utils.estimators.ols import Ols
from collinear_utils.inference.least_squares import LeastSquares
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.options import completed, with_options
from collinear_utils.resampling.bootstrap import Resampler
from collinear_utils.resampling.simulation.own_design import recovery_table
from collinear_utils.resampling.splits import Validation
from collinear_utils.results.comparison import Comparison, compare_design
from collinear_utils.results.diagnosis import Diagnosis
from collinear_utils.results.fitting import fit_design
from collinear_utils.results.request import decompose, generator, prepare
from collinear_utils.results.sections import Sections

REMEDIES = ("ridge", "lasso", "elastic_net", "adaptive_lasso", "pcr", "pls", "stepwise", "drop_vif")


@dataclass(frozen=True)
class Effort:
    """How many refits to afford. It follows the table's shape, never the clock, so runs repeat."""

    repeats: int
    draws: int
    replicates: int  # 0 where even a few would take minutes

    @classmethod
    def for_shape(cls, rows: int, columns: int) -> "Effort":
        work = columns * min(rows, columns) ** 2  # of one decomposition
        return cls(
            repeats=int(np.clip(min(5_000 // rows, 3e6 // work), 1, 5)),
            draws=int(np.clip(2e9 // work // 100 * 100, 100, 500)),
            replicates=0 if work > 1e8 else int(np.clip(2e5 // work**0.8 // 10 * 10, 10, 100)),
        )


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Displayable):
    design: Design
    methods: dict[str, dict[str, Any]]
    arguments: dict[str, Any]  # with which `fit` sees the same design
    seed: int
    validation: Validation

    @property
    def effort(self) -> Effort:
        return Effort.for_shape(*self.design.x.shape)

    @cached_property
    def diagnosis(self) -> Diagnosis:
        return Diagnosis(self.design, decompose(self.design))

    @cached_property
    def response_is_continuous(self) -> bool:
        y = self.design.y
        return not self.design.response_is_labels and bool(((y > y.min()) & (y < y.max())).any())

    @cached_property
    def _resampler(self) -> Resampler:
        return Resampler(self.design, self.validation, self.seed)

    @cached_property
    def _ols_draws(self) -> Floats:
        return self._resampler.slopes(Ols(), {}, self.effort.draws)

    @cached_property
    def _ols(self) -> LeastSquares:
        ols = self.diagnosis._ols
        if self.validation.unit is None or ols.df < 1:
            return ols
        return ols.with_draws(self._ols_draws, self._resampler.units)

    @cached_property
    def _group_of(self) -> pd.Series:
        names = {member: group.name for group in self.diagnosis.groups for member in group.members}
        return pd.Series(
            [names.get(term, "") for term in self.design.terms.names], self.diagnosis.vif.index
        )

    @cached_property
    def trust(self) -> pd.DataFrame:
        """Each OLS slope with its interval, its sign's stability, its group and a verdict."""
        ols, owner = self._ols, self.design.terms.of_column
        table = pd.DataFrame(ols.slope_table(), pd.Index(self.design.columns, name="term"))
        table["vif"] = self.diagnosis.adjusted_vif.to_numpy()[owner]
        known = table["se"].notna()
        table["sign_stability"] = (
            sign_stability(ols.slopes, self._ols_draws) if known.any() else np.nan
        )
        table["sign_stability"] = table["sign_stability"].where(known)
        table["group"] = self._group_of.to_numpy()[owner]
        rows = table[["low", "high", "sign_stability", "vif", "group"]].itertuples(index=False)
        table["verdict"] = [verdict(*row) for row in rows]
        return table

    @cached_property
    def group_effects(self) -> list[GroupEffect]:
        return group_effects(self.design, self._ols, self.diagnosis.groups)

    @cached_property
    def comparison(self) -> Comparison:
        return compare_design(
            self.design, self.validation, self.methods, self.effort.repeats, self.seed
        )

    def _fit(self, method: str) -> Any:
        estimator = make_estimator(method, **self.methods.get(method, {}))
        return fit_design(self.design, self.validation, method, estimator, self.seed)

    @cached_property
    def model(self) -> Any:
        """The method recommended for prediction, fitted to all the rows."""
        return self._fit(self.comparison.recommended)

    @cached_property
    def _kept_by_lasso(self) -> pd.DataFrame:
        lasso = self._fit("lasso")
        draws = self._resampler.slopes(lasso._estimator, lasso._tuned.chosen, self.effort.draws)
        kept = np.logical_or.reduceat(draws != 0, self.design.terms.starts, axis=1)
        return pd.DataFrame(kept, columns=self._group_of.index)

    @property
    def selection(self) -> pd.DataFrame:
        """How often the lasso keeps each term in bootstrap samples."""
        return pd.DataFrame({"selection_rate": self._kept_by_lasso.mean(), "group": self._group_of})

    @property
    def group_selection(self) -> pd.Series:
        """How often it keeps at least one member of each group."""
        kept = self._kept_by_lasso
        return pd.Series(
            {g.name: kept[g.members].any(axis=1).mean() for g in self.diagnosis.groups}, dtype=float
        )

    @cached_property
    def recovery(self) -> pd.DataFrame | None:
        """A simulation on these predictors, by truth and method. None if there is no collinearity
        to study, no noise, or too much work."""
        ols, design = self.diagnosis._ols, self.design
        if not (self.diagnosis.is_collinear and self.effort.replicates) or ols.sigma == 0:
            return None
        sigma = ols.sigma if ols.df >= 5 else self.comparison.table["rmse"].min()
        labels = Validation(len(design.y)).deal(10, generator(self.seed))
        blocks = Blocks.read(design.x[None], design.y[None], design.terms, labels)
        estimators = make_estimators(self.methods)
        return recovery_table(blocks, sigma, estimators, self.effort.replicates, self.seed)

    def sections(self, loader: str = "") -> Sections:
        """The report's parts, for `show`. `loader` is the code that read the table."""
        return Sections(self, loader)

    def parts(self) -> Iterator[Part]:
        return self.sections().everything()

    def to_dict(self) -> dict[str, Any]:
        """The contents of results.json."""
        results = self.diagnosis.to_dict() | {"seed": self.seed}
        if self.response_is_continuous:
            model, recovery = self.model, self.recovery
            results |= {
                "coefficients": self.trust.to_dict("index"),
                "group_effects": [asdict(effect) for effect in self.group_effects],
                "comparison": self.comparison.table.to_dict("index"),
                "recommended": self.comparison.recommended,
                "selection_rates": self.selection["selection_rate"].to_dict(),
                "recovery": [] if recovery is None else recovery.reset_index().to_dict("records"),
                "model": {
                    "method": model.method,
                    "settings": model.settings,
                    "intercept": model.intercept,
                    "coef": model.coef.to_dict(),
                },
            }
        return dict(strict_json(results))


@with_options
def analyse(data: pd.DataFrame, target: Hashable, **options: Unpack[AnalysisSpec]) -> Analysis:
    """Which predictors are tangled, which slopes can be trusted, and what to fit instead.

    Terms in `keep` are never dropped, so the lassos, which cannot promise that, sit out. With
    `ordered` predictors, such as wavelengths, the fused lasso joins in.
    """
    spec = completed(AnalysisSpec, options)
    seed, keep, ordered = spec["seed"], spec["keep"], spec["ordered"]
    check_count("seed", seed, 0)
    design, validation = prepare(data, target, options)
    kept = find_columns(keep, design.terms.names, "term")
    methods: dict[str, dict[str, Any]] = {"ols": {}}
    for name in (*REMEDIES, *["fused_lasso"] * ordered):
        estimator = make_estimator(name)
        if not (kept and estimator.selects):
            methods[name] = {}
        elif hasattr(estimator, "keep"):
            methods[name] = {"keep": kept}
    names = design.table.columns.tolist()
    given = {name: spec[name] for name in ("predictors", "exclude", "categorical")}
    arguments: dict[str, Any] = {
        k: find_columns(v, names) for k, v in given.items() if v is not None
    }
    arguments = {"target": str(target)} | {
        name: value for name, value in arguments.items() if value
    }
    arguments |= {name: spec[name] for name in ("groups", "time") if spec[name] is not None}
    return Analysis(design, methods, arguments, seed, validation)
