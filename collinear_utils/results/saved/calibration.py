"""Sets a model's intervals and flags from rows that were held out under its validation scheme.

Errors are divided by a typical size, which follows the prediction and the leverage. Quantiles of
those ratios give the interval, as in conformal prediction.
"""

from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np
from scipy.special import stdtrit

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.design.build import Design
from collinear_utils.errors import InputError
from collinear_utils.families import BINOMIAL, POISSON
from collinear_utils.linalg.absorption import own_share
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.decomposition import Decomposition, reciprocal
from collinear_utils.linalg.svd import svd
from collinear_utils.resampling.nested import ONLY_ROW, nested_errors
from collinear_utils.resampling.splits import over_sets
from collinear_utils.results.fits import Fit
from collinear_utils.results.regression import Regression
from collinear_utils.results.saved.bounds import Cloud, Region, Spread
from collinear_utils.results.saved.model import Model

MISSED = 0.05
FALSE_ALARMS = 0.01  # for each of the two flags
WIDEST_MARGIN = 0.25  # of a column's range; a row further out is always flagged
LEAST_DISTANCE = 4.0  # and a row nearer than this never is
LEAST_VARIANCE = 1e-6  # so that rounding a value breaks no exact relation
MOST_NUMBERS = 10_000  # in the directions stored
FEWEST_ROWS = 5  # behind anything stored of a column
ROWS_PER_KNOT, MOST_KNOTS = 50, 10
ROWS_FOR_TWO_TAILS = 200
MOST_CLOUDS = 10


def calibrated(fit: Fit, held_out: tuple[Floats, Floats] | None = None) -> Model:
    """`held_out` are the responses and predictions of a comparison, which save cross-validating if
    it had this fit's folds."""
    design, regression = fit.design, fit.regression
    region, leverage = _region(regression)
    spread = None
    if design.family != BINOMIAL:
        with suppress(InputError):  # too few groups or times to hold any out
            rows, means = _held_out(fit, held_out)
            spread = _spread(regression, rows, means, leverage[rows]) if len(rows) else None
    event = design.outcomes[1] if design.outcomes else None
    return Model(fit.label, event, fit.rule, spread, region)


def _held_out(fit: Fit, known: tuple[Floats, Floats] | None) -> tuple[Ints, Floats]:
    """Rows, and their predictions by fits that did not see them."""
    design, regression = fit.design, fit.regression
    if not regression.takes_remedies:
        return _without_own_count(fit)
    labels, splits = regression.validation.draw(regression.generator(), nested=True)
    tested = [np.flatnonzero(test[labels]) for test in splits.test]
    if fit.method == "gls":
        pairs = zip(splits.train, tested, strict=True)
        pieces = [_by_gls(fit, np.flatnonzero(train[labels]), test) for train, test in pairs]
        return np.concatenate(tested), np.concatenate(pieces)
    share = regression.own_share
    able = np.ones(len(labels), bool) if share is None else share <= ONLY_ROW
    rows = np.concatenate([own for own in tested if able[own].any()])
    trained = regression.trained
    if known is None or not np.array_equal(known[0][: len(rows)], trained.y[rows]):
        originals = regression.dependence.originals(len(labels))
        scheme, rng = regression.validation, regression.generator()
        errors = nested_errors(trained, [fit.estimator], scheme, 1, rng, originals, share)
        known = errors.pooled(0)[:2]
    means = known[1][: len(rows)] + (design.y - trained.y)[rows]  # fixed effects go back in
    return rows[able[rows]], means[able[rows]]


def _without_own_count(fit: Fit) -> tuple[Ints, Floats]:
    """Counts with fixed effects have no folds, but a row can be taken out of its own effects."""
    design, means = fit.design, fit.fitted.to_numpy()
    share = own_share(design.fixed, fit.regression.working.row_weights, with_intercept=True)
    rows = np.flatnonzero(share <= ONLY_ROW)
    share, pull = share[rows], (design.y - means)[rows]
    return rows, np.maximum(means[rows] - pull * share / (1 - share), means[rows] / 10)


