"""What a model, its loss and its effects are called, in each family."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from collinear_utils.design.build import Design
from collinear_utils.display.markup import code
from collinear_utils.display.text import method_name, number
from collinear_utils.estimators.catalogue import label_of
from collinear_utils.families import Family


@dataclass(frozen=True)
class Words:
    label: str = "OLS"  # of the unpenalised fit, in a table or a figure
    plain: str = "OLS"  # the same in a sentence
    loss: str = "MSE"
    score: str = "RMSE"  # how a loss is quoted
    column: str = "rmse"  # where a comparison's table holds that
    null: str = "the mean"
    scale: str = ""  # of the linear predictor, if not the response's own
    ratio: str = ""

    @classmethod
    def of(cls, family: Family, *, fixed: bool = False) -> Self:
        own = cls(*_BY_FAMILY.get(family.name, ()))
        return replace(own, null="the fixed effects") if fixed else own

    @classmethod
    def about(cls, design: Design) -> Self:
        return cls.of(design.family, fixed=bool(design.fixed))

    def method(self, method: str) -> str:
        return {"ols": self.plain, "gls": "GLS"}.get(method) or method_name(method)

    def label_of(self, method: str) -> str:
        return self.label if method == "ols" else label_of(method)


_BY_FAMILY = {
    "binomial": (
        *("Logistic", "plain logistic regression", "log loss", "log loss", "log_loss"),
        *("the base rate", "log odds", "odds ratio"),
    ),
    "poisson": (
        *("Poisson", "plain Poisson regression", "deviance", "mean deviance", "deviance"),
        *("the overall rate", "log rate", "rate ratio"),
    ),
}


def subject(design: Design) -> str:
    """What a slope changes, in Markdown."""
    response = code(design.response)
    if design.family.name == "binomial":
        return f"the odds that {response} is {code(design.outcomes[1])}"
    if design.family.name == "poisson":
        exposure = design.roles.exposure
        return (
            f"the rate of {response} per {code(exposure)}"
            if exposure
            else f"the mean of {response}"
        )
    return (
        f"the chance that {response} is {code(design.outcomes[1])}" if design.outcomes else response
    )


def change_in(design: Design, estimate: float, low: float, high: float) -> tuple[str, str]:
    """What a slope does to the response, and its interval, in Markdown."""
    unclear = "" if low > 0 or high < 0 else ", which includes no change"
    if design.is_linear:
        change = (
            f"{subject(design)} is {number(abs(estimate))} {'lower' if estimate < 0 else 'higher'}"
        )
        return change, f"95% interval for the change {number(low)} to {number(high)}{unclear}"
    factor, least, most = map(ratio, ratios([estimate, low, high]))
    change = f"{subject(design)} {'are' if design.outcomes else 'is'} multiplied by {factor}"
    return change, f"95% interval {least} to {most}{unclear}"


def effect_axis(design: Design, step: str) -> str:
    what = Words.about(design).ratio.capitalize() or f"Change in {design.response}"
    return f"{what} for {step}"


def linear_predictor(design: Design) -> str:
    """The left side of a model's equation, as plain text."""
    response, exposure = design.response, design.roles.exposure
    if design.outcomes:
        scale = "probability" if design.is_linear else "log odds"
        return f"{scale}({response} is {design.outcomes[1]})"
    per = f" / {exposure}" if exposure else ""
    return response if design.is_linear else f"log(mean {response}{per})"


def ratios(logs: Any) -> Any:
    with np.errstate(over="ignore"):
        return np.exp(logs)


def ratio(value: float) -> str:
    """A ratio, with enough digits to show how far it is from 1."""
    gap = abs(value - 1)
    return number(value, min(2 - math.floor(math.log10(gap)), 12) if 0 < gap < 0.1 else 3)
