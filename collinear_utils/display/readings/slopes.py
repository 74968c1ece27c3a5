"""Which slopes can be trusted."""

from collections.abc import Iterator, Sequence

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

MOST_SLOPES = 30
MEANINGS = {
    "usable": "the interval excludes zero and no check overturns that",
    "fragile": "the interval excludes zero, but a few rows decide that, or resampling flips it",
    "tangled": "the interval includes zero, and collinearity has widened it",
    "no clear effect": "the interval includes zero, and the VIF is under {:g}",
    "separates": "it fits some outcomes perfectly, so the data limit it on one side only",
    "unreplicated": "it rests on one row or cluster, so its error cannot be measured",
    "not identified": "other values fit exactly as well",
}


def trust_summary(trust: pd.DataFrame) -> str:
    verdicts = trust["verdict"]
    if trust["low"].isna().all():
        return "No single slope can be estimated with a margin of error."
    if (verdicts == "usable").all():
        few = {1: "The slope is usable.", 2: "Both slopes are usable."}
        return few.get(len(trust), f"All {len(trust)} slopes are usable.")
    if len(trust) > MOST_SLOPES:
        tally = [f"{times} {verdict}" for verdict, times in verdicts.value_counts().items()]
        return f"Of {len(trust):,} slopes: {listing(tally).replace(' no clear', ' with no clear')}."
    leads = {
        "usable": "Usable",
        "fragile": "Significant, but fragile",
        "tangled": "Too tangled to read alone",
        "separates": "Limited on one side only",
        "unreplicated": "Resting on one row or cluster",
        "not identified": "Not identified",
    }
    found = {lead: trust.index[verdicts == verdict] for verdict, lead in leads.items()}
    sentences = [f"{lead}: {names(own)}." for lead, own in found.items() if len(own)]
    none = ["No slope is clearly different from zero."] * (
        not ((trust["low"] > 0) | (trust["high"] < 0)).any()
    )
    return " ".join(none + sentences)


def table_parts(
    trust: pd.DataFrame, caption: str, threshold: float, words: Words
) -> Iterator[Part]:
    if (trust["verdict"] == "not identified").all():
        return
    shown = trust
    if len(trust) > MOST_SLOPES:
        clearest = trust.sort_values(["p_value", "vif"], kind="stable").index[:MOST_SLOPES]
        shown = trust[trust.index.isin(clearest)]
        caption += f" These are the {len(shown)} clearest of {len(trust):,}; about one in twenty"
        caption += " slopes that are truly zero looks usable by chance."
    verdicts = shown["verdict"]
    shown = shown.assign(
        estimate=shown["estimate"].where(verdicts != "not identified"),
        sign_stability=shown["sign_stability"].where(verdicts.isin(["usable", "fragile"])),
    )
    columns = ["verdict", "estimate", "low", "high", "vif"]
    columns += ["sign_stability"] * bool(shown["sign_stability"].notna().any())
    columns += ["group"] * bool(shown["group"].any())
    shown, limits = shown[columns], ["estimate", "low", "high"]
    formats: dict[str, Format] = dict.fromkeys(limits, number)
    if words.ratio:
        shown[limits] = ratios(shown[limits])
        shown = shown.rename(columns={"estimate": words.ratio})
        formats = dict.fromkeys([words.ratio, *limits], ratio)
    yield Table(shown, caption, formats)
    none = "1" if words.ratio else "zero"
    yield bullets(
        f"*{verdict.capitalize()}*: {why.format(threshold).replace('zero', none)}."
        for verdict, why in MEANINGS.items()
        if verdict in verdicts.array
    )


def lone_reading(columns: Sequence[str], rows: Ints) -> str:
    words = f"No margin of error can be measured for {names(columns, 5)}."
    if len(rows):
        words += (
            f" The model fits {'row' if len(rows) == 1 else 'rows'} {listing(rows + 1)} exactly, "
            "as it does the only row of a level."
        )
    return words


def decisive_reading(found: DecisiveRows) -> str:
    rows = f"{'row' if len(found.rows) == 1 else 'rows'} {listing(found.rows + 1)}"
    return (
        f"Without {rows}, the slope of {code(found.column)} would be {number(found.without)} "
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
