"""Ways to choose ridge's k: the rules side by side, and the SAS lecture's procedure."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Unpack

import numpy as np
import pandas as pd

from collinear_utils.design.spec import ValidatedSpec
from collinear_utils.diagnostics.thresholds import HIGH_VIF, NOTABLE_VIF
from collinear_utils.display import text
from collinear_utils.display.parts import Displayable, Part
from collinear_utils.display.table import Table
from collinear_utils.errors import InputError, check_number
from collinear_utils.estimators.ridge import Ridge, inverse_diagonal, penalty_reaching, ridge_vifs
from collinear_utils.linalg.inflation import term_vifs
from collinear_utils.options import Option, completed, with_options
from collinear_utils.results.fitting import fit
from collinear_utils.results.linear_fits import OlsFit
from collinear_utils.results.ridge_fit import RidgeFit
from collinear_utils.terms import Terms

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class RulesSpec(ValidatedSpec, total=False):
    target_vif: Annotated[float, Option("For the rule that aims at a VIF.", NOTABLE_VIF)]


@with_options
def ridge_rules(
    data: pd.DataFrame, target: Hashable, **arguments: Unpack[RulesSpec]
) -> pd.DataFrame:
    """Every rule's ridge penalty k, side by side.

    Parameters
    ----------
    data : DataFrame
    target : str
        The response column, or a formula.
    {options}

    Returns
    -------
    DataFrame
        A row for each rule, with k, the effective degrees of freedom, the largest ridge VIF and
        R². A rule that cannot apply gets NaN.
    """
    arguments["family"] = arguments.get("family") or "gaussian"
    rows = {"min": _rule_row(fit(data, target, "ridge", **arguments))}  # bad input fails here
    for rule in Ridge.rules[1:]:
        with suppress(InputError):
            rows[rule] = _rule_row(fit(data, target, "ridge", rule=rule, **arguments))
    return pd.DataFrame(rows).T.reindex(pd.Index(Ridge.rules, name="rule"))


def _rule_row(ridge: RidgeFit) -> dict[str, float]:
    return {
        "k": ridge.penalty,
        "effective_df": ridge.effective_df,
        "largest_vif": ridge.vif.max(),
        "r_squared": ridge.r_squared,
    }


@dataclass(frozen=True, repr=False, eq=False)
class RidgeByVif(Displayable):
    ols: OlsFit
    ridge: RidgeFit  # at the k that meets the target, whether or not it is needed
    threshold: float
    target_vif: float

    @property
    def vif(self) -> pd.Series:
        """Of each column, as PROC REG gives them: a factor's levels count separately."""
        problem = replace(self.ols.problem, terms=Terms.single(self.ols.design.columns))
        return self.ols.by_column(term_vifs(problem), "vif")

    @property
    def uses_ridge(self) -> bool:
        return bool(self.vif.max() >= self.threshold)

    @property
    def model(self) -> OlsFit | RidgeFit:
        return self.ridge if self.uses_ridge else self.ols

    @property
    def k(self) -> float:
        return self.ridge.penalty if self.uses_ridge else 0.0

    def k_for(self, vif: float, *, by_diagonal: bool = False) -> float:
        """The k at which the largest ridge VIF, or diagonal of (R + kI)^-1, falls to `vif`."""
        measure = inverse_diagonal if by_diagonal else ridge_vifs
        return float(penalty_reaching(self.ols.problem, vif, measure)[0])

    @property
    def fit_statistics(self) -> pd.Series:
        model, mean = self.model, self.ols.level
        return pd.Series(
            {
                "Root MSE": model.sigma,
                "Dependent mean": mean,
                "Coeff var": 100 * model.sigma / mean if mean else np.nan,
                "R-square": model.r_squared,
                "Adj R-sq": model.adjusted_r_squared,
            }
        )

    @property
    def estimates(self) -> pd.DataFrame:
        """PROC REG's parameter table, for OLS."""
        table = self.ols.table.drop(columns=["low", "high"]).assign(vif=[0.0, *self.vif])
        table.insert(0, "df", table["se"].notna().astype(int))
        return table

    @property
    def outest(self) -> pd.DataFrame:
        """PROC REG's OUTEST data set: a PARMS row, and a RIDGE row if ridge is used."""
        response = self.ols.design.response
        fits: list[tuple[str, float, OlsFit | RidgeFit]] = [("PARMS", np.nan, self.ols)]
        fits += [("RIDGE", self.k, self.ridge)] if self.uses_ridge else []
        rows = [
            ["MODEL1", kind, response, k, np.nan, f.sigma, f.intercept, *f.coef, -1.0]
            for kind, k, f in fits
        ]
        heads = ["_MODEL_", "_TYPE_", "_DEPVAR_", "_RIDGE_", "_PCOMIT_", "_RMSE_", "Intercept"]
        return pd.DataFrame(
            rows, columns=pd.Index([*heads, *self.ols.design.columns, response], name="term")
        )

    def plot_trace(self, ax: "Axes | None" = None) -> "Axes":
        """The ridge trace, with lines where the largest VIF meets the threshold and target."""
        from collinear_utils.display.plots.style import reference_line

        ax = self.ridge.plot_path(ax)
        for vif, side in [(self.threshold, "right"), (self.target_vif, "left")]:
            if (k := self.k_for(vif)) > 0:
                reference_line(ax, k, f" VIF {vif:g} ", vertical=True, align=side)
        return ax

    @property
    def verdict(self) -> str:
        largest = f"The largest VIF is {text.number(self.vif.max())}"
        if not self.uses_ridge:
            return f"{largest}, under {self.threshold:g}, so the procedure keeps OLS."
        return (
            f"{largest}, so the procedure fits ridge at k = {text.number(self.k)}, where the "
            f"largest ridge VIF is {text.number(self.ridge.vif.max())}."
        )

    def parts(self) -> Iterator[Part]:
        yield self.verdict
        yield Table(
            self.ols.anova, "Analysis of variance for OLS.", {"SS": _six, "MS": _six, "F": _six}
        )
        yield Table(self.estimates, f"OLS estimates, with {self.ols.errors}.", {"estimate": _six})
        if self.uses_ridge:
            yield Table(self.ridge.table, f"Ridge estimates. {self.ridge.caption()}")
        which = "ridge" if self.uses_ridge else "OLS"
        yield Table(self.fit_statistics.to_frame().T, f"Fit statistics for {which}.", decimals=5)
        yield Table(
            self.outest, "The OUTEST data set.", dict.fromkeys(self.outest.columns[3:], _six)
        )


