"""Dates as shops, scrapers and spreadsheets write them."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta

from dateutil import parser

from sentiment.data import values

_DAY_AND_MONTH = re.compile(r"(?<![\d./-])(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)")
_LEAD_IN = re.compile(r".*\bon (?=\w)")  # "Reviewed in India on"
_EXCEL_DAYS, _EXCEL_START = (25_000, 75_000), datetime(1899, 12, 30)
_UNIX_START = datetime(1970, 1, 1)
_YEARS = range(1980, 2100)


class AmbiguousOrder(ValueError):
    """Nothing in the dates shows the order of day, month and year."""


def parse_all(cells: Iterable[str]) -> dict[str, date]:
    """Those of the cells that give at least a year and a month."""
    plain = {x: _LEAD_IN.sub("", values.plain(x[:200])) for x in set(cells)}
    numeric = {cell: match for cell, x in plain.items() if (match := _DAY_AND_MONTH.search(x))}
    if (day_first := _is_day_first(list(numeric.values()))) is None:
        if 2 * len(numeric) >= len(list(filter(None, plain.values()))):
            raise AmbiguousOrder
        plain = {cell: x for cell, x in plain.items() if cell not in numeric}
    parsed = {cell: _parse(x, bool(day_first) and cell in numeric) for cell, x in plain.items()}
    return {cell: day for cell, day in parsed.items() if day}


def _is_day_first(found: Sequence[re.Match[str]]) -> bool | None:
    """None where the dates do not show it. In 24-03-15 even the year may come first."""
    day_first, month_first = (any(int(x[i]) > 12 for x in found) for i in (1, 3))
    if (day_first and month_first) or any(x[2] == "-" and len(x[4]) == 2 for x in found):
        return None
    if day_first or month_first:
        return day_first
    return True if all(x[2] == "." or int(x[1]) == int(x[3]) for x in found) else None


def _parse(cell: str, day_first: bool) -> date | None:
    try:
        if re.fullmatch(r"\d{5}(\.\d+)?|\d{9,}(\.\d+)?", cell):
            moment = _from_number(float(cell))
        else:
            # What the cell leaves out is taken from the default, so two defaults reveal it.
            moment, other = (
                parser.parse(cell.upper(), default=x, dayfirst=day_first, ignoretz=True)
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
