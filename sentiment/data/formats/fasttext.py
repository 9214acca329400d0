"""fastText's format: a text on each line, with its label written as __label__NAME."""

import re

from sentiment.data.formats.table import Options, Rank, Table
from sentiment.data.source import Source

RANK = Rank.MARKED_TEXT
_LABEL = re.compile(r"(?<!\S)__label__([^\s,]+)\s*,?")


def matches(source: Source, options: Options) -> bool:
    return (
        bool(_LABEL.search(source.head.lstrip().splitlines()[0])) if source.head.strip() else False
    )


def read(source: Source, options: Options) -> Table:
    rows = (
        [_LABEL.sub("", line).strip(), " ".join(_LABEL.findall(line))]
        for line in source.lines()
        if line.strip()
    )
    return Table(["text", "label"], rows)
