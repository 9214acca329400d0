"""Blocks of lines such as "review/text: ...", as in Stanford SNAP's reviews."""

import re
from collections.abc import Iterator

from sentiment.data import columns
from sentiment.data.formats.table import HEADER_ROWS, Options, Rank, Table, from_records
from sentiment.data.source import Source

RANK = Rank.MARKED_TEXT
_FIELD = re.compile(r"(\w+/\w+|[A-Za-z][\w -]{0,24}):(?: |$)(.*)")


def matches(source: Source, options: Options) -> bool:
    fields = [_FIELD.fullmatch(x.strip()) for x in source.head.strip().splitlines()[:HEADER_ROWS]]
    names_text, known, _ = columns.header_score([x[1] for x in fields if x], options.columns)
    return bool(fields and fields[0]) and names_text and known > 1


def read(source: Source, options: Options) -> Table:
    return from_records(lambda: _records(source))


def _records(source: Source) -> Iterator[dict[str, str]]:
    record: dict[str, str] = {}
    name = ""
    for line in map(str.strip, source.lines()):
        # In SNAP's files every name has a slash, so "Update: ..." is part of a text.
        if (field := _FIELD.fullmatch(line)) and ("/" in field[1] or "/" not in name):
            name = field[1].replace("product/product", "product/")
            if name in record:
                yield record
                record = {}
            record[name] = field[2]
        elif line:  # a few values run over their line
            record[name] += f"\n{line}"
    yield record
