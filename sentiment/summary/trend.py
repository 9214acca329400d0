"""How an aspect's net score moves over time."""

import bisect
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from scipy.stats import fisher_exact

from sentiment.data.labels import NEUTRAL
from sentiment.summary.counts import FEWEST_OPINIONS, Counts

_MOST_PERIODS = 12
_FEWEST_IN_PERIOD = 25  # reviews, on average
_STRAYS = 0.02  # so many at either end may join the nearest period, and not stretch them all
_MONTHS = (1, 3, 6, 12, 24, 60, 120, 1200)
# Stricter than usual, since a table makes this test once for each aspect.
_SIGNIFICANCE = 0.01


class Period(NamedTuple):
    start: date
    name: str


class Trend(NamedTuple):
    counts: list[Counts]  # in each period
    direction: str  # "rising" or "falling", or empty where no change is clear


def periods(dates: Iterable[date]) -> list[Period]:
    """Months, or as much longer as keeps them few and well filled. None if there is but one."""
    months = sorted(12 * x.year + x.month - 1 for x in dates)
    if not months:
        return []
    strays = int(_STRAYS * len(months))
    first, last = months[strays], months[-1 - strays]
    most = min(_MOST_PERIODS, max(4, len(months) // _FEWEST_IN_PERIOD))
    size = next((x for x in _MONTHS if last // x - first // x < most), _MONTHS[-1])
    found = [_period(x, size) for x in range(first // size * size, last + 1, size)]
    if months[0] < first // size * size:
        found[0] = Period(date.min, f"Up to {found[0].name}")
    if months[-1] // size > last // size:
        found[-1] = found[-1]._replace(name=f"{found[-1].name} on")
    return found if len(found) > 1 else []


def _period(first_month: int, size: int) -> Period:
    year, month = divmod(first_month, 12)
    names = {1: f"-{month + 1:02}", 3: f" Q{month // 3 + 1}", 6: f" H{month // 6 + 1}", 12: ""}
    ending = names.get(size, f" to {year + size // 12 - 1}")
    return Period(date(year, month + 1, 1), f"{year}{ending}")


def of(dated: Sequence[tuple[date, int]], own: Sequence[Period]) -> Trend | None:
    """From each review's date and polarity."""
    if not own:
        return None
    starts, polarities = [x.start for x in own], [list[int]() for _ in own]
    for day, polarity in dated:
        polarities[bisect.bisect(starts, day) - 1].append(polarity)
    return Trend(list(map(Counts.of, polarities)), _direction(dated))


def _direction(dated: Sequence[tuple[date, int]]) -> str:
    """The later half of the opinions against the earlier half."""
    days = sorted(day for day, polarity in dated if polarity != NEUTRAL)
    if len(days) < 2 * FEWEST_OPINIONS:
        return ""
    middle = days[len(days) // 2 - 1]
    is_late = (lambda x: x > middle) if middle < days[-1] else (lambda x: x >= middle)
    before, after = (Counts.of(y for x, y in dated if is_late(x) == side) for side in (False, True))
    if fisher_exact([before[:2], after[:2]]).pvalue >= _SIGNIFICANCE:
        return ""
    return "rising" if (after.score or 0) > (before.score or 0) else "falling"
