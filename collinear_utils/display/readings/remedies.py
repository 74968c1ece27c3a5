"""What to fit, and how much better it is."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from collinear_utils.diagnostics.thresholds import CLEAR_Z
from collinear_utils.display.parts import Part
from collinear_utils.display.readings.words import Words
from collinear_utils.display.table import Table
from collinear_utils.display.text import count, listing, method_name, number, percent
from collinear_utils.inference.dependence import Dependence
from collinear_utils.resampling.advice import LEAST_GAIN, Advice
from collinear_utils.resampling.splits import Validation

MOST_SELECTED = 10


def recommendation(advice: Advice, scores: pd.Series, null: float, words: Words) -> str:
    """What to predict with, and apart from that, whether its gain is proven. `scores` are the
    methods' held-out losses as they are quoted, and `null` that of a fit with no slopes."""
    if not advice.beats_mean:
        return _no_skill(advice, scores[advice.method], null, words)
    if advice.reason != "unproven":
        return proof(advice, scores, words)
    method, baseline = words.method(advice.method), words.method(advice.baseline)
    sentence = (
        f"**Use {method}.** Its held-out {words.loss} is {_size(advice)} "
        f"{'below' if advice.change <= 0 else 'above'} that of {baseline} "
        f"({_against(advice, scores, words)})"
    )
    sentence += (
        "; the gain is not proven." if advice.change < -LEAST_GAIN else ", so no gain is proven."
    )
    if advice.baseline == "ols":
        sentence += (
            " It is still the better bet, because an unpenalised fit now and then errs badly on "
            "new rows."
        )
    return sentence + _also(advice, words)


def _against(advice: Advice, scores: pd.Series, words: Words) -> str:
    pair = " against ".join(number(scores[m]) for m in (advice.method, advice.baseline))
    return pair if words.score == words.loss else f"{words.score} {pair}"


def _no_skill(advice: Advice, score: float, null: float, words: Words) -> str:
    sentence = (
        f"**No model clearly beats {words.null}.** If you need one, use "
        f"{words.method(advice.method)}: its held-out {words.score} is {number(score)}, against "
        f"{number(null)} for {words.null} alone."
    )
    if advice.mae_ratio < 0.9:
        sentence += (
            f" Its errors are {percent(1 - advice.mae_ratio)} smaller in absolute size, but a few "
            f"rows or folds decide the {words.loss}."
        )
    return sentence


def _size(advice: Advice) -> str:
    decimals = int(max(abs(advice.change), advice.change_se) < 0.1)
    return f"{percent(abs(advice.change), decimals)} ± {percent(advice.change_se, decimals)}"


def _also(advice: Advice, words: Words) -> str:
    other = advice.method != advice.baseline and advice.close
    also = f" About as good: {listing(map(words.method, advice.close))}." if other else ""
    if (
        advice.best in (advice.method, advice.baseline, *advice.close)
        or advice.method == advice.baseline
    ):
        return also
    return (
        f"{also} The lowest score is that of {words.method(advice.best)}, but its lead is not "
        "proven."
    )


def proof(advice: Advice, scores: pd.Series, words: Words) -> str:
    method, baseline = words.method(advice.method), words.method(advice.baseline)
    score, gain, quoted = number(scores[advice.method]), _size(advice), words.score
    if len(scores) == 1:
        return f"The held-out {quoted} of {method} is {score}."
    if advice.reason == "baseline_unusable":
        sentence = (
            f"**Use {method}** (held-out {quoted} {score}). There are too few rows for {baseline}."
        )
    elif advice.method != advice.baseline:
        doubt = "likely, not certain" if advice.reason == "likely" else "clear"
        sentence = (
            f"**Use {method}.** Its held-out {words.loss} is {gain} below that of {baseline} "
            f"({_against(advice, scores, words)}); the gain is {doubt}."
        )
    elif advice.reason == "baseline_best":
        sentence = (
            f"**Keep {baseline}.** Every alternative predicts clearly worse (its {quoted} is "
            f"{score})."
        )
    elif advice.change > -0.001:
        sentence = (
            f"**Tie: keep {baseline}.** No alternative noticeably improves on its held-out "
            f"{quoted} of {score}."
        )
    else:
        sentence = (
            f"**Tie: keep {baseline}** (held-out {quoted} {score}). The best alternative, "
            f"{words.method(advice.best)}, lowers the {words.loss} by {gain}: too "
            f"{'little' if -advice.change < LEAST_GAIN else 'uncertain'} to switch."
        )
    sentence += _also(advice, words)
    if advice.r_squared <= 0.01:
        sentence += f" Even so, it predicts no better than {words.null} alone."
    return sentence


