"""Stanford SNAP's reviews: blocks of lines such as "review/text: ...", between empty lines."""

import re
from collections.abc import Iterator

from sentiment.data.formats.table import Options, Rank, Table, from_records
from sentiment.data.source import Source

RANK = Rank.MARKED_TEXT
_FIELD = re.compile(r"(\w+/\w+): ?(.*)")


def matches(source: Source, options: Options) -> bool:
    start = source.head.lstrip()
    return bool(_FIELD.match(start) and re.search(r"[\r\n]review/text:", start))


def read(source: Source, options: Options) -> Table:
    return from_records(lambda: _records(source))


def _records(source: Source) -> Iterator[dict[str, str]]:
    record: dict[str, str] = {}
    name = ""
    for line in map(str.strip, source.lines()):
        if field := _FIELD.fullmatch(line):
            name = field[1].replace("product/product", "product/")
            if name in record:
                yield record
                record = {}
            record[name] = field[2]
        elif line:  # a few values run over their line
            record[name] += f"\n{line}"
    yield record
