"""A table and a `Spec`, checked and put in the form that every result starts from."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats, Ints
from collinear_utils.design.build import Design, build_design
from collinear_utils.design.clock import time_values
from collinear_utils.design.left_out import ABSORBED
from collinear_utils.design.response import may_be_counts
from collinear_utils.design.spec import ERRORS, Names, ValidatedSpec
from collinear_utils.design.times import is_regular, looks_like_time, possible_times
from collinear_utils.errors import InputError, check_choice, check_count
from collinear_utils.inference.dependence import Dependence, find_copies
from collinear_utils.inference.least_squares import LeastSquares
from collinear_utils.inference.linearised import Linearised
from collinear_utils.inference.timeline import Timeline
from collinear_utils.linalg.basis import residuals_of
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.options import completed
from collinear_utils.reading.names import find_columns, listed
from collinear_utils.resampling.counts import FEWEST_ROWS, CountTrial
from collinear_utils.resampling.schemes import scheme_for
from collinear_utils.resampling.splits import Validation

FEWEST_CLUSTERS = 10  # levels of a fixed effect, for it to give the clusters unasked


@dataclass(frozen=True, eq=False)
class Regression:
    design: Design
    target: str  # as it was asked for
    spec: ValidatedSpec
    dependence: Dependence
    groups: str | None = None  # the column that gives the clusters, whether named or absorbed
    time: str | None = None  # the column that orders the rows, whether named or found
    loader: str = ""  # code that reads the table, if a file gave it
    count_trial: CountTrial | None = None
    pinned: tuple[str, ...] = ()  # terms that no table may cut

    @classmethod
    def of(cls, data: pd.DataFrame, target: Hashable | None, options: Mapping[str, Any]) -> Self:
        loader = getattr(data, "attrs", {}).get("loader", "")
        own = cls.from_design(build_design(data, target, options), str(target), options, loader)
        if options.get("family") != "auto" or not own._may_be_counts:
            return own
        design, model = own.design, own.model
        errors = residuals_of(model.sample, model.problem) / np.sqrt(design.row_weights)
        originals = own.dependence.originals(len(design.y))
        trial = CountTrial.of(design, design.y - errors, own.validation, own.seed, originals)
        if trial.favours_poisson:
            own = cls.of(
                data, target, {**options, "family": "poisson", "absorb": design.roles.absorb}
            )
        return own._with(count_trial=trial)

    @classmethod
    def from_design(
        cls, design: Design, target: str, options: Mapping[str, Any], loader: str = ""
    ) -> Self:
        spec: ValidatedSpec = completed(ValidatedSpec, options)
        check_choice("kind of errors", spec["errors"], ERRORS)
        check_count("seed", spec["seed"], 0)
        roles, robust = design.roles, spec["errors"] == "robust"
        groups, clusters, timeline = roles.groups, None, None
        if groups is not None:
            clusters = pd.factorize(design.cells(groups), sort=True)[0].astype(np.int64)
        elif (unit := _absorbed_unit(design)) is not None:
            groups, clusters = roles.absorb[unit], design.fixed[unit]
        if roles.time is not None:
            if roles.time == design.response:
                raise InputError(f"{roles.time!r} is the response, so it cannot also be the time.")
            timeline = Timeline(time_values(design.cells(roles.time)), clusters)
        if (clusters is not None and not clusters.any()) or (
            timeline and not timeline.moments.any()
        ):
            raise InputError("groups and time each need at least two different values.")
        own = cls(design, target, spec, Dependence(clusters, timeline), groups, roles.time, loader)
        own = own._without_absorbed() if design.fixed else own
        named = [options.get(option) for option in ("focus", "keep")]
        pinned = [term for each in named if each is not None for term in own.terms_named(each)]
        own = own._with(pinned=tuple(dict.fromkeys(pinned)))
        return own._with_what_rows_show() if robust else own

    def terms_named(self, names: Names) -> list[str]:
        for name in listed(names):
            why = self.design.left_out.columns.get(name)
            if why and name not in self.design.terms.names:
                raise InputError(f"{name!r} is not in the model, because {why}.")
        return find_columns(names, self.design.terms.names, "term")

    def _with(self, **changes: Any) -> Self:
        """The same rows and model, so that the costly parts are kept."""
        changed = replace(self, **changes)
        shared = ["model", "working", *["ols"] * ("dependence" not in changes)]
        vars(changed).update({name: vars(self)[name] for name in shared if name in vars(self)})
        return changed

    def with_validation(self, options: Mapping[str, Any]) -> Self:
        own = {name: options[name] for name in ("folds", "seed") if name in options}
        check_count("seed", own.get("seed", 0), 0)
        return self._with(spec=cast(ValidatedSpec, {**self.spec, **own}))

    def _without_absorbed(self) -> Self:
        scale = self.problem.scale[0]
        if scale[-1] == 0 and self.design.response:
            raise InputError(f"{self.design.response!r} does not vary within the fixed effects.")
        if scale[:-1].all():
            return self
        return replace(self, design=self.design.without(scale[:-1] == 0, ABSORBED))

    def _with_what_rows_show(self) -> Self:
        """Notice repeated rows, and a series that nobody declared."""
        design, dependence = self.design, self.dependence
        copies = None if design.fixed else find_copies(design.x, design.y, dependence.timeline)
        found = self._with(dependence=replace(dependence, copies=copies))
        if dependence.clusters is not None or self.time or not design.has_model:
            return found
        for name, times in possible_times(design):
            if len(np.unique(times)) == len(times) and found.ols.can_whiten:
                timeline = Timeline(times).if_evident(found.ols.basis, regular=is_regular(times))
                if timeline is not None:
                    return found._with(dependence=Dependence(timeline=timeline), time=name)
        return found

    @property
    def _may_be_counts(self) -> bool:
        design = self.design
        numbers = design.has_model and design.is_linear and not design.outcomes
        if not numbers or not may_be_counts(design.y):
            return False
        return self.distinct_rows >= FEWEST_ROWS * len(design.columns) and self.ols.sigma > 0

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
        if not self.design.is_plain:
            raise InputError(
                "GLS fits only a linear model without fixed effects. The errors of the plain fit "
                "allow for time all the same."
            )
        if self.time is None:
            raise InputError("GLS needs the rows' order: name the column that holds it with time=.")
        if not self.ols.can_whiten:
            raise InputError("GLS needs residuals to study, and these rows leave too few.")

    @cached_property
    def model(self) -> Linearised:
        return Linearised.of(self.design)

    @cached_property
    def working(self) -> Design:
        """The design of the least-squares problem that the model comes down to."""
        design = self.design
        return design if design.is_plain else replace(design, **self.model.sample.parts)

    @property
    def takes_remedies(self) -> bool:
        """Counts with fixed effects have only their unpenalised fit."""
        return self.design.has_model and (self.design.is_linear or not self.design.fixed)

    @property
    def trained(self) -> Design:
        """What the estimators are given."""
        self.design.require_model()
        if not self.takes_remedies:
            raise InputError(
                "A Poisson model with fixed effects can be diagnosed and fitted, but not shrunk, "
                "selected or cross-validated. Use the factor as a predictor, or family='gaussian'."
            )
        return self.working if self.design.fixed else self.design

    @property
    def own_share(self) -> Floats | None:
        """Each row's part in its own fixed effects."""
        if not self.design.fixed:
            return None
        from collinear_utils.linalg.absorption import own_share

        return own_share(self.design.fixed, self.design.row_weights, with_intercept=True)

    @property
    def problem(self) -> Decomposition:
        return self.model.problem

    @cached_property
    def ols(self) -> LeastSquares:
        self.design.require_model()
        return LeastSquares(self.model, self.dependence, self.spec["errors"] == "robust")

    @cached_property
    def validation(self) -> Validation:
        folds, dependence = self.spec["folds"], self.dependence
        if np.ndim(folds) > 0:
            folds = _fold_numbers(folds, self.design)
            if self.spec["groups"] is None:  # clusters that nobody named give way
                dependence = replace(dependence, clusters=None)
        return scheme_for(self.design, dependence, folds, found_time=self.time_was_found)


def _absorbed_unit(design: Design) -> int | None:
    """The fixed effect whose levels are taken for clusters: a panel's unit, or else a large
    factor."""
    absorb, time = design.roles.absorb, design.roles.time
    timely = [name == time or looks_like_time(design.table[name]) for name in absorb]
    units = [i for i in range(len(absorb)) if not timely[i]]
    is_panel = bool(units) and (any(timely) or time is not None)
    candidates = units or [i for i, name in enumerate(absorb) if name != time]
    largest = max(candidates, key=lambda i: design.fixed[i].max(), default=None)
    least = 3 if is_panel else FEWEST_CLUSTERS
    return None if largest is None or design.fixed[largest].max() + 1 < least else largest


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
