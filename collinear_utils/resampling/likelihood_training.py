"""Tuning and refitting a logistic or Poisson model, by its deviance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.estimators.base import Estimator, Grid, PenalisedEstimator
from collinear_utils.estimators.drop_vif import DropVif
from collinear_utils.estimators.likelihood.maximum import Maximum
from collinear_utils.estimators.likelihood.models import ROUGH, Models
from collinear_utils.estimators.likelihood.newton import Rows
from collinear_utils.estimators.likelihood.sets import Sets
from collinear_utils.estimators.stepwise import Stepwise
from collinear_utils.inference.linearised import Linearised
from collinear_utils.lazy import lazy
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.resampling.splits import Splits
from collinear_utils.resampling.training import Training, WorkingBlocks
from collinear_utils.resampling.tuning import Curve, Tuned, repeat_grid
from collinear_utils.sample import Sample

MOST_WEIGHTS = 8_000_000  # held at once, over all the sets of a batch
# With so much information, every fit worth choosing lies where the deviance is nearly quadratic.
QUADRATIC_ROWS = 20  # informative ones, for each column
QUADRATIC_CELLS = 50_000  # below this, exact refits cost little anyway


@dataclass(frozen=True)
class Likelihood:
    """One table's rows, in blocks."""

    sample: Sample
    labels: Ints
    blocks: Blocks

    @lazy
    def whole(self) -> Decomposition:
        return self.blocks.decompose()

    @lazy
    def rows(self) -> Rows:
        return Rows.of(self.sample, self.whole)

    @lazy
    def members(self) -> list[Ints]:
        """Each block's rows."""
        return np.split(np.argsort(self.labels, kind="stable"), np.cumsum(self.blocks.sizes)[:-1])

    @lazy
    def maximum(self) -> Maximum:
        """An unpenalised fit to all the rows. Other sets start from it, and end on their own."""
        every = np.ones((1, len(self.blocks.sizes)), np.int64)
        columns = np.ones(self.sample.x.shape[1], bool)
        return self.sets(every, self.whole).maximum(0, columns, tolerance=ROUGH)[1]

    @property
    def is_nearly_quadratic(self) -> bool:
        n, p = self.sample.x.shape
        return n * p >= QUADRATIC_CELLS and self.sample.informative_rows >= QUADRATIC_ROWS * (p + 1)

    def sets(self, counts: Ints, plain: Decomposition) -> Sets:
        return Sets(self.rows, self.whole, plain, counts[:, self.labels] * self.sample.row_weights)

    def models(self, counts: Ints, plain: Decomposition, *, exact: bool) -> Models:
        near = None if exact else lambda: self.maximum
        return Models(self.sets(counts, plain), self.sample.informative_rows, exact, near)

    def deviances(self, counts: Ints, coordinates: Floats) -> Floats:
        """(points,) sums over the blocks in `counts`, for (k, points) coordinates."""
        rows, total = self.rows, np.zeros(coordinates.shape[1])
        held = np.concatenate([self.members[block] for block in np.flatnonzero(counts)])
        weights = counts[self.labels[held]] * self.sample.row_weights[held]
        for start in range(0, len(held), 512):
            own = held[start : start + 512]
            losses = rows.family.deviance(rows.y[own], rows.eta(coordinates.T, own))
            total += losses @ weights[start : start + 512]
        return total


class LikelihoodTraining(Training):
    """Unless it is `exact`, fits stop well within their standard errors, and a table that is
    nearly quadratic is tuned on its working problem."""

    def __init__(
        self,
        table: Likelihood,
        split: Callable[[], Splits],
        counts: Ints | None = None,
        *,
        exact: bool = True,
    ) -> None:
        super().__init__(table.blocks, split, counts)
        self.table = table
        self.models = table.models(self.counts[None], self.whole, exact=exact)

    @property
    def null_levels(self) -> Floats:
        return self.models.sets.null[:, 0]

    def batches(self) -> Iterator[slice]:
        size = min(self.blocks.batch_size(), max(10, MOST_WEIGHTS // len(self.table.labels)))
        return (slice(start, start + size) for start in range(0, len(self.splits), size))

    def grid(self, estimator: Estimator) -> Grid:
        return self.models.grid(estimator)

    def path(self, estimator: Estimator, grid: Grid) -> Floats:
        return self.models.path(estimator, grid)[0]

    def fit(self, estimator: Estimator, chosen: Grid) -> tuple[Floats, Floats]:
        return self._with_levels(self.models.path(estimator, chosen))

    def _with_levels(self, point: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        slopes, coordinates = (each[..., 0] for each in point)
        return slopes, self.models.sets.levels(slopes, coordinates)

    def violation(self, estimator: Estimator, tuned: Tuned) -> float | None:
        coordinates = self.models.sets.coordinates(tuned.slopes, tuned.levels)
        return self.models.violation(estimator, tuned.chosen, (tuned.slopes, coordinates))

    def curve(self, estimator: Estimator, grid: Grid) -> Curve:
        sums: list[Floats] = []
        splits = self.splits
        for batch in self.batches():
            train, test = splits.train[batch], splits.test[batch]
            models = self.table.models(train, self.blocks.decompose(train), exact=False)
            coordinates = models.path(estimator, repeat_grid(grid, len(train)))[1]
            sums += map(self.table.deviances, test, coordinates)
        return Curve(np.array(sums)[None], splits.test @ self.blocks.masses)

    @lazy
    def _quadratic(self) -> Training:
        table = self.table
        around = Linearised.at(table.sample, table.rows.eta(self.models.unpenalised[1][0]))
        blocks = WorkingBlocks(
            **vars(Blocks.of(around.sample, table.labels)),
            plain_scale=np.append(self.whole.scale[0, :-1], 1.0),
            information=around.information,
        )
        return Training(blocks, self.split, self.counts)

    def tune(self, estimator: Estimator, stride: int = 1) -> Tuned:
        models = self.models
        rough_will_do = self.table.is_nearly_quadratic and not models.exact
        if not (rough_will_do and isinstance(estimator, PenalisedEstimator)):
            return super().tune(estimator, min(stride, 2))
        rough = self._quadratic.tune(estimator, stride)
        slopes, levels = self._with_levels(
            models.path(estimator, rough.chosen, models.unpenalised[1])
        )
        return replace(rough, slopes=slopes, levels=levels)

    def refits(
        self, estimator: Estimator, chosen: Grid, counts: Ints
    ) -> tuple[Floats, Decomposition]:
        if self.table.is_nearly_quadratic and not isinstance(estimator, Stepwise | DropVif):
            return self._quadratic.refits(estimator, chosen, counts)
        near, problems = (
            self.models.path(estimator, chosen)[1][..., 0],
            self.blocks.decompose(counts),
        )
        slopes, size = [], max(1, MOST_WEIGHTS // len(self.table.labels))
        for start in range(0, len(counts), size):
            own = slice(start, start + size)
            models = self.table.models(counts[own], problems.subset(own), exact=False)
            count = len(models.sets)
            slopes.append(
                models.path(estimator, repeat_grid(chosen, count), near.repeat(count, 0))[0]
            )
        return np.concatenate(slopes)[..., 0], problems
