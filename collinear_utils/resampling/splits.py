"""Ways to split rows into training and test sets, expressed over blocks of rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from collinear_utils.arrays import Floats, Ints
from collinear_utils.errors import InputError, check_choice, check_count
from collinear_utils.parallel import over_rows

INNER_FOLDS = 10
HOLDOUT_SHARE = 0.2
BOOTSTRAP_DRAWS = 100
BOOTSTRAP_BLOCKS = 500
MOST_FOLDS = 5_000


@dataclass(frozen=True)
class Splits:
    """How many times each block is in each split's sets: two (splits, blocks) arrays."""

    train: Ints
    test: Ints

    def __len__(self) -> int:
        return len(self.train)


def leave_out(fold_of_block: Ints, counts: Ints | int = 1) -> Splits:
    held = fold_of_block == np.arange(fold_of_block.max() + 1)[:, None]
    return Splits(~held * np.asarray(counts, np.int64), held * np.asarray(counts, np.int64))


def walk_forward(counts: Ints, folds: int) -> Splits:
    """Start from the first half of the blocks; predict each later stretch from all before it."""
    position = np.cumsum(counts > 0) - 1
    total = position[-1] + 1
    first = (total + 1) // 2
    folds = min(folds, total - first)
    stretch = (position - first) * folds // (total - first)
    fold = np.arange(folds)[:, None]
    return Splits((stretch < fold) * counts, (stretch == fold) * counts)


def over_sets(
    job: Callable[[int, Ints, Floats], Floats], x: Floats, labels: Ints, counts: Ints
) -> list[Floats]:
    """For each set of blocks, the job's results joined end to end. The job gets the set's number,
    and the positions and values of some of its rows. The table is read only once."""

    def results(rows: slice) -> dict[int, Floats]:
        columns = np.ascontiguousarray(x[rows].T)
        members = enumerate(np.flatnonzero(own[labels[rows]]) for own in counts > 0)
        return {
            number: job(number, rows.start + own, columns.take(own, axis=1).T)
            for number, own in members
            if len(own)
        }

    chunks = over_rows(results, x.shape, least=min(500 * len(counts), 10_000))
    return [np.concatenate([c[s] for c in chunks if s in c]) for s in range(len(counts))]


def resample(blocks: int, draws: int, rng: np.random.Generator) -> Ints:
    """(draws, blocks) bootstrap counts."""
    picks = rng.integers(blocks, size=(draws, blocks)) + blocks * np.arange(draws)[:, None]
    return np.bincount(picks.ravel(), minlength=draws * blocks).reshape(draws, blocks)


@dataclass(frozen=True)
class Validation:
    """A scheme. Rows of one `unit` (a group, or a moment in time) are never separated."""

    rows: int
    folds: int | str | Ints = 10  # a count, a scheme's name, or each row's fold from 0
    unit: Ints | None = None  # from 0, in time order if `forwards`
    forwards: bool = False  # later units are predicted from earlier ones
    events: Floats | None = None  # (rows,) of a yes/no response, to be spread evenly over the folds

    def __post_init__(self) -> None:
        if isinstance(self.folds, str):
            check_choice("validation scheme", self.folds, ("loo", "holdout", "bootstrap"))
            if self.forwards and self.folds != "holdout":
                raise InputError("With time order, folds must be a number or 'holdout'.")
        elif not isinstance(self.folds, np.ndarray):
            check_count("folds", self.folds, 2)
        elif self.unit is not None:
            raise InputError("Give your own folds, or groups or time, not both.")
        if self.units < 2:
            raise InputError("Validation needs at least two folds, groups or times.")

    @property
    def units(self) -> int:
        unit = self.folds if isinstance(self.folds, np.ndarray) else self.unit
        return self.rows if unit is None else int(unit.max()) + 1

    @property
    def is_random(self) -> bool:
        """Whether repeating the scheme gives new splits."""
        if isinstance(self.folds, np.ndarray) or self.forwards:
            return False
        return self.folds != "loo" if isinstance(self.folds, str) else self.folds < self.units

    def deal(self, blocks: int, rng: np.random.Generator) -> Ints:
        """(rows,) each row's block, at random but evenly."""
        dealt = rng.permutation(self.units)
        if self.events is not None:
            unit = np.arange(self.rows) if self.unit is None else self.unit
            dealt[np.lexsort((dealt, np.bincount(unit, self.events)))] = np.arange(self.units)
        dealt %= min(blocks, self.units)
        return dealt if self.unit is None else dealt[self.unit]

    def draw(self, rng: np.random.Generator, *, nested: bool = False) -> tuple[Ints, Splits]:
        """Each row's block, and the splits. Nested use cuts finer blocks, for the inner folds."""
        folds, units = self.folds, self.units
        if isinstance(folds, np.ndarray):
            return folds, leave_out(np.arange(_few_enough(units)))
        if folds == "bootstrap":
            counts = resample(min(units, BOOTSTRAP_BLOCKS), BOOTSTRAP_DRAWS, rng)
            counts = counts[(counts == 0).any(axis=1) & (np.count_nonzero(counts, axis=1) > 1)]
            if len(counts) == 0:
                raise InputError("Bootstrap validation needs at least three rows or groups.")
            return self.deal(BOOTSTRAP_BLOCKS, rng), Splits(counts, (counts == 0).astype(np.int64))
        if folds == "holdout":
            blocks = min(units, 100)
            rank = self.unit if self.forwards and self.unit is not None else self.deal(units, rng)
            held = (np.arange(blocks) >= blocks - max(1, round(HOLDOUT_SHARE * blocks)))[None]
            if self.events is not None and not self.forwards:  # ranks follow the events
                held = (np.arange(blocks)[::-1] % round(1 / HOLDOUT_SHARE) == 0)[None]
                return rank % blocks, Splits((~held).astype(np.int64), held.astype(np.int64))
            return rank * blocks // units, Splits((~held).astype(np.int64), held.astype(np.int64))
        count = _few_enough(units if folds == "loo" else min(int(folds), units))
        if self.forwards and self.unit is not None:
            blocks = min(units, count * INNER_FOLDS)
            return self.unit * blocks // units, walk_forward(np.ones(blocks, np.int64), count)
        blocks = min(units, count * INNER_FOLDS if nested else count)
        return self.deal(blocks, rng), leave_out(np.arange(blocks) % count)

    def inner(self, counts: Ints, folds: int = INNER_FOLDS) -> Splits:
        """Splits of one training set. Copies of a block stay together."""
        present = int(np.count_nonzero(counts))
        if present < 2:
            raise InputError("Tuning inside each fold needs at least three folds, groups or times.")
        if self.forwards:
            return walk_forward(counts, folds)
        position = np.maximum(np.cumsum(counts > 0) - 1, 0)
        if self.events is not None:  # neighbouring blocks were dealt the events
            return leave_out(position % min(folds, present), counts)
        return leave_out(position * min(folds, present) // present, counts)


def _few_enough(folds: int) -> int:
    if folds > MOST_FOLDS:
        raise InputError(f"That makes {folds:,} folds; the limit is {MOST_FOLDS:,}. Use folds=10.")
    return folds
