"""Which slopes can be trusted, and what tangled groups can still tell."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.diagnostics.decisive_rows import DecisiveRows, decisive_rows, lone_rows
from collinear_utils.diagnostics.signs import informal_signs
from collinear_utils.diagnostics.thresholds import WIDENING_VIF
from collinear_utils.diagnostics.trust import (
    GroupEffect,
    group_effects,
    readable_step,
    sign_stability,
    verdicts,
)
from collinear_utils.display.parts import Displayable, Part, Picture
from collinear_utils.display.readings import effects, slopes
from collinear_utils.display.readings.words import effect_axis, ratios
from collinear_utils.display.results_json import strict_json
from collinear_utils.errors import InputError
from collinear_utils.resampling.effort import Effort
from collinear_utils.results.diagnosis import Diagnosis
from collinear_utils.results.linear_fits import GlsFit, LeastSquaresFit, OlsFit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from collinear_utils.results.focus import Focus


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
        if Effort.of(fit.design).is_heavy:  # each draw would take a decomposition of its own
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
        # Firth's penalty holds an unbounded slope down, and its partners take up the slack.
        groups = set(table["group"][self.diagnosis.separating]) - {""}
        lost += list(table.index[table["group"].isin(groups)])
        table["verdict"] = verdicts(
            inference, stability, tangled=tangled.to_numpy(), rest_on_few=table.index.isin(lost)
        )
        if not self.fit.design.is_linear:
            table[["ratio", "ratio_low", "ratio_high"]] = ratios(table[["estimate", "low", "high"]])
        return table

    @cached_property
    def _judged(self) -> pd.DataFrame:
        """As a report names them, without the factors that are only there to be held fixed."""
        return self.table.rename(index=self.fit.design.label)[
            ~self.fit.design.terms.column_mask(self.diagnosis.strata)
        ]

    @property
    def _pinned(self) -> list[str]:
        """Labels of the rows that no table may cut."""
        design = self.fit.design
        columns = self.table.index[design.terms.column_mask(self.fit.regression.pinned)]
        return [design.label(column) for column in columns]

    def _foremost(self, table: pd.DataFrame, first: pd.Series | bool = False) -> pd.Index:
        """As many rows as fit a page: the pinned, then any that come `first`, then the clearest."""
        pinned = self._pinned
        keys = table.assign(pinned=~table.index.isin(pinned), first=np.logical_not(first))
        order = keys.sort_values(["pinned", "first", "p_value", "vif"], kind="stable").index
        return table.index[table.index.isin([*order[: slopes.MOST_SLOPES], *pinned])]

    @cached_property
    def complete(self) -> pd.DataFrame:
        """Every coefficient, with the intercept."""
        others = self.fit.table.drop(self.table.index, errors="ignore").assign(verdict="", group="")
        return pd.concat([others, self.table])[self.table.columns]

    @cached_property
    def _drawn(self) -> pd.DataFrame:
        """Slopes for a standard deviation of a number, or for a level against the first."""
        design, table = self.fit.design, self._judged
        spread = pd.Series(
            self.fit.inference.model.plain_scale[:-1], [*map(design.label, design.columns)]
        )
        spread = spread.mask(design.indicators, 1.0)
        table = table[table["low"].notna()]
        numbers = table.index.isin(design.terms.names)
        table = table.loc[self._foremost(table, (table["group"] != "") & numbers)]
        table = table.assign(**table[["estimate", "low", "high"]].mul(spread[table.index], axis=0))
        keys = table.assign(alone=table["group"] == "", size=-table["estimate"])
        return table.loc[keys.sort_values(["alone", "group", "size"], kind="stable").index]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The slopes with their intervals, arranged by tangled group."""
        from collinear_utils.display.plots.slopes import plot_slopes

        design = self.fit.design
        if self._drawn.empty:
            raise InputError("No slope has an interval to draw.")
        kinds = set(
            design.indicators[pd.Index(map(design.label, design.columns)).isin(self._drawn.index)]
        )
        steps = {False: "one standard deviation", True: "a level against the first"}
        label = effect_axis(design, ", or ".join(steps[kind] for kind in sorted(kinds)))
        return plot_slopes(self._drawn, label, ratios=not design.is_linear, ax=ax)

    def focus(self, term: str | None = None) -> "Focus":
        """One term's effect, what collinearity cost it, and how it moves as its partners leave. By
        default it is the diagnosis' `focus`."""
        from collinear_utils.results.focus import Focus

        named = self.fit.regression.terms_named(term or self.diagnosis.focus or ())
        if len(named) != 1:
            raise InputError("Name one term to focus on.")
        return Focus(self.fit, self.diagnosis, named[0])

    @cached_property
    def group_effects(self) -> list[GroupEffect]:
        return group_effects(self.fit.regression.working, self.fit.inference, self.diagnosis.groups)

    @property
    def _decisive_readings(self) -> list[str]:
        label = self.fit.design.label
        return [slopes.decisive_reading(each, label(each.column)) for each in self.decisive_rows]

    @property
    def summary(self) -> str:
        """The verdicts in a few Markdown sentences."""
        rows = self._decisive_readings[: int(not self.diagnosis.is_spectral)]
        return self.diagnosis.if_independent(" ".join([slopes.trust_summary(self._judged), *rows]))

    @property
    def clearest_effect(self) -> str:
        """The best-measured combined effect as a sentence; empty if none is clear."""
        clear = [each for each in self.group_effects if 0 < each.low * each.high < np.inf]
        best = max(clear, key=lambda e: abs(e.estimate) / (e.high - e.low + 1e-300), default=None)
        return self.diagnosis.if_independent(
            effects.sentence(best, self.fit.design) if best else ""
        )

    def slope_parts(self) -> Iterator[Part]:
        fit = self.fit
        diagnosis, design = self.diagnosis, fit.design
        yield diagnosis.if_independent(slopes.trust_summary(self._judged))
        if len(self._drawn) and not diagnosis.is_spectral:
            caption = slopes.picture_caption(
                len(self._drawn), int(self._judged["low"].notna().sum()), fit.words
            )
            yield Picture(self.plot, caption, lead=diagnosis.focus is None)
        caption = f"{fit.label} coefficients for one unit, with 95% intervals from {fit.errors}."
        steps = [readable_step(fit.inference, j) for j in range(len(design.columns))]
        if not design.is_linear:
            caption += " They are no narrower than the model's own." * fit.inference.robust
            caption += " A ratio and its interval are for the step shown." * (set(steps) != {1})
        if isinstance(fit, GlsFit):
            caption += " The VIFs are those of GLS, once the trend and the past are taken out."
        whole, shown = self.complete.rename(index=design.label), list(self._foremost(self._judged))
        whole["step"] = [1.0] * (len(whole) - len(steps)) + steps
        if diagnosis.is_spectral:
            shown = self._pinned
        else:
            shown += list(whole.index[: len(whole) - len(self.table)])
        yield from slopes.table_parts(whole, shown, caption, diagnosis.threshold, fit.words)
        if len(lone := self._judged.index[self._judged["verdict"] == "unreplicated"]):
            yield slopes.lone_reading(lone, lone_rows(design, fit.inference))
        yield from self._decisive_readings
        signs = informal_signs(fit.regression.working, fit.inference)
        yield from slopes.sign_parts(
            self._judged, replace(signs, reversed=[*map(design.label, signs.reversed)])
        )

    def group_parts(self) -> Iterator[Part]:
        if self.group_effects:
            fit, spreads = self.fit, self.fit.inference.model.plain_scale[:-1]
            yield from effects.group_parts(self.group_effects, fit.design, spreads, fit.errors)

    def advice_parts(self) -> Iterator[Part]:
        """What to fit in order to explain."""
        kinds = [group.kind for group in self.diagnosis.groups]
        usable = not self.diagnosis.saturated and self.table["low"].notna().any()
        return effects.advice_parts(
            self.group_effects,
            kinds,
            self.fit.words.method(self.fit.method) if usable else None,
            self.fit.design,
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
