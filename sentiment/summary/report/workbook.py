"""Tables as the sheets of an Excel workbook, in which text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from sentiment.runtime.output import written_whole
from sentiment.runtime.tables import Row

_MOST_ROWS = 2**20
_WIDTHS = {"quote": 70, "reason": 40, "aliases": 50, "aspect": 20, "product": 24, "value": 20}


def write(path: Path, sheets: Mapping[str, tuple[Sequence[str], Iterable[Row]]]) -> None:
    """Each sheet has a header and rows."""
    import xlsxwriter  # only those who write a report wait for it

    with (
        written_whole(path) as file,
        xlsxwriter.Workbook(file.buffer, {"constant_memory": True}) as book,
    ):
        bold = book.add_format({"bold": True})
        for name, (header, rows) in sheets.items():
            sheet, number = book.add_worksheet(name), 0
            for i, column in enumerate(header):
                sheet.set_column(i, i, _WIDTHS.get(column, max(len(column) + 4, 12)))
                sheet.write_string(0, i, column, bold)
            for number, row in enumerate(rows, 1):
                if number == _MOST_ROWS - 1:
                    sheet.write_string(number, 0, f"The sheet is full. {name}.csv has every row.")
                    break
                for i, value in enumerate(map(row.get, header)):
                    if isinstance(value, int | float):
                        sheet.write_number(number, i, round(value, 4))
                    elif value:
                        sheet.write_string(number, i, str(value))
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, number, len(header) - 1)
