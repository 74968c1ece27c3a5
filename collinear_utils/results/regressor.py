"""Every method as a scikit-learn estimator."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from collinear_utils.arrays import Floats
from collinear_utils.errors import InputError, check_count
from collinear_utils.estimators.catalogue import make_estimator
from collinear_utils.resampling.splits import Validation
from collinear_utils.resampling.tuning import Training, tune
from collinear_utils.sample import Sample
from collinear_utils.terms import Terms


class Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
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

    def fit(self, X: Any, y: Any) -> Self:
        named = {
            name: getattr(self, name) for name in ("penalty", "l1_ratio", "components", "rule")
        }
        given = {name: value for name, value in named.items() if value is not None}
        estimator = make_estimator(self.method, **given | dict(self.options or {}))
        x, y = self._validated(X, y, y_numeric=True, ensure_min_samples=2)
        terms = Terms.single(
            getattr(self, "feature_names_in_", [f"x{j}" for j in range(x.shape[1])])
        )
        check_count("seed", self.seed, 0)
        validation, rng = Validation(len(x), self.folds), np.random.default_rng(self.seed)
        training = Training.of(Sample(x, y.astype(float), terms), estimator, validation, rng)
        tuned = tune(estimator, training)
        coef, intercept = training.whole.in_data_units(tuned.slopes)
        self.coef_, self.intercept_ = coef[0], float(intercept[0])
        self.settings_ = {name: values.item() for name, values in tuned.chosen.items()}
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        return np.asarray(self._validated(X, reset=False) @ self.coef_ + self.intercept_)
