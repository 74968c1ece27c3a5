"""Curves in place of long tables, for ordered predictors or more columns than rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from collinear_utils.display import text
from collinear_utils.display.parts import Displayable, Part, Picture
from collinear_utils.display.results_json import strict_json
from collinear_utils.results.component_fits import ComponentFit
from collinear_utils.results.diagnosis import Diagnosis
from collinear_utils.results.fits import Fit
from collinear_utils.results.fitting import fit_regression

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LOADINGS = 3


@dataclass(frozen=True, repr=False, eq=False)
class Spectra(Displayable):
    model: Fit
    diagnosis: Diagnosis

    @cached_property
    def pls(self) -> ComponentFit | None:
        """None if PLS does not fit this family, or is best with no component."""
        model = self.model
        if not model.design.is_linear:
            return None
        own = cast(
            ComponentFit,
            model if model.method == "pls" else fit_regression(model.regression, "pls"),
        )
        return own if own.components else None

    def _along(self, curves: pd.DataFrame, label: str, level: float = 0) -> "Axes":
        from collinear_utils.display.plots.slopes import plot_along

        curves = curves.rename(index=self.model.design.label)
        return plot_along(curves, label, joined=self.diagnosis.is_ordered, level=level)

    def parts(self) -> Iterator[Part]:
        model, ordered = self.model, self.diagnosis.is_ordered
        reading = (
            "Neighbours stand in for each other, so read regions, not single peaks."
            if ordered
            else "With so few rows, other sets of slopes fit about as well."
        )
        yield Picture(
            partial(self._along, model.standardised_coef.to_frame(), "Standardised slope"),
            f"The slopes of {model.words.method(model.method)}, in the columns' order. {reading}",
            lead=True,
        )
        if (pls := self.pls) is None:
            return
        largest = text.listing(map(model.design.label, pls.vip.nlargest(3).index))
        yield Picture(
            partial(self._along, pls.vip.to_frame(), "VIP score", 1),
            f"Each predictor's importance in PLS with {text.count(pls.components, 'component')}. "
            "The squares average 1, so a score above the line is above average. The largest: "
            f"{largest}.",
        )
        loadings = pls.loadings.iloc[:, :MOST_LOADINGS].add_prefix("Component ")
        yield Picture(
            partial(self._along, loadings if ordered else loadings.iloc[:, :1], "Loading"),
            "PLS loadings: each predictor's correlation with the first "
            + ("components." if ordered and pls.components > 1 else "component."),
        )

    def to_dict(self) -> dict[str, Any]:
        pls = self.pls
        own = pls and {"components": pls.components, "vip": pls.vip.to_dict()}
        return {"pls": strict_json(own)}


def spectra(model: Fit, diagnosis: Diagnosis) -> Spectra:
    """A model's slopes as a curve, with the VIP scores and loadings of PLS.

    Parameters
    ----------
    model : Fit
    diagnosis : Diagnosis
        Of the same table. Its `ordered` says whether neighbouring columns are joined.
    """
    return Spectra(model, diagnosis)
