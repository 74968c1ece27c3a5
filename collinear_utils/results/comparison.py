"""`compare`: methods on the same nested folds."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
import pandas as pd

from collinear_utils.arrays import Floats
from collinear_utils.design.build import Design
from collinear_utils.design.columns import find_columns
from collinear_utils.design.spec import ComparisonSpec
from collinear_utils.display import text
from collinear_utils.display.parts import Displayable, Part, Picture
from collinear_utils.display.readings import remedies
from collinear_utils.display.readings.usage import usage_summary
from collinear_utils.display.readings.words import Words
from collinear_utils.display.results_json import strict_json
from collinear_utils.display.table import Table
from collinear_utils.errors import InputError, check_count
from collinear_utils.estimators.base import Estimator
from collinear_utils.estimators.catalogue import Methods, by_label, label_of, make_estimator
from collinear_utils.families import BINOMIAL, POISSON
from collinear_utils.options import completed, with_options
from collinear_utils.resampling.advice import Advice, Contest
from collinear_utils.resampling.effort import Effort
from collinear_utils.resampling.nested import nested_errors
from collinear_utils.results.diagnosis import Diagnosis, regression_of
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
    left_out: list[str]  # those that do not cover the model's family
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
        design = regression.trained
        repeats = Effort.of(design).repeats if repeats is None else repeats
        check_count("repeats", repeats, 1)
        labelled = by_label(["ols"] if with_ols else methods) | by_label(methods)
        labelled |= by_label(["fused_lasso"]) if spec["ordered"] else {}
        labelled = _keeping(labelled, find_columns(spec["keep"], design.terms.names, "term"))
        own = {k: make_estimator(**v) for k, v in labelled.items() if isinstance(v, dict)}
        left_out = [label for label, each in own.items() if not each.covers(design.family)]
        if left_out and set(labelled) - {*left_out} <= {"ols"}:
            own[left_out[0]].check_family(design.family)
        for label in left_out:
            del labelled[label], own[label]
        entrants = labelled | own
        errors = nested_errors(
            design,
            list(entrants.values()),
            regression.validation,
            repeats,
            regression.generator(),
            regression.dependence.originals(len(design.y)),
            regression.own_share,
        )
        contest = Contest(errors, entrants, baseline_of(list(entrants)))
        return cls(regression, labelled, own, left_out, contest)

    @property
    def words(self) -> Words:
        return Words.about(self.design)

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
        """Held-out errors, and the relative change in loss from the baseline with its paired SE.
        The loss is the MSE, the log loss or the Poisson deviance."""
        errors, methods = self._contest.errors, list(self.methods)
        baseline = baseline_of(methods)
        columns = self._measures | {
            "change": (errors.loss - errors.loss[baseline]) / errors.reference(baseline),
            "change_se": errors.difference_se(baseline) / errors.reference(baseline),
        }
        return pd.DataFrame(columns).iloc[:-1].set_axis(pd.Index(methods, name="method"))

    @cached_property
    def _measures(self) -> dict[str, Floats]:
        """For each method, and last for the fit with no slopes."""
        errors, family = self._contest.errors, self.design.family
        if family == BINOMIAL:
            return {"log_loss": errors.loss / 2, "auc": errors.auc, "brier": errors.mse}
        if family == POISSON:
            return {"deviance": errors.loss, "rmse": np.sqrt(errors.mse), "mae": errors.mae}
        return {"rmse": np.sqrt(errors.mse), "mse": errors.mse, "mae": errors.mae}

    @property
    def mean_only_rmse(self) -> float:
        """The held-out error of predicting every row by the training mean."""
        return float(np.sqrt(self._contest.errors.mse[-1]))

    @property
    def _null_score(self) -> float:
        return float(self._measures[self.words.column][-1])

    def held_out(self, method: str) -> tuple[Floats, Floats, Floats]:
        """The held-out responses, one method's predictions of them, and the rows' weights. With
        fixed effects, the first two are both less the same amounts."""
        return self._contest.errors.pooled(list(self.methods).index(method))

    def expected(self, method: str) -> tuple[float, float]:
        """A method's held-out score, and the share of the loss with no slopes that it removes."""
        loss = self._contest.errors.loss
        skill = 1 - loss[list(self.methods).index(method)] / loss[-1]
        return float(self.table[self.words.column][method]), float(skill)

    @property
    def verdict(self) -> str:
        """The recommendation as a Markdown sentence."""
        scores = self.table[self.words.column]
        return remedies.recommendation(self.advice, scores, self._null_score, self.words)

    @property
    def proof(self) -> str:
        """Whether any method is proven better than the baseline, as a Markdown sentence."""
        return remedies.proof(self._contest.proven(), self.table[self.words.column], self.words)

    def recovery(self, diagnosis: Diagnosis) -> Recovery:
        """A simulation on these predictors: which of the methods recovers invented slopes."""
        return Recovery(self, diagnosis)

    def review(self, model: Fit) -> Review:
        """A fitted model's equation, expected error, residual checks and refitting code."""
        return Review(model, self)

    def to_dict(self) -> dict[str, Any]:
        """Its part of results.json."""
        table = strict_json(self.table.to_dict("index"))
        own = {"comparison": table, "recommended": self.recommended, "proven": self.proven}
        return own | {"recovery": []}  # until a simulation fills it

    @property
    def scheme(self) -> str:
        """How the rows were split, in words."""
        regression = self.regression
        splits = len(self._contest.errors.test_rows)
        return remedies.scheme(regression.validation, splits, regression.dependence)

    def captioned(self) -> Table:
        words, design = self.words, self.design
        caption = (
            f"Held-out error over {self.scheme}, with all tuning and selection redone in each. "
            f"The change is from {words.label_of(self.advice.baseline)}, ± one paired standard "
            f"error. With {words.null} alone, the {words.score} is {text.number(self._null_score)}."
        )
        if design.fixed:
            caption += (
                " Each row is predicted with the fixed effects that its levels' other rows give."
            )
        if self.advice.reason == "baseline_unusable":
            fit = "fit them exactly" if design.is_linear else "give Firth's fit"
            caption += (
                f" With so few rows, {words.label} stands for the smallest slopes that {fit}."
            )
        if self.left_out:
            caption += (
                " Left out, being for linear models only: "
                f"{text.listing(map(label_of, self.left_out))}."
            )
        table = self.table.drop(columns="mse", errors="ignore").rename(index={"ols": words.label})
        digits = dict.fromkeys(self._measures, partial(text.number, digits=4))
        return Table(table, caption, digits, headings={"change": f"Change in {words.loss}"})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from collinear_utils.display.plots.methods import plot_changes

        words, table = self.words, self.table.drop(self.advice.baseline)
        table = table.rename(index={"ols": words.label})
        baseline = words.label_of(self.advice.baseline)
        label = f"Change in held-out {words.loss} from {baseline} (lower is better)"
        return plot_changes(table["change"], table["change_se"], label, ax)

    def plot_calibration(self, ax: "Axes | None" = None) -> "Axes":
        """What happened against what was predicted, held out, for the recommended method and the
        baseline."""
        from collinear_utils.display.plots.calibration import plot_calibration

        methods = dict.fromkeys([self.recommended, self.advice.baseline])
        held = {self.words.label_of(method): self.held_out(method) for method in methods}
        what = "share of events" if self.design.family == BINOMIAL else "mean"
        return plot_calibration(held, what, len(self.design.y), ax)

    def parts(self) -> Iterator[Part]:
        yield f"{self.verdict} {usage_summary(self.design)}"
        yield self.captioned()

    def evidence_parts(self, diagnosis: Diagnosis) -> Iterator[Part]:
        """The table, and the figures that tell something of this model."""
        yield self.captioned()
        if diagnosis.is_collinear and len(self.table) > 1:
            yield Picture(
                self.plot, "The same changes, with one (thick) and two (thin) standard errors."
            )
        if not self.design.is_linear:
            yield Picture(
                self.plot_calibration,
                "Held-out rows, grouped by their predictions. Points near the diagonal mean that "
                "the predictions can be taken at face value; bars are 95% intervals for "
                "independent rows.",
            )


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
    data: pd.DataFrame | Diagnosis,
    target: Hashable | None = None,
    methods: Methods = ("ols", "ridge", "lasso", "pcr", "pls"),
    *,
    repeats: int | None = 1,
    **options: Unpack[ComparisonSpec],
) -> Comparison:
    """Estimate each method's error on new rows, on the same folds, with all tuning inside them.

    Parameters
    ----------
    data : DataFrame or Diagnosis
        A diagnosis brings its own response and model, and is not computed again.
    target : str
        The response column, or a formula such as "y ~ a + log(b)".
    methods : list or dict
        From "ols", "ridge", "lasso", "elastic_net", "adaptive_lasso", "fused_lasso", "pcr", "pls",
        "stepwise" and "drop_vif", and any scikit-learn regressor. A dict maps your own labels to
        those, or to options: {"ridge by GCV": {"method": "ridge", "rule": "gcv"}}.
        For a logistic or Poisson model, "ols" is the plain fit, and PCR, PLS and the fused lasso
        sit out.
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
    return Comparison.of(regression_of(data, target, options), methods, repeats, spec)
