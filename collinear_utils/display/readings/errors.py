"""What the standard errors allow for, and what they may not."""

from collinear_utils.diagnostics.independence import Likeness
from collinear_utils.display.markup import code
from collinear_utils.display.text import count, fixed, listing, number, p_is
from collinear_utils.families import BINOMIAL
from collinear_utils.inference.least_squares import FTest, LeastSquares


def kind_of_errors(fit: LeastSquares) -> str:
    """Plain text, for a caption."""
    dependence = fit.dependence
    if not fit.robust:
        return "classical standard errors"
    clusters = 0 if dependence.clusters is None else int(dependence.clusters.max()) + 1
    if fit.whitened is not None:
        basis = f"{count(clusters, 'cluster')} and stretches" if clusters else "stretches"
        if clusters and not fit.model.source.is_plain:
            return f"jackknife standard errors over {basis} of time, widened for any trend"
        if fit.generalised:
            return f"jackknife standard errors over {basis} of time"
        return (
            f"standard errors for serial rows (those of GLS over {basis} of time, widened by its "
            "distance from OLS)"
        )
    if clusters:
        return f"cluster-robust (CR3) standard errors from {clusters:,} clusters"
    if dependence.timeline is None and dependence.copies is not None:
        return "robust (CR3) standard errors that count repeated rows once"
    return "robust (HC3) standard errors"


def f_is(test: FTest) -> str:
    if test.residual_df == float("inf"):
        return f"χ²({test.df}) = {number(test.f * test.df)}, {p_is(test.p_value)}"
    df = fixed(test.residual_df, int(test.residual_df % 1 != 0 and test.residual_df < 100))
    return f"F({test.df}, {df}) = {number(test.f)}, {p_is(test.p_value)}"


def series_reading(time: str, fit: LeastSquares, *, found: bool) -> str:
    words = (
        f"There is one row for each {code(time)}, and rows near in time resemble each other, so "
        "the table is treated as a series."
        if found
        else f"The rows are ordered by {code(time)}."
    )
    if fit.whitened is None:
        return words
    if not fit.is_serial:
        if fit.dependence.clusters is None:
            return f"{words} The intervals allow for errors that persist or trend."
        remedy = f" `--absorb` on {code(time)} would take those out." * (
            fit.model.source.family != BINOMIAL
        )
        return f"{words} The clusters rise and fall together, which widens the intervals.{remedy}"
    trend = len(fit.whitened.shift) > int(fit.problem.spectrum.rank[0]) + 1
    return (
        f"{words} Errors that persist or trend mislead OLS, so the slopes "
        f"come from GLS with AR(1) errors (correlation {fixed(fit.whitened.autocorrelation, 2)})"
        f"{' and a linear trend' * trend}."
    )


def copies_reading(rows: int, distinct: int) -> str:
    repeats = rows - distinct
    return (
        f"{count(repeats, 'row')} {'repeats' if repeats == 1 else 'repeat'} another in every "
        "column used. Copies are fitted, but add no precision and share a fold."
    )


def likeness_reading(likeness: Likeness) -> str:
    size = fixed(likeness.correlation, 2)
    if shared := likeness.groups or likeness.time:
        options = {"--groups": likeness.groups, "--time": likeness.time}
        named = [f"{code(name)} as `{flag}`" for flag, name in options.items() if name]
        return (
            f"Rows that share {code(shared)} have alike residuals (correlation {size}), so the "
            f"intervals may be too narrow and the held-out errors too low. Give {listing(named)}."
        )
    if likeness.sorted_by_response:
        return (
            "The rows are in order of the response. If that is also their order in time, the "
            "intervals are too narrow: name the column that holds it with `--time`."
        )
    return (
        f"Neighbouring rows have alike residuals (correlation {size}). If the rows are a series or "
        "come in clusters, the intervals are too narrow and the held-out errors too low: name the "
        "column with `--time` or `--groups`."
    )
