"""Which slopes can be trusted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from collinear_utils.arrays import Ints
from collinear_utils.diagnostics.decisive_rows import DecisiveRows
from collinear_utils.diagnostics.signs import Signs
from collinear_utils.diagnostics.thresholds import HIGH_VIF
from collinear_utils.display.markup import code
from collinear_utils.display.parts import Part, bullets
from collinear_utils.display.readings.words import Words, ratio, ratios
from collinear_utils.display.table import Format, Table
from collinear_utils.display.text import listing, names, number

MOST_SLOPES = 24
OTHERS = {  # for one slope, and for several
    "tangled": ("is too tangled to read alone", "are too tangled to read alone"),
    "no clear effect": ("shows no clear effect", "show no clear effect"),
    "fragile": ("is fragile", "are fragile"),
    "separates": ("is unbounded", "are unbounded"),
    "unreplicated": ("rests on one row or cluster", "rest on one row or cluster"),
    "not identified": ("is not identified", "are not identified"),
}
MEANINGS = {
    "usable": "the interval excludes zero and no check overturns that",
    "fragile": "the interval excludes zero, but a few rows or an unbounded partner decide that, "
    "or resampling flips it",
    "tangled": "the interval includes zero, and collinearity has widened it",
    "no clear effect": "the interval includes zero, and the VIF is under {:g}",
    "separates": "some outcomes are fitted perfectly, so the data limit it on one side at most",
    "unreplicated": "it rests on one row or cluster, so its error cannot be measured",
    "not identified": "other values fit exactly as well",
}


def trust_summary(trust: pd.DataFrame) -> str:
    verdicts = trust["verdict"]
    if trust["low"].isna().all():
        return "With every predictor in the model, no single slope has a margin of error."
    if (verdicts == "usable").all():
        few = {1: "The slope is usable.", 2: "Both slopes are usable."}
        return few.get(len(trust), f"All {len(trust)} slopes are usable.")
    if len(trust) > MOST_SLOPES:
        tally = verdicts.value_counts()
        usable = f"{tally['usable']:,}" if "usable" in tally else "None"
        rest = [
            f"{tally[verdict]:,} {words[int(tally[verdict] > 1)]}"
            for verdict, words in OTHERS.items()
            if verdict in tally
        ]
        verb = "are" if tally.get("usable", 0) > 1 else "is"
        return f"{usable} of the {len(trust):,} slopes {verb} usable; {listing(rest)}."
    leads = {
        "usable": "Usable",
        "fragile": "Significant, but fragile",
        "tangled": "Too tangled to read alone",
        "separates": "Unbounded",
        "unreplicated": "Resting on one row or cluster",
        "not identified": "Not identified",
    }
    found = {lead: trust.index[verdicts == verdict] for verdict, lead in leads.items()}
    grouped = trust.index[trust["group"] != ""]
    whole = f"all {len(grouped)} that are in a group"
    sentences = [
        f"{lead}: {whole if len(own) > 3 and own.equals(grouped) else names(own)}."
        for lead, own in found.items()
        if len(own)
    ]
    none = ["No slope is clearly different from zero."] * (
        not ((trust["low"] > 0) | (trust["high"] < 0)).any()
    )
    return " ".join(none + sentences)


def coefficient_table(table: pd.DataFrame, caption: str, words: Words) -> Table:
    """Under a link, the limits shown are those of the ratio, which is for each row's `step`."""
    table, limits = table.copy(), ["low", "high"]
    formats: dict[str, Format] = dict.fromkeys(["estimate", "se", *limits], number)
    if words.ratio:
        table[[words.ratio, *limits]] = ratios(
            table[["estimate", *limits]].mul(table["step"], axis=0)
        )
        formats |= dict.fromkeys([words.ratio, *limits], ratio) | {"per": partial(number, digits=1)}
        table = table.drop(
            columns="group", errors="ignore"
        )  # there is no room, and the figure has it
        if (table["step"] != 1).any():
            table["per"] = table["step"]
    order = ["verdict", "estimate", "se", "per", words.ratio, *limits, "p_value", "vif", "group"]
    headings = {"estimate": words.scale.capitalize(), "per": "Step"} if words.scale else {}
    return Table(
        table[[name for name in order if name in table]], caption, formats, headings=headings
    )


def table_parts(
    whole: pd.DataFrame, shown: Sequence[str], caption: str, threshold: float, words: Words
) -> Iterator[Part]:
    """`whole` has every coefficient. The rest are folded away below the rows `shown`."""
    verdicts = whole["verdict"]
    if (verdicts[verdicts != ""] == "not identified").all():
        return
    known = verdicts != "not identified"
    # A level can be identified while other levels make its factor's VIF infinite.
    whole = whole.assign(
        estimate=whole["estimate"].where(known),
        vif=whole["vif"].mask(known & np.isinf(whole["vif"])),
    )
    if len(whole) > MOST_SLOPES:
        caption += " About one in twenty slopes that are truly zero looks usable by chance."
    table = coefficient_table(
        whole if whole["group"].any() else whole.drop(columns="group"), caption, words
    )
    yield replace(table, most_rows=0, always=shown, anchor="coefficients")
    none = "1" if words.ratio else "zero"
    yield bullets(
        f"*{verdict.capitalize()}*: {why.format(threshold).replace('zero', none)}."
        for verdict, why in MEANINGS.items()
        if verdict in verdicts.array
    )


def picture_caption(shown: int, total: int, words: Words) -> str:
    which = (
        f"The {shown} clearest or most tangled of {total:,} slopes"
        if shown < total
        else "The slopes"
    )
    return (
        f"{which}, with 95% intervals, each with the other predictors held fixed. A hollow point's "
        f"interval includes {'1' if words.ratio else 'zero'}."
    )


def lone_reading(columns: Sequence[str], rows: Ints) -> str:
    words = f"No margin of error can be measured for {names(columns, 5)}."
    if len(rows):
        words += (
            f" The model fits {'row' if len(rows) == 1 else 'rows'} {listing(rows + 1)} exactly, "
            "as it does the only row of a level."
        )
    return words


def decisive_reading(found: DecisiveRows, label: str) -> str:
    rows = f"{'row' if len(found.rows) == 1 else 'rows'} {listing(found.rows + 1)}"
    return (
        f"Without {rows}, the slope of {code(label)} would be {number(found.without)} "
        f"({number(found.low)} to {number(found.high)}), not {number(found.estimate)}."
    )


def sign_parts(trust: pd.DataFrame, signs: Signs) -> Iterator[Part]:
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
    if signs.f_without_t and (trust["verdict"] == "tangled").any():
        yield (
            "The model as a whole is significant although no single slope is, a classic "
            "sign of collinearity."
        )
    if signs.reversed:
        firm = [name for name in signs.reversed if trust["verdict"].get(name) == "usable"]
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
