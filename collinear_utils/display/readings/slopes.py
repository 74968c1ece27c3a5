"""Which slopes can be trusted, and what tangled groups can still tell."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from collinear_utils.design.build import Design
from collinear_utils.diagnostics.signs import Signs
from collinear_utils.diagnostics.thresholds import HIGH_VIF, SIGNIFICANCE
from collinear_utils.diagnostics.trust import PRECISION, GroupEffect
from collinear_utils.display.markup import code
from collinear_utils.display.parts import Part, bullets
from collinear_utils.display.readings.tangles import MOST_GROUPS
from collinear_utils.display.table import Table
from collinear_utils.display.text import listing, names, number, p_is

MOST_SLOPES = 30
MEANINGS = {
    "usable": "the interval excludes zero and the sign survives resampling",
    "fragile": "the interval excludes zero, but resampling flips the sign too often",
    "tangled": "the interval includes zero, and collinearity has widened it",
    "no clear effect": "the interval includes zero, and the VIF is under 5",
    "not identified": "other values fit exactly as well",
}


def trust_summary(trust: pd.DataFrame) -> str:
    verdicts = trust["verdict"]
    if (verdicts == "not identified").all():
        return "No single slope can be estimated with a margin of error."
    if (verdicts == "usable").all():
        few = {1: "The slope is usable.", 2: "Both slopes are usable."}
        return few.get(len(trust), f"All {len(trust)} slopes are usable.")
    if len(trust) > MOST_SLOPES:
        tally = [f"{times} {verdict}" for verdict, times in verdicts.value_counts().items()]
        return f"Of {len(trust):,} slopes: {listing(tally).replace(' no clear', ' with no clear')}."
    leads = {
        "usable": "Usable",
        "fragile": "Significant, but with an unstable sign",
        "tangled": "Too tangled to read alone",
        "not identified": "Not identified",
    }
    found = {lead: trust.index[verdicts == verdict] for verdict, lead in leads.items()}
    sentences = [f"{lead}: {names(own)}." for lead, own in found.items() if len(own)]
    none = ["No slope is clearly different from zero."] * (
        not verdicts.isin(["usable", "fragile"]).any()
    )
    return " ".join(none + sentences)


def trust_parts(trust: pd.DataFrame, signs: Signs, basis: str) -> Iterator[Part]:
    """`basis` says where the intervals come from."""
    yield trust_summary(trust)
    if (trust["verdict"] == "not identified").all():
        return
    shown, caption = trust, f"OLS slopes in the data's units, with 95% intervals {basis}."
    if len(trust) > MOST_SLOPES:
        shown = trust[trust.index.isin(trust["t"].abs().nlargest(MOST_SLOPES).index)]
        caption += f" These are the {len(shown)} clearest of {len(trust):,}; about one in twenty"
        caption += " slopes that are truly zero looks usable by chance."
    columns = ["verdict", "estimate", "low", "high", "vif", "sign_stability", "group"]
    shown = shown[columns].assign(estimate=shown["estimate"].where(shown["low"].notna()))
    formats = dict.fromkeys(("estimate", "low", "high"), number)
    yield Table(shown if shown["group"].any() else shown.drop(columns="group"), caption, formats)
    yield bullets(
        f"*{v.capitalize()}*: {why}." for v, why in MEANINGS.items() if v in shown["verdict"].array
    )
    despite = trust[
        (trust["verdict"] == "usable") & trust["vif"].between(HIGH_VIF, np.inf, "neither")
    ]
    if despite["t"].notna().any():
        name = (despite["vif"] * despite["t"] ** 2).idxmax()
        yield (
            f"A high VIF does not condemn a slope: {code(name)} has a VIF of "
            f"{number(despite['vif'][name])} and t = {number(despite['t'][name], 2)}. It measures "
            "a change with its partners held fixed, which these data show only over a narrow range."
        )
    if signs.f_without_t:
        yield (
            "The model as a whole is significant although no single slope is, a classic "
            "sign of collinearity."
        )
    if signs.reversed:
        firm = [name for name in signs.reversed if trust["verdict"][name] == "usable"]
        loose = [name for name in signs.reversed if name not in firm]
        yield (
            "Some slopes oppose their simple correlation with the response."
            + (f" For {names(loose, 6)}, that may be chance." if loose else "")
            + (
                f" For {names(firm, 6)}, the reversal is clear once the others are held fixed."
                if firm
                else ""
            )
        )


def effect_sentence(effect: GroupEffect, response: str) -> str:
    if np.isnan(effect.low):
        return ""
    unclear = "" if effect.low > 0 or effect.high < 0 else ", which includes no change"
    return (
        f"Where {code(effect.anchor)} is 1 higher and the rest of its group moves with it "
        f"as usual, {code(response)} is {number(abs(effect.estimate))} "
        f"{'lower' if effect.estimate < 0 else 'higher'} (95% interval for the change "
        f"{number(effect.low)} to {number(effect.high)}{unclear})."
    )


def effect_parts(effects: Sequence[GroupEffect], design: Design) -> Iterator[Part]:
    response, rows, numbers = design.response, len(design.y), set(design.terms.names)
    if np.isnan([[effect.low, effect.test.f] for effect in effects]).all():
        yield "OLS leaves no residual error here, so no group can be tested or given an interval."
        return
    for effect in effects[:MOST_GROUPS]:
        test, points = effect.test, []
        if not np.isnan(test.f):
            matter = "matters" if test.p_value < SIGNIFICANCE else "shows no clear effect"
            points.append(
                f"Taken together the group {matter}, given the other predictors: "
                f"F({test.df}, {test.residual_df:,}) = {number(test.f)}, {p_is(test.p_value)}."
            )
        if sentence := effect_sentence(effect, response):
            moves = [
                f"{code(n)} by {number(v)}"
                for n, v in effect.along.items()
                if n in numbers and n != effect.anchor
            ]
            points.append(sentence + f" Moving with it means {listing(moves)}." * bool(moves))
        margin = f"±{PRECISION:g} standard deviations of the response per standard deviation"
        if np.isinf(effect.rows_needed):
            points.append("No number of rows like these would separate the slopes.")
        elif effect.rows_needed <= rows:
            points.append(f"Each separate slope is already known to within {margin}.")
        else:
            needed = number(float(f"{effect.rows_needed:.2g}"), 2)
            points.append(
                f"Pinning each separate slope to {margin} would take about {needed} rows like "
                f"these, against {rows:,} now."
            )
        yield f"**Group {effect.group}**"
        yield bullets(points)


def explaining_advice(
    effects: Sequence[GroupEffect], kinds: Sequence[str], *, usable_ols: bool
) -> Iterator[Part]:
    if not usable_ols:
        yield (
            "**To explain:** these data cannot give separate effects with margins of error. Choose "
            "a few predictors on subject grounds, before looking at the response, and fit those."
        )
        return
    if not effects:
        yield "**To explain:** use the OLS slopes and their intervals."
        return
    yield (
        "**To explain:** keep OLS, and report a tangled group by its combined effect. Shrinking "
        "or selecting makes slopes look steadier, but adds no knowledge of which member is "
        "responsible. Dropping members changes the question:"
    )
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
                f"slope of {code(effect.anchor)} from {together} to {number(effect.slope_alone)}: "
                "it then stands for the whole group."
            )
    yield bullets(points)
