"""A `Rule` as model.json holds it. Whatever has an order is a list, since JSON's keys have none."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt, ValidationError

from collinear_utils.design.encoding import Encoder, Expansion, MainEffects
from collinear_utils.design.rule import Rule, Trend
from collinear_utils.design.shifts import Shifts
from collinear_utils.display.results_json import strict_json
from collinear_utils.errors import InputError
from collinear_utils.families import FAMILIES
from collinear_utils.results.saved.bounds import Record


def cause_of(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error).removesuffix(".")
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"


class Input(Record):
    name: str
    levels: tuple[str, ...] | None = None
    dated: bool = False
    duration: bool = False


class StoredFormula(Record):
    terms: list[list[tuple[Literal["literal", "lookup", "python"], str]]]
    constants: dict[str, dict[str, Any]]
    levels: dict[str, list[str | bool | int | float]]
    columns: list[str]


class Effects(Record):
    name: str
    levels: list[str]
    effects: list[float]


class StoredRule(Record):
    response: str
    family: Literal["gaussian", "binomial", "poisson"]
    inputs: list[Input]
    shifts: Shifts | None
    formula: StoredFormula | None
    kept: tuple[NonNegativeInt, ...] | None
    columns: list[str]
    centre: list[float]
    coef: list[float]
    level: float
    exposure: str | None
    effects: list[Effects]
    trend: Trend | None

    @classmethod
    def of(cls, rule: Rule) -> Self:
        """Raises InputError unless the rule could be loaded again."""
        try:
            stored = cls._of(rule)
        except ValidationError as error:
            raise InputError(f"This model cannot be saved: {cause_of(error)}.") from error
        stored.restored()
        return stored

    @classmethod
    def _of(cls, rule: Rule) -> Self:
        encoder, expansion = rule.encoder, rule.encoder.expansion
        columns = expansion.columns
        return cls(
            response=rule.response,
            family=rule.family.name,  # type: ignore[arg-type]
            inputs=[
                Input(
                    name=name,
                    levels=levels,
                    dated=name in encoder.dates,
                    duration=name in encoder.durations,
                )
                for name, levels in encoder.levels.items()
            ],
            shifts=encoder.shifts,
            formula=strict_json(expansion.stored()) if hasattr(expansion, "stored") else None,
            kept=encoder.kept,
            columns=[columns[j] for j in encoder.kept or range(len(columns))],
            centre=rule.centre.tolist(),
            coef=rule.coef.tolist(),
            level=rule.level,
            exposure=rule.exposure,
            effects=[
                Effects(name=name, levels=own.index.tolist(), effects=own.tolist())
                for name, own in rule.effects.items()
            ],
            trend=rule.trend,
        )

    def restored(self) -> Rule:
        """Every expression is checked here, before any can be evaluated."""
        levels = {each.name: each.levels for each in self.inputs}
        expansion: Expansion = MainEffects(levels)
        if self.formula is not None:
            from collinear_utils.design.formula import FormulaExpansion

            expansion = FormulaExpansion.restored(levels, **dict(self.formula))
        for shift in self.shifts.shifts if self.shifts else ():
            if shift.expression is not None:
                from collinear_utils.design.formula_text import check_known

                check_known(shift.expression, shift.columns)
        if not len(self.kept or expansion.columns) == len(self.centre) == len(self.coef):
            raise ValueError("the slopes do not match the columns")
        dates = frozenset(each.name for each in self.inputs if each.dated)
        durations = frozenset(each.name for each in self.inputs if each.duration)
        return Rule(
            self.response,
            FAMILIES[self.family],
            Encoder(levels, expansion, dates, self.shifts, self.kept, durations),
            np.array(self.centre),
            np.array(self.coef),
            self.level,
            self.exposure,
            {each.name: pd.Series(each.effects, each.levels) for each in self.effects},
            self.trend,
        )