def scheme(validation: Validation, splits: int, dependence: Dependence) -> str:
    if validation.forwards:
        return (
            f"{count(splits, 'later stretch', 'later stretches')} of time, each predicted from "
            "the past"
        )
    if validation.unit is None:
        units = " of single rows" * (
            dependence.clusters is not None or dependence.timeline is not None
        )
    elif validation.unit is dependence.clusters:
        units = ", keeping clusters whole"
    else:
        units = ", keeping copies of a row together"
    if isinstance(validation.folds, str):
        names = {"loo": "leave-one-out", "holdout": "hold-out", "bootstrap": "bootstrap"}
        return count(splits, f"{names[validation.folds]} split") + units
    labelled = isinstance(validation.folds, np.ndarray)
    folds = validation.units if labelled else min(int(validation.folds), validation.units)
    kind = "stratified folds" if validation.events is not None and not labelled else "folds"
    repeated = f" repeated {splits // folds} times" * (splits >= 2 * folds)
    return (
        f"{folds} {kind}{units}{repeated}"
        if validation.unit is None
        else f"{folds} {kind}{repeated}{units}"
    )


def selection_parts(
    terms: pd.DataFrame,
    groups: pd.Series,
    method: str,
    draws: int,
    pinned: Sequence[str],
    *,
    folded: bool,
) -> Iterator[Part]:
    """`terms` has each term's `selection_rate` and `group`; `groups` the rate for any member."""
    if terms["selection_rate"].min() >= 0.95:
        yield f"In at least 95% of {draws} bootstrap samples, {method} keeps each predictor."
        return
    table = terms.sort_values("selection_rate", ascending=False, kind="stable")
    caption = f"How often {method}, as tuned, keeps each term in {draws} bootstrap samples."
    if (
        seldom := (table["selection_rate"] < 0.1) & ~table.index.isin(pinned)
    ).sum() > MOST_SELECTED:
        caption += f" Not shown: {count(int(seldom.sum()), 'term')} kept in under 10% of them."
        table = table[~seldom]
    table = table if len(groups) else table.drop(columns="group")
    yield Table(table, caption, most_rows=0 if folded else MOST_SELECTED, always=pinned)
    if len(groups):
        rates = [f"group {name} {percent(rate)}" for name, rate in groups.items()]
        yield (
            f"At least one member is kept this often: {listing(rates)}. Which member {method} "
            "picks within a group is weak evidence of which one matters."
        )


def recovery_summary(recovery: pd.DataFrame) -> str:
    """`recovery` is a simulation summary indexed by truth and method."""
    ratio, se = (
        recovery[name].unstack("truth") for name in ("coef_mse_ratio", "coef_mse_ratio_se")
    )
    better = ratio + CLEAR_Z * se < 0.97
    if not better.to_numpy().any():
        return "No remedy recovers the slopes clearly better than OLS under any of the four truths."
    truths: dict[str, list[str]] = {}
    for truth in recovery.index.unique("truth"):
        best = str(ratio[truth][better[truth]].idxmin()) if better[truth].any() else "ols"
        truths.setdefault(best, []).append(f"*{truth}*")
    winners = [f"{method_name(method)} under {listing(own)}" for method, own in truths.items()]
    worst = ratio.max(axis=1)
    safest = str(worst.idxmin())
    overall = (
        "Every remedy does worse than OLS under at least one truth."
        if safest == "ols"
        else (
            f"The safest is {method_name(safest)}: at worst {number(worst[safest], 2)} times "
            "the error of OLS."
        )
    )
    return (
        "Counting only clear gains over OLS, the lowest slope error comes from "
        f"{'; '.join(winners)}. {overall}"
    )


def recovery_parts(recovery: pd.DataFrame, reps: int) -> Iterator[Part]:
    yield recovery_summary(recovery)
    columns: dict[str, pd.Series] = {}
    for truth in recovery.index.unique("truth"):
        part = recovery.xs(truth, level="truth").drop("ols")
        columns |= {truth: part["coef_mse_ratio"], f"{truth}_se": part["coef_mse_ratio_se"]}
    caption = (
        "Squared error of the standardised slopes relative to OLS (under 1 is better), ± one Monte "
        f"Carlo error, from {reps} simulated responses for each truth."
    )
    yield Table(pd.DataFrame(columns), caption)
