"""How far off a prediction may be, and which rows are like those fitted."""

from functools import cached_property
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt, model_validator

from collinear_utils.arrays import Floats
from collinear_utils.design.encoding import Note
from collinear_utils.parallel import over_rows

TIGHT = 0.5  # a direction with less of a standardised column's variance is a relation


class Record(BaseModel):
    """A part of the file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Spread(Record):
    """An error is within `below` and `above` times its typical size."""

    knots: list[float]  # predictions
    sizes: list[float]  # the typical error at each; for counts, in Poisson SDs
    counts: bool
    below: float = 0.0
    above: float = 0.0
    most: float | None = None  # the largest count predicted when fitting

    @model_validator(mode="after")
    def _paired(self) -> Self:
        np.interp(0, self.knots, self.sizes)
        return self

    def size(self, means: Floats, leverage: Floats) -> Floats:
        variance = (1 + leverage) * (means if self.counts else 1)
        if self.most is not None:  # more exposure makes the rate no better known
            variance = variance * np.maximum(means / self.most, 1)
        return np.interp(means, self.knots, self.sizes) * np.sqrt(variance)

    def limits(self, means: Floats, leverage: Floats) -> tuple[Floats, Floats]:
        size = self.size(means, leverage)
        low, high = means - self.below * size, means + self.above * size
        if not self.counts:
            return low, high
        # The whole numbers between the limits, and always those next to the mean.
        low, high = np.minimum(np.ceil(low), np.floor(means)), np.floor(high)
        return np.where(low <= 0, 0.0, low), np.maximum(high, np.ceil(means))


class Cloud(Record):
    """Some principal directions of the standardised columns. All others share one variance."""

    rows: PositiveInt
    columns: list[int]
    centre: list[float]
    scale: list[PositiveFloat]
    directions: list[list[float]]
    variances: list[PositiveFloat]  # one for each direction, and then that of the others

    @model_validator(mode="after")
    def _paired(self) -> Self:
        self.distances(np.zeros((1, max(self.columns, default=0) + 1)))
        return self

    @cached_property
    def _axes(self) -> Floats:
        return np.reshape(self.directions, (len(self.variances) - 1, len(self.columns)))

    def distances(self, x: Floats) -> tuple[Floats, Floats]:
        """Each row's leverage, and its Mahalanobis distance in just the tight directions."""
        variances = np.array(self.variances)
        weights = np.column_stack([1 / variances / self.rows, (variances < TIGHT) / variances])

        def sums(rows: slice) -> Floats:
            z = (x[rows][:, self.columns] - self.centre) / self.scale
            along = z @ self._axes.T
            rest = z - along @ self._axes
            return np.column_stack([along**2, np.einsum("ij,ij->i", rest, rest)]) @ weights

        leverage, squares = np.concatenate(over_rows(sums, x.shape)).T
        return leverage, np.sqrt(squares)


class Region(Record):
    """Where ordinary rows lie."""

    terms: list[str]  # of each model column
    low: list[float]
    high: list[float]
    cloud: Cloud
    farthest: float

    def check(self, x: Floats, note: Note) -> Floats:
        """Notes the rows outside it, and gives each row's leverage."""
        outside = (x < self.low) | (x > self.high)
        leverage, distance = self.cloud.distances(x)
        terms = np.array(self.terms)
        for term in dict.fromkeys(terms[outside.any(axis=0)]):
            note(np.asarray(outside[:, terms == term].any(axis=1)), f"{term} is out of range")
        broken = ~outside.any(axis=1) & (distance > self.farthest)
        note(broken, "breaks the relations among the predictors")
        return leverage
