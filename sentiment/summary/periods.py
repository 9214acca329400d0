"""The periods that reviews are counted in over time."""

import bisect
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

_MOST_PERIODS = 24
_FEWEST_IN_PERIOD = 25  # reviews, on average
_STRAYS = 0.02  # so many at either end may join the nearest period, and not stretch them all
_MONTHS = (1, 3, 6, 12, 24, 60, 120, 1200)
_IN_DAYS, _IN_WEEKS = 14, 45  # the longest spans, in days


class Period(NamedTuple):
    start: date
    name: str


def covering(dates: Iterable[date]) -> list[Period]:
    """As short as keeps them few and well filled. None if there is but one."""
    if not (days := sorted(dates)):
        return []
    strays = int(_STRAYS * len(days))
    first, last = days[strays], days[-1 - strays]
    most = min(_MOST_PERIODS, max(4, len(days) // _FEWEST_IN_PERIOD))
    if (days[-1] - first).days < _IN_WEEKS:
        found = _days_or_weeks(first, days[-1], most)
    else:
        found = _months(first, last, days[-1], most)
    if days[0] < found[0].start:
        found[0] = Period(date.min, f"Up to {found[0].name}")
    return found if len(found) > 1 else []


def numbers(dates: Mapping[int, date], periods: Sequence[Period]) -> dict[int, int]:
    starts = [x.start for x in periods]
    return {key: bisect.bisect(starts, day) - 1 for key, day in dates.items() if starts}


def _days_or_weeks(first: date, last: date, most: int) -> list[Period]:
    """Counted back from the last day, so that the latest week is a whole one."""
    span = (last - first).days + 1
    size = 1 if span <= min(most, _IN_DAYS) else 7
    starts = (last - timedelta(back + size - 1) for back in reversed(range(0, span, size)))
    return [Period(x, f"Week of {x}" if size > 1 else str(x)) for x in starts]


def _months(first_day: date, last_day: date, very_last_day: date, most: int) -> list[Period]:
    first, last, very_last = (
        12 * x.year + x.month - 1 for x in (first_day, last_day, very_last_day)
    )
    size = next((x for x in _MONTHS if last // x - first // x < most), _MONTHS[-1])
    found = [_period(x, size) for x in range(first // size * size, last + 1, size)]
    if very_last // size > last // size:
        found[-1] = found[-1]._replace(name=f"{found[-1].name} on")
    return found


def _period(first_month: int, size: int) -> Period:
    year, month = divmod(first_month, 12)
    names = {1: f"-{month + 1:02}", 3: f" Q{month // 3 + 1}", 6: f" H{month // 6 + 1}", 12: ""}
    ending = names.get(size, f" to {year + size // 12 - 1}")
    return Period(date(year, month + 1, 1), f"{year}{ending}")
