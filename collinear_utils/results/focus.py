"""One effect, for the analyst who came for it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from collinear_utils.arrays import Flags, Floats, Ints
from collinear_utils.design.build import Design
from collinear_utils.design.derivatives import average_moves, entwined
from collinear_utils.diagnostics.partners import partners_of
from collinear_utils.diagnostics.trust import readable_step
from collinear_utils.display import text
from collinear_utils.display.parts import Displayable, Part, Picture
from collinear_utils.display.readings import focus, slopes
from collinear_utils.display.readings.words import effect_axis
from collinear_utils.display.results_json import strict_json
from collinear_utils.inference.least_squares import LeastSquares
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.linalg.inflation import adjusted_vifs
from collinear_utils.resampling.double_selection import double_selection
from collinear_utils.results.diagnosis import Diagnosis
from collinear_utils.results.linear_fits import LeastSquaresFit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CONTROLS = 0.75  # columns for each free row
MOST_GROUPS = 4


@dataclass(frozen=True, repr=False, eq=False)
class Focus(Displayable):
    fit: LeastSquaresFit
    diagnosis: Diagnosis
    term: str

    @property
    def _design(self) -> Design:
        return self.fit.design

    def _columns_of(self, terms: list[str]) -> Flags:
        return self._design.terms.column_mask(terms)

    @property
    def _own(self) -> Ints:
        return np.flatnonzero(self._columns_of([self.term]))

    @cached_property
    def selected(self) -> list[str] | None:
        """The control columns that double selection kept; None if all could be fitted."""
        regression, design, own = self.fit.regression, self._design, self._columns_of([self.term])
        rows = self.diagnosis.free_rows if design.is_linear else 2 * design.informative_rows
        if self.diagnosis.rank <= MOST_CONTROLS * min(rows, self.diagnosis.free_rows) or own.all():
            return None
        if not regression.takes_remedies:
            return None
        kept = double_selection(regression.trained, own, regression.validation, regression.seed)
        kept |= self._columns_of([*regression.pinned, *self._entwined, *self.diagnosis.strata])
        return [design.columns[j] for j in np.flatnonzero(kept & ~own)]

    @cached_property
    def _inference(self) -> LeastSquares:
        if self.selected is None:
            return self.fit.inference
        kept = np.isin(self._design.columns, self.selected) | self._columns_of([self.term])
        return replace(self.fit.inference.keeping(kept), selected=True)

    @cached_property
    def _entwined(self) -> list[str]:
        return entwined(self._design, self.term)

    @cached_property
    def _averaged(self) -> Floats | None:
        return average_moves(self._design, self.term) if self._entwined else None

    def _effect(self, model: LeastSquares, column: int) -> dict[str, float]:
        if self._averaged is None:
            return model.slope(column)
        return model.contrast(
            self._averaged[column - self._own[0]] * model.problem.inverse_scale[0]
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """Its estimate, error, test and 95% limits; for a factor, a row for each level. If it is
        also in powers or products, that is its slope through them all, averaged over the rows."""
        rows = [self._effect(self._inference, column) for column in self._own.tolist()]
        return pd.DataFrame(rows, self.fit.coef.index[self._own])

    @property
    def _with_steps(self) -> pd.DataFrame:
        return self.table.assign(step=[readable_step(self._inference, j) for j in self._own])

    @cached_property
    def _problem(self) -> Decomposition:
        """Without its own powers and products, which are part of the effect and no rivals."""
        problem = (
            self.diagnosis.judged_problem if self.selected is None else self._inference.problem
        )
        return (
            problem
            if self._averaged is None
            else problem.keeping(~self._columns_of(self._entwined))
        )

    @cached_property
    def vif(self) -> float:
        """The square of how many times as wide collinearity makes the interval."""
        if (whitened := self._inference.whitened_vifs) is not None and self._averaged is None:
            return float(np.exp(np.log(whitened[self._own]).mean()))
        return float(adjusted_vifs(self._problem)[self._design.terms.names.index(self.term)])

    @cached_property
    def partners(self) -> dict[str, float]:
        """The terms that inflate it most, each with the VIF that it and those before it give."""
        names = self._design.terms.names
        problem = self._problem if self.selected is None else self.diagnosis.judged_problem
        return {
            names[term]: vif for term, vif in partners_of(problem, names.index(self.term)).items()
        }

    @cached_property
    def _followed(self) -> int:
        """The column whose moves are shown. For a factor, the level that is measured best."""
        return int(self._own[np.argmin(self.table["se"].fillna(np.inf).to_numpy())])

    @cached_property
    def moves(self) -> pd.DataFrame:
        """The estimate in the model reported, and then without each partner or tangled group."""
        leaving = {focus.without([partner]): [partner] for partner in self.partners}
        if len(self.partners) > 1:
            leaving["Without all of those"] = list(self.partners)
        for group in self.diagnosis.groups[:MOST_GROUPS]:
            others = [name for name in group.members if name not in (self.term, *self._entwined)]
            if others and not any(set(others) == set(each) for each in leaving.values()):
                rest = "the rest of " * (self.term in group.members)
                leaving[f"Without {rest}group {group.name}"] = others
        # A term cannot leave while its product with the focus stays.
        bound = {name for term in self._entwined for name in (term, *entwined(self._design, term))}
        leaving = {name: own for name, own in leaving.items() if not bound.intersection(own)}
        models = {"All controls" if self.selected is None else "Selected controls": self._inference}
        models |= {
            name: self._inference.keeping(~self._columns_of(own)) for name, own in leaving.items()
        }
        rows = {name: self._effect(model, self._followed) for name, model in models.items()}
        return pd.DataFrame.from_dict(rows, "index")[["estimate", "low", "high"]].rename_axis(
            "model"
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from collinear_utils.display.plots.slopes import plot_moves

        design = self._design
        step = readable_step(self._inference, self._followed)
        table, unit = (
            self.moves.dropna() * step,
            "one unit" if step == 1 else f"a step of {text.number(step, 1)}",
        )
        return plot_moves(table, effect_axis(design, unit), ratios=not design.is_linear, ax=ax)

    @property
    def _in_stored_product(self) -> bool:
        return any(
            self.term in g.members and g.centred_vif is not None for g in self.diagnosis.groups
        )

    @property
    def summary(self) -> str:
        """The estimate with its interval, and what collinearity did to it, in Markdown."""
        design, through = self._design, self._entwined if self._averaged is not None else []
        test = self._inference.joint_test(np.flatnonzero(self._columns_of([self.term, *through])))
        estimate = focus.estimate_reading(design, self.term, self._with_steps, test, through)
        if self._entwined and not through:
            estimate = focus.coefficient_reading(self.term, self.table, self._entwined)
        elif not through and self._in_stored_product:
            estimate += f" {focus.STORED_PRODUCT}"
        if self.selected is None:
            others = any(self.term not in group.members for group in self.diagnosis.groups)
            cost = focus.widening_reading(
                self.term, self.vif, self.partners, others_tangled=others, logs=not design.is_linear
            )
        else:
            controls = len(design.columns) - len(self._own)
            cost = focus.selection_reading(controls, len(self.selected), self.partners)
        return self.diagnosis.if_independent(f"{estimate} {cost}")

    def parts(self) -> Iterator[Part]:
        design = self._design
        yield self.summary
        if len(self.table) > 1:
            table = self._with_steps.rename(index=design.label)
            yield slopes.coefficient_table(
                table, f"Each level against the first, with {self.fit.errors}.", self.fit.words
            )
        if self.moves["low"].notna().sum() > 1 and self.moves["low"].notna().iloc[0]:
            yield Picture(
                self.plot, focus.moves_caption(design, design.columns[self._followed]), lead=True
            )

    def to_dict(self) -> dict[str, Any]:
        own = {"term": self.term, "coefficients": self.table.to_dict("index"), "vif": self.vif}
        own["averaged_through"] = [] if self._averaged is None else self._entwined
        own |= {"partners": self.partners, "selected_controls": self.selected}
        return {"focus": strict_json(own | {"moves": self.moves.to_dict("index")})}
