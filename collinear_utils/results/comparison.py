"""`compare`: methods on the same nested folds."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
import pandas as pd

from collinear_utils.design.build import Design
from collinear_utils.design.columns import find_columns
from collinear_utils.design.spec import ComparisonSpec
from collinear_utils.display import text
from collinear_utils.display.parts import Displayable, Part
from collinear_utils.display.readings import remedies
from collinear_utils.display.readings.usage import usage_summary
from collinear_utils.display.results_json import strict_json
from collinear_utils.display.table import Table
from collinear_utils.errors import InputError, check_count
from collinear_utils.estimators.base import Estimator
from collinear_utils.estimators.catalogue import Methods, by_label, label_of, make_estimator
from collinear_utils.options import completed, with_options
from collinear_utils.resampling.advice import Advice, Contest
from collinear_utils.resampling.effort import Effort
from collinear_utils.resampling.nested import nested_errors
from collinear_utils.results.diagnosis import Diagnosis
from collinear_utils.results.evidence import Recovery
from collinear_utils.results.fits import Fit
from collinear_utils.results.regression import Regression
from collinear_utils.results.review import Review

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def baseline_of(methods: list[str]) -> int:
    """Methods are measured against OLS if it is there, or else against the first."""
    return methods.index("ols") if "ols" in methods else 0


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Displayable):
    regression: Regression
    methods: dict[str, Any]  # each label's arguments for `fit`, or its scikit-learn regressor
    estimators: dict[str, Estimator]  # of those that are this package's
    _contest: Contest

    @classmethod
    def of(
        cls,
        regression: Regression,
        methods: Methods,
        repeats: int | None,
        spec: ComparisonSpec,
        *,
        with_ols: bool = False,
    ) -> Self:
        design = regression.design
        design.require_numeric_response()
        repeats = Effort.for_shape(*design.x.shape).repeats if repeats is None else repeats
        check_count("repeats", repeats, 1)
        labelled = by_label(["ols"] if with_ols else methods) | by_label(methods)
        labelled |= by_label(["fused_lasso"]) if spec["ordered"] else {}
        labelled = _keeping(labelled, find_columns(spec["keep"], design.terms.names, "term"))
        own = {k: make_estimator(**v) for k, v in labelled.items() if isinstance(v, dict)}
        entrants = labelled | own
        errors = nested_errors(
            design,
            list(entrants.values()),
            regression.validation,
            repeats,
            regression.generator(),
            regression.dependence.originals(len(design.y)),
        )
        return cls(
            regression, labelled, own, Contest(errors, entrants, baseline_of(list(entrants)))
        )

    @property
    def design(self) -> Design:
        return self.regression.design

    @cached_property
    def advice(self) -> Advice:
        return self._contest.recommended()

    @property
    def recommended(self) -> str:
        """The method to expect the lowest error from on new rows, proven or not."""
        return self.advice.method

    @property
    def proven(self) -> str:
        """The baseline, unless another method is ahead by enough to matter and to be believed."""
        return self._contest.proven().method

    @property
    def choice(self) -> dict[str, Any]:
        """`fit`'s arguments for the recommended method, leaving scikit-learn's regressors aside."""
        if not self.estimators:
            raise InputError("None of the methods compared is one that `fit` takes.")
        own = np.isin(list(self.methods), list(self.estimators))
        return dict(self.methods[self._contest.recommended(own).method])

    @cached_property
    def table(self) -> pd.DataFrame:
        """Held-out errors, and the relative change in MSE from the baseline with its paired SE."""
        errors, methods = self._contest.errors, list(self.methods)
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
        return float(np.sqrt(self._contest.errors.mse[-1]))

    @property
    def verdict(self) -> str:
        """The recommendation as a Markdown sentence."""
        return remedies.recommendation(self.advice, self.table)

    @property
    def proof(self) -> str:
        """Whether any method is proven better than the baseline, as a Markdown sentence."""
        return remedies.proof(self._contest.proven(), self.table)

    def recovery(self, diagnosis: Diagnosis) -> Recovery:
        """A simulation on these predictors: which of the methods recovers invented slopes."""
        return Recovery(self, diagnosis)

    def review(self, model: Fit) -> Review:
        """A fitted model's equation, expected error, residual checks and refitting code."""
        return Review(model, self)

    def to_dict(self) -> dict[str, Any]:
        """Its part of results.json."""
        table = strict_json(self.table.to_dict("index"))
        return {"comparison": table, "recommended": self.recommended, "proven": self.proven}

    @property
    def scheme(self) -> str:
        """How the rows were split, in words."""
        validation, splits = self.regression.validation, len(self._contest.errors.test_rows)
        if validation.forwards:
            return (
                f"{text.count(splits, 'later stretch', 'later stretches')} of time, each "
                "predicted from the past"
            )
        units = (
            "copies of a row together"
            if self.regression.spec["groups"] is None
            else "clusters whole"
        )
        whole_groups = f", keeping {units}" if validation.unit is not None else ""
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


def _keeping(methods: dict[str, Any], terms: list[str]) -> dict[str, Any]:
    """Those that can promise to drop none of the terms, told to."""
    able = {}
    for label, method in methods.items():
        estimator = make_estimator(**method) if terms and isinstance(method, dict) else None
        if estimator is None or not estimator.selects:
            able[label] = method
        elif hasattr(estimator, "keep"):
            able[label] = method | {"keep": terms}
    if not able:
        raise InputError("None of these methods can promise to keep a term.")
    return able


@with_options
def compare(
    data: pd.DataFrame,
    target: Hashable,
    methods: Methods = ("ols", "ridge", "lasso", "pcr", "pls"),
    *,
    repeats: int | None = 1,
    **options: Unpack[ComparisonSpec],
) -> Comparison:
    """Estimate each method's error on new rows, on the same folds, with all tuning inside them.

    Parameters
    ----------
    data : DataFrame
    target : str
        The response column, or a formula such as "y ~ a + log(b)".
    methods : list or dict
        From "ols", "ridge", "lasso", "elastic_net", "adaptive_lasso", "fused_lasso", "pcr", "pls",
        "stepwise" and "drop_vif", and any scikit-learn regressor. A dict maps your own labels to
        those, or to options: {"ridge by GCV": {"method": "ridge", "rule": "gcv"}}.
    repeats : int or None, default 1
        How often to reshuffle the folds; None for up to five times, as the table's size allows.
    {options}

    Returns
    -------
    Comparison
        With `table` and `plot`; `recommended`, `verdict` and `choice` for what to predict with; and
        `proven` and `proof` for whether a gain is established.
    """
    spec: ComparisonSpec = completed(ComparisonSpec, options)
    return Comparison.of(Regression.of(data, target, spec), methods, repeats, spec)
