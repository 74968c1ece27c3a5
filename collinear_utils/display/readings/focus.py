"""One effect: its size, what collinearity cost it, and how it moves."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from collinear_utils.design.build import Design
from collinear_utils.diagnostics.thresholds import SIGNIFICANCE, WIDENING_VIF
from collinear_utils.display.markup import code
from collinear_utils.display.readings.errors import f_is
from collinear_utils.display.readings.words import change_in
from collinear_utils.display.text import count, listing, names, number
from collinear_utils.inference.least_squares import FTest

STORED_PRODUCT = (
    "Some columns are powers or products of others, and cannot really be held fixed: write those "
    "in a formula to get the whole effect."
)


def estimate_reading(
    design: Design, term: str, table: pd.DataFrame, test: FTest, through: Sequence[str]
) -> str:
    """`table` has a row for each of the term's columns, and the `step` to quote it for. It is
    averaged `through` any powers and products."""
    averaged = f" That is averaged over the rows, since it also acts through {names(through)}."
    averaged *= bool(through)
    if len(table) > 1:
        if np.isnan(test.f):
            return f"**The data cannot test the effect of {code(term)} as a whole.**"
        finding = "matters" if test.p_value < SIGNIFICANCE else "has no clear effect"
        return (
            f"**With the rest held fixed, {code(term)} {finding}:** {f_is(test)}."
            + f" That includes {names(through)}." * bool(through)
        )
    column, own = table.index[0], table.iloc[0]
    if np.isnan(own["low"]):
        return f"**These data cannot give the effect of {code(term)} with a margin of error.**"
    levels = design.encoder.levels.get(term)
    where = (
        f"{code(term)} is {code(levels[1])} and not {code(levels[0])}"
        if levels
        else f"{code(design.label(column))} is {number(own['step'], 1)} higher"
    )
    change, limits = change_in(design, *own[["estimate", "low", "high"]] * own["step"])
    return f"**Where {where} and the rest is held fixed, {change}** ({limits}).{averaged}"


def coefficient_reading(term: str, table: pd.DataFrame, entwined: Sequence[str]) -> str:
    """For a term that cannot change while the `entwined` ones stay fixed."""
    own, shares = table.iloc[0], f"shares its inputs with {names(entwined)}, so"
    if len(table) > 1 or np.isnan(own["low"]):
        return f"**{code(term)} {shares} it has no one effect.**"
    return (
        f"**The coefficient of {code(term)} is {number(own['estimate'])}** (95% interval "
        f"{number(own['low'])} to {number(own['high'])}). It {shares} that is no effect by itself."
    )


def widening_reading(
    term: str, vif: float, partners: Mapping[str, float], *, others_tangled: bool, logs: bool
) -> str:
    scale = " on the log scale" * logs
    if np.isinf(vif):
        culprits = f" by {names(partners)}" if partners else ""
        return (
            f"{code(term)} is fixed exactly{culprits}, so nothing separates its effect from theirs."
        )
    if vif < WIDENING_VIF:
        own = f"its VIF is {number(vif)}, which widens its interval by {100 * (vif**0.5 - 1):.0f}%."
        if others_tangled:
            return (
                f"Only the controls are tangled, and that does not matter for {code(term)}: {own}"
            )
        return f"Collinearity does not matter for {code(term)}: {own}"
    sentence = (
        f"Collinearity makes that interval {number(vif**0.5, 2)} times as wide{scale} (VIF "
        f"{number(vif)})"
    )
    if not partners:
        return f"{sentence}, through many controls that each add a little."
    reached = list(partners.values())[-1]
    if reached < vif**0.7:
        return (
            f"{sentence}; {names(partners)} {'accounts' if len(partners) == 1 else 'account'} for "
            f"{number(reached**0.5, 2)} times, and many others for the rest."
        )
    return f"{sentence}, mostly through {names(partners)}."


def selection_reading(controls: int, chosen: int, partners: Mapping[str, float]) -> str:
    closest = (
        f" Its closest {'partner is' if len(partners) == 1 else 'partners are'} {names(partners)}."
        if partners
        else ""
    )
    return (
        f"With {count(controls, 'control column')}, too many to fit, this uses double selection: "
        f"the {chosen:,} that the lasso finds to predict either it or the response. The interval "
        f"holds only if few controls matter.{closest}"
    )


def moves_caption(design: Design, column: str) -> str:
    return (
        f"The estimate for {design.label(column)}, with 95% intervals, as its partners leave the "
        "model. Each row answers a different question, since it also takes on the effects of what "
        "has left. Which controls belong is a matter for the subject, not for the result."
    )


def without(terms: list[str]) -> str:
    return f"Without {listing(terms, 3)}"
