"""What to fit, and how much better it is."""

from collections.abc import Iterator

import pandas as pd

from collinear_utils.diagnostics.thresholds import CLEAR_Z
from collinear_utils.display.parts import Part
from collinear_utils.display.table import Table
from collinear_utils.display.text import count, listing, method_name, number, percent
from collinear_utils.resampling.advice import LEAST_GAIN, Advice

MOST_SELECTED = 15


def recommendation(advice: Advice, table: pd.DataFrame) -> str:
    """What to predict with, and apart from that, whether its gain is proven."""
    if not advice.beats_mean:
        return _no_skill(advice, table["rmse"][advice.method])
    if advice.reason != "unproven":
        return proof(advice, table)
    method, baseline = method_name(advice.method), method_name(advice.baseline)
    rmse = " against ".join(number(table["rmse"][m]) for m in (advice.method, advice.baseline))
    words = f"**Use {method}.** Its held-out MSE is {_size(advice)} "
    words += f"{'below' if advice.change <= 0 else 'above'} that of {baseline} (RMSE {rmse})"
    if advice.change < -LEAST_GAIN:
        words += "; the gain is not proven."
    else:
        words += ", so no gain is proven."
    if advice.baseline == "ols":
        words += " It is still the better bet, because OLS now and then errs badly on new rows."
    return words + _also(advice)


def _no_skill(advice: Advice, rmse: float) -> str:
    mean = rmse / max(1 - advice.r_squared, 1e-300) ** 0.5
    words = (
        f"**No model clearly beats the mean.** If you need one, use {method_name(advice.method)}: "
        f"its held-out RMSE is {number(rmse)}, against {number(mean)} for the mean alone."
    )
    if advice.mae_ratio < 0.9:
        words += (
            f" Its errors are {percent(1 - advice.mae_ratio)} smaller in absolute size, but a few "
            "rows or folds decide the squared error."
        )
    return words


def _size(advice: Advice) -> str:
    decimals = int(max(abs(advice.change), advice.change_se) < 0.1)
    return f"{percent(abs(advice.change), decimals)} ± {percent(advice.change_se, decimals)}"


def _also(advice: Advice) -> str:
    other = advice.method != advice.baseline and advice.close
    return f" About as good: {listing(map(method_name, advice.close))}." if other else ""


def proof(advice: Advice, table: pd.DataFrame) -> str:
    method, baseline = method_name(advice.method), method_name(advice.baseline)
    rmse, gain = number(table["rmse"][advice.method]), _size(advice)
    if len(table) == 1:
        return f"The held-out RMSE of {method} is {rmse}."
    if advice.reason == "baseline_unusable":
        words = f"**Use {method}** (held-out RMSE {rmse}). There are too few rows for {baseline}."
    elif advice.method != advice.baseline:
        doubt = (
            "; the gain is likely, not certain"
            if advice.reason == "likely"
            else "; the gain is clear"
        )
        words = (
            f"**Use {method}.** Its held-out MSE is {gain} below that of {baseline} "
            f"(RMSE {rmse} against {number(table['rmse'][advice.baseline])}){doubt}."
        )
    elif advice.reason == "baseline_best":
        words = (
            f"**Keep {baseline}.** Every alternative predicts clearly worse (its RMSE is {rmse})."
        )
    elif advice.change > -0.001:
        words = (
            f"**Tie: keep {baseline}.** No alternative noticeably improves on its held-out "
            f"RMSE of {rmse}."
        )
    else:
        words = (
            f"**Tie: keep {baseline}** (held-out RMSE {rmse}). The best alternative, "
            f"{method_name(advice.best)}, lowers the MSE by {gain}: too "
            f"{'little' if -advice.change < LEAST_GAIN else 'uncertain'} to switch."
        )
    words += _also(advice)
    if advice.r_squared <= 0.01:
        words += " Even so, it predicts no better than the mean alone."
    return words


def selection_parts(
    terms: pd.DataFrame, groups: pd.Series, method: str, draws: int
) -> Iterator[Part]:
    """`terms` has each term's `selection_rate` and `group`; `groups` the rate for any member."""
    if terms["selection_rate"].min() >= 0.95:
        yield f"In at least 95% of {draws} bootstrap samples, {method} keeps each predictor."
        return
    shown = terms.nlargest(MOST_SELECTED, "selection_rate")
    caption = f"How often {method}, as tuned, keeps each term in {draws} bootstrap samples."
    if len(shown) < len(terms):
        rest = terms["selection_rate"].drop(shown.index)
        caption += (
            f" Not shown: {count(len(rest), 'term')} kept at most {percent(rest.max())} of "
            "the time."
        )
    yield Table(shown if len(groups) else shown.drop(columns="group"), caption)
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
