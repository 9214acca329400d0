"""Pages and spreadsheets in which users' text stays text."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import jinja2

from sentiment.output import written_whole

templates = jinja2.Environment(
    loader=jinja2.PackageLoader("sentiment.report", "."), autoescape=True, trim_blocks=True
)


def write_csv(path: Path, rows: Iterable[Mapping[str, object]], header: Sequence[str] = ()) -> None:
    """With no `header`, the columns are the first row's."""
    if not header:
        rows = list(rows)
        header = list(rows[0])
    with written_whole(path) as file:
        writer = csv.DictWriter(file, header)
        writer.writeheader()
        writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return round(value, 4) if isinstance(value, float) else value
