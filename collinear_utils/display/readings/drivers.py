"""Which terms carry the fit, and which of their ranks the data cannot separate."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from collinear_utils.design.build import Design
from collinear_utils.display.markup import code
from collinear_utils.display.table import Table
from collinear_utils.display.text import count, fixed, listing, names, number

MOST_TERMS = 20
MOST_GROUPS = 8
MOST_TIERS = 4
TOO_COSTLY = (
    "**No shares are given:** sharing out this model's deviance would take too many refits. Choose "
    "fewer predictors, or rank them in a linear model with `family='gaussian'`."
)
NO_LIMITS = {
    "drift": "the series trend or drift, so another period would give other shares",
    "units": "there are too few independent rows, clusters or times",
    "separation": "the predictors separate the outcomes",
    "size": "they would take too long with so many columns",
}
share = partial(fixed, decimals=3)


def too_few(rows: int, noun: str, columns: int) -> str:
    return (
        f"**No shares are given:** with {count(columns, 'predictor column')} and only "
        f"{count(rows, noun)}, even noise would fit almost perfectly."
    )


def measure(design: Design, strata: Sequence[str]) -> str:
    within = [*design.roles.absorb, *strata]
    name = "R²" if design.is_linear else "deviance explained"
    if design.weights is not None:
        name = f"weighted {name}"
    return f"{name} within {names(within)}" if within else name


def _tiers(table: pd.DataFrame) -> list[pd.Index]:
    """Runs of terms, each of which is clearly ahead of every later run."""
    ends = np.flatnonzero(table["worst_rank"].cummax() == np.arange(1, len(table) + 1)) + 1
    return [table.index[start:end] for start, end in pairwise(np.unique([0, *ends, len(table)]))]


def summary(table: pd.DataFrame, groups: pd.DataFrame, measure: str) -> str:
    shares, first = table["r_squared"], code(table.index[0])
    total = f"{share(shares.sum())}, the model's {measure}"
    if len(table) == 1:
        return f"{first} is the only term, so it has all of {total}."
    if table["low"].max() == 0:
        return f"**No term's share is clearly above zero.** Together they make {total}."
    rivals = table.index[1:][table["best_rank"].iloc[1:] == 1]
    lead = f"**{first} has {'clearly ' * (len(_tiers(table)[0]) == 1)}the largest share**"
    doubt = f"; but {names(rivals, 4)} could be first" if len(rivals) else ""
    if table["low"].isna().all():
        doubt = "; but the order is untested"
    finding = f"{lead}: {share(shares.iloc[0])} out of {total}{doubt}."
    members, together = groups.iloc[0][["members", "r_squared"]]
    if 1 < len(members) < len(table):
        finding += f" The tangled {names(members, 4)} have {share(together)} together."
    return finding


def order_reading(table: pd.DataFrame) -> str:
    if table["low"].isna().all():
        return ""
    tiers, said, start = _tiers(table), [], 1
    if len(tiers) == len(table):
        return "**The data separate every rank.**"
    for tier in tiers[:MOST_TIERS]:
        end = start + len(tier) - 1
        places = f"rank {start}" if start == end else f"ranks {start} to {end}"
        said.append(f"{names(tier, 5)} ({places})")
        start = end + 1
    mixed = [tier for tier in tiers if len(tier) > 1]
    ranges = "The table gives the ranks that each term could have."
    if len(tiers) == 1:
        opening = "**The data cannot separate any rank from the next.**"
        return f"{opening} {ranges}"
    rest = "; then the rest" * (len(tiers) > MOST_TIERS)
    ends = [table.index.get_indexer(tier[[0, -1]]) + 1 for tier in mixed]
    unclear = listing((f"{a}–{b}" for a, b in ends), 5)
    return (
        f"**The data cannot settle the order within ranks {unclear}.** "
        f"This much is clear: {'; then '.join(said)}{rest}. {ranges}"
    )


def picture_caption(table: pd.DataFrame) -> str:
    caption = "Each term's share" + ", with its 95% interval" * bool(table["low"].notna().any())
    rest = table["r_squared"].iloc[MOST_TERMS:]
    hidden = f" Not shown: {count(len(rest), 'smaller term')}, with {share(rest.sum())} in all."
    return f"{caption}.{hidden * bool(len(rest))}"


def _shown(table: pd.DataFrame) -> pd.DataFrame:
    if table["low"].isna().all():
        return table[["r_squared"]]
    ranks = zip(table["best_rank"], table["worst_rank"], strict=True)
    spans = [f"{best}" if best == worst else f"{best} to {worst}" for best, worst in ranks]
    return table[["r_squared", "low", "high"]].assign(rank=spans)


def tables(table: pd.DataFrame, groups: pd.DataFrame, pinned: Sequence[str]) -> Iterator[Table]:
    shares = partial(Table, decimals=3, headings={"r_squared": "Share"})
    tangled = len(groups) < len(table)
    by_term = _shown(table).assign(group=table["group"]) if tangled else _shown(table)
    yield shares(
        by_term, "Shares by term.", most_rows=5 * bool(pinned), always=pinned
    )  # the figure has the largest
    if tangled and len(groups) > 1:
        members = [listing(own, 4) if len(own) > 1 else "" for own in groups["members"]]
        caption = "Shares with each tangled group's members added together."
        yield shares(_shown(groups).assign(members=members), caption, most_rows=MOST_GROUPS)


def method_reading(table: pd.DataFrame, orderings: int, limits: str, *, separated: bool) -> str:
    """`limits` is what the jackknife deleted, or a key of `NO_LIMITS`."""
    drawn = (
        f" These come from {orderings:,} random orders, which leaves each within about "
        f"{number(table['error'].max(), 1)} of its exact value."
    )
    firth = " As the outcomes are separated, the fit that is shared out is Firth's."
    intervals = (
        f"There are no intervals, because {NO_LIMITS[limits]}."
        if limits in NO_LIMITS
        else f"The intervals, by the jackknife over {limits}, discount what a term gains by chance."
    )
    return (
        "A term's share is what it adds to the fit, averaged over every order in which the terms "
        f"could enter.{drawn * bool(orderings)}{firth * separated} {intervals} **A share is not an "
        "effect:** a term earns one just by correlating with a cause."
    )
