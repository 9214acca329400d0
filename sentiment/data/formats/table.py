"""What every reader gives, a header and rows of text, and the common ways to build that."""

import enum
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, repeat
from typing import NamedTuple

from sentiment.data import column_names, column_values, columns, limits

HEADER_ROWS = 50  # how far down the header may stand


class Rank(enum.IntEnum):
    FOLDER = enum.auto()  # a folder with a layout of its own
    FOLDER_OF_TEXTS = enum.auto()
    BINARY = enum.auto()
    MARKED_TEXT = enum.auto()  # text that shows its format at its start
    DELIMITED = enum.auto()
    PLAIN_TEXT = enum.auto()


class Options(NamedTuple):
    columns: columns.Overrides
    aspect_table: str = ""
    for_aspects: bool = False  # a corpus with labelled sentences then gives those as its rows


class Broken(NamedTuple):
    """A data row whose cells cannot be told apart."""

    reason: str


class Placed(list[str]):
    """A row that knows where a spreadsheet shows it."""

    __slots__ = ("place",)

    def __init__(self, cells: Iterable[str], place: str) -> None:
        super().__init__(cells)
        self.place = place


def place_of(row: Sequence[str]) -> str:
    return getattr(row, "place", "")


class Table(NamedTuple):
    header: Sequence[str]
    rows: Iterator[Sequence[str] | Broken]  # each as long as the header
    name: str = ""  # of its sheet or file, where it is one of several


def as_text(value: object) -> str:
    """A typed value as a CSV file would hold it."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | dict):
        # Paragraphs, or a pair of votes. Anything deeper may hold names, and is no one's review.
        if isinstance(value, list) and all(isinstance(x, str) for x in value):
            return "\n".join(value)
        return json.dumps(value) if all(isinstance(x, int | float) for x in value) else ""
    return str(value)


def from_records(records: Callable[[], Iterable[Mapping[str, object] | Broken]]) -> Table:
    """It reads `records` twice, since a field may first appear in the last of them."""
    header: dict[str, None] = {}
    for record in records():
        if not isinstance(record, Broken):
            header.update(dict.fromkeys(record))
            limits.check(len(header), limits.COLUMNS, "The number of fields", "columns")
    names = list(header) or ["text"]
    rows = (
        record if isinstance(record, Broken) else [as_text(record.get(name)) for name in names]
        for record in records()
    )
    return Table(names, rows)


def find_header(
    rows: Sequence[Sequence[str]], overrides: columns.Overrides
) -> tuple[list[str], int]:
    """The header among a sheet's first rows, or one that is made up, and where the data starts."""
    position = _header_position(rows, overrides)
    named = {role: x for role, x in overrides.items() if not x.lower().startswith("column")}
    names_text, known, _ = columns.header_score(rows[position], named)
    if names_text or known > 1 or not _is_data(rows[position], rows[position + 1 :]):
        return list(rows[position]), position + 1
    filled = [i for i, row in enumerate(rows) if any(map(str.strip, row))]
    width = Counter(len(rows[i]) for i in filled).most_common(1)[0][0]
    return [columns.NAMELESS.format(i + 1) for i in range(width)], filled[0]


def _is_data(row: Sequence[str], later: Sequence[Sequence[str]]) -> bool:
    """A header has words where its columns have numbers, and its sentences are questions."""
    for i, cell in enumerate(row):
        below = [x[i] for x in later if i < len(x) and x[i].strip()]
        if cell.strip() and column_values.are_codes(below) and not column_values.is_code(cell):
            return False
    return any(
        column_values.is_code(x) or re.search(r"\w@\w|\w[.!]$", x.strip()) for x in row if x.strip()
    ) or any(len(x.split()) > 4 and "?" not in x for x in row)


def _header_position(rows: Sequence[Sequence[str]], overrides: columns.Overrides) -> int:
    """Which of a sheet's first rows is its header: titles and empty rows may stand above it."""
    scores = [columns.header_score(row, overrides) for row in rows]
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    best = scores.index(max(scores))
    names_text, known, _ = scores[best]
    if known > 1:
        return best
    if not names_text:
        return widths.index(max(widths))
    # A single usual name may be a cell that happens to say "review". A title is narrower than
    # the header; above a single column it is at most a line or two.
    filled = [i for i, width in enumerate(widths) if width >= widths[best]]
    if widths[best] > 1:
        return filled[0]
    return max(filled[: 2 if scores[filled[0]][0] else 3], key=scores.__getitem__)


def from_grid(
    header: Sequence[str], rows: Iterable[Sequence[str] | Broken], above: int = 0
) -> Table:
    """The rows that follow `above` others. Empty ones are data only inside a single column."""

    def data_rows() -> Iterator[Sequence[str] | Broken]:
        empty = 0
        for number, row in enumerate(rows, above + 1):
            if isinstance(row, Broken):
                yield row
                continue
            if not any(map(str.strip, row)):
                empty += len(header) == 1
                continue
            if empty:
                yield from repeat([""], empty)
                empty = 0
            if len(row) != len(header):
                if any(map(str.strip, row[len(header) :])):
                    yield Broken("with more cells than the header")
                    continue
                row = [*row[: len(header)], *[""] * (len(header) - len(row))]
            is_header = len(header) > 1 and row == header
            yield Broken("repeating the header") if is_header else Placed(row, f"row {number}")

    return Table(header, data_rows())


def with_column(table: Table, value: str, name: str) -> Table:
    """A constant column more, unless the table has its own."""
    if name in map(column_names.key, table.header):
        return table
    rows = (
        row if isinstance(row, Broken) else Placed([*row, value], place_of(row))
        for row in table.rows
    )
    return Table([*table.header, name], rows, table.name)


def joined(tables: Sequence[Table]) -> Table:
    """One table after another, under all their columns."""
    if len(tables) == 1:
        return tables[0]

    def places(table: Table) -> dict[tuple[str, int], int]:
        """By name and occurrence, so that two columns of one name stay two."""
        keys = _shared_keys(table.header, tables[0].header)
        return {(key, keys[:i].count(key)): i for i, key in enumerate(keys)}

    names: dict[tuple[str, int], str] = {}
    for table in tables:
        names |= {key: table.header[i] for key, i in places(table).items() if key not in names}

    def widened(table: Table) -> Iterator[Sequence[str] | Broken]:
        own = places(table)
        for row in table.rows:
            if isinstance(row, Broken):
                yield row
            else:
                place = place_of(row) and ", ".join(filter(None, [table.name, place_of(row)]))
                yield Placed((row[own[x]] if x in own else "" for x in names), place)

    return Table(list(names.values()), chain.from_iterable(map(widened, tables)))


def _shared_keys(header: Sequence[str], first: Sequence[str]) -> list[str]:
    """A column takes the first table's name for its role: one sheet's Rating is another's Stars."""
    keys, first_keys = ([column_names.key(x) for x in own] for own in (header, first))
    for role in column_names.ROLES if keys != first_keys else ():
        ours, theirs = (
            sorted((y, x) for x in own if (y := column_names.rank(role, x)))
            for own in (keys, first_keys)
        )
        if ours and theirs and theirs[0][1] not in keys:
            keys[keys.index(ours[0][1])] = theirs[0][1]
    return keys


def peeked(table: Table, count: int) -> tuple[Table, list[Sequence[str]]]:
    """The table, still whole, and those of its first rows that are not broken."""
    first = list(islice(table.rows, count))
    whole = Table(table.header, chain(first, table.rows))
    return whole, [x for x in first if not isinstance(x, Broken)]
