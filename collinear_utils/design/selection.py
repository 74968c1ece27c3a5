"""Which columns a request asks for."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from collinear_utils.design.columns import (
    Dtypes,
    find_column,
    find_columns,
    needs_screening,
    reason_to_set_aside,
)
from collinear_utils.design.left_out import LeftOut
from collinear_utils.design.shifts import mentions
from collinear_utils.design.spec import Names
from collinear_utils.errors import InputError

if TYPE_CHECKING:
    from collinear_utils.design.formula import ParsedFormula


@dataclass(frozen=True)
class Selection:
    outcomes: list[str]  # the columns that the response is made from
    predictors: list[str]
    optional: list[str]  # the predictors that nobody asked for by name
    formula: str | None = None
    dot: Sequence[str] = ()  # what a dot in the formula stands for

    def parsed_formula(self, available: Sequence[str]) -> "ParsedFormula | None":
        if self.formula is None:
            return None
        from collinear_utils.design.formula import ParsedFormula

        return ParsedFormula.parse(self.formula, [n for n in self.dot if n in available])


def is_formula(target: Hashable, columns: Sequence[str]) -> bool:
    return isinstance(target, str) and "~" in target and target not in columns


def select_columns(
    data: pd.DataFrame,
    dtypes: Dtypes,
    target: Hashable | None,
    predictors: Names | None,
    excluded: Sequence[str],
    factors: Sequence[str],
    left_out: LeftOut,
    made: Sequence[str],
) -> Selection:
    """`made` are the columns that the formula itself has added to the table."""
    names = list(dtypes)
    left_out.columns |= dict.fromkeys(made, "it was made")
    left_out.columns |= dict.fromkeys(excluded, "you excluded it")
    if is_formula(target, names):
        if predictors is not None:
            raise InputError("Give either a formula or a list of predictors, not both.")
        selection = _from_formula(data, dtypes, str(target), factors, left_out)
    else:
        outcomes = [] if target is None else [find_column(target, names)]
        if predictors is None:
            screened = _screen(data, dtypes, outcomes, factors, left_out)
            selection = Selection(outcomes, screened, screened)
        else:
            named = [name for name in find_columns(predictors, names) if name not in excluded]
            selection = Selection(outcomes, named, [])
    if both := set(selection.outcomes).intersection(selection.predictors):
        raise InputError(f"{both.pop()!r} is the response, so it cannot also be a predictor.")
    used = {*selection.outcomes, *selection.predictors, *made}
    used |= {name for name in names for own in made if mentions(own, name)} - {*left_out.columns}
    reasons = {n: left_out.columns.get(n, "you did not choose it") for n in names if n not in used}
    left_out.columns = reasons
    return selection


def _screen(
    data: pd.DataFrame,
    dtypes: Dtypes,
    outcomes: Sequence[str],
    factors: Sequence[str],
    left_out: LeftOut,
) -> list[str]:
    chosen = []
    for name, dtype in dtypes.items():
        if name in outcomes or name in left_out.columns:
            continue
        suspect = name not in factors and needs_screening(name, dtype)
        if suspect and (reason := reason_to_set_aside(name, data[name])):
            left_out.columns[name] = reason
        else:
            chosen.append(name)
    return chosen


def _from_formula(
    data: pd.DataFrame, dtypes: Dtypes, text: str, factors: Sequence[str], left_out: LeftOut
) -> Selection:
    from collinear_utils.design.formula import ParsedFormula, columns_used
    from collinear_utils.design.formula_text import (
        with_comparison_wrapped,
        with_dotted_names_quoted,
    )

    names = list(dtypes)
    text = with_comparison_wrapped(with_dotted_names_quoted(text, names))
    explicit = ParsedFormula.parse(text, [])
    outcomes, named = columns_used(explicit.left, names), columns_used(explicit.right, names)
    candidates = _screen(data, dtypes, outcomes, factors, left_out)
    predictors = columns_used(ParsedFormula.parse(text, candidates).right, names)
    optional = [name for name in predictors if name not in named]
    return Selection(outcomes, predictors, optional, text, candidates)
