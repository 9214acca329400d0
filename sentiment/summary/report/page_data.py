"""What the page's script is given: the reviews and mentions, as columns of small numbers."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from sentiment.data import labels, text
from sentiment.data.review import Passage
from sentiment.summary import (
    contrasts,
    corrections,
    counts,
    periods,
    priorities,
    significance,
    tally,
)
from sentiment.summary.findings import Findings
from sentiment.summary.mentions import Mention, Span

TEXT_BUDGET = 7_000_000  # characters, with so many more for each review and mention:
_FOR_A_REVIEW, _FOR_A_MENTION = 30, 35
_THE_WHOLE, _OTHER_THINGS = -1, -2  # in place of an aspect's number
_FIRST_DAY = date(1970, 1, 1)
_RULES = {
    "fewestOpinions": counts.FEWEST_OPINIONS,
    "fewestComplaints": tally.FEWEST_COMPLAINTS,
    "fewestLatest": contrasts.FEWEST_LATEST,
    "fewestReviews": significance.FEWEST_REVIEWS,
    "fewestCases": significance.FEWEST_CASES,
    "falseAlarms": significance.FALSE_ALARMS,
    "priorities": priorities.SHOWN,
    "fromOneAspect": priorities.FROM_ONE_ASPECT,
}


def gathered(summary: Findings) -> dict[str, Any]:
    reviews, aspects = [x.review for x in summary.rows], [x.name for x in summary.aspects]
    said = [*summary.mentions, *summary.on_the_whole, *summary.on_other_things]
    rows, numbers = _numbers(x.row for x in reviews), _numbers(aspects)
    reasons, shown = _numbers(["", *(x.reason for x in said)]), _with_their_words(summary, said)
    marks: dict[tuple[int, Passage], dict[Span, list[int]]] = defaultdict(lambda: defaultdict(list))
    for i, x in enumerate(said):
        marks[x.row.review.row, x.passage][x.quote].append(i)
    in_period = periods.numbers(summary.days, summary.periods)
    return {
        "rules": _RULES | {"leastGap": priorities.least_gap(summary)},
        "tellsNeutral": summary.tells_neutral,
        "hasRemainder": not summary.by_trained_model,
        "aspects": aspects,
        "aliases": [[x for x in aliases if x != name] for name, aliases in summary.aspects],
        "reasons": list(reasons),
        "periods": [x.name for x in summary.periods],
        "splits": _splits(summary),
        "corrections": summary.corrections,
        "rows": {
            "unit": [x.unit for x in summary.rows],
            "stars": [x.stars and (int(x.stars) if x.stars % 1 == 0 else x.stars) for x in reviews],
            "day": [(y := summary.days.get(x.row)) and (y - _FIRST_DAY).days for x in reviews],
            "period": [in_period.get(x.row, -1) for x in reviews],
        },
        "texts": [
            [x.place or f"record {x.row + 1}", [_pieces(y, marks[x.row, y]) for y in x.passages]]
            if x.row in shown
            else 0
            for x in reviews
        ],
        "mentions": {
            "row": [rows[x.row.review.row] for x in said],
            "aspect": [numbers[x.aspect] for x in summary.mentions]
            + [_THE_WHOLE] * len(summary.on_the_whole)
            + [_OTHER_THINGS] * len(summary.on_other_things),
            "polarity": [x.polarity for x in said],
            "reason": [reasons[x.reason] for x in said],
            "confidence": [round(2048 * x.confidence) for x in said],  # all that float16 tells
            "merit": [round(100 * tally.as_a_quote(x)) * (x.row.review.row in shown) for x in said],
            "id": [x.id if x.row.review.row in shown else 0 for x in said],
        },
        "found": {
            i: x.found
            for i, x in enumerate(said)
            if x.found != corrections.verdict(x.aspect, labels.NAMES[x.polarity])
        },
    }


def _numbers(values: Iterable) -> dict:
    return {x: i for i, x in enumerate(dict.fromkeys(values))}


def _splits(summary: Findings) -> list[dict[str, Any]]:
    found = []
    for column, is_product, value_of in tally.splits(summary.rows, summary.by):
        own = (x for x in summary.scopes if (x.column, x.is_product) == (column, is_product))
        numbers = _numbers(x.value for x in own)
        of_row = [numbers[value_of(x.review)] for x in summary.rows]
        found.append({"name": column, "isProduct": is_product, "values": [*numbers], "of": of_row})
    return found


def _with_their_words(summary: Findings, said: Sequence[Mention]) -> set[int]:
    """The rows that fit: typical quotes, then complaints, then other mentions, each at random."""
    typical = {y.quote.row.review.row for x in summary.scopes[0].lines for y in x.reasons}
    complaints = {x.row.review.row for x in summary.mentions if x.polarity == labels.NEGATIVE}
    mentioning, costs = {x.row.review.row for x in summary.mentions}, {}
    for review, _, _ in summary.rows:
        costs[review.row] = _FOR_A_REVIEW + sum(
            len(x.text) + len(x.column) for x in review.passages
        )
    for x in said:
        costs[x.row.review.row] += _FOR_A_MENTION

    def order(row: int) -> tuple:
        return *(row not in x for x in (typical, complaints, mentioning)), zlib.crc32(b"%d" % row)

    found, left = set(), TEXT_BUDGET
    for row in sorted(costs, key=order):
        if costs[row] <= left:
            found.add(row)
            left -= costs[row]
    return found


def _pieces(passage: Passage, marks: dict[Span, list[int]]) -> list[Any]:
    """Its column's name, then plain text and [an opinion's words, its mentions...] in turns."""

    def plain(start: int, end: int) -> str:
        raw = passage.text[start:end]
        cleaned = text.clean(raw)
        return (
            cleaned if cleaned == raw else raw if cleaned == raw.strip() else text.located(raw).text
        )

    found: list[Any] = [passage.column]
    done = 0
    for (start, end), numbers in sorted(marks.items()):
        found += [plain(done, start), [plain(start, end), *numbers]]
        done = end
    return [*found, plain(done, len(passage.text))]
