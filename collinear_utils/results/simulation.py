"""`simulate`: methods against a known truth."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from collinear_utils.display import text
from collinear_utils.display.parts import Displayable, Part
from collinear_utils.display.readings.words import Words
from collinear_utils.display.table import Table
from collinear_utils.errors import check_choice, check_count, check_number
from collinear_utils.estimators.catalogue import Methods, label_of, make_estimators
from collinear_utils.families import FAMILIES, GAUSSIAN, Family
from collinear_utils.resampling.simulation import summary
from collinear_utils.resampling.simulation.likelihood import LikelihoodScenario
from collinear_utils.resampling.simulation.run import Replicates, run_replicates
from collinear_utils.resampling.simulation.scenarios import NormalScenario
from collinear_utils.results.comparison import baseline_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Displayable):
    methods: list[str]
    scenario: NormalScenario
    _run: Replicates
    _family: Family

    @property
    def _sigma(self) -> float | None:
        return self.scenario.sigma if self._family == GAUSSIAN else None

    @property
    def _labelled(self) -> pd.DataFrame:
        return self.summary.rename(index={"ols": Words.of(self._family).label})

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per method. Ratios are to OLS, or to the first method, on the same replicates."""
        return summary.by_method(self._run, self._sigma, self.methods, baseline_of(self.methods))

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """Bias, variance, MSE and selection rate, by method and term."""
        return summary.by_coefficient(self._run, self.methods, self.scenario.terms.names)

    @cached_property
    def replicates(self) -> pd.DataFrame:
        """A row for each replicate and method."""
        names = self.scenario.terms.names
        return summary.by_replicate(self._run, self._sigma, self.methods, names)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from collinear_utils.display.plots.methods import plot_changes

        table = self._labelled
        label = f"Change in slope MSE from {label_of(table.index[baseline_of(self.methods)])}"
        return plot_changes(table["coef_mse_ratio"] - 1, table["coef_mse_ratio_se"], label, ax)

    def parts(self) -> Iterator[Part]:
        shown = self._labelled.filter(
            regex="^(coef_(mse|bias2|variance)|prediction_m..|excess_deviance)(_se)?$"
        )
        replicates = text.count(len(self._run.coef), "replicate")
        yield Table(shown, f"{replicates} of {self.scenario.n:,} rows, ± one Monte Carlo error.")


def simulate(
    corr: Any,
    beta: Any,
    sigma: float = 1.0,
    n: int = 100,
    *,
    family: str = "gaussian",
    intercept: float = 0.0,
    reps: int = 1000,
    methods: Methods = ("ols", "ridge", "lasso"),
    folds: int = 10,
    seed: int = 0,
    workers: int = 1,
    scheduler: str | None = None,
    progress: bool = True,
) -> Simulation:
    """Fit every method to many samples of y = X beta + sigma * noise, with standard normal X.

    Parameters
    ----------
    corr : float or (p, p) array
        The predictors' correlations, or one value for all pairs.
    beta : (p,) array
        The true slopes.
    sigma : float, default 1
    n : int, default 100
        Rows in each sample.
    family : str, default "gaussian"
        With "binomial" or "poisson", X beta is on the scale of the log odds or the log mean, and
        `sigma` plays no part.
    intercept : float, default 0
        On that scale. A low one makes events rare.
    reps : int, default 1000
    methods : list or dict, default ("ols", "ridge", "lasso")
        Any of `fit`'s but "gls", or your own labels mapped to options as in `compare`.
    folds : int, default 10
    seed : int, default 0
    workers : int, default 1
        Threads. Like `scheduler`, it does not change the result.
    scheduler : str, optional
        The address of a Dask scheduler.
    progress : bool, default True
        Show a bar once a run has taken two seconds.

    Returns
    -------
    Simulation
        With `summary`, `coefficients`, `replicates` and `plot`.
    """
    for name, value, least in [("reps", reps, 2), ("seed", seed, 0), ("workers", workers, 1)]:
        check_count(name, value, least)
    scenario, estimators = (
        NormalScenario.checked(corr, beta, sigma, n, folds),
        make_estimators(methods),
    )
    check_choice("family", family, FAMILIES)
    check_number("intercept", intercept, -30, 30)
    kind = FAMILIES[family]
    for estimator in estimators.values():
        estimator.check_family(kind)
    run = run_replicates(
        scenario if kind == GAUSSIAN else LikelihoodScenario(scenario, kind, intercept),
        [*estimators.values()],
        reps,
        seed,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )
    return Simulation(list(estimators), scenario, run, kind)
