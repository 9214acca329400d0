"""A summary as rows for spreadsheets."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from sentiment.data import column_names, labels, text
from sentiment.data.review import Passage
from sentiment.summary import aspect_list, mentions, priorities
from sentiment.summary.corrections import Correction
from sentiment.summary.counts import Counts
from sentiment.summary.findings import Findings
from sentiment.summary.tally import Scope

Rows = Iterator[dict[str, object]]

NAMES = (
    *("summary", "reasons", "changes", "segments", "trend"),
    *("mentions", "aspects", "labels", "corrections"),
)
_COUNTS = ("reviews", "positive", "negative", "neutral", "score", "low", "high")
_STARS = ("complaint_stars", "star_gap", "stars_at_stake")
_SUMMARY = (
    "product",
    "aspect",
    *_COUNTS,
    "too_few",
    *_STARS,
    "trend",
    "complaint_share",
    "differs",
)
_REASONS = (
    "aspect",
    "polarity",
    "reason",
    "reviews",
    "quote",
    "share",
    "stars",
    *_STARS[1:],
    "rank",
)
_CHANGES = (
    *("aspect", "reason", "change", "before", "after"),
    *("column", "value", "since", "reviews_before", "reviews_after"),
)
_TREND = ("product", "aspect", "period", *_COUNTS, "all_reviews", "complaint_share")
_MENTIONS = (
    *("row", "aspect", "polarity", "quote", "start", "end", "reason", "confidence", "column"),
    *("id", "found", "stars", "date", "product"),
)


def named(summary: Findings) -> dict[str, tuple[Sequence[str], Rows]]:
    """Each table's header and rows, in the order of `NAMES`. Rows are made as they are read."""
    tables = (
        (_SUMMARY, summary_rows(summary)),
        (_REASONS, reason_rows(summary)),
        (_CHANGES, change_rows(summary)),
        (("column", "value", *_SUMMARY), segment_rows(summary)),
        (_TREND, trend_rows(summary)),
        (_mention_header(summary), mention_rows(summary)),
        (("aspect", "aliases"), (dict(x) for x in aspect_list.as_rows(summary.aspects))),
        (label_header(summary), label_rows(summary)),
        (Correction._fields, (x._asdict() for x in summary.corrections)),
    )
    return dict(zip(NAMES, tables, strict=True))  # type: ignore[arg-type]


def _cells(counts: Counts, tells_neutral: bool) -> tuple:
    neutral = counts.neutral if tells_neutral else None
    return counts.reviews, counts.positive, counts.negative, neutral, counts.score, *counts.interval


def _line_rows(summary: Findings, scopes: Sequence[Scope]) -> Iterator[tuple[Scope, dict]]:
    trends, differences = (
        {(x.scope[:3], x.aspect): words[x.is_up] for x in found if not x.reason}
        for found, words in (
            (summary.changes, ("rising", "falling")),  # of the sentiment, which complaints lower
            (summary.differences, ("fewer complaints", "more complaints")),
        )
    )
    for scope in scopes:
        for aspect, counts, stars, *_ in scope.lines:
            cells = (
                *(scope.value * scope.is_product, aspect, *_cells(counts, summary.tells_neutral)),
                *("yes" * counts.is_too_few, *(stars or [None] * 3)),
                trends.get((scope[:3], aspect), ""),
                counts.negative / len(scope.units),
                differences.get((scope[:3], aspect), ""),
            )
            yield scope, dict(zip(_SUMMARY, cells, strict=True))


def _overall_and_products(summary: Findings) -> list[Scope]:
    return [x for x in summary.scopes if x.is_product or not x.column]


def summary_rows(summary: Findings) -> Rows:
    yield from (row for _, row in _line_rows(summary, _overall_and_products(summary)))


def segment_rows(summary: Findings) -> Rows:
    for scope, row in _line_rows(summary, [x for x in summary.scopes[1:] if not x.is_product]):
        yield {"column": scope.column, "value": scope.value, **row}


def reason_rows(summary: Findings) -> Rows:
    everything = summary.scopes[0]
    ranks = {
        (aspect, *reason[:2]): rank
        for polarity in (labels.NEGATIVE, labels.POSITIVE)
        for rank, (aspect, reason) in enumerate(priorities.ranked(summary, polarity), 1)
    }
    for line in everything.lines:
        for polarity, name, units, stars, typical in sorted(line.reasons, key=lambda x: x.polarity):
            cells = (
                *(line.aspect, labels.NAMES[polarity], name, len(units), typical.words),
                *(len(units) / len(everything.units), *(stars or [None] * 3)),
                ranks.get((line.aspect, polarity, name)),
            )
            yield dict(zip(_REASONS, cells, strict=True))


def change_rows(summary: Findings) -> Rows:
    for x in summary.changes:
        cells = (
            *(x.aspect, x.reason, "rising" if x.is_up else "falling"),
            *(x.shares.other_share, x.shares.share, x.scope.column, x.scope.value),
            *(summary.latest, x.shares.other_total, x.shares.total),
        )
        yield dict(zip(_CHANGES, cells, strict=True))


def trend_rows(summary: Findings) -> Rows:
    for scope in _overall_and_products(summary):
        sizes = Counter(scope.periods.values())
        for line in scope.lines:
            polarities = defaultdict(list)
            for x in (x for x in line.deciding if x.row.unit in scope.periods):
                polarities[scope.periods[x.row.unit]].append(x.polarity)
            for period, counts in sorted((i, Counts.of(x)) for i, x in polarities.items()):
                cells = (
                    *(scope.value, line.aspect, summary.periods[period].name),
                    *_cells(counts, summary.tells_neutral),
                    *(sizes[period], counts.negative / sizes[period]),
                )
                yield dict(zip(_TREND, cells, strict=True))


def _mention_header(summary: Findings) -> list[str]:
    taken = set(map(column_names.key, _MENTIONS))
    return [*_MENTIONS, *(f"by_{x}" if column_names.key(x) in taken else x for x in summary.by)]


def mention_rows(summary: Findings) -> Rows:
    header = _mention_header(summary)
    for x in summary.mentions:
        review = x.row.review
        cells = (
            *(review.row, x.aspect, labels.NAMES[x.polarity], x.words, *x.quote),
            *(x.reason, round(x.confidence, 2), x.passage.column, x.id, x.found),
            *(review.stars, str(summary.days.get(review.row, "")), review.product, *review.groups),
        )
        yield dict(zip(header, cells, strict=True))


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
