"""A table and a `Spec`, checked and put in the form that every result starts from."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from collinear_utils.arrays import Ints
from collinear_utils.design.build import Design, build_design
from collinear_utils.design.columns import find_column
from collinear_utils.design.spec import ERRORS, ValidatedSpec
from collinear_utils.design.times import is_regular, possible_times, time_values
from collinear_utils.errors import InputError, check_choice, check_count
from collinear_utils.inference.dependence import Dependence, find_copies
from collinear_utils.inference.least_squares import LeastSquares
from collinear_utils.inference.timeline import Timeline
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.options import completed
from collinear_utils.resampling.splits import Validation


@dataclass(frozen=True, eq=False)
class Regression:
    design: Design
    target: str  # as it was asked for
    spec: ValidatedSpec
    dependence: Dependence
    time: str | None = None  # the column that orders the rows, whether it was named or found
    loader: str = ""  # code that reads the table, if a file gave it

    @classmethod
    def of(cls, data: pd.DataFrame, target: Hashable, options: Mapping[str, Any]) -> Self:
        spec: ValidatedSpec = completed(ValidatedSpec, options)
        reserved = [name for name in (spec["groups"], spec["time"]) if name is not None]
        if not all(name is None or np.isscalar(name) for name in [*reserved, spec["weights"]]):
            raise InputError("groups, time and weights each take the name of a column.")
        design = build_design(
            data,
            target,
            predictors=spec["predictors"],
            exclude=spec["exclude"],
            categorical=spec["categorical"],
            reserved=reserved,
            weights=spec["weights"],
        )
        return cls.from_design(
            design, str(target), spec, getattr(data, "attrs", {}).get("loader", "")
        )

    @classmethod
    def from_design(
        cls, design: Design, target: str, options: Mapping[str, Any], loader: str = ""
    ) -> Self:
        spec: ValidatedSpec = completed(ValidatedSpec, options)
        check_choice("kind of errors", spec["errors"], ERRORS)
        check_count("seed", spec["seed"], 0)
        clusters = timeline = time = None
        if spec["groups"] is not None:
            clusters = pd.factorize(_cells(design, spec["groups"]), sort=True)[0].astype(np.int64)
        if spec["time"] is not None:
            cells = _cells(design, spec["time"])
            if cells.name == design.response:
                raise InputError(f"{cells.name!r} is the response, so it cannot also be the time.")
            time, timeline = str(cells.name), Timeline(time_values(cells), clusters)
        if (clusters is not None and not clusters.any()) or (
            timeline and not timeline.moments.any()
        ):
            raise InputError("groups and time each need at least two different values.")
        regression = cls(design, target, spec, Dependence(clusters, timeline), time, loader)
        return regression._with_what_rows_show() if spec["errors"] == "robust" else regression

    def _with_what_rows_show(self) -> Self:
        """Notice repeated rows, and a series that nobody declared."""
        design, dependence = self.design, self.dependence
        copies = find_copies(design.x, design.y, dependence.timeline)
        found = replace(self, dependence=replace(dependence, copies=copies))
        if dependence.clusters is not None or self.time or design.response_is_labels:
            return found
        for name, times in possible_times(design):
            if len(np.unique(times)) == len(times) and found.ols.can_whiten:
                timeline = Timeline(times).if_evident(found.ols.basis, regular=is_regular(times))
                if timeline is not None:
                    return replace(self, dependence=Dependence(timeline=timeline), time=name)
        return found

    @property
    def time_was_found(self) -> bool:
        return self.time is not None and self.spec["time"] is None

    @property
    def distinct_rows(self) -> int:
        return self.dependence.distinct_rows(len(self.design.y))

    @property
    def seed(self) -> int:
        return self.spec["seed"]

    def generator(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def require_series(self) -> None:
        if self.time is None:
            raise InputError("GLS needs the rows' order: name the column that holds it with time=.")
        if not self.ols.can_whiten:
            raise InputError("GLS needs residuals to study, and these rows leave too few.")

    @cached_property
    def problem(self) -> Decomposition:
        return Blocks.of(self.design).decompose()

    def least_squares(self, problem: Decomposition) -> LeastSquares:
        """For these rows' `problem`, which may have some columns emptied."""
        self.design.require_numeric_response()
        robust = self.spec["errors"] == "robust"
        return LeastSquares(self.design, problem, self.dependence, robust)

    @cached_property
    def ols(self) -> LeastSquares:
        return self.least_squares(self.problem)

    @cached_property
    def validation(self) -> Validation:
        """Folds that were asked for by name or by label stand, whatever the rows show."""
        rows, folds, dependence = len(self.design.y), self.spec["folds"], self.dependence
        labelled = np.ndim(folds) > 0
        folds = _fold_numbers(folds, self.design) if labelled else folds
        shuffled = labelled or folds in ("loo", "bootstrap")
        timeline = dependence.timeline
        two_waves = timeline and timeline.clusters is not None and timeline.moments.max() < 2
        if timeline is not None and not (self.time_was_found and shuffled) and not two_waves:
            return Validation(rows, folds, timeline.moments, forwards=True)
        few = self.distinct_rows < 3  # too few to tune on
        return Validation(rows, folds, dependence.clusters if labelled or few else dependence.units)


def _cells(design: Design, column: Hashable) -> pd.Series:
    return design.table[find_column(column, design.table.columns.tolist())].iloc[design.rows]


def _fold_numbers(labels: Any, design: Design) -> Ints:
    index = design.table.index
    if np.shape(labels) != (len(index),):
        raise InputError(f"folds needs one label for each of the {len(index)} rows.")
    if isinstance(labels, pd.Series) and labels.index.is_unique and index.isin(labels.index).all():
        labels = labels.loc[index]
    numbers = pd.factorize(np.asarray(labels)[design.rows], sort=True)[0]
    if (numbers < 0).any():
        raise InputError("Some rows have no fold label.")
    return numbers.astype(np.int64)
