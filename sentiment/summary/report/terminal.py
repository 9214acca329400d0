"""A summary as text for the terminal."""

import textwrap
from collections.abc import Sequence
from itertools import groupby

from sentiment.data import labels
from sentiment.runtime.tables import aligned
from sentiment.summary import priorities, tally
from sentiment.summary.contrasts import Contrast
from sentiment.summary.counts import FEWEST_OPINIONS, Counts
from sentiment.summary.findings import Findings

_SIDE_BY_SIDE, _NAME_WIDTH = 5, 16
_REASONS, _REASON_WIDTH = 3, 50
_CONTRASTS = 8


def text(summary: Findings) -> str:
    overall = summary.scopes[0].lines
    table = {
        "Aspect": [_printable(x.aspect) for x in overall],
        "Reviews": [f"{x.counts.reviews:,}" for x in overall],
        "Positive": [f"{x.counts.positive:,}" for x in overall],
        "Negative": [f"{x.counts.negative:,}" for x in overall],
        "Neutral": [f"{x.counts.neutral:,}" * summary.tells_neutral for x in overall],
        "Score": [_score(x.counts) for x in overall],
        "95% interval": ["{:+.2f} to {:+.2f}".format(*x.counts.interval) for x in overall],
        "Complaints' stars": [
            f"{x.stars.with_complaint:.1f} ({-x.stars.gap:+.1f})" if x.stars else ""
            for x in overall
        ],
    }
    shown = [[name, *cells] for name, cells in table.items() if any(cells)]
    parts = [
        summary.warning,
        _first_to_fix(summary),
        aligned(list(zip(*shown, strict=True))),
        "\n".join(summary.remainder),
        _reasons(overall, labels.NEGATIVE, "What goes wrong, with the number of reviews"),
        _reasons(overall, labels.POSITIVE, "What is praised"),
        _contrasts(summary.changes, f"Complaints from {summary.latest}, and before"),
        *(
            _side_by_side(overall, list(x))
            for _, x in groupby(summary.scopes[1:], lambda x: (x.column, x.is_product))
        ),
        _contrasts(summary.differences, "Complaints in one group, and in the other reviews"),
    ]
    notes = [
        "Score = (positive - negative) / (positive + negative). "
        f"? marks fewer than {FEWEST_OPINIONS} opinions: too few to tell.",
        "The interval covers chance in who wrote a review, and not the model's own errors.",
    ]
    if any(x.stars for x in overall):
        notes.append("Complaints' stars: their mean, and how that compares with other reviews.")
    return "\n\n".join(filter(None, [*parts, "\n".join(notes)]))


def _reasons(lines: Sequence[tally.Line], polarity: int, title: str) -> str:
    rows = []
    for line in lines:
        own = [x for x in line.reasons if x.polarity == polarity][:_REASONS]
        own = [x for x in own if len(x.units) > 1] or own[:1]
        names = (f"{_short(x.name)} ({len(x.units):,})" for x in own)
        rows += [_printable(f"  {line.aspect}: {'; '.join(names)}")] * bool(own)
    return "\n".join([title, *rows]) if rows else ""


def _first_to_fix(summary: Findings) -> str:
    scope = summary.scopes[0]
    rows = [
        f"  {i}. {aspect}: {_short(x.name)} ({len(x.units) / len(scope.units):.1%} of reviews"
        + (f", {x.stars.with_complaint:.1f} stars)" if x.stars else ")")
        for i, (aspect, x) in enumerate(priorities.ranked(summary, labels.NEGATIVE), 1)
    ]
    return "\n".join(["What to fix first", *map(_printable, rows)]) if rows else ""


def _contrasts(found: Sequence[Contrast], title: str) -> str:
    largest = sorted(
        found,
        key=lambda x: (not x.is_up, -abs(x.shares.share - x.shares.other_share) * x.shares.total),
    )
    rows = [
        f"  {': '.join(filter(None, [x.aspect, _short(x.reason)]))}"
        f"{f' ({x.scope.column} {_short(x.scope.value)})' * bool(x.scope.column)}: "
        f"{x.shares.share:.1%} against {x.shares.other_share:.1%}"
        for x in largest[:_CONTRASTS]
    ]
    more = [f"  and {len(found) - _CONTRASTS:,} more in the report"] * (len(found) > _CONTRASTS)
    return (
        "\n".join([f"{title}, where they clearly differ", *map(_printable, rows), *more])
        if rows
        else ""
    )


def _side_by_side(overall: Sequence[tally.Line], scopes: Sequence[tally.Scope]) -> str:
    if len(shown := scopes[:_SIDE_BY_SIDE]) < 2:
        return ""
    scores = [{line.aspect: _score(line.counts) for line in scope.lines} for scope in shown]
    header = [f"By {shown[0].column}", *(x.value[:_NAME_WIDTH] for x in shown)]
    rows = [[x.aspect, *(own.get(x.aspect, "") for own in scores)] for x in overall]
    return aligned([list(map(_printable, row)) for row in (header, *rows)])


def _short(name: str) -> str:
    return textwrap.shorten(name, _REASON_WIDTH, placeholder="...")


def _score(counts: Counts) -> str:
    score = "" if counts.score is None else f"{counts.score:+.2f}"
    return score + ("?" if counts.is_too_few else " ")


def _printable(name: str) -> str:
    """A terminal would obey control characters."""
    return "".join(x if x.isprintable() else " " for x in name)
