"""From mentions to the table: counts of reviews, net scores, and what complaints go with."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from sentiment.data.labels import NEGATIVE, NEUTRAL, POSITIVE
from sentiment.summary import trend
from sentiment.summary.corpus import Row
from sentiment.summary.counts import Counts
from sentiment.summary.mentions import Mention

NO_PRODUCT = "(no product)"
FEWEST_COMPLAINTS = 5  # with stars, for a mean worth showing
_QUOTE_CHARACTERS = 60


class Stars(NamedTuple):
    """What goes with a complaint. It need not be the cause."""

    with_complaint: float  # the mean stars of reviews that complain
    gap: float  # how far that is below the mean of the other reviews
    at_stake: float  # what the overall mean would gain if they rated like the others


class Reason(NamedTuple):
    polarity: int
    name: str
    reviews: int
    quote: Mention  # a typical one


class Line(NamedTuple):
    product: str  # empty for all reviews
    aspect: str
    counts: Counts
    stars: Stars | None
    trend: trend.Trend | None
    quotes: list[Mention]  # the deciding mention of each review, the surest first
    reasons: list[Reason]  # the commonest first


def deciding(mentions: Sequence[Mention]) -> Mention:
    """Of a review's mentions of one aspect, the surest on the side that has more of them."""
    signed = [x for x in mentions if x.polarity != NEUTRAL] or mentions
    lean = sum(x.polarity - NEUTRAL for x in signed)
    side = [x for x in signed if not lean or x.polarity == (POSITIVE if lean > 0 else NEGATIVE)]
    return max(side, key=lambda x: x.confidence)


def by_review(mentions: Iterable[Mention]) -> list[Mention]:
    """The deciding mention of each review, the surest first."""
    units = defaultdict(list)
    for x in mentions:
        units[x.row.unit].append(x)
    return sorted(map(deciding, units.values()), key=lambda x: -x.confidence)


def scopes(rows: Sequence[Row]) -> dict[str, dict[int, Row]]:
    """The reviews by unit: all under "", and then each product's, the most reviewed first."""
    products: dict[str, dict[int, Row]] = defaultdict(dict)
    for row in rows if any(row.review.product for row in rows) else ():
        products[row.review.product or NO_PRODUCT].setdefault(row.unit, row)
    everything = {row.unit: row for row in reversed(rows)}
    return {"": everything, **dict(sorted(products.items(), key=lambda x: (-len(x[1]), x[0])))}


def lines(
    rows: Sequence[Row],
    mentions: Iterable[Mention],
    names: Sequence[str],
    dates: Mapping[int, date],
) -> list[Line]:
    """The most mentioned first. A product has lines only for what its reviews mention."""
    found: dict[tuple[str, str], list[Mention]] = defaultdict(list)
    for x in mentions:
        for product in ("", x.row.review.product or NO_PRODUCT):
            found[product, x.aspect].append(x)
    periods, result = trend.periods(dates.values()), []
    for product, units in scopes(rows).items():
        own, rated = [], {i: y for i, row in units.items() if (y := row.review.stars) is not None}
        for name in (x for x in names if not product or (product, x) in found):
            quotes = by_review(found[product, name])
            dated = [(dates[i], x.polarity) for x in quotes if (i := x.row.review.row) in dates]
            counts, course = Counts.of(x.polarity for x in quotes), trend.of(dated, periods)
            why = _reasons(found[product, name], quotes)
            own.append(Line(product, name, counts, _stars(quotes, rated), course, quotes, why))
        result += sorted(own, key=lambda line: (-line.counts.reviews, line.aspect))
    return result


def _reasons(mentions: Sequence[Mention], quotes: Sequence[Mention]) -> list[Reason]:
    """A review counts for each of its reasons, on the side where the table counts it."""
    sides, groups = {x.row.unit: x.polarity for x in quotes}, defaultdict(list)
    for x in mentions:
        if x.reason and x.polarity == sides[x.row.unit]:
            groups[x.polarity, x.reason].append(x)
    found = (
        Reason(*key, len({x.row.unit for x in own}), max(own, key=_as_a_quote))
        for key, own in groups.items()
    )
    return sorted(found, key=lambda x: (-x.reviews, x.name))


def _as_a_quote(mention: Mention) -> float:
    """Typical, and long enough to say more than the reason's name."""
    length = mention.quote[1] - mention.quote[0]
    return mention.typicality - abs(length - _QUOTE_CHARACTERS) / 1000


def _stars(quotes: Sequence[Mention], rated: Mapping[int, float]) -> Stars | None:
    complaining = {x.row.unit for x in quotes if x.polarity == NEGATIVE}
    own = [stars for i, stars in rated.items() if i in complaining]
    if len(own) < FEWEST_COMPLAINTS or len(own) == len(rated):
        return None
    gap = np.mean([stars for i, stars in rated.items() if i not in complaining]) - np.mean(own)
    return Stars(float(np.mean(own)), float(gap), float(gap * len(own) / len(rated)))
