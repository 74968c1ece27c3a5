"""The textbook chapter on the Boston data."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import collinear_utils as cu
from collinear_utils.text import fixed, number, percent
from sources.ledger.entry import MISSTATED, Checker, Entry, Reading, unchecked
from sources.published import published, reference
from sources.textbook_tables import recomputed

check = Checker("textbook", "boston", recomputed)


def _tables(n: int) -> Iterator[Entry]:
    yield check.tables("OLS, whole and reduced (4.3, 4.6 to 4.8)", "4.3 4.6 4.7 4.8")
    yield check.tables("VIFs (4.4, 4.5, 4.9)", "4.4 4.5 4.9")
    yield check.tables("OLS in Python", "py_ols py_product")
    yield check.tables("Residual diagnostics", "py_diagnostics")
    yield check.tables("Correlations", "py_corr")
    yield check.tables("VIFs in Python", "py_vif py_vif_no_tax")
    yield check.tables("The chosen penalties and PCR's training error", "scalars")
    yield check.tables(
        "statsmodels' ridge, beside standardised OLS",
        "sm_ridge py_comparison",
        only=["coefficients", "ridge_coeff"],
        note="Its penalty is not the one that the chapter had just selected.",
    )
    yield check.tables(
        "glmnet's ridge and lasso slopes",
        "glmnet_ridge glmnet_lasso r_comparison",
        reading=Reading("we allow for glmnet's early stopping", tolerance=0.02),
        note="The comparison table is in the data's units, though introduced as standardised.",
    )
    yield check.tables(
        "statsmodels' lasso", "sm_lasso", fault="Its solver stopped short of the optimum."
    )
    yield check.tables("PCR and PLS cross-validation, on R's folds", "pcr_cv plsr_cv")
    yield check.tables("PCR and PLS variance explained", "pcr_variance plsr_variance")
    yield check.tables(
        "PCR and PLS hold-out errors",
        "py_pcr_holdout py_pls_holdout",
        note="The test rows also set the scaling and chose the model.",
    )
    ours, theirs = recomputed(), published("textbook", "py_pcr_coef")
    signed = {key: np.copysign(b, theirs.loc[key]) for key, b in ours["py_pcr_coef"].items()}
    yield check.tables(
        "PCR coefficients",
        "py_pcr_coef",
        reading=Reading("the components' arbitrary signs are matched", {"py_pcr_coef": signed}),
    )
    scaled = {key: value * np.sqrt(n / (n - 1)) for key, value in ours["py_pls8_coef"].items()}
    yield check.tables(
        "PLS coefficients",
        "py_pls8_coef",
        reading=Reading("scaled by √(n/(n − 1))", {"py_pls8_coef": scaled}),
    )
    yield unchecked("R's kappa()", "It is a rough estimate, which changes with the column order.")


def _conclusions(data: pd.DataFrame) -> Iterator[Entry]:
    printed = published("textbook", "scalars")["value"]
    ratio, unscaled = cu.diagnose(data, "medv").condition_numbers[["eigenvalue_ratio", "unscaled"]]
    yield check.claim(
        "The condition number is far above 100",
        f"The textbook reports {number(unscaled)}; by its own definition it is {number(ratio)}.",
        ratio > 100,
        "condition-numbers",
        fault="The printed figure is another measure, which depends on units.",
        lesson="Say which condition number you mean",
    )
    ridge = cu.fit(data, "medv", "ridge", folds=reference("boston_folds")["glmnet_ridge_seed111"])
    theirs = printed["glmnet_ridge_lambda_min"] / data["medv"].std(ddof=0)
    yield check.claim(
        "glmnet found the best ridge penalty",
        f"The textbook's k, {number(theirs, 2)}, is the last that glmnet tries; on the same folds "
        f"the best is {number(ridge.penalty, 2)}.",
        0.8 < ridge.penalty / theirs < 1.25,
        "penalties",
        lesson="Check that a penalty is not at the edge of its grid",
    )
    best, theirs = cu.fit(data, "medv", "ridge", rule="loo").penalty, printed["ridgecv_alpha"]
    yield check.claim(
        "RidgeCV found the best ridge penalty",
        f"It gives k = {number(theirs / len(data), 2)}, and leave-one-out {number(best, 2)}.",
        0.1 < best * len(data) / theirs < 10,  # its grid has steps of ten
        "penalties",
        fault="Its folds were not shuffled, and the rows are ordered by town.",
    )
    models = {"ols": {}, "less": {"method": "ols", "drop": ["tax"]}}
    full, less = cu.compare(data, "medv", models, folds="loo").table["rmse"]
    yield check.claim(
        "Deleting tax gives a better model",
        f"The leave-one-out RMSE goes from {fixed(full, 3)} to {fixed(less, 3)}.",
        less <= full,
        "deletion",
        fault="The VIFs fall, but tax has an effect of its own.",
    )
    share = cu.fit(data, "medv", "pcr", components=1).r_squared
    yield check.claim(
        "The first component explains 47.13% of medv",
        f"It explains {percent(share, 2)}.",
        round(share, 4) == 0.4713,
        "components",
        fault="The printed figure is its share of the predictors' variance.",
    )


def _theory(data: pd.DataFrame) -> Iterator[Entry]:
    claim = partial(check.claim, otherwise=MISSTATED)
    values = cu.diagnose(data, "medv").eigenvalues
    kept, spread = values / (values + 0.1), np.sqrt(values.max() / values)
    yield claim(
        "Ridge shrinks everything equally",
        f"At k = 0.1, directions keep from {fixed(kept.min(), 2)} to {fixed(kept.max(), 2)} of "
        "their slope.",
        bool(np.ptp(kept) < 0.01),
        pd.DataFrame({"Eigenvalue": values, "Share kept at k = 0.1": kept}),
    )
    yield claim(
        "Principal components have precise coefficients",
        f"The last has {number(spread.max(), 2)} times the standard error of the first.",
        spread.max() < 2,
        pd.DataFrame({"Eigenvalue": values, "SE over that of the first": spread}),
        fault="A coefficient's variance is inversely proportional to its eigenvalue.",
    )
    vif = cu.diagnose(data, "medv ~ rm + I(rm**2)").vif
    yield claim(
        "Nonlinear relations are harmless",
        f"`rm` and its square have a VIF of {number(vif.max())}.",
        vif.max() < 5,
        vif.to_frame(),
    )
    slopes = cu.fit(data, "medv ~ rm + lstat", "lasso", penalty=1.0).coef
    yield claim(
        "With two predictors the lasso zeroes one",
        f"At λ = 1, `rm` has {number(slopes['rm'])} and `lstat` {number(slopes['lstat'])}.",
        bool((slopes == 0).any()),
        slopes.to_frame("Slope at λ = 1"),
    )
    ols = cu.fit(data, "medv").standardised_coef.sort_values(key=abs)
    kept = cu.fit(data, "medv", "adaptive_lasso", penalty=0.1).standardised_coef[ols.index] / ols
    yield claim(
        "The adaptive lasso shrinks large slopes more",
        f"The largest keeps {fixed(kept.iloc[-1], 2)} of its size, and the smallest "
        f"{fixed(kept.iloc[0], 2)}.",
        kept.iloc[-1] < kept.iloc[0],
        pd.DataFrame({"Standardised OLS slope": ols, "Share kept at λ = 0.1": kept}),
    )
    overlap = {by: _overlap_of_scores(data.to_numpy(float), by) for by in ("weights", "loadings")}
    yield claim(
        "PLS deflates X by scores times weights (4.94)",
        f"The first two scores then correlate {fixed(overlap['weights'], 2)}.",
        overlap["weights"] == 0,
        pd.Series(overlap).rename_axis("deflated by").to_frame("Correlation of two scores"),
        fault="They should be uncorrelated, which takes the loadings.",
    )


def _overlap_of_scores(table: np.ndarray, deflated_by: str) -> float:
    z = (table - table.mean(axis=0)) / table.std(axis=0)
    x, y, scores = z[:, :-1], z[:, -1], []
    for _ in range(2):
        weights = x.T @ y / np.linalg.norm(x.T @ y)
        scores.append(score := x @ weights)
        along = weights if deflated_by == "weights" else x.T @ score / (score @ score)
        x, y = x - np.outer(score, along), y - score * (score @ y) / (score @ score)
    return round(float(np.corrcoef(scores)[0, 1]), 10)


def entries() -> list[Entry]:
    data = cu.load_dataset("boston")
    return [*_tables(len(data)), *_conclusions(data), *_theory(data)]
