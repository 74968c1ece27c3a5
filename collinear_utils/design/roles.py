"""Columns that say something about the rows. They are predictors only if named as such."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from collinear_utils.design.columns import find_column, find_columns
from collinear_utils.design.spec import Spec
from collinear_utils.errors import InputError


@dataclass(frozen=True)
class Roles:
    groups: str | None = None
    time: str | None = None
    weights: str | None = None
    exposure: str | None = None
    absorb: tuple[str, ...] = ()

    @classmethod
    def of(cls, spec: Spec, columns: Sequence[str]) -> Self:
        given = spec["groups"], spec["time"], spec["weights"], spec["exposure"]
        if not all(name is None or np.isscalar(name) for name in given):
            raise InputError("groups, time, weights and exposure each take the name of a column.")
        groups, time, weights, exposure = (
            None if name is None else find_column(name, columns) for name in given
        )
        absorb = () if spec["absorb"] is None else tuple(find_columns(spec["absorb"], columns))
        return cls(groups, time, weights, exposure, absorb)

    @property
    def labels(self) -> list[str]:
        """Those whose values are only told apart, or put in order."""
        return [name for name in dict.fromkeys([self.groups, self.time, *self.absorb]) if name]

    @property
    def series(self) -> str | None:
        """What tells a panel's series apart: its groups, or else its only other fixed effect."""
        units = [name for name in self.absorb if name != self.time]
        return units[0] if len(units) == 1 and self.groups is None else self.groups

    @property
    def reasons(self) -> dict[str, str]:
        reasons = dict.fromkeys(self.labels, "it gives the rows' groups or time order")
        reasons |= dict.fromkeys(self.absorb, "it gives the fixed effects")
        amounts = {"weights": self.weights, "exposure": self.exposure}
        return reasons | {
            name: f"it gives the rows' {role}" for role, name in amounts.items() if name
        }

    def as_options(self) -> dict[str, Any]:
        given = asdict(self) | {"absorb": list(self.absorb)}
        return {role: name for role, name in given.items() if name}
