"""Two checks on a choice of method: how steadily terms are selected, and a simulation."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from collinear_utils.display import text
from collinear_utils.display.parts import Displayable, Part
from collinear_utils.display.readings import remedies
from collinear_utils.display.results_json import strict_json
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.resampling.effort import REPLICATES, Effort
from collinear_utils.resampling.simulation.own_design import recovery_table
from collinear_utils.resampling.splits import Validation
from collinear_utils.results.diagnosis import Diagnosis

if TYPE_CHECKING:
    from collinear_utils.results.comparison import Comparison
    from collinear_utils.results.fits import Fit


@dataclass(frozen=True, repr=False, eq=False)
class Selection(Displayable):
    fit: "Fit"
    diagnosis: Diagnosis

    @cached_property
    def _kept(self) -> pd.DataFrame:
        design = self.fit.design
        draws = self.fit.bootstrap(Effort.of(design).draws, self.fit.regression.seed)
        kept = np.logical_or.reduceat(draws.fillna(0).to_numpy() != 0, design.terms.starts, axis=1)
        # A draw that lacks a factor's first level has no slopes for it, and so no say on it.
        told = np.logical_or.reduceat(draws.notna().to_numpy(), design.terms.starts, axis=1)
        return pd.DataFrame(np.where(told, kept, np.nan), columns=self.diagnosis.group_of.index)

    @property
    def table(self) -> pd.DataFrame:
        """How often each term is kept in bootstrap samples, with the tuning held fixed."""
        return pd.DataFrame({"selection_rate": self._kept.mean(), "group": self.diagnosis.group_of})

    @property
    def by_group(self) -> pd.Series:
        """How often at least one member of each tangled group is kept."""
        rates = {g.name: self._kept[g.members].max(axis=1).mean() for g in self.diagnosis.groups}
        return pd.Series(rates, dtype=float)

    def parts(self) -> Iterator[Part]:
        method = text.method_name(self.fit.method)
        return remedies.selection_parts(
            self.table,
            self.by_group,
            method,
            len(self._kept),
            self.fit.regression.pinned,
            folded=self.diagnosis.is_spectral,
        )

    def to_dict(self) -> dict[str, Any]:
        return {"selection_rates": strict_json(self.table["selection_rate"].to_dict())}


@dataclass(frozen=True, repr=False, eq=False)
class Recovery(Displayable):
    comparison: "Comparison"
    diagnosis: Diagnosis

    @cached_property
    def table(self) -> pd.DataFrame | None:
        """By truth and method. None if there is no collinearity to study, no remedy to set against
        OLS, or no noise."""
        regression, design = self.comparison.regression, self.comparison.regression.working
        ols, estimators = regression.ols, self.comparison.estimators
        contest = "ols" in estimators and len(estimators) > 1
        contest &= regression.design.is_plain
        if not (self.diagnosis.is_collinear and contest) or ols.sigma == 0:
            return None
        sigma = ols.sigma if ols.df >= 5 else self.comparison.table["rmse"].min()
        labels = Validation(len(design.y)).deal(10, regression.generator())
        blocks = Blocks.of(design, labels)
        estimators = {"ols": estimators["ols"]} | estimators
        return recovery_table(blocks, sigma, estimators, REPLICATES, regression.seed)

    def parts(self) -> Iterator[Part]:
        if not self.comparison.design.is_plain:
            yield "The simulation covers only a linear model without fixed effects."
        elif self.table is not None:
            yield from remedies.recovery_parts(self.table, REPLICATES)
            if self.diagnosis.saturated:
                yield "With so few rows, OLS here means the smallest slopes that fit them exactly."
        else:
            yield "There is nothing to simulate: that takes collinearity, noise, OLS and a remedy."

    def to_dict(self) -> dict[str, Any]:
        rows = [] if self.table is None else self.table.reset_index().to_dict("records")
        return {"recovery": strict_json(rows)}
