"""Plain text with a review on each line."""

from sentiment.data.formats.table import Options, Rank, Table, from_grid
from sentiment.data.source import Source

RANK = Rank.PLAIN_TEXT


def matches(source: Source, options: Options) -> bool:
    start = source.head.lstrip()[:20].lower()
    return bool(start) and not start.startswith(("<?xml", "<!doctype", "<html"))


def read(source: Source, options: Options) -> Table:
    return from_grid(["text"], ([line.rstrip("\r\n")] for line in source.lines()))