def _six(value: float) -> str:
    return "−1" if value == -1 else text.number(value, 6)


class SasSpec(ValidatedSpec, total=False):
    errors: Annotated[
        str,
        Option(
            "'classical', as PROC REG prints, unless groups or time is given; or 'robust'.",
            "classical",
        ),
    ]


@with_options
def ridge_by_vif(
    data: pd.DataFrame,
    target: Hashable,
    *,
    threshold: float = HIGH_VIF,
    target_vif: float = NOTABLE_VIF,
    **arguments: Unpack[SasSpec],
) -> RidgeByVif:
    """OLS if the VIFs are low enough, and otherwise ridge at the smallest k that makes them so.

    Parameters
    ----------
    data : DataFrame
    target : str
        The response column, or a formula.
    threshold : float, default 10
        The largest VIF from which ridge is used.
    target_vif : float, default 5
        The largest ridge VIF to allow.
    {options}

    Returns
    -------
    RidgeByVif
        With `model`, `k`, `plot_trace`, and SAS's tables `estimates` and `outest`.
    """
    check_number("threshold", threshold, 1)
    if arguments.get("groups") is None and arguments.get("time") is None:
        arguments = completed(SasSpec, arguments)
    arguments["family"] = arguments.get("family") or "gaussian"
    ridge = fit(data, target, "ridge", rule="vif", target_vif=target_vif, **arguments)
    return RidgeByVif(fit(data, target, "ols", **arguments), ridge, threshold, target_vif)
