"""Dates as shops, scrapers and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from dateutil import parser

from sentiment.data import values

_DAY_AND_MONTH = re.compile(r"(\d\d?)([./-])(\d\d?)\2\d\d")
_LEAD_IN = re.compile(r".*\bon (?=\w)")  # "Reviewed in India on"
_EXCEL_DAYS, _EXCEL_START = (25_000, 75_000), datetime(1899, 12, 30)
_UNIX_START = datetime(1970, 1, 1)
_YEARS = range(1980, 2100)


class AmbiguousOrder(ValueError):
    """Nothing in the dates shows whether the day or the month comes first."""


def parse_all(cells: Iterable[str]) -> dict[str, date]:
    """Those of the cells that give at least a year and a month."""
    plain = {x: _LEAD_IN.sub("", values.plain(x[:200])) for x in set(cells)}
    day_first = _is_day_first(plain.values())
    return {cell: day for cell, x in plain.items() if (day := _parse(x, day_first))}


def _is_day_first(cells: Iterable[str]) -> bool:
    found = [(int(x[1]), x[2], int(x[3])) for x in map(_DAY_AND_MONTH.match, cells) if x]
    day_first = any(a > 12 or mark == "." for a, mark, _ in found)
    month_first = any(b > 12 for _, _, b in found)
    if day_first == month_first and any(a != b for a, _, b in found):
        raise AmbiguousOrder
    return day_first


def _parse(cell: str, day_first: bool) -> date | None:
    try:
        if re.fullmatch(r"\d{5}(\.\d+)?|\d{9,}(\.\d+)?", cell):
            moment = _from_number(float(cell))
        else:
            order = day_first and bool(_DAY_AND_MONTH.match(cell))
            # What the cell leaves out is taken from the default, so two defaults reveal it.
            moment, other = (
                parser.parse(cell.upper(), default=x, dayfirst=order, ignoretz=True)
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
