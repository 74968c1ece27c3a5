"""What was used, and what was left out."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from collinear_utils.design.build import Design
from collinear_utils.design.suspects import doubtful_roles, missing_codes, thin_factors
from collinear_utils.display.markup import code
from collinear_utils.display.parts import Part, bullets
from collinear_utils.display.text import count, listing, names, near_one, number, percent

MOST_REASONS = 15
LARGE_LOSS = 0.1  # of the rows
REMEDY = {"a weight": "give it as `--weights`"}
OTHER_REASONS = {
    "zero weight": "for a weight of zero",
    "zero exposure": "for an exposure of zero",
    "no events": "because their level of {} has only counts of zero, which tell no slope",
}
HARMLESS_LINES = ("empty", "the rest of a cell")
WEIGHTY_NOTES = ("unproven", "no answer", "alike", "level", "apart")


def usage_summary(design: Design) -> str:
    """What was used, and whatever about it may change the answer."""
    left_out = design.left_out
    automatic = [
        name for name, why in left_out.columns.items() if not why.startswith(("you ", "it gives"))
    ]
    aside = f"; set aside: {names(automatic, 5)}" if automatic else ""
    points = [f"Used {_rows(design)} and {count(len(design.terms.names), 'predictor')}{aside}."]
    if design.weights is not None:
        points.append(f"Weighted, the rows count as {round(design.effective_rows):,}.")
    if lines := _lines_left_out(design):
        total = sum(map(len, lines.values()))
        points.append(f"Left out {count(total, 'line')} of the file ({'; '.join(lines)}).")
    return " ".join([*points, *_checks(design)[:4]])


def _lines_left_out(design: Design) -> dict[str, list[int]]:
    file = design.left_out.file
    lines = {} if file is None else file.left_out
    return {why: own for why, own in lines.items() if why not in HARMLESS_LINES}


def _rows(design: Design) -> str:
    left_out, used = design.left_out, len(design.y)
    if used < left_out.total_rows:
        return f"{used:,} of {left_out.total_rows:,} rows"
    whole = left_out.file is None or (left_out.file.rows == used and not _lines_left_out(design))
    return f"{'all ' * whole}{used:,} rows"


def _checks(design: Design) -> list[str]:
    """The doubts that could change the answer, the gravest first."""
    left_out, checks = design.left_out, []
    codes = missing_codes(design)
    for value in dict.fromkeys(codes.values()):
        columns = [name for name, own in codes.items() if own == value]
        checks.append(
            f"{names(columns, 4)} {'has' if len(columns) == 1 else 'have'} the value "
            f"{number(value, 2)}, far from all others. If that is a gap, say so with `--missing`."
        )
    checks += [
        f"{code(name)} has {levels:,} levels in {len(design.y):,} rows, which take over half of "
        "the degrees of freedom; exclude it, unless those levels are meant."
        for name, levels in thin_factors(design).items()
    ]
    lost = sum(n for (why, _), n in left_out.rows.items() if why == "missing")
    if lost >= LARGE_LOSS * left_out.total_rows:
        costly, back = left_out.regained
        remedy = f"; excluding {names(costly, 5)} brings back {back:,}" if back else ""
        checks.append(f"Gaps cost {percent(lost / left_out.total_rows)} of the rows{remedy}.")
    checks += [
        f"{code(name)} was used as a predictor; if it is {role}, {REMEDY.get(role, 'exclude it')}."
        for name, role in doubtful_roles(design).items()
    ]
    if (name := design.roles.weights) and _could_count_rows(design, name):
        checks.append(
            f"{code(name)} is taken as sampling weights, so each row is one observation. If it "
            "counts "
            "observations, the intervals are far too wide: repeat each row that many times instead."
        )
    return checks + [note.sentence(code) for note in left_out.notes if note.kind in WEIGHTY_NOTES]


def _could_count_rows(design: Design, weights: str) -> bool:
    cells = design.cells(weights)
    if cells.dtype.kind not in "fiu" or (cells % 1).any():
        return False
    named = weights.casefold() in ("freq", "frequency", "count", "counts", "n")
    return named or bool(design.indicators.all())


def restating_warning(design: Design, restating: Mapping[str, float]) -> str:
    if not restating:
        return ""
    one, closest = len(restating) == 1, near_one(next(iter(restating.values())))
    return (
        f"{names(restating, 4)} all but {'restates' if one else 'restate'} {code(design.response)} "
        f"(correlation {'' if one else 'up to '}{closest}). Exclude any column that is calculated "
        "from the response or would not be known before it."
    )


def account(design: Design, restating: Mapping[str, float]) -> Iterator[Part]:
    left_out = design.left_out
    response = f"The response is {code(design.response)}. " * bool(design.response)
    yield (
        f"{response}The analysis uses {_rows(design)} and "
        f"{count(len(design.terms.names), 'predictor')}: {names(design.terms.names, 20)}."
    )
    points = []
    if (file := left_out.file) is not None and file.left_out:
        parts = [f"{count(file.rows, 'row')} of data"]
        parts += [f"the header (line {file.header})"] * bool(file.header)
        parts += [f"{_spans(lines)}: {why}" for why, lines in file.left_out.items()]
        points.append(f"The file has {count(file.lines, 'line')}: {'; '.join(parts)}.")
    notes = [note.sentence(code) for note in left_out.notes if note.kind not in WEIGHTY_NOTES]
    points += notes[:MOST_REASONS]
    if more := notes[MOST_REASONS:]:
        points.append(f"{count(len(more), 'further note')} on reading: see results.json.")
    lacking = [f"{code(name)} ({n:,})" for name, n in left_out.lacking.items()]
    if lacking:
        lost = sum(n for (why, _), n in left_out.rows.items() if why == "missing")
        points.append(
            f"Left out for a missing value: {count(lost, 'row')}, lacking "
            f"{listing(lacking, MOST_REASONS)}."
            + (
                " Results may not carry over to such rows."
                if lost > 0.05 * left_out.total_rows
                else ""
            )
        )
    points += [
        f"Left out {OTHER_REASONS[why].format(code(name))}: {count(n, 'row')}."
        for (why, name), n in left_out.rows.items()
        if why in OTHER_REASONS
    ]
    if totals := left_out.rows.get(("totals", "")):
        points.append(f"Left out as totals or other summaries of the rest: {count(totals, 'row')}.")
    for why in dict.fromkeys(left_out.columns.values()):
        columns = [name for name, reason in left_out.columns.items() if reason == why]
        points.append(f"Not used, because {why}: {names(columns, 30)}.")
    factors = [
        f"{code(name)} ({len(levels)} levels, compared with {code(levels[0])})"
        for name, levels in design.encoder.levels.items()
        if levels
    ]
    points += [f"Treated as categories, each one term: {listing(factors)}."] * bool(factors)
    points += [f"**Check:** {restating_warning(design, restating)}"] * bool(restating)
    points += [f"**Check:** {check}" for check in _checks(design)[:MOST_REASONS]]
    yield bullets(points)


def _spans(lines: list[int]) -> str:
    """Line numbers as runs, such as "lines 1-3 and 27"."""
    runs = [
        [line for _, line in run]
        for _, run in groupby(enumerate(sorted(lines)), key=lambda pair: pair[1] - pair[0])
    ]
    spans = [f"{run[0]}–{run[-1]}" if len(run) > 1 else run[0] for run in runs]
    return f"line{'s' * (len(lines) > 1)} {listing(spans, MOST_REASONS)}"
