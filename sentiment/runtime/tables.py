"""Tables for terminals and for spreadsheets. Users' text stays text in both."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TextIO

from sentiment.runtime.output import written_whole

Row = Mapping[str, object]
_FORMULA = re.compile(r"(?!-?\d+(\.\d+)?\Z)\s*[=+@-]")


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """The first column to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    )


def write_csv(path: Path, rows: Iterable[Row], header: Sequence[str] = ()) -> None:
    """A report's table, with numbers to four decimals."""
    rounded = ({x: round(y, 4) if isinstance(y, float) else y for x, y in z.items()} for z in rows)
    with written_whole(path) as file:
        write_rows(file, rounded, header)


def write_rows(
    file: TextIO, rows: Iterable[Row], header: Sequence[str] = (), delimiter: str = ","
) -> None:
    """With no `header`, the columns are the first row's."""
    if not header:
        first = next(rows := iter(rows))
        header, rows = list(first), chain([first], rows)
    writer = csv.DictWriter(file, header, delimiter=delimiter)
    writer.writerow({name: _cell(name) for name in header})
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
