"""CSV and TSV. The separator is the one under which some row is a header."""

import contextlib
import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from sentiment.data import columns, limits
from sentiment.data.formats.table import (
    HEADER_ROWS,
    Options,
    Rank,
    Table,
    from_grid,
    header_position,
)
from sentiment.data.source import Source
from sentiment.errors import SentimentError

RANK = Rank.DELIMITED
_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\uffff"  # not a character, so no text holds it
_QUOTED: dict[str, Any] = {"strict": True, "skipinitialspace": True}
_ESCAPED: dict[str, Any] = {**_QUOTED, "escapechar": "\\"}
_UNQUOTED: dict[str, Any] = {"quoting": csv.QUOTE_NONE}


class _Layout(NamedTuple):
    separator: str
    header: list[str]
    body_line: int  # the first line below the header, from 0


class _Survey(NamedTuple):
    widths: Counter[int]  # how many rows have each number of cells
    error: str


def matches(source: Source, options: Options) -> bool:
    if not source.head.strip():
        return False
    if source.suffix in (".csv", ".tsv"):
        return True
    # Under any other name it may be plain text, which has commas and may have the word "body".
    layout = _layout(source, options)
    names_text, known, _ = columns.header_score(layout.header, options.columns)
    lines = islice(io.StringIO(source.head, newline=""), layout.body_line, None)
    rows = list(islice(_parse(lines, layout.separator, {}), HEADER_ROWS))
    widths = [len(row) for row in rows if row]
    is_even = widths.count(len(layout.header)) > 0.8 * len(widths)
    if len(layout.header) == 1:
        return names_text and layout.body_line == 1
    return (names_text and known > 1) or (
        is_even and (names_text or known > 0 or layout.separator == "\t")
    )


def read(source: Source, options: Options) -> Table:
    layout = _layout(source, options)

    def rows(dialect: dict[str, Any]) -> Iterator[list[str]]:
        return _parse(islice(source.lines(), layout.body_line, None), layout.separator, dialect)

    if not columns.header_score(layout.header, options.columns)[0]:
        return Table(layout.header, iter(()))  # to be refused for lack of a text column
    return from_grid(layout.header, rows(_quoting(source, layout)))


def _parse(lines: Iterable[str], separator: str, dialect: dict[str, Any]) -> Iterator[list[str]]:
    # The limit is the process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    return csv.reader(lines, delimiter=separator, **dialect)


def _layout(source: Source, options: Options) -> _Layout:
    def candidate(separator: str) -> _Layout:
        reader: Any = _parse(
            io.StringIO(source.head, newline=""), separator, {"skipinitialspace": True}
        )
        found = [(row, reader.line_num) for row in islice(reader, HEADER_ROWS)]
        return _Layout(separator, *found[header_position([x for x, _ in found], options.columns)])

    def merit(layout: _Layout) -> tuple:
        names_text, known, _ = columns.header_score(layout.header, options.columns)
        return names_text, known, -layout.body_line, len(layout.header)

    best = max(map(candidate, _SEPARATORS), key=merit)
    # In a single column a comma is part of the text, whether or not it was quoted.
    return best._replace(separator=_NO_SEPARATOR) if len(best.header) == 1 else best


def _quoting(source: Source, layout: _Layout) -> dict[str, Any]:
    """How the file treats quotation marks. One stray mark anywhere decides, so all is read."""
    width = len(layout.header)
    quoted = _survey(source, layout, _QUOTED)
    if not quoted.error and layout.separator != "\t":
        return _QUOTED
    # Many TSV files quote nothing, and there two stray marks would swallow the rows between them.
    unquoted = _survey(source, layout, _UNQUOTED)
    is_even = set(unquoted.widths) == {width}
    if not quoted.error:
        finds_more = unquoted.widths[width] > quoted.widths[width] and max(unquoted.widths) == width
        return _UNQUOTED if finds_more else _QUOTED
    if '\\"' in source.head and not _survey(source, layout, _ESCAPED).error:
        return _ESCAPED
    # In one column, a properly quoted cell of several lines would pass for several rows.
    if is_even and (width > 1 or not _has_multiline_cell(source, layout)):
        return _UNQUOTED
    raise SentimentError(
        f"In {source}, {quoted.error}.\nA quoted cell must end at its closing mark, and marks "
        "inside it are doubled. Mend that, or save the file again from a spreadsheet."
    )


def _survey(source: Source, layout: _Layout, dialect: dict[str, Any]) -> _Survey:
    reader: Any = _parse(islice(source.lines(), layout.body_line, None), layout.separator, dialect)
    widths: Counter[int] = Counter()
    lines_done = 0
    try:
        for row in reader:
            widths[len(row)] += 1
            lines_done = reader.line_num
    except csv.Error:
        line = layout.body_line + lines_done + 1
        return _Survey(widths, f"the row at line {line:,} has a quotation mark out of place")
    del widths[0]
    return _Survey(widths, "")


def _has_multiline_cell(source: Source, layout: _Layout) -> bool:
    rows = _parse(islice(source.lines(), layout.body_line, None), layout.separator, _QUOTED)
    with contextlib.suppress(csv.Error):
        return any("\n" in cell for row in rows for cell in row)
    return False
