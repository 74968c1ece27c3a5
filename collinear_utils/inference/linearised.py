"""The least-squares problem that a model comes down to.

Collinearity belongs to the fitted model. With fixed effects, that is least squares within their
levels. A logistic or Poisson fit is least squares on its working response, with each row weighted
by the information that it carries. Every diagnostic and every error starts from that problem.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from collinear_utils.arrays import Flags, Floats
from collinear_utils.errors import InputError
from collinear_utils.estimators.likelihood.newton import Rows
from collinear_utils.estimators.likelihood.sets import Sets
from collinear_utils.inference.separation import Separation
from collinear_utils.lazy import lazy
from collinear_utils.linalg.basis import residuals_of
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.sample import Sample

LEAST_VARIANCE = 1e-12  # of the mean one; any floor leaves the fit as it is
ABSORBED = 100  # times its error: a column that varies less within the levels does not vary
MOST_STEPS = 50


@dataclass(frozen=True)
class Linearised:
    source: Sample
    sample: Sample  # linear, and without fixed effects
    columns: Flags | None = None  # those in the model, if not all
    information: float = 1.0  # the mean working weight
    separation: Separation | None = None
    effects: list[Floats] = field(default_factory=list)  # (levels, p + 1) of [X, y], by factor

    @classmethod
    def of(cls, source: Sample, columns: Flags | None = None) -> Self:
        if source.is_linear:
            own = cls(source, source, columns)
            return own._within() if source.fixed else own
        if source.fixed:
            return cls._iterated(source, columns)
        plain = Blocks.of(source).decompose()
        sets = Sets(Rows.of(source, plain), plain, plain, source.row_weights[None])
        slopes, found = sets.maximum(
            0, np.ones(len(plain.z[0]), bool) if columns is None else columns
        )
        own = cls.at(source, sets.rows.eta(found.coordinates), found.adjusted)
        return replace(own, columns=columns, separation=Separation.of(sets, slopes, found))

    @classmethod
    def at(cls, source: Sample, eta: Floats, adjusted: tuple[Floats, Floats] | None = None) -> Self:
        """Around a linear predictor, which is the fit to the `adjusted` response and weights."""
        weights, mean = source.row_weights, source.family.mean(eta)
        y, heavier = adjusted or (source.y, weights)
        variance = source.family.variance(mean)
        variance = np.maximum(variance, LEAST_VARIANCE * variance.mean())
        working = weights * variance
        response = eta - source.row_offsets + heavier * (y - mean) / working
        information = float(working.mean())
        sample = Sample(source.x, response, source.terms, weights=working / information)
        return cls(source, sample, information=information)

    def _within(self) -> Self:
        from collinear_utils.linalg.absorption import absorb, spent_df

        sample, factors = self.sample, self.source.fixed
        taken = absorb([*sample.x.T, sample.y], factors, sample.row_weights)
        for column, blur in zip(taken.columns, taken.blur, strict=True):
            if np.ptp(column[:1000]) < 1e3 * ABSORBED * blur and column.std() <= ABSORBED * blur:
                column[:] = column.mean()
        within = Sample(
            taken.columns[:-1].T,
            taken.columns[-1],
            sample.terms,
            weights=sample.weights,
            spent_df=spent_df(factors),
            blur=taken.blur[:-1],
        )
        return replace(self, sample=within, effects=taken.effects)

    @classmethod
    def _iterated(cls, source: Sample, columns: Flags | None) -> Self:
        """Counts with fixed effects, which come out anew under each set of working weights."""
        eta = np.log((source.y + source.y.mean()) / 2)
        for _ in range(MOST_STEPS):
            around = cls.at(source, eta)
            own = replace(around, columns=columns)._within()
            errors = residuals_of(own.sample, own.problem) / np.sqrt(own.sample.row_weights)
            moves = around.sample.y + source.row_offsets - errors - eta
            if np.abs(moves).max() < 1e-7:
                return own
            eta = eta + np.minimum(moves, np.log1p(np.maximum(moves, 0)) + 1)
        raise InputError(
            "The Poisson model has no finite fit: with these fixed effects, some predictors pick "
            "out rows whose counts are all zero. Leave out such a predictor, or absorb less."
        )

    @lazy
    def problem(self) -> Decomposition:
        problem = Blocks.of(self.sample).decompose()
        return problem if self.columns is None else problem.keeping(self.columns)

    @cached_property
    def plain(self) -> Decomposition:
        """The predictors as they vary in the table, without working weights. Those single out rows
        near a decision's boundary, where predictors trade off as they do nowhere else."""
        source = self.source
        if source.is_linear:
            return self.problem
        rows = replace(self.sample, y=source.y, weights=source.weights)
        return Blocks.of(rows).decompose()

    @cached_property
    def plain_scale(self) -> Floats:
        """(p + 1,) the units of standardised slopes. On a link's scale, the response's is 1."""
        scale = self.plain.scale[0]
        return scale if self.source.is_linear else np.append(scale[:-1], 1.0)

    def separating(self, names: Sequence[str]) -> list[str]:
        """Those of the columns' `names` that together fit some outcomes perfectly."""
        return [] if self.separation is None else [names[j] for j in self.separation.columns]

    def keeping(self, columns: Flags) -> "Linearised":
        """The model with only these columns."""
        columns = columns if self.columns is None else columns & self.columns
        if not self.source.is_linear:
            return Linearised.of(self.source, columns)
        smaller = replace(self, columns=columns)
        vars(smaller)["problem"] = self.problem.keeping(columns)  # the rows need no second reading
        return smaller
