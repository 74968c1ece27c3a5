"""`prune`: a subset of the predictors that is not collinear, and what stands in for the rest."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Unpack

import numpy as np
import pandas as pd

from collinear_utils.design.columns import find_columns
from collinear_utils.design.spec import Names, Spec, SubsetSpec
from collinear_utils.diagnostics.pruning import Limits, Spans, settle
from collinear_utils.diagnostics.thresholds import NOTABLE_VIF
from collinear_utils.display.parts import Displayable, Part
from collinear_utils.display.results_json import strict_json
from collinear_utils.display.table import Table
from collinear_utils.display.text import count, listing, names, near_one, number
from collinear_utils.errors import check_number
from collinear_utils.inference.linearised import Linearised
from collinear_utils.options import COLUMNS, Option, completed, with_options
from collinear_utils.results.diagnosis import Diagnosis, regression_of

MOST_ROWS = 20


class PruneOptions(Spec, SubsetSpec, total=False):
    threshold: Annotated[
        float, Option("The largest VIF that a kept term may have.", NOTABLE_VIF, {"type": float})
    ]
    keep: Annotated[Names, Option("Terms to keep whatever the limits.", (), COLUMNS)]


@dataclass(frozen=True, repr=False, eq=False)
class Pruning(Displayable):
    diagnosis: Diagnosis
    limits: Limits
    order: list[str]  # in which the terms were tried
    asked: list[str]  # in `keep` or `prefer`
    vif: pd.Series  # adjusted, of the kept terms other than strata
    dropped: pd.DataFrame  # by term: `reason`, `stand_ins`, their `r_squared`, and `r_squared_all`
    over_limits: list[str]  # terms of `keep` that the limits would have dropped

    @property
    def kept(self) -> list[str]:
        """In the table's order."""
        return [
            name for name in self.diagnosis.design.terms.names if name not in self.dropped.index
        ]

    @property
    def summary(self) -> str:
        """The finding in a Markdown sentence or two."""
        kept, limits = self.kept, f"no VIF is over {self.limits.vif:g}"
        if self.limits.correlation < 1:
            limits += f" and no correlation over {self.limits.correlation:g}"
        if within := [*self.diagnosis.design.roles.absorb, *self.diagnosis.strata]:
            limits += f" within {names(within)}"
        if self.over_limits:
            limits += f", but for {names(self.over_limits)}, which you asked to keep"
        if self.dropped.empty:
            return f"**Nothing needs to be dropped:** {limits}."
        total = len(kept) + len(self.dropped)
        return f"**Keep {len(kept):,} of the {total:,} terms:** {names(kept, 12)}. Then {limits}."

    def parts(self) -> Iterator[Part]:
        yield self.summary
        if self.dropped.empty:
            return
        own, modelled = self.dropped, self.diagnosis.has_model
        rule = "best explain the response" if modelled else "overlap least with the others"
        first = f"{names(self.asked)}, as you asked; then " if self.asked else ""
        yield (
            f"Terms were tried in turn: {first}any that are not collinear; then those that {rule}. "
            "Each stayed if the limits still held, so another order would keep other terms. "
            f"The largest VIF left is {number(self.vif.max())}."
            + " Rows have the kept model's working weights."
            * (not self.diagnosis.design.is_linear)
        )
        yield Table(
            own.assign(stand_ins=own["stand_ins"].map(listing)),
            f"{count(len(own), 'dropped term')}, and how well the kept ones stand in.",
            dict.fromkeys(("r_squared", "r_squared_all"), near_one),
            most_rows=MOST_ROWS,
            headings={"reason": "Limit", "stand_ins": "Stand-ins", "r_squared_all": "R², all kept"},
        )
        yield (
            "**Dropping terms changes what the kept slopes mean:** each also carries the effects "
            "of the terms that it stands in for."
            + " The response guided the choice, so a refit's p-values are too small."
            * modelled
        )

    def to_dict(self) -> dict[str, Any]:
        """Its part of results.json."""
        results = {
            "threshold": self.limits.vif,
            "max_correlation": self.limits.correlation,
            "order": self.order,
            "kept": self.kept,
            "vif": self.vif.to_dict(),
            "over_limits": self.over_limits,
            "dropped": self.dropped.to_dict("index"),
        }
        return {"subset": strict_json(results)}


@with_options
def prune(
    data: pd.DataFrame | Diagnosis, target: Hashable | None = None, **options: Unpack[PruneOptions]
) -> Pruning:
    """Keep predictors under a VIF limit and a correlation limit, in your order of preference.

    Parameters
    ----------
    data : DataFrame or Diagnosis
        A diagnosis brings its own response, model and threshold.
    target : str, optional
        The response column, or a formula. With one, collinear terms that you do not name are tried
        by how well each explains it; without, the most distinct come first.
    {options}

    Returns
    -------
    Pruning
        With `kept`, their `vif`, and `dropped`, which says what stands in for each other term.
    """
    regression = regression_of(data, target, options)
    diagnosis = data if isinstance(data, Diagnosis) else Diagnosis(regression)
    spec = completed(PruneOptions, {"threshold": diagnosis.threshold, **options})
    check_number("threshold", spec["threshold"], 1)
    check_number("max_correlation", spec["max_correlation"], 0, 1)
    design, limits = regression.design, Limits(spec["threshold"], spec["max_correlation"])
    terms, labels = design.terms, pd.Index(design.terms.names, name="term")
    keep, prefer = (find_columns(spec[name], terms.names, "term") for name in ("keep", "prefer"))
    held = terms.mask(diagnosis.strata)
    model = regression.model if design.is_linear else Linearised.of(design, held[terms.of_column])
    spans = Spans.of(model, held)
    counted = regression.distinct_rows if design.has_model else None
    ranking = spans.ranking(diagnosis.judged_vif.to_numpy(), limits, counted)
    asked = list(dict.fromkeys(keep + prefer))
    order = pd.unique(np.append(labels.get_indexer(asked), ranking))
    order, forced = order[~held[order]], terms.mask(keep) & ~held
    choice, spans = settle(design, spans, held, order, forced, limits)
    gone = order[~choice.kept[order]]
    rows = []
    for term, (stand_ins, *fits) in zip(gone, spans.stand_ins(choice.kept, gone), strict=True):
        limit, other = choice.breaches[term]
        reason = "its VIF" if other == term else f"VIF of {labels[other]}"
        reason = reason if limit == "vif" else f"correlation with {labels[other]}"
        rows.append([reason, labels[stand_ins].tolist(), *fits])
    dropped = pd.DataFrame(
        rows, labels[gone], ["reason", "stand_ins", "r_squared", "r_squared_all"]
    )
    over = labels[list(spans.choose(order[forced[order]], held & False, limits).breaches)].tolist()
    vif = pd.Series(choice.vifs, labels, name="vif")[choice.kept]
    return Pruning(diagnosis, limits, labels[order].tolist(), asked, vif, dropped, over)
