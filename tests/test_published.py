"""The sources' printed tables. Cells that disagree are named, so a new disagreement fails."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import collinear_utils as cu
from sources import slides, textbook_tables, thesis, thesis_tables
from sources.conventions import glmnet_lasso_grid
from sources.ledger import slides as slides_ledger
from sources.ledger.entry import (
    FALSE,
    MISCOMPUTED,
    MISPRINTED,
    REPRODUCES,
    UNCHECKED,
    Checker,
    Reading,
)
from sources.published import agrees, printed, published, reference

EXACT_IN_TEXTBOOK = """py_ols py_corr py_vif py_vif_no_tax py_product py_diagnostics 4.3 4.4 4.5 4.6
4.7 4.8 4.9 sm_ridge pcr_cv pcr_variance plsr_cv plsr_variance py_pcr_holdout py_pls_holdout"""
MISPRINTS = {
    "4.5": {("X2", "se"): "0.07152", ("X2", "p"): "0.00036"},
    "4.6": {("X2", "se"): "0.04782", ("X1", "t"): "-1.421"}
    # R printed these to three significant digits, and the thesis padded them with zeros.
    | {("Intercept", "p"): "0.959", ("X1", "p"): "0.162", ("X3", "p"): "0.0000"},
    "4.7": {("X1", "estimate"): "-0.10502", ("X1", "t"): "-4.528"}
    | {("Intercept", "p"): "0.779", ("X4", "estimate"): "0.611295"},
    "4.8": {("Intercept", "p"): "0.151", ("X2", "se"): "0.011095"},
    "4.9": {("X4", "n=200"): "8.3728"},
    "4.22": {},
    "4.23": {("hip", "thigh"): "0.91", ("hip", "biceps"): "0.75"},
    "4.25": {("Chest", "t"): "-0.558"},
    "4.26": {("Chest", "t"): "0.955", ("Chest", "se"): "0.1505", ("Biceps", "se"): "0.2418"}
    | {("Knee", "se"): "0.3699", ("Knee", "p"): "0.4356"},
}


def assert_printed(source, table, ours, corrections=(), only=None, tolerance=0.0):
    cells = printed(source, table) | dict(corrections)
    cells = {key: text for key, text in cells.items() if only is None or set(key) & set(only)}
    assert cells
    assert {
        key: (text, ours[key])
        for key, text in cells.items()
        if not agrees(text, ours[key], tolerance)
    } == {}


@pytest.mark.parametrize("table", EXACT_IN_TEXTBOOK.split())
def test_textbook_table(table):
    assert_printed("textbook", table, textbook_tables.recomputed()[table])


def test_textbook_tables_that_need_a_reading():
    ours = textbook_tables.recomputed()
    scalars = [row for row, _ in printed("textbook", "scalars") if row != "r_kappa"]
    assert_printed("textbook", "scalars", ours["scalars"], only=scalars[:3] + scalars[4:])
    assert ours["scalars"]["lassocv_alpha", "value"] == pytest.approx(
        0.017040965723789027, rel=1e-12
    )
    assert_printed(
        "textbook", "py_comparison", ours["py_comparison"], only=["coefficients", "ridge_coeff"]
    )
    assert_printed("textbook", "r_comparison", ours["r_comparison"], only=["coef_origin"])
    scaled = {key: value * np.sqrt(506 / 505) for key, value in ours["py_pls8_coef"].items()}
    assert_printed("textbook", "py_pls8_coef", scaled)
    sizes = np.abs(list(ours["py_pcr_coef"].values()))
    assert_allclose(sizes, published("textbook", "py_pcr_coef")["coef"].abs(), atol=5e-9)


def test_solver_artefacts_are_replaced_by_converged_values():
    ours = textbook_tables.recomputed()
    assert agrees("-11.941", ours["glmnet_ridge"]["nox", "coef"])
    assert agrees("-16.319", ours["glmnet_lasso"]["nox", "coef"])
    for name, text in {"IN": "-0.0081", "RA": "0.0405", "TA": "-0.0170", "AG": "."}.items():
        assert agrees(text, ours["sm_lasso"][name, "lasso_coeff"])


def test_lasso_curve_on_r_folds_is_glmnet_converged(boston):
    curve = reference("boston_glmnet_cv").query("model == 'lasso'")
    folds = reference("boston_folds")["glmnet_lasso_seed222"]
    model = cu.fit(boston, "medv", "lasso", penalty=curve["lambda"].tolist(), folds=folds)
    assert_allclose(model.cv["mse"], curve["cvm_converged"], rtol=1e-9)
    assert_allclose(model.cv["mse_se"], curve["cvsd_default"], rtol=0.02)


def test_condition_numbers_of_boston(boston):
    numbers = cu.diagnose(boston, "medv").condition_numbers
    assert all(map(agrees, ["96.47", "9.82", "87.3", "15113.5"], numbers))


@pytest.mark.parametrize("table", MISPRINTS)
def test_thesis_table(table):
    assert_printed("thesis", table, thesis_tables.recomputed()[table], MISPRINTS[table])


def test_thesis_sample_labelled_200_has_252_rows():
    data = thesis.bodyfat(252)
    assert_printed("thesis", "4.24", thesis_tables.correlations(data, "siri"))
    assert_printed(
        "thesis", "4.27", thesis_tables.regression(data, "siri"), {("Biceps", "se"): "0.1651"}
    )
    errors = thesis_tables.bodyfat_errors({"25": 25, "100": 100, "200": 252})
    assert_printed("thesis", "4.28", errors, only=["MSE_OLS"])
    assert_printed("thesis", "4.29", errors, only=["MAE_OLS"])
    for row in ("100", "200"):
        assert errors[row, "MSE_RR"] == pytest.approx(
            published("thesis", "4.28")["MSE_RR"][row], abs=2e-4
        )


def test_thesis_standard_errors():
    ours = thesis_tables.recomputed()
    for table in ("4.17", "4.18", "4.30"):
        assert_printed("thesis", table, ours[table], only=["OLS"])
    assert_printed("thesis", "4.31", thesis_tables.bodyfat_se(100, standardised=True), only=["OLS"])
    assert_printed("thesis", "4.32", ours["4.32"], {("thigh", "OLS"): "0.1449"}, only=["OLS"])


def test_thesis_errors_are_training_errors():
    ours = thesis_tables.recomputed()
    true = dict(
        zip(
            [(str(n), "MSE_OLS") for n in thesis.SIZES],
            ["0.00699", "0.00666", "0.00830", "0.00866"],
            strict=True,
        )
    )
    assert_printed("thesis", "4.16", ours["4.16"], true, only=["MSE_OLS", "MSE_LR"])
    assert_printed("thesis", "4.16", ours["4.16"], only=["MSE_RR"], tolerance=0.005)


@pytest.mark.parametrize("row", thesis.SWEEP_ROWS)
def test_thesis_sweep_prints_the_training_error_of_a_lasso(row):
    text, ours = printed("thesis", "4.21")[row, "MSE_LR"], thesis_tables.recomputed()["4.21"]
    assert ours[row, "MSE_LR"] > ours[row, "MSE_OLS"]
    # Its folds are unknown, but they chose a penalty on glmnet's grid. OLS misses the last digit.
    sample = thesis.Population.two_predictors(thesis.SWEEP_ROWS[row]).sample(200)
    lassos = (cu.fit(sample, "Y", "lasso", penalty=k) for k in glmnet_lasso_grid(sample, "Y"))
    assert any(agrees(text, lasso.training_mse) for lasso in lassos)
    assert not agrees(text, ours[row, "MSE_OLS"])


def test_thesis_ridge_slopes_within_glmnet_tolerance():
    for table, n in {"4.10": 25, "4.11": 50, "4.12": 1000, "4.13": 200}.items():
        ours = thesis_tables.coefficients(n)
        assert_printed("thesis", table, ours, only=["RR"], tolerance=0.01)
        theirs = published("thesis", table)["RR"]
        assert_allclose([ours[row, "RR"] for row in theirs.index], theirs, rtol=0, atol=0.002)


def test_slides():
    ours = slides_ledger.recomputed()
    ridge = {
        key: text for key, text in printed("slides", "outest").items() if key in ours["outest"]
    }
    assert len(ridge) == 5
    assert all(agrees(text, ours["outest"][key]) for key, text in ridge.items())
    result = cu.ridge_by_vif(slides.example(seed=3), "Y")
    assert agrees("0.024200", result.k) and agrees("0.012707", result.k_for(10))
    assert agrees("0.091431", result.k_for(5, by_diagonal=True))
    assert result.outest["_TYPE_"].tolist() == ["PARMS", "RIDGE"]


def test_procedure_keeps_ols_under_the_threshold(boston):
    result = cu.ridge_by_vif(boston, "medv")
    assert (result.model.method, result.k, len(result.outest)) == ("ols", 0, 1)


def test_a_table_gets_the_verdict_and_the_reason_that_its_numbers_give():
    right = textbook_tables.recomputed()["4.4"]
    doubled = {key: 2 * value for key, value in right.items()}

    def judged(ours, reading=None):
        check = Checker("textbook", "boston", lambda: {"4.4": ours})
        entry = check.tables("", "4.4", reading=reading, note="note", fault="fault", inference="!")
        return entry.verdict, entry.reason + entry.inference

    assert judged(right) == (REPRODUCES, "note")
    assert judged(right | {("tax", "vif"): 1.0}) == (MISPRINTED, "note")
    assert judged(doubled) == judged(doubled, Reading("no help")) == (MISCOMPUTED, "fault!")
    assert judged(doubled, Reading("halved", {"4.4": right})) == (REPRODUCES, "note")
    relabelled = Reading("swapped", {"4.4": right}, verdict=MISPRINTED)
    assert (
        judged(doubled, relabelled)[0] == MISPRINTED and judged(right, relabelled)[0] == REPRODUCES
    )


def test_a_misprint_is_quoted_and_shown_beside_our_value():
    ours = textbook_tables.recomputed()["4.4"] | {("tax", "vif"): 1.5}
    entry = Checker("textbook", "boston", lambda: {"4.4": ours}).tables("VIFs", "4.4")
    assert entry.found == "12 of 13 values agree. At worst, 9.01 is printed for 1.50."
    assert list(entry.table["vif"][["rad", "tax"]]) == ["7.48", "1.50 [9.01]"]


@pytest.mark.parametrize(
    ("holds", "expected"),
    [
        (True, (REPRODUCES, "note", "")),
        (False, (FALSE, "fault", "lesson")),
        (None, (UNCHECKED, "That is too close to call.", "")),
    ],
)
def test_a_claim_gives_a_reason_only_where_its_verdict_holds(holds, expected):
    words = {name: name for name in ("note", "fault", "lesson")}
    entry = Checker("textbook", "boston").claim("", "", holds, "anchor", **words)
    assert (entry.verdict, entry.reason, entry.lesson) == expected
