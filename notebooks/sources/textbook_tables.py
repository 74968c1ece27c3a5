"""The textbook's printed tables, recomputed cell by cell under its own names."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import LassoCV, RidgeCV
from sklearn.model_selection import train_test_split
from statsmodels.stats.stattools import omni_normtest

import collinear_utils as cu
from sources.conventions import glmnet_floor, glmnet_lasso_grid
from sources.published import Cells, as_cells, published, reference

SHORT_NAMES = {
    "crim": "CR",
    "zn": "ZN",
    "indus": "IN",
    "chas": "CH",
    "nox": "NO",
    "rm": "RM",
    "age": "AG",
    "dis": "DI",
    "rad": "RA",
    "tax": "TA",
    "ptratio": "PT",
    "black": "B",
    "lstat": "LS",
}
FORMULAS = {
    "all": "medv ~ .",
    "no tax": "medv ~ . - tax",
    "final": "medv ~ . - tax - age - indus",
    "product": "medv ~ . - rad - tax + rad:tax",
}
R_COLUMNS = ["estimate", "std.error", "statistic", "p.value", "conf.low", "conf.high"]
PYTHON_COLUMNS = ["coef", "std err", "t", "P>|t|", "0.025", "0.975"]


def by_full_name(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename({short: name for name, short in SHORT_NAMES.items()})


def _by_short_name(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(SHORT_NAMES | {"(Intercept)": "Intercept", "rad:tax": "TA:RA"})


def _least_squares(data: pd.DataFrame) -> dict[str, pd.DataFrame]:
    fits = {name: cu.fit(data, formula, errors="classical") for name, formula in FORMULAS.items()}
    vifs = {name: cu.diagnose(data, formula).vif for name, formula in FORMULAS.items()}
    diagnosis, checks = cu.diagnose(data, "medv"), fits["all"].residual_checks
    omnibus = omni_normtest(fits["all"].residuals)
    summary = {
        "Omnibus": omnibus[0],
        "Prob(Omnibus)": omnibus[1],
        "Durbin-Watson": checks.durbin_watson,
        "Jarque-Bera (JB)": checks.jarque_bera,
        "Prob(JB)": checks.normality_p,
        "Skew": checks.skew,
        "Kurtosis": checks.kurtosis,
        "Cond. No.": diagnosis.condition_numbers["unscaled"],
    }
    tables = {"py_diagnostics": pd.Series(summary).to_frame("value")}
    tables["py_corr"] = _by_short_name(diagnosis.correlations.rename(columns=SHORT_NAMES))
    for table, name in {"4.3": "all", "4.6": "no tax", "4.7": "final", "4.8": "product"}.items():
        tables[table] = fits[name].table.set_axis(R_COLUMNS, axis=1)
    for table, name in {"py_ols": "all", "py_product": "product"}.items():
        tables[table] = _by_short_name(fits[name].table.set_axis(PYTHON_COLUMNS, axis=1))
    for table, name in {"4.4": "all", "4.5": "no tax", "4.9": "product"}.items():
        tables[table] = vifs[name].to_frame("vif")
    for table, name in {"py_vif": "all", "py_vif_no_tax": "no tax"}.items():
        tables[table] = _by_short_name(vifs[name].to_frame("VIF"))
    return tables


def _penalised(data: pd.DataFrame, z: pd.DataFrame) -> dict[str, pd.DataFrame]:
    printed, deviation = published("textbook", "scalars")["value"], data["medv"].std(ddof=0)
    floor = glmnet_floor(data, "medv")
    grid = glmnet_lasso_grid(data, "medv")
    lasso = cu.fit(
        data,
        "medv",
        "lasso",
        penalty=grid,
        folds=reference("boston_folds")["glmnet_lasso_seed222"],
    )
    ridge, ols = cu.fit(data, "medv", "ridge", penalty=floor), cu.fit(data, "medv")
    standardised = {
        "coefficients": ols.standardised_coef,
        "ridge_coeff": cu.fit(z, "medv", "ridge", penalty=0.1).coef,
        "lasso_coeff": cu.fit(z, "medv", "lasso", penalty=printed["lassocv_alpha"]).coef,
    }
    x, alphas = z.drop(columns="medv"), 10.0 ** np.arange(-5, 3)
    scalars = {
        "glmnet_ridge_lambda_min": floor * deviation,
        "glmnet_lasso_lambda_min": lasso.penalty,
        "ridgecv_alpha": RidgeCV(alphas, cv=5).fit(x, data["medv"]).alpha_,
        "lassocv_alpha": LassoCV(cv=5).fit(x, z["medv"]).alpha_,
        "pcr_4comp_training_rmse": cu.fit(data, "medv", "pcr", components=4).training_mse ** 0.5,
    }
    both = _by_short_name(pd.DataFrame(standardised))
    tables = dict.fromkeys(("sm_ridge", "sm_lasso", "py_comparison"), both)
    tables["scalars"] = pd.Series(scalars).to_frame("value")
    tables["r_comparison"] = pd.DataFrame(
        {"coef_origin": ols.coef, "coef_ridge": ridge.coef, "coef_lasso": lasso.coef}
    )
    for table, model in {"glmnet_ridge": ridge, "glmnet_lasso": lasso}.items():
        tables[table] = pd.Series({"(Intercept)": model.intercept, **model.coef}).to_frame("coef")
    return tables


def _components(data: pd.DataFrame, z: pd.DataFrame) -> dict[str, pd.DataFrame]:
    folds, tables = reference("boston_folds"), {}
    models = {
        "pcr": cu.fit(data, "medv", "pcr", folds=folds["pcr_seed111"]),
        "plsr": cu.fit(data, "medv", "pls", folds=folds["plsr_seed222"]),
    }
    for name, model in models.items():
        errors = pd.DataFrame({"CV": model.cv["mse"], "adjCV": model.adjusted_cv}) ** 0.5
        errors.loc[0] = (
            data["medv"].std(ddof=0) * len(data) / (len(data) - 1)
        )  # R's is leave-one-out
        tables[f"{name}_cv"] = errors
        tables[f"{name}_variance"] = 100 * model.explained_variance.set_axis(["X", "medv"], axis=1)

    # The textbook scales before it splits, so its components are not those of `fit`.
    train, test = train_test_split(z, test_size=0.2, random_state=111)
    names, counts = list(SHORT_NAMES), range(1, len(SHORT_NAMES) + 1)
    rotation = PCA().set_output(transform="pandas").fit(train[names])
    rotated, new = (
        rotation.transform(train[names]).join(train["medv"]),
        rotation.transform(test[names]),
    )
    predictions = {
        "py_pcr_holdout": [
            cu.fit(rotated, "medv", predictors=new.columns[:k]).predict(new) for k in counts
        ],
        "py_pls_holdout": [
            cu.fit(train, "medv", "pls", components=k).predict(test) for k in counts
        ],
    }
    for table, values in predictions.items():
        tables[table] = pd.DataFrame(
            {"mse": [((v - test["medv"]) ** 2).mean() for v in values]}, counts
        )
    scores = pd.DataFrame(PCA(5).fit_transform(z[names]), columns=range(1, 6)).join(z["medv"])
    tables["py_pcr_coef"] = cu.fit(scores, "medv").coef.to_frame("coef")
    tables["py_pls8_coef"] = _by_short_name(
        cu.fit(z, "medv", "pls", components=8).coef.to_frame("coef")
    )
    return tables


@cache
def recomputed() -> dict[str, Cells]:
    data = cu.load_dataset("boston")
    z = (data - data.mean()) / data.std(ddof=0)
    tables = _least_squares(data) | _penalised(data, z) | _components(data, z)
    return {name: as_cells(table) for name, table in tables.items()}
