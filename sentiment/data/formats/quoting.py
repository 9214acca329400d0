"""How a CSV file uses quotation marks. A stray one must never carry a cell into another column."""

import contextlib
import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

from sentiment.data import limits
from sentiment.data.formats.table import Broken
from sentiment.errors import SentimentError

_QUOTED: dict[str, Any] = {"strict": True, "skipinitialspace": True}
_ESCAPED: dict[str, Any] = {**_QUOTED, "escapechar": "\\"}
_UNQUOTED: dict[str, Any] = {"quoting": csv.QUOTE_NONE}
_MODEL_ROWS, _FEW_VALUES = 500, 10


class Body(NamedTuple):
    """The lines below a header."""

    lines: Callable[[], Iterator[str]]
    separator: str
    width: int
    is_spaced: bool  # whether a space follows each separator, as in a sentence


def parse(lines: Iterable[str], separator: str, **dialect: Any) -> Any:
    # The limit is the process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    return csv.reader(lines, delimiter=separator, **dialect)


def rows(body: Body, name: str, first_line: int) -> Iterator[Sequence[str] | Broken]:
    """One stray mark anywhere decides how the file is read, so all of it is surveyed first."""
    if (bad_line := _first_bad_line(body, _QUOTED)) is None:
        return _checked(body, _QUOTED)
    is_escaped = any('\\"' in line for line in body.lines())
    if is_escaped and _first_bad_line(body, _ESCAPED) is None:
        return _checked(body, _ESCAPED)
    if _first_bad_line(tidy := _tidied(body), _QUOTED) is None:
        return _checked(tidy, _QUOTED)
    # The marks are text if every line that has one is a whole row as it stands.
    widths = {line.count(body.separator) + 1 for line in body.lines() if '"' in line}
    if widths == {body.width} and not _has_broken_lines(body):
        return _checked(body, _UNQUOTED)
    raise SentimentError(
        f"In {name}, the row at line {first_line + bad_line + 1:,} has a quotation mark out "
        "of place.\nA quoted cell must end at its closing mark, and marks inside it are doubled. "
        "Mend that, or save the file again from a spreadsheet."
    )


def _tidied(body: Body) -> Body:
    """As people type: with spaces after a quoted cell, and an inch mark inside one."""
    end = rf"(?:{re.escape(body.separator)}|\r?$)"
    space, inch = re.compile(rf'" +(?={end})'), re.compile(r'(?<=\d)"(?= ?[^\W_])')

    def tidy(line: str) -> str:
        line = space.sub('"', line)
        return inch.sub('""', line) if line.count('"') > 2 else line

    return body._replace(lines=lambda: map(tidy, body.lines()))


def _first_bad_line(body: Body, dialect: dict[str, Any]) -> int | None:
    """Where the first row with a mark out of place starts, from 0."""
    reader, lines_done, joins_rows = parse(body.lines(), body.separator, **dialect), 0, None
    try:
        for row in reader:
            if reader.line_num > lines_done + 1 and body.width > 1:
                joins_rows = joins_rows or _swallowing_test(body)
                if joins_rows(row):
                    return lines_done
            lines_done = reader.line_num
    except csv.Error:
        return lines_done
    return None


def _boundary(body: Body) -> re.Pattern[str]:
    """A separator that is not a sentence's comma, nor that of 1,000."""
    in_prose = r"(?! )(?!(?<=\d,)\d00\b)" * (not body.is_spaced and body.separator != "\t")
    return re.compile(re.escape(body.separator) + in_prose)


def _swallowing_test(body: Body) -> Callable[[Sequence[str]], bool]:
    """Whether a row's cell of several lines holds the end of one row and the start of the next."""
    whole: list[list[str]] = []
    with contextlib.suppress(csv.Error):
        for row in islice(parse(body.lines(), body.separator, **_QUOTED), _MODEL_ROWS):
            whole += [row] * (len(row) == body.width)
    seen, boundary = [{row[i].strip() for row in whole} for i in range(body.width)], _boundary(body)
    are_numbers = [all(x[:1].isdigit() for x in own if x) and any(own) for own in seen]

    def fits(column: int, cell: str) -> bool:
        if are_numbers[column] or not cell:
            return cell in seen[column] or cell[:1].isdigit()
        is_settled = len(whole) > 10 * _FEW_VALUES and len(seen[column]) <= _FEW_VALUES
        return cell in seen[column] or not is_settled

    def is_seam(column: int, before: str, after: str) -> bool:
        ends, starts, later = boundary.split(before), boundary.split(after), body.width - 1 - column
        # A line of prose may end in a comma, and a row has something after that.
        if len(ends) <= later or not any(starts[column:]):
            return False
        cells = [*enumerate(starts[:column]), *enumerate(ends[len(ends) - later :], column + 1)]
        fitting = [x for i, x in cells if fits(i, x.strip())]
        return any(fitting) and 2 * len(fitting) > len(cells)

    def joins_rows(row: Sequence[str]) -> bool:
        for column, cell in enumerate(row[: body.width]):
            lines = [x for x in re.split(r"[\r\n]+", cell) if x.strip()]
            if any(is_seam(column, *pair) for pair in pairwise(lines)):
                return True
        return False

    return joins_rows


def _checked(body: Body, dialect: dict[str, Any]) -> Iterator[Sequence[str] | Broken]:
    """A row may lack its last cells or have empty ones more, unless quoting is the cause."""
    boundary, before = _boundary(body), body.width
    first = list(filter(None, islice(parse(body.lines(), body.separator, **dialect), _MODEL_ROWS)))
    whole = [x for x in first if len(x) == body.width]
    are_whole, may_end_empty = 3 * len(whole) > 2 * len(first), any(not x[-1] for x in whole)
    for row in parse(body.lines(), body.separator, **dialect):
        # A comma too many pushes an empty last cell over the edge.
        is_damaged = (
            len(row) > body.width
            and not any(row[body.width :])
            and ((are_whole and may_end_empty) or any(x.count('"') % 2 for x in row))
        )
        if 0 < len(row) < body.width:
            # Two short rows may be the halves of one, whose cell of two lines has lost its marks.
            is_half = are_whole and before + len(row) - 1 == body.width > before
            has_joined = any(boundary.search(x) or '"' in x for x in row)
            is_damaged = is_half or has_joined or (are_whole and dialect is _UNQUOTED)
        yield Broken("with cells out of place") if is_damaged else row
        before = len(row) or before


def _has_broken_lines(body: Body) -> bool:
    """Whether a cell of several lines would pass for several rows, were the marks taken as text."""
    if body.width > 1:
        pairs = pairwise(filter(str.strip, body.lines()))
        opening = re.compile(rf'(?:^|{re.escape(body.separator)}) *"[^"]*$')
        return any(opening.search(a) and b.count(body.separator) < body.width - 1 for a, b in pairs)
    with contextlib.suppress(csv.Error):
        return any("\n" in x for row in parse(body.lines(), body.separator, **_QUOTED) for x in row)
    return False
