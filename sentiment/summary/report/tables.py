"""A summary as rows for spreadsheets, and as a table for the terminal."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sentiment.data import column_names, labels, text
from sentiment.data.review import Passage
from sentiment.runtime.tables import aligned
from sentiment.summary import mentions, tally
from sentiment.summary.counts import FEWEST_OPINIONS, Counts
from sentiment.summary.findings import Findings

Rows = Iterator[dict[str, object]]

SUMMARY = (
    "product",
    "aspect",
    "reviews",
    "positive",
    "negative",
    "neutral",
    "score",
    "low",
    "high",
)
SUMMARY_MORE = ("too_few", "complaint_stars", "star_gap", "stars_at_stake", "trend")
MENTIONS = ("row", "aspect", "polarity", "quote", "start", "end", "reason", "confidence", "column")
REASONS = ("aspect", "polarity", "reason", "reviews", "quote")
TREND = ("product", "aspect", "period", *SUMMARY[2:])
_PRODUCTS_IN_TERMINAL, _NAME_WIDTH = 5, 16
_REASONS_IN_TERMINAL, _REASON_WIDTH = 3, 50


def _cells(counts: Counts, tells_neutral: bool) -> dict[str, object]:
    return {
        "reviews": counts.reviews,
        "positive": counts.positive,
        "negative": counts.negative,
        "neutral": counts.neutral if tells_neutral else None,
        "score": counts.score,
        **dict(zip(("low", "high"), counts.interval, strict=True)),
    }


def summary_rows(summary: Findings) -> Rows:
    for product, aspect, counts, stars, trend, *_ in summary.lines:
        more = (
            "yes" if counts.is_too_few else "",
            *(stars or [None] * 3),
            trend and trend.direction,
        )
        yield {
            "product": product,
            "aspect": aspect,
            **_cells(counts, summary.tells_neutral),
            **dict(zip(SUMMARY_MORE, more, strict=True)),
        }


def mention_rows(summary: Findings) -> Rows:
    for x in summary.mentions:
        cells = x.row.review.row, x.aspect, labels.NAMES[x.polarity], x.words, *x.quote
        more = x.reason, round(x.confidence, 2), x.passage.column
        yield dict(zip(MENTIONS, (*cells, *more), strict=True))


def reason_rows(summary: Findings) -> Rows:
    for line in (x for x in summary.lines if not x.product):
        for polarity, name, reviews, typical in sorted(line.reasons, key=lambda x: x.polarity):
            cells = line.aspect, labels.NAMES[polarity], name, reviews, typical.words
            yield dict(zip(REASONS, cells, strict=True))


def trend_rows(summary: Findings) -> Rows:
    for line in summary.lines:
        for period, counts in zip(
            summary.periods, line.trend.counts if line.trend else (), strict=False
        ):
            if counts.reviews:
                names = {"product": line.product, "aspect": line.aspect, "period": period.name}
                yield {**names, **_cells(counts, summary.tells_neutral)}


def label_header(summary: Findings) -> list[str]:
    return ["review_number", "text", *(_column(aspect.name) for aspect in summary.aspects)]


def _column(aspect: str) -> str:
    return f"aspect_{column_names.aspect_name(aspect)}"


def label_rows(summary: Findings) -> Rows:
    """A review table to correct and train on. It has the sentences without mentions too."""
    said: dict[int, dict[tuple[Passage, mentions.Span], dict[str, set[int]]]] = defaultdict(dict)
    for x in summary.mentions:
        own = said[x.row.review.row].setdefault((x.passage, x.sentence), defaultdict(set))
        own[x.aspect].add(x.polarity)
    for review, unit, sentences in summary.rows:
        places, own_labels = [(x.passage, mentions.span(x)) for x in sentences], said[review.row]
        # A model that reads whole texts labels them whole.
        for passage, span in places if set(own_labels) <= set(places) else own_labels:
            cells = {_column(x): _label(y) for x, y in own_labels.get((passage, span), {}).items()}
            yield {"review_number": unit, "text": text.clean(passage.text[slice(*span)]), **cells}


def _label(polarities: set[int]) -> str:
    signs = polarities - {labels.NEUTRAL} or polarities
    return labels.NAMES[signs.pop() if len(signs) == 1 else labels.CONFLICT]


def for_terminal(summary: Findings) -> str:
    overall = [line for line in summary.lines if not line.product]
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
        "Trend": [x.trend.direction if x.trend else "" for x in overall],
    }
    shown = [[name, *cells] for name, cells in table.items() if any(cells)]
    parts = [
        summary.warning,
        aligned(list(zip(*shown, strict=True))),
        "\n".join(summary.remainder),
        _reasons(overall, labels.NEGATIVE, "What goes wrong, with the number of reviews"),
        _reasons(overall, labels.POSITIVE, "What is praised"),
        _side_by_side(summary.lines),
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
        own = [x for x in line.reasons if x.polarity == polarity][:_REASONS_IN_TERMINAL]
        own = [x for x in own if x.reviews > 1] or own[:1]
        names = (
            f"{textwrap.shorten(x.name, _REASON_WIDTH, placeholder='...')} ({x.reviews:,})"
            for x in own
        )
        rows += [_printable(f"  {line.aspect}: {'; '.join(names)}")] * bool(own)
    return "\n".join([title, *rows]) if rows else ""


def _side_by_side(lines: Sequence[tally.Line]) -> str:
    products = list(dict.fromkeys(x.product for x in lines if x.product))[:_PRODUCTS_IN_TERMINAL]
    if len(products) < 2:
        return ""
    scores = {(x.product, x.aspect): _score(x.counts) for x in lines}
    rows = [
        [_printable(x.aspect), *(scores.get((product, x.aspect), "") for product in products)]
        for x in lines
        if not x.product
    ]
    return aligned([["By product", *(_printable(x)[:_NAME_WIDTH] for x in products)], *rows])


def _score(counts: Counts) -> str:
    score = "" if counts.score is None else f"{counts.score:+.2f}"
    return score + ("?" if counts.is_too_few else " ")


def _printable(name: str) -> str:
    """A terminal would obey control characters."""
    return "".join(x if x.isprintable() else " " for x in name)