def _by_gls(fit: Fit, train: Ints, test: Ints) -> Floats:
    design, regression = fit.design, fit.regression
    roles = replace(design.roles, time=regression.time)
    part = replace(design, **design.subset(train).parts, rows=design.rows[train], roles=roles)
    own = replace(fit, regression=Regression.from_design(part, "", {"errors": "classical"})).rule
    trend = own.trend.at(design.table.iloc[design.rows[test]], None) if own.trend else 0
    return own.from_slopes(design.x[test]) + trend


def _spread(regression: Regression, rows: Ints, means: Floats, leverage: Floats) -> Spread:
    design, validation = regression.design, regression.validation
    errors, counts = design.y[rows] - means, design.family == POISSON
    flat = Spread(knots=[0], sizes=[1], counts=counts)
    distinct = min(int(np.count_nonzero(np.bincount(rows))), regression.distinct_rows)
    knots, sizes = _typical(
        means, np.abs(errors) * reciprocal(flat.size(means, leverage)), distinct
    )
    shape = Spread(knots=knots, sizes=sizes, counts=counts, most=means.max() if counts else None)
    scores = errors * reciprocal(shape.size(means, leverage))
    units = rows if validation.unit is None else validation.unit[rows]
    if validation.forwards:  # errors near in time are alike
        units = (units - units.min()) * 20 // (np.ptp(units) + 1)
    worth = _worth(np.abs(scores), units)
    weights = None if design.weights is None else design.weights[rows]
    if worth >= ROWS_FOR_TWO_TAILS and not validation.forwards:
        below, above = (_limit(side * scores, weights, MISSED / 2, worth) for side in (-1, 1))
    else:
        below = above = _limit(np.abs(scores), weights, MISSED, worth)
        if worth < 1 / MISSED - 1:  # too few for even their largest to be enough
            normal = stdtrit(worth, 1 - MISSED / 2) * np.sqrt(np.mean(scores**2))
            below = above = max(above, float(normal))
    return shape.model_copy(update={"below": max(below, 0.0), "above": max(above, 0.0)})


