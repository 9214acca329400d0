"""Where complaints are clearly more or less common: in the latest period, or in one group."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sentiment.data.labels import NEGATIVE
from sentiment.summary import significance
from sentiment.summary.significance import Shares
from sentiment.summary.tally import Scope

FEWEST_LATEST = 20  # reviews; a latest period with fewer takes in the one before it


class Contrast(NamedTuple):
    scope: Scope
    aspect: str
    reason: str  # empty for any complaint about the aspect
    shares: Shares  # here, and then before or elsewhere

    @property
    def is_up(self) -> bool:
        return self.shares.share > self.shares.other_share


def latest_start(periods: Mapping[int, int]) -> int | None:
    """The first period of those that count as the latest, from each dated review's period."""
    counts, size = Counter(periods.values()), 0
    for period in sorted(counts, reverse=True)[:-1]:
        if (size := size + counts[period]) >= FEWEST_LATEST:
            return period
    return None


def changes(scopes: Sequence[Scope]) -> list[Contrast]:
    """The latest period against all before it, overall and in each product and group."""
    if (start := latest_start(scopes[0].periods)) is None:
        return []

    def split(scope: Scope) -> tuple[set[int], set[int]]:
        late = {unit for unit, period in scope.periods.items() if period >= start}
        return late, scope.periods.keys() - late

    overall, everyone_before, found = dict(_complaints(scopes[0])), split(scopes[0])[1], []
    for scope in scopes:
        late, early = split(scope)
        # A new version has no past of its own, and is compared with those that it follows.
        is_new = not scope.is_product and len(early) < significance.FEWEST_REVIEWS
        own, before = dict(_complaints(scope)), everyone_before if is_new else early
        for about in overall if is_new else own:
            units = own.get(about, frozenset())
            past = overall[about] if is_new else units
            shares = Shares(len(units & late), len(late), len(past & before), len(before))
            found.append(Contrast(scope, *about, shares))
    return _clear(found)


def differences(scopes: Sequence[Scope]) -> list[Contrast]:
    """Each product and group against all other reviews."""
    found = []
    for scope in scopes[1:]:
        size, counts = len(scope.units), {x.aspect: x.counts.negative for x in scope.lines}
        for line in scopes[0].lines:
            count = counts.get(line.aspect, 0)
            others = max(line.counts.negative - count, 0), len(scopes[0].units) - size
            found.append(Contrast(scope, line.aspect, "", Shares(count, size, *others)))
    return _clear(found)


def _complaints(scope: Scope) -> Iterator[tuple[tuple[str, str], frozenset[int]]]:
    """The reviews that complain, by aspect and reason."""
    for line in scope.lines:
        yield (line.aspect, ""), line.complaining
        yield from (
            ((line.aspect, x.name), x.units) for x in line.reasons if x.polarity == NEGATIVE
        )


def _clear(found: Sequence[Contrast]) -> list[Contrast]:
    are_clear = significance.are_clear([x.shares for x in found])
    return [x for x, is_clear in zip(found, are_clear, strict=True) if is_clear]
