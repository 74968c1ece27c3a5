"""What tangled groups can still tell, and what to fit in order to explain."""

from collections.abc import Iterator, Sequence

import numpy as np

from collinear_utils.arrays import Floats
from collinear_utils.design.build import Design
from collinear_utils.diagnostics.thresholds import SIGNIFICANCE
from collinear_utils.diagnostics.trust import PRECISION, GroupEffect
from collinear_utils.display.markup import code
from collinear_utils.display.parts import Part, bullets
from collinear_utils.display.readings.errors import f_is
from collinear_utils.display.readings.tangles import MOST_GROUPS
from collinear_utils.display.readings.words import Words, change_in
from collinear_utils.display.text import listing, number

MOST_MOVES = 8


def sentence(effect: GroupEffect, design: Design) -> str:
    if np.isnan(effect.low):
        return ""
    change, limits = change_in(
        design, *np.multiply([effect.estimate, effect.low, effect.high], effect.step)
    )
    anchor = code(design.label(effect.anchor))
    step = (
        f"is {number(effect.step, 1)} higher"
        if effect.anchor in design.terms.names
        else "goes from 0 to 1"
    )
    return (
        f"Where {anchor} {step} and the rest of its group moves with it as usual, {change} "
        f"({limits})."
    )


def _moves(effect: GroupEffect, design: Design, spreads: Floats) -> str:
    levels = {name for name in effect.along if name not in design.terms.names and "]" in name}
    along = list(effect.along.items())
    if len(along) > MOST_MOVES + 1:  # the list will be cut, so the largest moves come first
        spread = dict(zip(design.columns, spreads, strict=True))
        along.sort(key=lambda each: -abs(each[1]) / spread[each[0]])
    moves = [
        f"{'the share of ' * (name in levels and ':' not in name)}{code(design.label(name))} by "
        f"{number(move * effect.step)}"
        for name, move in along
        if name != effect.anchor
    ]
    rest = ", all in results.json" * (len(moves) > MOST_MOVES)
    return f" Moving with it means {listing(moves, MOST_MOVES)}{rest}." * bool(moves)


def _rows_needed(effect: GroupEffect, design: Design) -> str:
    rows, scale = len(design.y), Words.about(design).scale
    unit = f"in {scale}" if scale else "standard deviations of the response"
    margin = f"±{PRECISION:g} {unit} per standard deviation"
    if np.isinf(effect.rows_needed):
        return "No number of rows like these would separate the slopes."
    if effect.rows_needed <= rows:
        return f"Each separate slope is already known to within {margin}."
    needed = number(float(f"{effect.rows_needed:.2g}"), 2)
    return (
        f"Pinning each separate slope to {margin} would take about {needed} rows like these, "
        f"against {rows:,} now."
    )


def group_parts(
    effects: Sequence[GroupEffect], design: Design, spreads: Floats, errors: str
) -> Iterator[Part]:
    if np.isnan([[effect.low, effect.test.f] for effect in effects]).all():
        yield "These rows leave no error to measure, so no group has a test or an interval."
        return
    yield f"Tests and intervals use {errors}."
    for effect in effects[:MOST_GROUPS]:
        test, points = effect.test, []
        if not np.isnan(test.f):
            clear = test.p_value < SIGNIFICANCE
            finding = "the group matters" if clear else "a test of all its slopes is inconclusive"
            points.append(f"Given the other predictors, {finding}: {f_is(test)}.")
        else:
            points.append("These rows cannot test all its slopes together.")
        if words := sentence(effect, design):
            points.append(words + _moves(effect, design, spreads))
        if not np.isnan(effect.rows_needed):
            points.append(_rows_needed(effect, design))
        yield f"**Group {effect.group}**"
        yield bullets(points)


def advice_parts(
    effects: Sequence[GroupEffect], kinds: Sequence[str], method: str | None, design: Design
) -> Iterator[Part]:
    """`method` is the one that gives intervals, if any does."""
    if method is None:
        yield (
            "**To explain:** these data cannot give separate effects with margins of error. Choose "
            "a few predictors on subject grounds, before looking at the response, and fit those."
        )
        return
    if not effects:
        yield f"**To explain:** use the slopes of {method} and their intervals."
        return
    points = []
    for effect, kind in list(zip(effects, kinds, strict=True))[:MOST_GROUPS]:
        if kind == "structural":
            points.append(f"In group {effect.group}, centre the factors and drop nothing.")
        elif not np.isnan(effect.slope_alone):
            together = (
                "unidentified" if np.isnan(effect.slope_together) else number(effect.slope_together)
            )
            points.append(
                f"Keeping only {code(effect.anchor_term)} from group {effect.group} takes the "
                f"slope of {code(design.label(effect.anchor))} from {together} to "
                f"{number(effect.slope_alone)}: "
                "it then stands for the whole group."
            )
    yield (
        f"**To explain:** use {method}, and report a tangled group by its combined effect. "
        "Shrinking or selecting makes slopes look steadier, but adds no knowledge of which member "
        f"is responsible. Dropping members changes the question{':' if points else '.'}"
    )
    yield bullets(points)
