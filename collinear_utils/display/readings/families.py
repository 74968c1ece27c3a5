"""Which model was fitted, and what that choice means for the reader."""

from collections.abc import Sequence

import numpy as np

from collinear_utils.design.build import Design
from collinear_utils.design.left_out import ABSORBED, MANY_LEVELS_ABSORBED
from collinear_utils.design.shifts import mentions
from collinear_utils.display.markup import code
from collinear_utils.display.text import count, names, number, percent
from collinear_utils.inference.least_squares import LeastSquares
from collinear_utils.inference.separation import Separation
from collinear_utils.resampling.counts import CountTrial

OVERDISPERSED = 1.5


def model_reading(
    fit: LeastSquares, design: Design, trial: CountTrial | None, *, saturated: bool
) -> str:
    response = code(design.response)
    if design.outcomes:
        events = f"{code(design.outcomes[1])} ({int(design.y.sum()):,} of {len(design.y):,} rows)"
        if design.is_linear:
            return f"Linear, for the probability that {response} is {events}."
        vifs = " The VIFs are this model's, which gives most weight to the rows most in doubt."
        return f"Logistic: the event is that {response} is {events}.{vifs * (not saturated)}"
    if design.is_linear:
        return f"Linear. {_trial(design, trial)}" if trial else ""
    exposure = f", per {code(design.roles.exposure)}" if design.roles.exposure else ""
    sentences = [
        f"Poisson, for {response}{exposure}." + " The VIFs are this model's." * (not saturated)
    ]
    sentences += [_trial(design, trial)] if trial else []
    if (dispersion := fit.sigma**2 * fit.model.information) >= OVERDISPERSED:
        allowed = "allow for that" if fit.robust else "are classical, and so too narrow"
        sentences.append(
            f"The counts vary {number(dispersion, 2)} times as much as Poisson counts would; the "
            f"intervals {allowed}."
        )
    return " ".join(sentences)


def _trial(design: Design, trial: CountTrial) -> str:
    decimals = int(abs(trial.change) < 0.02)
    size, side = percent(abs(trial.change), decimals), "lower" if trial.change < 0 else "higher"
    if np.isinf(trial.change):
        error = "Poisson has no finite fit"
    elif trial.change > 10:
        error = "Poisson predicts far worse"
    elif np.isnan(trial.change_se):
        error = f"Poisson's MSE on these rows is {size} {side}"
    else:
        error = f"Poisson's held-out MSE is {size} ± {percent(trial.change_se, decimals)} {side}"
    negative = count(trial.negative, "negative count") if trial.negative else "no negative count"
    link = "but" if bool(trial.negative) == (trial.change > 0) else "and"
    other = "poisson" if design.is_linear else "gaussian"
    return (
        f"{code(design.response)} could be a count, so both models were tried: the linear one "
        f"predicts {negative}, {link} {error}. For the other, give `--family {other}`."
    )


def no_model(design: Design) -> str:
    if not design.response:
        return "None: with no response, this describes the predictors alone."
    return (
        f"None: {code(design.response)} holds {len(design.outcomes):,} labels, and only a number "
        "or "
        "two labels can be modelled. The VIFs describe the predictors alone; those of a model for "
        "the labels can be far larger."
    )


def separation_reading(separation: Separation | None, columns: Sequence[str], rows: int) -> str:
    if separation is None:
        return ""
    own = [columns[j] for j in separation.columns]
    perfect = f"all {rows:,} rows" if separation.rows == rows else count(separation.rows, "row")
    verb = "predicts" if len(own) == 1 else "together predict"
    if separation.rows == rows:
        ending = "but no slope has a margin of error or a test"
    else:
        ending = f"and the data do not bound {'that one' if len(own) == 1 else 'those'}"
    return (
        f"{names(own, 6)} {verb} the outcome of {perfect} perfectly, so maximum likelihood has no "
        f"finite answer. The slopes are Firth's finite estimates, {ending}."
    )


def fixed_effects_reading(design: Design, groups: str | None) -> str:
    if not design.fixed:
        return ""
    absorb = design.roles.absorb
    factors = " and ".join(
        f"{code(name)} ({levels.max() + 1:,} levels)"
        for name, levels in zip(absorb, design.fixed, strict=True)
    )
    sentences = [f"VIFs, groups and slopes are all within {factors}."]
    if many := [
        name for name in absorb if design.left_out.columns.get(name) == MANY_LEVELS_ABSORBED
    ]:
        sentences.append(f"The levels of {names(many)} are too many for a slope each.")
    if gone := [name for name, why in design.left_out.columns.items() if why == ABSORBED]:
        one = len(gone) == 1
        sentences.append(
            f"They absorb {names(gone)}, which therefore {'has' if one else 'have'} no slope."
        )
    if groups is not None and design.roles.groups is None:
        sentences.append(f"Rows that share {code(groups)} are taken as a cluster.")
    if lagged := _lagged_responses(design):
        sentences.append(
            f"**With {names(lagged)} among the predictors, fixed effects bias the slopes** by "
            "about "
            "one over the number of periods (Nickell), and the intervals do not allow for that."
        )
    return " ".join(sentences)


def _lagged_responses(design: Design) -> list[str]:
    sources = [name for name in design.table.columns.tolist() if mentions(design.response, name)]
    lags = [term for term in design.terms.names if "lag(" in term and design.encoder.shifts]
    return [term for term in lags if any(mentions(term, name) for name in sources)]
