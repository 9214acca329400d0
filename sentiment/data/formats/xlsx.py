"""Excel workbooks: every visible sheet that has a text column."""

import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

from sentiment.data import column_values, columns, limits
from sentiment.data.formats.table import (
    HEADER_ROWS,
    Options,
    Rank,
    Table,
    as_text,
    find_header,
    from_grid,
    joined,
)
from sentiment.data.source import Source
from sentiment.errors import SentimentError
from sentiment.runtime.progress import log

RANK = Rank.BINARY
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
_EXCEL_ROWS = 2**20

_Range = tuple[int, int, int, int]  # the first column and row, and the last, from 1


def matches(source: Source, options: Options) -> bool:
    return source.magic.startswith((b"PK\x03\x04", _OLD_OR_LOCKED))


def read(source: Source, options: Options) -> Table:
    if source.magic.startswith(_OLD_OR_LOCKED):
        raise SentimentError(f"{source} is an XLS file, or has a password. Save it as XLSX or CSV.")
    tables, useful = {}, []
    for title, (rows, merged) in _sheets(source).items():
        if any(any(map(str.strip, row)) for row in rows):
            width = max(map(len, rows))
            # A note beside the table is a column without a name, and no reason to drop its row.
            for row in rows[:HEADER_ROWS]:
                row += [""] * (width - len(row))
            header, start = find_header(rows[:HEADER_ROWS], options.columns)
            _fill_down(rows, [x for x in merged if x[1] > start], header, options)
            tables[title] = from_grid(header, rows[start:], start)._replace(name=f"sheet {title}")
            useful += [title] * _holds_reviews(header, rows[start:HEADER_ROWS], options)
    if not tables:
        raise SentimentError(f"{source} is empty. Export the reviews again.")
    if len(tables) > 1 and useful:
        log.info("Sheets with reviews: %s.", ", ".join(useful))
    return joined([tables[title] for title in useful or list(tables)[:1]])


def _holds_reviews(header: list[str], rows: list[list[str]], options: Options) -> bool:
    """A sheet that sums up the others may have a column named Reviews, of numbers."""
    kept = [
        x
        for x, *cells in zip(header, *rows, strict=True)
        if not column_values.are_codes([*filter(None, cells)])
    ]
    return columns.header_score(kept, options.columns)[0]


def _fill_down(
    rows: list[list[str]], merged: list[_Range], header: list[str], options: Options
) -> None:
    """A merged cell holds for all its rows, unless it is a review's text, which counts once."""
    for column, first, _, last in merged:
        own = rows[first - 1 : last]
        is_text = columns.header_score(header[column - 1 : column], options.columns)[0]
        if own and column <= len(own[0]) and not is_text:
            for row in filter(any, own[1:]):
                row += [""] * (column - len(row))
                row[column - 1] = own[0][column - 1]


def _sheets(source: Source) -> dict[str, tuple[list[list[str]], list[_Range]]]:
    import openpyxl  # slow to import

    with source.archive(), source.binary() as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they are about styles
        try:
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: (list(_rows(sheet)), _merged(sheet)) for sheet in visible}
        except SentimentError:
            raise
        except Exception as error:  # openpyxl has no error type of its own
            raise SentimentError(
                f"Cannot read {source} as a workbook ({type(error).__name__}). "
                "Save it again as XLSX or CSV."
            ) from None


def _merged(sheet: Any) -> list[_Range]:
    """openpyxl gives these only if it loads every cell as an object, which is far slower."""
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as stream:
        found = re.findall(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', stream.read())
    return [range_boundaries(x.decode()) for x in found]


def _rows(sheet: Any) -> Iterator[list[str]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some programs state a size that leaves rows out
    for number, row in enumerate(islice(sheet.iter_rows(values_only=True), _EXCEL_ROWS + 1), 1):
        limits.check(number, _EXCEL_ROWS, "A sheet", "rows")
        cells = [unescape(as_text(value)) for value in row]
        while cells and not cells[-1]:
            cells.pop()
        yield cells
