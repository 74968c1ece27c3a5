"""Which predictors are tangled with which."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats, Ints
from collinear_utils.design.build import Design
from collinear_utils.diagnostics.groups import SHORT_EQUATION, Group, Relation
from collinear_utils.diagnostics.influence import InfluentialRows
from collinear_utils.display.equation import equation
from collinear_utils.display.markup import code
from collinear_utils.display.parts import Part, bullets
from collinear_utils.display.table import Table
from collinear_utils.display.text import count, listing, names, near_one, number
from collinear_utils.inference.dependence import Dependence

MOST_GROUPS = 8
MOST_RELATIONS = 3
MOST_VIFS = 20
MOST_NAMED = 10
KINDS = {
    "duplicate": "One column is a copy of another; drop either.",
    "units": "This looks like the same quantity in two units; keep one.",
    "dummy_trap": "This is the dummy trap: the indicators always add up to one. Drop any one.",
    "exact": "The dependency is exact, so one of its columns adds nothing and can go.",
    "overlap": (
        "Some categories are fixed by the other columns, so their slopes cannot be separated."
    ),
    "near": "",
}
SHORT_KINDS = {
    "duplicate": "includes a copied column",
    "units": "includes one quantity in two units",
    "dummy_trap": "includes the dummy trap",
    "exact": "includes an exact dependency",
    "overlap": "includes categories that overlap exactly",
    "structural": "comes from powers or products, and centring removes it",
}


def overview(
    groups: Sequence[Group], vif: pd.Series, shape: tuple[int, int], threshold: float
) -> str:
    """`shape` is the numbers of distinct rows and of columns."""
    n, p = shape
    if len(vif) == 1:
        return "With one predictor there is nothing to be collinear with."
    largest = f"The largest VIF is {number(vif.max())}, for {code(vif.idxmax())}."
    if p >= n:
        largest = (
            f"With {count(p, 'predictor column')} and only {n:,} distinct rows, the data cannot "
            "identify the slopes, and VIFs are infinite."
        )
    elif np.isinf(vif.max()):
        exact = int(np.isinf(vif).sum())
        named = groups and len(groups) <= 3 and sum(len(g.members) for g in groups) <= MOST_NAMED
        largest = "" if named else f"Exact dependencies make {count(exact, 'VIF')} infinite."
    if not groups:
        if vif.max() < threshold:
            concern = f"Concern starts at about {threshold:g}."
            return f"**Collinearity is not a problem here.** {largest} {concern}"
        return (
            f"**No group of predictors stands out as tangled.** {largest} "
            f"With {n:,} rows, that cannot be pinned on a few partners."
        )
    tangled = sum(len(group.members) for group in groups)
    share = f"{tangled:,} of the {len(vif):,}" if tangled < len(vif) else f"All {len(vif):,}"
    share = "The two" if len(vif) == 2 else share
    where = "in one group" if len(groups) == 1 else f"in {len(groups)} groups"
    lead = f"**{share} predictors are tangled, {where}"
    if len(groups) == 1 and tangled == len(vif):
        kind = f" It {SHORT_KINDS[groups[0].kind]}." if groups[0].kind != "near" else ""
        return f"{lead}.**{kind} {largest}".strip()
    if tangled > MOST_NAMED or len(groups) > 3:
        widest = max(groups, key=lambda group: len(group.members))
        worst = vif[widest.members].sort_values(ascending=False, kind="stable").index
        which = "The largest holds" if len(groups) > 1 else "It holds"
        return f"{lead}.** {which} {names(worst, 4)}. {largest}".strip()
    described = [
        names(group.members) + (f" (it {SHORT_KINDS[group.kind]})" if group.kind != "near" else "")
        for group in groups
    ]
    return f"{lead}:** {'; '.join(described)}. {largest}".strip()


def _relation(relation: Relation, design: Design) -> str:
    sign = "=" if relation.exact else "≈"
    line = equation(
        design.symbol(relation.column),
        relation.intercept,
        {design.symbol(column): weight for column, weight in relation.weights.items()},
        digits=relation.digits,
        sign=sign,
        most=SHORT_EQUATION,
    )
    fit = "exactly" if relation.exact else f"R² {near_one(relation.r_squared)}"
    owners = design.terms.of_column[[design.columns.index(name) for name in relation.weights]]
    if len(set(owners.tolist())) < len(owners) > 2:  # an equation in many levels is unreadable
        own = design.terms.of_column[design.columns.index(relation.column)]
        others = [
            design.terms.names[term] for term in dict.fromkeys(owners.tolist()) if term != own
        ]
        return f"{code(design.label(relation.column))} follows from {names(others)} ({fit})."
    return f"{code(line)} ({fit})."


def describe_groups(groups: Sequence[Group], design: Design) -> Iterator[Part]:
    meanings = dict(KINDS)  # each is given once
    for group in groups[:MOST_GROUPS]:
        centring = ""
        if group.centred_vif is not None:
            change = f"from {number(group.largest_vif)} to {number(group.centred_vif)}"
            if group.kind == "structural":
                centring = (
                    " This comes from powers or products, not from the measurements: centring "
                    f"before multiplying takes the largest VIF {change}, and changes no prediction."
                )
            elif group.centred_vif < group.largest_vif / 2:
                centring = (
                    " Centring before multiplying removes part of it: the largest VIF goes "
                    f"{change}."
                )
        more = len(group.relations) > MOST_RELATIONS
        lead = f" The tightest of its {len(group.relations)} relations:" if more else ""
        yield f"**Group {group.name}:** {names(group.members, 15)}.{centring}{lead}"
        points = []
        for relation in group.relations[:MOST_RELATIONS]:
            points.append(
                f"{_relation(relation, design)} {meanings.pop(relation.kind, '')}".strip()
            )
        yield bullets(points)
    if groups and not design.is_plain:
        held = ["within the fixed effects"] * bool(design.fixed)
        held += ["with each row weighted as the model weights it"] * (not design.is_linear)
        yield f"These relations hold {', '.join(held)}."
    if len(groups) > MOST_GROUPS:
        yield (
            f"Looser groups not shown: {len(groups) - MOST_GROUPS}. The JSON results list them all."
        )


def picture_caption(design: Design, *, outlined: bool) -> str:
    thinned = " Evenly spaced columns stand in for the rest." if len(design.columns) > 500 else ""
    within = " within the fixed effects" * bool(design.fixed)
    weighted = ", with each row weighted as the model weights it" * (not design.is_linear)
    squares = " Each outlined square is a tangled group." * outlined
    return f"Correlations between the predictors{within}{weighted}.{squares}{thinned}"


def map_caption(unmapped: int) -> str:
    rest = f" Not drawn: {count(unmapped, 'looser group')}." * bool(unmapped)
    return (
        "The tangles. An arc joins a term to one that helps to explain it, and only the strongest "
        f"that hold a group together are drawn. A thin arc is where a group would part first.{rest}"
    )


def notable_vifs(vifs: pd.Series, groups: Any, threshold: float, pinned: Sequence[str]) -> Ints:
    """The positions of the terms to show, largest first. `groups` has each term's group's name."""
    values = vifs.to_numpy()
    notable, order = (values >= threshold) | (groups != ""), np.argsort(-values, kind="stable")
    rows = order[notable[order]][:MOST_VIFS] if notable.any() else order[:5]
    return pd.unique(
        np.append(rows, np.flatnonzero([name in pinned for name in vifs.index.tolist()]))
    )


def vif_table(
    shown: pd.DataFrame, rest: Floats, dependence: Dependence, *, limits_apply: bool
) -> Table:
    """`rest` are the VIFs that are not shown."""
    unlimited = np.isnan(shown["low"].to_numpy())
    units = {"clusters": dependence.clusters, "stretches of time": dependence.timeline}
    deleted = listing([name for name, own in units.items() if own is not None], empty="rows")
    caption, limits = "Variance inflation factors", ["low", "high"] * (not unlimited.all())
    caption += (
        f", with 95% limits for their population values by the jackknife over {deleted}."
        if limits
        else "."
    )
    if limits_apply and dependence.timeline and (unlimited & np.isfinite(shown["vif"])).any():
        caption += " Predictors that trend or drift have no population, so there are no limits."
    if len(rest):
        caption += f" Not shown: {count(len(rest), 'term')} with a VIF up to {number(rest.max())}."
    factors = ["df", "gvif"] * bool("df" in shown and (shown["df"] > 1).any())
    caption += " A factor's VIF is its GVIF to the power 1/df." * bool(factors)
    if len(idle := {"low", "high", "df", "gvif"}.intersection(shown) - {*limits, *factors}):
        shown = shown.drop(columns=list(idle))
    formats = dict.fromkeys(("low", "high", "gvif", "with the factors"), number)
    return Table(shown, caption, formats)


def influence_reading(rows: InfluentialRows | None) -> str:
    if rows is None:
        return ""
    one = len(rows.rows) == 1
    verb = "create" if rows.vif_without < rows.vif else "hide"
    return (
        f"**{'One row' if one else 'A few rows'} {verb}{'s' * one} much of the "
        f"collinearity.** Without {'row' if one else 'rows'} {listing(rows.rows + 1)} of the "
        f"data, the VIF of {code(rows.term)} would be {number(rows.vif_without)}, not "
        f"{number(rows.vif)}. Check {'that row' if one else 'those rows'} for errors."
    )


def strata_reading(
    factors: Sequence[str], vifs: pd.Series, within: pd.Series, design: Design
) -> str:
    """`vifs` are the other terms' in the whole model, and `within` theirs within the factors."""
    option = "`--groups`" if design.family.name == "binomial" else "`--absorb` or `--groups`"
    advice = f" The intervals take a level's rows as independent; if they are not, give {option}."
    return (
        f"That is within {names(factors)}, taken as fixed effects. "
        f"Counting the levels as predictors would take the VIF of "
        f"{code(vifs.idxmax())} from {number(within[vifs.idxmax()])} to {number(vifs.max())}, "
        "since it varies little within a level." + advice * (design.roles.groups is None)
    )
