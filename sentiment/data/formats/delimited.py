"""CSV and TSV. The separator is the one under which some row is a header."""

import io
import re
from itertools import islice
from typing import NamedTuple

from sentiment.data import column_values, columns
from sentiment.data.formats import quoting
from sentiment.data.formats.table import HEADER_ROWS, Options, Rank, Table, find_header, from_grid
from sentiment.data.source import Source

RANK = Rank.DELIMITED
_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\uffff"  # not a character, so no text holds it
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_PERSON = re.compile(r"\S+@\S+|[A-Z]\w+ [A-Z][\w.'-]*")


class _Layout(NamedTuple):
    separator: str
    header: list[str]
    body_line: int  # the first line below the header, from 0
    above: int  # the same in rows, some of which have several lines
    rows: list[list[str]]  # the first of those that are not empty

    @property
    def is_even(self) -> bool:
        return sum(len(x) == len(self.header) for x in self.rows) > 0.8 * len(self.rows)


def matches(source: Source, options: Options) -> bool:
    if not source.head.strip():
        return False
    if source.suffix in (".csv", ".tsv"):
        return True
    # Under any other name it may be plain text, which has commas and may have the word "body".
    layout = _layout(source, options)
    names_text, known, _ = columns.header_score(layout.header, options.columns)
    if len(layout.header) == 1:
        return names_text and layout.body_line == 1
    return (
        (names_text and known > 1)
        or (layout.is_even and (known > 0 or layout.separator == "\t"))
        or (len(layout.rows) > 2 and _is_table(source, layout))
    )


def read(source: Source, options: Options) -> Table:
    separator, header, body_line, above, _ = _layout(source, options)
    first_line = source.head.splitlines()[max(body_line - 1, 0)]
    body = quoting.Body(
        lambda: islice(source.lines(), body_line, None),
        separator,
        len(header),
        is_spaced=first_line.count(f"{separator} ") == first_line.count(separator),
    )
    return from_grid(header, quoting.rows(body, str(source), body_line), above)


def _layout(source: Source, options: Options) -> _Layout:
    def candidate(separator: str) -> _Layout:
        lines = io.StringIO(source.head, newline="")
        reader = quoting.parse(lines, separator, skipinitialspace=True)
        rows, ends = zip(*((x, reader.line_num) for x in islice(reader, HEADER_ROWS)), strict=True)
        header, start = find_header(rows, options.columns)
        return _Layout(
            separator, header, (0, *ends)[start], start, list(filter(None, rows[start:]))
        )

    def merit(layout: _Layout) -> tuple:
        names_text, known, _ = columns.header_score(layout.header, options.columns)
        if known:
            return names_text, known, -layout.body_line, len(layout.header)
        is_table = _is_table(source, layout)
        return False, 0, is_table, is_table and _has_codes(layout), len(layout.header) == 1

    # In a single column a comma is part of the text, whether or not it was quoted.
    best = max(map(candidate, _SEPARATORS), key=merit)
    return best._replace(separator=_NO_SEPARATOR) if len(best.header) == 1 else best


def _is_table(source: Source, layout: _Layout) -> bool:
    """With no name to go by, a sentence's own commas must not be taken for separators."""
    lines = [
        x for x in _THOUSANDS.sub("", source.head[:5000]).splitlines()[:-1] or [source.head] if x
    ]
    if not layout.is_even or 2 * sum(layout.separator in x for x in lines) <= len(lines):
        return False
    if layout.separator == "," and source.suffix != ".csv":  # people also type no space after one
        return _has_codes(layout)
    bare = re.compile(rf"{re.escape(layout.separator)}(?! )")
    return 2 * sum(bool(bare.search(x)) for x in lines) > len(lines) or _has_codes(layout)


def _has_codes(layout: _Layout) -> bool:
    """A column of numbers, names or addresses, which sentences cut at commas do not give."""
    found = zip(*(x for x in layout.rows if len(x) == len(layout.header)), strict=True)
    return any(column_values.are_codes(x) or all(map(_PERSON.fullmatch, x)) for x in found)
