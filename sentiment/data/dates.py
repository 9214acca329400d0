"""Dates as shops, scrapers and spreadsheets write them."""

import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime, timedelta

from dateutil import parser

from sentiment.data import values

_NUMERIC = re.compile(r"(?<![\d./-])(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d?)(?!\d)")
_LEAD_IN = re.compile(r".*\bon (?=\w)|^(?:reviewed|written|posted|updated|date[a-z ]*):? ")
_EXCEL_DAYS, _EXCEL_START = (25_000, 75_000), datetime(1899, 12, 30)
_UNIX_START = datetime(1970, 1, 1)
_YEARS, _DECADE = range(1980, 2100), 3653


class AmbiguousOrder(ValueError):
    """Nothing in the dates shows the order of day, month and year."""


def could_be_one(cell: str) -> bool:
    return bool(_NUMERIC.search(plain := _plain(cell)) or _parse(plain))


def parse_all(cells: Iterable[str]) -> dict[str, date]:
    """Those of the cells that give at least a year and a month."""
    plain = {x: _plain(x) for x in set(cells)}
    numeric = {cell: match for cell, x in plain.items() if (match := _NUMERIC.search(x))}
    in_order = _in_their_order(numeric)
    if in_order is None and 2 * len(numeric) >= len(list(filter(None, plain.values()))):
        raise AmbiguousOrder
    parsed = {cell: day for cell, x in plain.items() if cell not in numeric and (day := _parse(x))}
    return parsed | (in_order or {})


def _plain(cell: str) -> str:
    return _LEAD_IN.sub("", re.sub("[年月]", "-", values.plain(cell[:200])).removesuffix("日"))


def _in_their_order(found: Mapping[str, re.Match[str]]) -> dict[str, date] | None:
    """None where more than one order of day, month and year makes sense of them."""
    readings = {
        order: {cell: day for cell, match in found.items() if (day := _read(match, order))}
        for order in ("dmy", "mdy", "ymd")
    }
    readable = {cell for own in readings.values() for cell in own}
    whole = {order: own for order, own in readings.items() if len(own) == len(readable)}
    if not readable or not whole:
        return None if readable else {}
    # Taken for years, the days of the month spread the reviews over decades.
    days = {order: (max(x.values()) - min(x.values())).days + 1 for order, x in whole.items()}
    least = min(days.values())
    longest = min(max(_DECADE, 1.3 * least), 30 * least)
    is_year_first = days.get("ymd") == least
    likely = {
        order: own
        for order, own in whole.items()
        if days[order] <= longest or (order != "ymd" and not is_year_first)
    }
    if all(x[2] == "." for x in found.values()) and "dmy" in likely:
        return likely["dmy"]
    first, *others = likely.values()
    return first if all(x == first for x in others) else None


def _read(match: re.Match[str], order: str) -> date | None:
    parts = dict(zip(order, match.group(1, 3, 4), strict=True))
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year += 2000 if year + 1900 < _YEARS.start else 1900
    try:
        return date(year, int(parts["m"]), int(parts["d"])) if year in _YEARS else None
    except ValueError:
        return None


def _parse(cell: str) -> date | None:
    try:
        if re.fullmatch(r"\d{5}(\.\d+)?|\d{9,}(\.\d+)?", cell):
            moment = _from_number(float(cell))
        else:
            # What the cell leaves out is taken from the default, so two defaults reveal it.
            moment, other = (
                parser.parse(cell.upper(), default=x, ignoretz=True)
                for x in (datetime(2000, 1, 1), datetime(2004, 3, 1))
            )
            if moment != other:
                return None
    except (ValueError, OverflowError):
        return None
    return moment.date() if moment.year in _YEARS else None


def _from_number(number: float) -> datetime:
    if _EXCEL_DAYS[0] < number < _EXCEL_DAYS[1]:
        return _EXCEL_START + timedelta(days=number)
    return _UNIX_START + timedelta(seconds=number / 1000 if number > 1e11 else number)
