"""The model to take away: its residuals, its numerical soundness, and the code that refits it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from collinear_utils.diagnostics.residuals import ResidualChecks
from collinear_utils.display.markup import code_block
from collinear_utils.display.parts import bullets
from collinear_utils.display.readings.words import Words
from collinear_utils.display.text import count, fixed, listing, number, p_is, percent

CHECK_LEVEL = 0.01


def residual_problems(checks: ResidualChecks, *, series: bool) -> dict[str, str]:
    """Departures that are both significant and large enough to matter, each with its advice."""
    problems = {}
    if checks.curvature_p < CHECK_LEVEL and checks.curvature_share > 0.02:
        problems["curvature"] = (
            f"The residuals curve: a bend would explain {percent(checks.curvature_share)} of their "
            f"variance ({p_is(checks.curvature_p)}). Try transforming the response or a predictor."
        )
    if checks.spread_p < CHECK_LEVEL and abs(np.log(checks.spread_ratio)) > np.log(1.25):
        problems["unequal spread"] = (
            f"Their spread is unequal: {number(checks.spread_ratio, 2)} times as wide for high "
            f"fitted values as for low ({p_is(checks.spread_p)}), so one RMSE fits few rows."
        )
    if checks.normality_p < CHECK_LEVEL and (abs(checks.skew) > 1 or checks.kurtosis > 5):
        problems["outliers"] = (
            f"They have outliers or a long tail (skew {fixed(checks.skew, 1)}, kurtosis "
            f"{fixed(checks.kurtosis, 1)}), so a few rows weigh heavily."
        )
    if series and abs(checks.durbin_watson - 2) > 0.6:
        problems["serial correlation"] = (
            f"They are correlated in time (Durbin-Watson {fixed(checks.durbin_watson, 2)})."
        )
    return problems


def residual_reading(problems: Mapping[str, str], *, linear: bool) -> str:
    sought = "curvature, unequal spread or outliers" if linear else "curvature"
    return bullets(problems.values()) or f"The residual checks find no marked {sought}."


def expectation(
    method: str, settings: Mapping[str, float], held_out: tuple[float, float] | None, words: Words
) -> str:
    """`held_out` is the method's score and the share of the loss it removes, if it was compared."""
    values = [
        f"{name} {number(value) if name == 'penalty' else f'{value:.3g}'}"
        for name, value in settings.items()
    ]
    sentence = f"The model for prediction is {words.method(method)}"
    sentence += f" with {listing(values)}." if values else "."
    if held_out is not None:
        score, skill = held_out
        side = "below" if skill >= 0 else "above"
        gain = (
            f"held-out R² {fixed(skill, 2)}"
            if words.null == "the mean"
            else f"its {words.loss} is {percent(abs(skill))} {side} that of {words.null} alone"
        )
        article = "an" if words.score == "RMSE" else "a"
        sentence += (
            f" Expect {article} {words.score} of about {number(score)} on new rows like these "
            f"({gain})."
        )
    shrunk = method not in ("ols", "gls")
    return sentence + " Its slopes are shrunk or selected, so they carry no p-values." * shrunk


def link_problems(bend_p: float, words: Words) -> dict[str, str]:
    if not bend_p < CHECK_LEVEL:
        return {}
    return {
        "curvature": f"The residuals curve around the fitted {words.scale} ({p_is(bend_p)}). "
        "Try transforming a predictor, or adding a product."
    }


def soundness(rank: int, columns: int, optimality: float | None, at_edge: bool | None) -> str:
    parts = [f"the predictors have rank {rank:,} with {count(columns, 'column')}"]
    if optimality is not None:
        parts.append(
            f"the optimality conditions hold to {number(max(optimality, 1e-16), 1)} of the penalty"
        )
    if at_edge is not None:
        parts.append(
            "the error was still falling where the grid ended"
            if at_edge
            else "the tuning grid reached the optimum"
        )
    return f"Numerical soundness: {listing(parts)}."


def refit_code(loader: str, target: str, method: str, arguments: Mapping[str, Any]) -> str:
    keywords = [f"{name}={value!r}" for name, value in arguments.items()]
    call = ", ".join(["data", repr(target), repr(method), *keywords])
    if len(call) > 60:
        call = "\n    " + ",\n    ".join([f"data, {target!r}, {method!r}", *keywords]) + ",\n"
    lines = [
        "import collinear_utils as cu",
        "",
        *[f"data = {loader}"] * bool(loader),
        f"model = cu.fit({call})",
    ]
    return code_block("\n".join([*lines, "model.predict(data)"]), "python")
