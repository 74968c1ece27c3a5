"""Every method as a scikit-learn estimator."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from collinear_utils.arrays import Floats
from collinear_utils.errors import InputError, check_count
from collinear_utils.estimators.catalogue import make_estimator
from collinear_utils.families import BINOMIAL, GAUSSIAN, Family
from collinear_utils.resampling.splits import Validation
from collinear_utils.resampling.trainer import training_of
from collinear_utils.sample import Sample
from collinear_utils.terms import Terms


class _Method(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        method: str = "ridge",
        *,
        penalty: float | None = None,
        l1_ratio: float | None = None,
        components: int | None = None,
        rule: str | None = None,
        folds: int | str = 10,
        seed: int = 0,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.method = method
        self.penalty = penalty
        self.l1_ratio = l1_ratio
        self.components = components
        self.rule = rule
        self.folds = folds
        self.seed = seed
        self.options = options

    def _validated(self, *arrays: Any, **checks: Any) -> Any:
        try:
            return validate_data(self, *arrays, dtype=np.float64, **checks)
        except ValueError as error:
            raise InputError(str(error)) from error

    def _fit(self, x: Floats, y: Floats, family: Family) -> tuple[Floats, float]:
        named = {
            name: getattr(self, name) for name in ("penalty", "l1_ratio", "components", "rule")
        }
        given = {name: value for name, value in named.items() if value is not None}
        estimator = make_estimator(self.method, **given | dict(self.options or {}))
        terms = Terms.single(
            getattr(self, "feature_names_in_", [f"x{j}" for j in range(x.shape[1])])
        )
        check_count("seed", self.seed, 0)
        events = y if family == BINOMIAL else None
        validation, rng = (
            Validation(len(x), self.folds, events=events),
            np.random.default_rng(self.seed),
        )
        training = training_of(Sample(x, y, terms, family=family), estimator, validation, rng)
        tuned, whole = training.tune(estimator), training.whole
        self.settings_ = {name: values.item() for name, values in tuned.chosen.items()}
        coef = tuned.slopes[0] * whole.inverse_scale[0]
        return coef, float(tuned.levels[0] - coef @ whole.mean[0, :-1])


class Regressor(RegressorMixin, _Method):  # type: ignore[misc]
    """Any method as a scikit-learn regressor. It takes numeric columns, and uses all of them.

    Parameters
    ----------
    method : str, default "ridge"
        Any of `fit`'s but "gls".
    penalty, l1_ratio, components, rule : optional
        As in `fit`. What is left as None is tuned.
    folds : int or str, default 10
    seed : int, default 0
    options : dict, optional
        Any other option of the method.

    Attributes
    ----------
    coef_, intercept_ : in the data's units
    settings_ : dict
        The options that give this fit without tuning.
    """

    def fit(self, X: Any, y: Any) -> Self:
        x, y = self._validated(X, y, y_numeric=True, ensure_min_samples=2)
        self.coef_, self.intercept_ = self._fit(x, y.astype(float), GAUSSIAN)
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        return np.asarray(self._validated(X, reset=False) @ self.coef_ + self.intercept_)


class Classifier(ClassifierMixin, _Method):  # type: ignore[misc]
    """Logistic regression for two classes, by any method that fits one, for scikit-learn.

    Parameters
    ----------
    method : str, default "ridge"
        "ols" (no penalty), "ridge", "lasso", "elastic_net", "adaptive_lasso", "stepwise" or
        "drop_vif".
    penalty, l1_ratio, components, rule, folds, seed, options
        As for `Regressor`.

    Attributes
    ----------
    classes_ : the two labels; the second is the event
    coef_, intercept_ : (1, p) and (1,), for the log odds
    settings_ : dict
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        x, y = self._validated(X, y, ensure_min_samples=2)
        kind = type_of_target(y, input_name="y", raise_unknown=True)
        self.classes_, events = np.unique(y, return_inverse=True)
        if kind != "binary" or len(self.classes_) != 2:
            raise InputError(
                f"Only binary classification is supported. The target is {kind}, with "
                f"{len(self.classes_)} class(es)."
            )
        coef, intercept = self._fit(x, events.astype(float), BINOMIAL)
        self.coef_, self.intercept_ = coef[None], np.array([intercept])
        return self

    def decision_function(self, X: Any) -> Floats:
        check_is_fitted(self)
        return np.asarray(self._validated(X, reset=False) @ self.coef_[0] + self.intercept_)

    def predict_proba(self, X: Any) -> Floats:
        return BINOMIAL.mean(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: Any) -> Any:
        events = self.decision_function(X) > 0
        return self.classes_[events.astype(int)]
