"""Which slopes can be trusted, and what tangled groups can still tell."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.diagnostics.decisive_rows import DecisiveRows, decisive_rows, lone_rows
from collinear_utils.diagnostics.signs import informal_signs
from collinear_utils.diagnostics.trust import GroupEffect, group_effects, sign_stability, verdicts
from collinear_utils.display.parts import Displayable, Part
from collinear_utils.display.readings import effects, slopes
from collinear_utils.display.readings.words import ratios
from collinear_utils.display.results_json import strict_json
from collinear_utils.resampling.effort import Effort
from collinear_utils.results.diagnosis import Diagnosis
from collinear_utils.results.linear_fits import GlsFit, LeastSquaresFit, OlsFit

WIDENING_VIF = 2.0


@dataclass(frozen=True, repr=False, eq=False)
class Explanation(Displayable):
    fit: LeastSquaresFit
    diagnosis: Diagnosis

    @cached_property
    def decisive_rows(self) -> list[DecisiveRows]:
        """The slopes that up to three rows decide, with those rows."""
        return decisive_rows(self.fit.design, self.fit.inference)

    @property
    def _stability(self) -> Floats:
        fit = self.fit
        # A series has no bootstrap, and Firth's refits would be slow and tell little.
        if fit.inference.whitened or fit.inference.model.separation or fit.se.isna().all():
            return np.full(len(fit.se), np.nan)
        draws = fit.bootstrap(Effort.of(fit.design).draws, fit.regression.seed)
        return np.where(
            fit.se.isna(), np.nan, sign_stability(fit.inference.slopes, draws.to_numpy())
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each slope with its interval, its sign's stability, its group and a verdict."""
        inference, owner = self.fit.inference, self.fit.design.terms.of_column
        table = pd.DataFrame(inference.slope_table(), self.fit.coef.index)
        whitened = inference.whitened_vifs
        table["vif"] = self.diagnosis.judged_vif.to_numpy()[owner] if whitened is None else whitened
        table["sign_stability"] = stability = self._stability
        table["group"] = self.diagnosis.group_of.to_numpy()[owner]
        partnered = (table["group"] != "") & (whitened is None or whitened >= WIDENING_VIF)
        tangled = partnered | (table["vif"] >= self.diagnosis.threshold)
        lost = [
            each.column
            for each in self.decisive_rows
            if not min(each.low * each.estimate, each.high * each.estimate) > 0
        ]
        table["verdict"] = verdicts(
            inference, stability, tangled=tangled.to_numpy(), rest_on_few=table.index.isin(lost)
        )
        if not self.fit.design.is_linear:
            table[["ratio", "ratio_low", "ratio_high"]] = ratios(table[["estimate", "low", "high"]])
        return table

    @property
    def _judged(self) -> pd.DataFrame:
        """Without the levels of factors that are only there to be held fixed."""
        terms = self.fit.design.terms
        return self.table[~terms.mask(self.diagnosis.strata)[terms.of_column]]

    @cached_property
    def group_effects(self) -> list[GroupEffect]:
        return group_effects(self.fit.regression.working, self.fit.inference, self.diagnosis.groups)

    def _if_independent(self, reading: str) -> str:
        likeness = self.diagnosis.likeness
        doubted = reading and likeness and likeness.is_strong
        return f"*Only if the rows are independent:* {reading}" if doubted else reading

    @property
    def summary(self) -> str:
        """The verdicts in a few Markdown sentences."""
        rows = [slopes.decisive_reading(each) for each in self.decisive_rows[:1]]
        return self._if_independent(" ".join([slopes.trust_summary(self._judged), *rows]))

    @property
    def clearest_effect(self) -> str:
        """The best-measured combined effect as a sentence; empty if none is clear."""
        clear = [each for each in self.group_effects if each.low > 0 or each.high < 0]
        best = max(clear, key=lambda e: abs(e.estimate) / (e.high - e.low + 1e-300), default=None)
        return self._if_independent(effects.sentence(best, self.fit.design) if best else "")

    def slope_parts(self) -> Iterator[Part]:
        fit = self.fit
        yield self._if_independent(slopes.trust_summary(self._judged))
        what = (
            f"{fit.words.ratio.capitalize()}s for one unit"
            if fit.words.ratio
            else f"{fit.label} slopes in the data's units"
        )
        caption = f"{what}, with 95% intervals from {fit.errors}."
        if isinstance(fit, GlsFit):
            caption += " The VIFs are those of GLS, once the trend and the past are taken out."
        yield from slopes.table_parts(self._judged, caption, self.diagnosis.threshold, fit.words)
        if len(lone := self._judged.index[self._judged["verdict"] == "unreplicated"]):
            yield slopes.lone_reading(lone, lone_rows(fit.design, fit.inference))
        yield from map(slopes.decisive_reading, self.decisive_rows)
        yield from slopes.sign_parts(
            self._judged, informal_signs(fit.regression.working, fit.inference)
        )

    def group_parts(self) -> Iterator[Part]:
        if self.group_effects:
            yield from effects.group_parts(self.group_effects, self.fit.design, self.fit.errors)

    def advice_parts(self) -> Iterator[Part]:
        """What to fit in order to explain."""
        kinds = [group.kind for group in self.diagnosis.groups]
        usable = not self.diagnosis.saturated and self.table["low"].notna().any()
        return effects.advice_parts(
            self.group_effects, kinds, self.fit.words.method(self.fit.method) if usable else None
        )

    def parts(self) -> Iterator[Part]:
        yield from self.slope_parts()
        yield from self.group_parts()
        yield from self.advice_parts()

    def to_dict(self) -> dict[str, Any]:
        """Its part of results.json, where `coefficients` are always those of the plain fit."""
        fit = self.fit
        own = {
            "errors": fit.errors,
            "coefficients": self.table.to_dict("index"),
            "group_effects": [asdict(effect) for effect in self.group_effects],
            "decisive_rows": [
                asdict(each) | {"rows": each.rows + 1} for each in self.decisive_rows
            ],
        }
        if isinstance(fit, GlsFit):
            ols = OlsFit("ols", fit.regression, fit.estimator)
            own |= {"autocorrelation": fit.autocorrelation, "trend": fit.trend}
            own = replace(self, fit=ols).to_dict() | {"gls": own}
        return dict(strict_json(own | {"explained_with": fit.method}))
