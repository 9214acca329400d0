"""Blitzer, Dredze and Pereira's multi-domain reviews.

They look like XML, but have no root and escape nothing. A tag is a tag only alone on its line.
"""

import re
from collections.abc import Iterator

from sentiment.data.formats.table import Broken, Options, Rank, Table, from_records
from sentiment.data.source import Source

RANK = Rank.MARKED_TEXT
_OPENING = re.compile(r"<(\w+)>")


def matches(source: Source, options: Options) -> bool:
    return bool(re.match(r"\s*<review>\s*[\r\n]<\w+>[ \t]*[\r\n]", source.head))


def read(source: Source, options: Options) -> Table:
    return from_records(lambda: _records(source))


def _records(source: Source) -> Iterator[dict[str, str] | Broken]:
    record: dict[str, str] | None = None
    field = ""
    content: list[str] = []
    for line in source.lines():
        tag = line.strip()
        if tag == "<review>":
            if record is not None:
                yield Broken("cut off")
            record, field = {}, ""
        elif record is None:
            continue
        elif tag == "</review>":
            yield Broken("cut off") if field else record
            record = None
        elif field and tag == f"</{field}>":
            record[field], field = "".join(content).strip(), ""
        elif field:
            content.append(line)
        elif opening := _OPENING.fullmatch(tag):
            field, content = opening[1], []
    if record is not None:
        yield Broken("cut off")
