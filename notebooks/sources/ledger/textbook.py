"""The textbook chapter on the Boston data."""

from collections.abc import Iterator

import numpy as np

import collinear_utils as cu
from collinear_utils.text import fixed, number, percent
from sources.ledger.entry import Checker, Entry, Reading
from sources.published import published, reference
from sources.textbook_tables import recomputed

check = Checker("textbook", "boston", recomputed)


def _tables() -> Iterator[Entry]:
    ours, n = recomputed(), len(cu.load_dataset("boston"))
    yield check.tables("OLS (Table 4.3) and its diagnostics", "4.3 py_ols py_diagnostics")
    yield check.tables(
        "Correlations and VIFs (4.4, 4.5, 4.9)", "py_corr 4.4 4.5 4.9 py_vif py_vif_no_tax"
    )
    yield check.tables("Deleting predictors (4.6, 4.7)", "4.6 4.7")
    yield check.tables("The product term (4.8)", "4.8 py_product")
    yield check.tables("The chosen penalties and PCR's training error", "scalars")
    yield check.tables(
        "statsmodels' ridge",
        "sm_ridge",
        "Its penalty is not the one that the chapter had just selected.",
    )
    yield check.tables(
        "glmnet's ridge and lasso slopes",
        "glmnet_ridge glmnet_lasso r_comparison",
        "The comparison table is in the data's units, though introduced as standardised.",
        reading=Reading("glmnet stopped early, within 0.08 of the solution", tolerance=0.08),
    )
    yield check.tables(
        "Standardised OLS and ridge", "py_comparison", only=["coefficients", "ridge_coeff"]
    )
    yield check.tables(
        "statsmodels' lasso",
        "sm_lasso",
        "Its solver stopped short of the optimum, wrongly dropping three predictors.",
    )
    yield check.tables(
        "PCR and PLS cross-validation, on R's folds", "pcr_cv plsr_cv pcr_variance plsr_variance"
    )
    yield check.tables(
        "PCR and PLS hold-out errors",
        "py_pcr_holdout py_pls_holdout",
        "The test rows also set the scaling and chose the model.",
    )
    signed = {
        key: np.copysign(value, published("textbook", "py_pcr_coef").loc[key])
        for key, value in ours["py_pcr_coef"].items()
    }
    yield check.tables(
        "PCR coefficients",
        "py_pcr_coef",
        reading=Reading("a component's sign is arbitrary", {"py_pcr_coef": signed}),
    )
    scaled = {key: value * np.sqrt(n / (n - 1)) for key, value in ours["py_pls8_coef"].items()}
    yield check.tables(
        "PLS coefficients",
        "py_pls8_coef",
        reading=Reading(
            "a scaling convention multiplies them by √(n/(n − 1))", {"py_pls8_coef": scaled}
        ),
    )
    yield check.unchecked(
        "R's kappa()",
        "11177.64",
        "It is a rough estimate of the unscaled condition number, and changes with the column "
        "order.",
    )


