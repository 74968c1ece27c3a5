"""`compare`: methods on the same nested folds."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd

from collinear_utils.design.build import Design
from collinear_utils.design.spec import ValidatedSpec
from collinear_utils.display import text
from collinear_utils.display.parts import Displayable, Part
from collinear_utils.display.readings.remedies import recommendation
from collinear_utils.display.readings.usage import usage_summary
from collinear_utils.display.table import Table
from collinear_utils.errors import check_count
from collinear_utils.estimators.base import Estimator
from collinear_utils.estimators.catalogue import Methods, label_of, make_estimators
from collinear_utils.estimators.ols import Ols
from collinear_utils.options import with_options
from collinear_utils.resampling.advice import Advice, advise
from collinear_utils.resampling.nested import HeldOut, nested_errors
from collinear_utils.resampling.splits import Validation
from collinear_utils.results.request import generator, prepare

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def baseline_of(methods: list[str]) -> int:
    """Methods are measured against OLS if it is there, or else against the first."""
    return methods.index("ols") if "ols" in methods else 0


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Displayable):
    design: Design
    _estimators: dict[str, Estimator]
    _validation: Validation
    _errors: HeldOut

    @cached_property
    def advice(self) -> Advice:
        methods = list(self._estimators)
        baseline = baseline_of(methods)
        is_ols = isinstance(self._estimators[methods[baseline]], Ols)
        return advise(self._errors, methods, baseline, is_ols=is_ols)

    @property
    def recommended(self) -> str:
        """The baseline, unless another method is ahead by enough to matter and to be believed."""
        return self.advice.method

    @cached_property
    def table(self) -> pd.DataFrame:
        """Held-out errors, and the relative change in MSE from the baseline with its paired SE."""
        errors, methods = self._errors, list(self._estimators)
        baseline, mse = baseline_of(methods), errors.mse[:-1]
        columns = {
            "rmse": np.sqrt(mse),
            "mse": mse,
            "mae": errors.mae[:-1],
            "change": (mse - mse[baseline]) / errors.reference(baseline),
            "change_se": errors.difference_se(baseline)[:-1] / errors.reference(baseline),
        }
        return pd.DataFrame(columns, pd.Index(methods, name="method"))

    @property
    def mean_only_rmse(self) -> float:
        """The held-out error of predicting every row by the training mean."""
        return float(np.sqrt(self._errors.mse[-1]))

    @property
    def verdict(self) -> str:
        """The recommendation as a Markdown sentence."""
        return recommendation(self.advice, self.table)

    @property
    def scheme(self) -> str:
        """How the rows were split, in words."""
        validation, splits = self._validation, len(self._errors.test_rows)
        if validation.ordered:
            return (
                f"{text.count(splits, 'later stretch', 'later stretches')} of time, each "
                "predicted from the past"
            )
        whole_groups = ", keeping groups whole" if validation.unit is not None else ""
        if isinstance(validation.folds, str):
            names = {
                "loo": "leave-one-out split",
                "holdout": "hold-out split",
                "bootstrap": "bootstrap split",
            }
            return text.count(splits, names[validation.folds]) + whole_groups
        folds = (
            validation.units
            if np.ndim(validation.folds)
            else min(int(validation.folds), validation.units)
        )
        repeated = f" repeated {splits // folds} times" if splits > folds else ""
        return f"{folds} folds{repeated}{whole_groups}"

    def captioned(self) -> Table:
        caption = (
            f"Held-out error over {self.scheme}, with all tuning and selection redone in each. "
            f"The change is from {label_of(self.advice.baseline)}, ± one paired standard error. "
            f"The mean alone has RMSE {text.number(self.mean_only_rmse)}."
        )
        if self.advice.reason == "baseline_unusable":
            caption += (
                " With so few rows, OLS stands for the smallest slopes that fit them exactly."
            )
        digits = dict.fromkeys(("rmse", "mae"), lambda value: text.number(value, 4))
        table = self.table.drop(columns="mse")
        return Table(table, caption, digits)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from collinear_utils.display.plots.methods import plot_changes

        table = self.table.drop(self.advice.baseline)
        label = f"Change in held-out MSE from {label_of(self.advice.baseline)} (lower is better)"
        return plot_changes(table["change"], table["change_se"], label, ax)

    def parts(self) -> Iterator[Part]:
        yield f"{self.verdict} {usage_summary(self.design)}"
        yield self.captioned()


@with_options
def compare(
    data: pd.DataFrame,
    target: Hashable,
    methods: Methods = ("ols", "ridge", "lasso", "pcr", "pls"),
    *,
    repeats: int = 1,
    **options: Unpack[ValidatedSpec],
) -> Comparison:
    """Estimate each method's error on new rows. `methods` is a list of names, or a mapping from
    your own labels to options, such as {"ridge by GCV": {"method": "ridge", "rule": "gcv"}}."""
    design, validation = prepare(data, target, options)
    return compare_design(design, validation, methods, repeats, options.get("seed", 0))


def compare_design(
    design: Design, validation: Validation, methods: Methods, repeats: int, seed: int
) -> Comparison:
    design.require_numeric_response()
    check_count("repeats", repeats, 1)
    estimators = make_estimators(methods)
    errors = nested_errors(design, list(estimators.values()), validation, repeats, generator(seed))
    return Comparison(design, estimators, validation, errors)