def _typical(means: Floats, sizes: Floats, distinct: int) -> tuple[list[float], list[float]]:
    """The mean size in bins of the predictions. If it is still rising in the last bin, its square
    rises on in a straight line, as an overdispersed count's does, to the largest prediction."""
    bins = np.array_split(np.argsort(means), np.clip(distinct // ROWS_PER_KNOT, 1, MOST_KNOTS))
    knots = [means[own].mean() for own in bins]
    squares = [max(sizes[own].mean(), sizes.mean() / 20) ** 2 for own in bins]
    middle = (len(bins) - 1) // 2
    if squares[-1] > squares[middle] and means.max() > knots[-1] > knots[middle]:
        slope = (squares[-1] - squares[middle]) / (knots[-1] - knots[middle])
        squares.append(squares[-1] + slope * (means.max() - knots[-1]))
        knots.append(means.max())
    return knots, np.sqrt(squares).tolist()


def _worth(values: Floats, units: Ints) -> float:
    """How many independent values these are worth, if those of one unit are alike."""
    centred, count = values - values.mean(), np.count_nonzero(np.bincount(units))
    between = np.sum(np.bincount(units, centred) ** 2)
    effect = between / (centred @ centred) if between > 0 else 1.0
    return float(np.clip(len(values) / max(effect, 1), count, len(values)))


def _limit(scores: Floats, weights: Floats | None, missed: float, worth: float) -> float:
    """What a new score exceeds no more often than `missed`, whether rows count equally or by their
    weights: those may give either a row's precision or its share of a population."""
    level = min((1 - missed) * (1 + 1 / worth), 1)
    return max(
        float(np.quantile(scores, level, weights=each, method="inverted_cdf"))
        for each in ([None] if weights is None else [None, weights])
    )


def _region(regression: Regression) -> tuple[Region, Floats]:
    """With each row's leverage on the rows that it was held out from."""
    design, validation = regression.design, regression.validation
    x, few = design.x, replace(validation, folds=MOST_CLOUDS)
    own_folds = np.ndim(validation.folds) and validation.units <= MOST_CLOUDS
    labels, splits = (validation if own_folds else few).draw(regression.generator())
    blocks = Blocks.of(design if design.weights is None else replace(design, weights=None), labels)
    low, high = design.extremes
    shared = _shared_by_many(design)
    each_block = np.eye(len(blocks.sizes), dtype=np.int64)
    ends = over_sets(lambda _, __, own: np.array([own.min(0), own.max(0)]), x, labels, each_block)
    ends = [np.vstack(list(compress(ends, train))) for train in splits.train]
    ranges = [(own.min(axis=0), own.max(axis=0)) for own in ends]
    clouds = [_cloud(blocks.decompose(train[None]), shared, len(x)) for train in splits.train]
    leverage = np.zeros(len(x))

    def how_unusual(split: int, rows: Ints, held: Floats) -> Floats:
        leverage[rows], distance = clouds[split].distances(held)
        least, most = ranges[split]
        excess, outside = np.zeros(len(rows)), ((held < least) | (held > most)).any(axis=1)
        beyond = np.maximum(least - held[outside], held[outside] - most)
        excess[outside] = (beyond * reciprocal(most - least)).max(axis=1)
        return np.column_stack([distance, excess])

    distances, excesses = np.concatenate(over_sets(how_unusual, x, labels, splits.test)).T

    def usual(values: Floats) -> float:
        return _limit(values, None, FALSE_ALARMS, len(values))

    margin = np.clip(usual(excesses), WIDEST_MARGIN / 10, WIDEST_MARGIN) * (high - low)
    return Region(
        terms=[design.terms.names[term] for term in design.terms.of_column],
        low=(low - margin).tolist(),
        high=(high + margin).tolist(),
        cloud=_cloud(blocks.decompose(), shared, len(x)),
        farthest=max(usual(distances), LEAST_DISTANCE),
    ), leverage


def _shared_by_many(design: Design) -> Flags:
    """(p,) Covariances with a rare level's indicator would give its rows away."""
    x, terms = design.x, design.terms
    usual, shared = (*design.extremes, np.zeros(x.shape[1])), np.zeros(x.shape[1], bool)
    for rows in (x[:1000], x):  # the first rows settle most columns
        open_ = np.flatnonzero(~shared)
        others = [(rows[:, open_] != value[open_]).sum(axis=0) for value in usual]
        shared[open_] = np.min(others, axis=0) >= FEWEST_ROWS
    for term in np.flatnonzero(terms.widths > 1).tolist():
        columns = terms.columns(term)
        shared[columns] &= not 0 < (~x[:, columns].any(axis=1)).sum() < FEWEST_ROWS
    return shared


def _cloud(problem: Decomposition, shared: Flags, rows: int) -> Cloud:
    """Far fewer directions than rows are kept, so that the rows cannot be rebuilt from them.
    A fold is given the whole table's `rows`, so that its distances are on the same scale."""
    columns = np.flatnonzero(shared & (problem.scale[0, :-1] > 0))
    p = len(columns)
    directions, singular, _ = svd(problem.z[0, columns])
    count = min(len(singular), rows // 3, max(MOST_NUMBERS // max(p, 1), 5))
    kept = np.arange(count)
    if (
        rows >= 3 * p and len(singular) == p
    ):  # then the smallest are well known too, and tell the most
        kept[count // 2 :] += p - count
    others = np.sum(np.delete(singular, kept) ** 2) / (p - count) if p > count else 1.0
    return Cloud(
        rows=rows,
        columns=columns.tolist(),
        centre=problem.mean[0, columns].tolist(),
        scale=[float(f"{sd:.7g}") for sd in problem.scale[0, columns]],
        directions=directions.T[kept].round(6).tolist(),
        variances=(np.append(singular[kept] ** 2, others) + LEAST_VARIANCE).tolist(),
    )
