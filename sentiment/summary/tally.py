"""From mentions to the table: counts of reviews, net scores, and what complaints go with."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from sentiment.data.labels import NEGATIVE, NEUTRAL, POSITIVE
from sentiment.data.review import Review
from sentiment.summary.corpus import Row
from sentiment.summary.counts import Counts
from sentiment.summary.mentions import Mention

NO_PRODUCT, NO_VALUE = "(no product)", "(none)"
FEWEST_COMPLAINTS = 5  # with stars, for a mean worth showing
_QUOTE_CHARACTERS = 60


# A column's name, whether it is the product's, and a review's value in it.
Split = tuple[str, bool, Callable[[Review], str]]


class Stars(NamedTuple):
    """What goes with a complaint. It need not be the cause."""

    with_complaint: float  # the mean stars of reviews that complain
    gap: float  # how far that is below the mean of the other reviews
    at_stake: float  # what the overall mean would gain if they rated like the others


class Reason(NamedTuple):
    polarity: int
    name: str
    units: frozenset[int]  # its reviews
    stars: Stars | None
    quote: Mention  # a typical one


class Line(NamedTuple):
    aspect: str
    counts: Counts
    stars: Stars | None
    deciding: list[Mention]  # one for each review
    complaining: frozenset[int]
    reasons: list[Reason]  # the commonest first


class Scope(NamedTuple):
    """All reviews, one product's or one group's."""

    column: str  # empty for all reviews
    value: str
    is_product: bool
    units: dict[int, Row]
    periods: dict[int, int]  # of those units that have a date
    lines: list[Line]  # the most mentioned first


def deciding(mentions: Sequence[Mention]) -> Mention:
    """Of a review's mentions of one aspect, the surest on the side that has more of them."""
    signed = [x for x in mentions if x.polarity != NEUTRAL] or mentions
    lean = sum(x.polarity - NEUTRAL for x in signed)
    side = [x for x in signed if not lean or x.polarity == (POSITIVE if lean > 0 else NEGATIVE)]
    return max(side, key=lambda x: x.confidence)


def by_review(mentions: Iterable[Mention]) -> list[Mention]:
    """The deciding mention of each review."""
    units = defaultdict(list)
    for x in mentions:
        units[x.row.unit].append(x)
    return list(map(deciding, units.values()))


def scopes(
    rows: Sequence[Row],
    mentions: Sequence[Mention],
    names: Sequence[str],
    periods: Mapping[int, int],
    by: Sequence[str] = (),
) -> list[Scope]:
    """All reviews, then each product and each group, the largest first. `periods` are by row."""

    def split(column: str, is_product: bool, value_of: Callable[[Review], str]) -> list[Scope]:
        units: dict[str, dict[int, Row]] = defaultdict(dict)
        said: dict[str, dict[str, list[Mention]]] = defaultdict(lambda: defaultdict(list))
        for row in rows:
            units[value_of(row.review)].setdefault(row.unit, row)
        for x in mentions:
            said[value_of(x.row.review)][x.aspect].append(x)
        found = []
        for value, own in sorted(units.items(), key=lambda x: (-len(x[1]), x[0])):
            dated = {i: periods[x.review.row] for i, x in own.items() if x.review.row in periods}
            # A product or group has lines only for what its reviews mention.
            aspects = {x: said[value][x] for x in names if not column or x in said[value]}
            found.append(Scope(column, value, is_product, own, dated, _lines(own, aspects)))
        return found

    every = [("", False, lambda _: ""), *splits(rows, by)]
    return [scope for own in every for scope in split(*own)]


def splits(rows: Sequence[Row], by: Sequence[str]) -> list[Split]:
    """By product, where there are any, and by each of those columns."""
    has_products = any(row.review.product for row in rows)
    products: list[Split] = [("product", True, lambda x: x.product or NO_PRODUCT)] * has_products
    return [*products, *((column, False, partial(_group, i)) for i, column in enumerate(by))]


def _group(number: int, review: Review) -> str:
    return review.groups[number] or NO_VALUE


def _lines(units: Mapping[int, Row], said: Mapping[str, Sequence[Mention]]) -> list[Line]:
    rated = {i: stars for i, row in units.items() if (stars := row.review.stars) is not None}
    stars_of, found = partial(_stars, rated, sum(rated.values())), []
    for name, mentions in said.items():
        own = by_review(mentions)
        complaining = frozenset(x.row.unit for x in own if x.polarity == NEGATIVE)
        counts, why = Counts.of(x.polarity for x in own), _reasons(mentions, own, stars_of)
        found.append(Line(name, counts, stars_of(complaining), own, complaining, why))
    return sorted(found, key=lambda line: (-line.counts.reviews, line.aspect))


def _reasons(
    mentions: Sequence[Mention], deciding: Sequence[Mention], stars_of: Callable
) -> list[Reason]:
    """A review counts for each of its reasons, on the side where the table counts it."""
    sides, groups = {x.row.unit: x.polarity for x in deciding}, defaultdict(list)
    for x in mentions:
        if x.reason and x.polarity == sides[x.row.unit]:
            groups[x.polarity, x.reason].append(x)
    found = (
        Reason(*key, units, stars_of(units), max(own, key=as_a_quote))
        for key, own in groups.items()
        for units in [frozenset(x.row.unit for x in own)]
    )
    return sorted(found, key=lambda x: (-len(x.units), x.name))


def as_a_quote(mention: Mention) -> float:
    """Typical, sure, and long enough to say more than the reason's name."""
    length = mention.quote[1] - mention.quote[0]
    return mention.typicality + mention.confidence / 2 - abs(length - _QUOTE_CHARACTERS) / 1000


def _stars(rated: Mapping[int, float], total: float, units: Iterable[int]) -> Stars | None:
    own = [rated[i] for i in units if i in rated]
    if len(own) < FEWEST_COMPLAINTS or len(own) == len(rated):
        return None
    mean = sum(own) / len(own)
    gap = (total - sum(own)) / (len(rated) - len(own)) - mean
    return Stars(mean, gap, gap * len(own) / len(rated))