def _claims() -> Iterator[Entry]:
    data = cu.load_dataset("boston")
    diagnosis, printed = cu.diagnose(data, "medv"), published("textbook", "scalars")["value"]
    ratio = diagnosis.condition_numbers["eigenvalue_ratio"]
    yield check.claim(
        "The condition number is far above 100",
        "15100",
        number(ratio),
        ratio > 100,
        "The limit is for the eigenvalue ratio; the printed figure is another measure, which "
        "depends on units.",
    ).teaching(
        "Say which condition number you mean",
        "The textbook judges {published} against a limit meant for another measure, which is "
        "{ours}.",
    )
    ridge = cu.fit(data, "medv", "ridge", folds=reference("boston_folds")["glmnet_ridge_seed111"])
    best, theirs = ridge.penalty_units["glmnet"]["lambda"], printed["glmnet_ridge_lambda_min"]
    yield check.claim(
        "glmnet found the best ridge penalty",
        number(theirs),
        number(best, 2),
        0.8 < best / theirs < 1.25,
        "The printed value is the last on glmnet's grid; ours is from the same folds.",
    ).teaching(
        "Check that a penalty is not at the edge of its grid",
        "The textbook's ridge penalty, {published}, is the last that glmnet tries; the best is "
        "{ours}.",
    )
    alpha = cu.fit(data, "medv", "ridge", rule="loo").penalty_units["scikit-learn"]["alpha"]
    yield check.claim(
        "RidgeCV found the best ridge penalty",
        "100",
        f"{number(alpha, 2)} by leave-one-out",
        0.1 < alpha / printed["ridgecv_alpha"] < 10,
        "Its folds were not shuffled, and the rows are ordered by town.",
    )
    loo = cu.compare(
        data, "medv", {"ols": {}, "less": {"method": "ols", "drop": ["tax"]}}, folds="loo"
    ).table["rmse"]
    yield check.claim(
        "Deleting tax gives a better model",
        "a cleaned model",
        f"leave-one-out RMSE {fixed(loo['less'], 3)}, up from {fixed(loo['ols'], 3)}",
        loo["less"] <= loo["ols"],
        "It lowers the VIFs, but tax has an effect of its own.",
    )
    share = cu.fit(data, "medv", "pcr", components=1).r_squared
    yield check.claim(
        "The first component explains 47.13% of medv",
        "47.13%",
        percent(share, 2),
        round(share, 4) == 0.4713,
        "The printed figure is its share of the predictors' variance.",
    )
    values = diagnosis.eigenvalues
    kept = values / (values + 0.1)
    yield check.claim(
        "Ridge shrinks everything equally",
        "the same weights",
        f"directions keep from {percent(kept.min())} to {percent(kept.max())} at k = 0.1",
        bool(np.ptp(kept) < 0.01),
    )
    spread = float(np.sqrt(ratio))
    yield check.claim(
        "Principal components have precise coefficients",
        "all precise",
        f"the last has {number(spread, 2)} times the standard error of the first",
        spread < 2,
        "A component's variance is σ² over its eigenvalue.",
    )
    vif = cu.diagnose(data, "medv ~ rm + I(rm**2)").vif.max()
    yield check.claim(
        "Nonlinear relations are harmless",
        "no collinearity",
        f"rm and its square have a VIF of {number(vif)}",
        vif < 5,
    )
    slopes = len(cu.fit(data, "medv ~ rm + lstat", "lasso", penalty=1.0).selected)
    yield check.claim(
        "With two predictors the lasso zeroes one",
        "one slope",
        f"{slopes} for rm and lstat at λ = 1",
        slopes < 2,
    )
    shrunk = cu.fit(data, "medv", "adaptive_lasso", penalty=0.1).coef / cu.fit(data, "medv").coef
    sizes = cu.fit(data, "medv").standardised_coef.abs()
    large, small = shrunk[sizes.idxmax()], shrunk[sizes.idxmin()]
    yield check.claim(
        "The adaptive lasso shrinks large slopes more",
        "more",
        f"the largest keeps {percent(large)} of its size and the smallest {percent(small)}",
        large < small,
    )
    overlap = _overlap_when_deflating_by_weights(data.to_numpy(float))
    yield check.claim(
        "PLS deflates X by scores times weights (4.94)",
        "uncorrelated scores",
        f"the first two correlate {fixed(overlap, 2)}",
        abs(overlap) < 1e-8,
        "It must deflate by the loadings.",
    )


def _overlap_when_deflating_by_weights(table: np.ndarray) -> float:
    z = (table - table.mean(axis=0)) / table.std(axis=0)
    x, y, scores = z[:, :-1], z[:, -1], []
    for _ in range(2):
        weights = x.T @ y / np.linalg.norm(x.T @ y)
        scores.append(score := x @ weights)
        x, y = x - np.outer(score, weights), y - score * (score @ y) / (score @ score)
    return float(np.corrcoef(scores)[0, 1])


def entries() -> list[Entry]:
    return [*_tables(), *_claims()]
