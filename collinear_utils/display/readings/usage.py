"""What was used, and what was left out."""

import re
from collections.abc import Iterator, Mapping

from collinear_utils.design.build import Design
from collinear_utils.design.suspects import missing_codes
from collinear_utils.display.markup import code, escape_markdown, one_line
from collinear_utils.display.parts import Part, bullets
from collinear_utils.display.text import count, listing, names, near_one, number

MOST_REASONS = 15


def usage_summary(design: Design) -> str:
    left_out, used = design.left_out, len(design.y)
    rows = (
        f"all {used:,} rows"
        if used == left_out.total_rows
        else f"{used:,} of {left_out.total_rows:,} rows"
    )
    automatic = [name for name, why in left_out.columns.items() if not why.startswith("you ")]
    aside = f"; set aside: {names(automatic, 5)}" if automatic else ""
    return f"Used {rows} and {count(len(design.terms.names), 'predictor')}{aside}."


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
    left_out, used = design.left_out, len(design.y)
    yield (
        f"The response is {code(design.response)}. The analysis uses "
        + ("all " if used == left_out.total_rows else f"{used:,} of the ")
        + f"{left_out.total_rows:,} rows and {count(len(design.terms.names), 'predictor')}: "
        f"{names(design.terms.names, 20)}."
    )
    points = [_quoted(note) for note in left_out.notes]
    lacking = [
        f"{code(name)} ({n:,})" for (why, name), n in left_out.rows.items() if why == "missing"
    ]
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
    if ("totals", "") in left_out.rows:
        points.append("The last row was left out: it holds the totals of the others.")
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
    points += [
        f"**Check:** {code(name)} has the value {number(value, 2)}, far from all its others. If "
        "that stands for a missing value, say so with `--missing`."
        for name, value in missing_codes(design).items()
    ]
    yield bullets(points)


def _quoted(note: str) -> str:
    """A reader's note, with the user's text that it quotes turned into code spans."""
    parts = re.split(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|--[a-z-]+)""", one_line(note))
    return "".join(
        code(part.strip("'\"")) if i % 2 else escape_markdown(part) for i, part in enumerate(parts)
    )
