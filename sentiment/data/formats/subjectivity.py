"""Pang and Lee's subjectivity data: sentences from plot summaries, and from reviews."""

from sentiment.data.formats.table import Options, Rank, Table
from sentiment.data.source import Source

RANK = Rank.FOLDER
_LABELS = {"plot.tok.gt9": "objective", "quote.tok.gt9": "subjective"}


def matches(source: Source, options: Options) -> bool:
    return {file.stem for file in source.files} == set(_LABELS)


def read(source: Source, options: Options) -> Table:
    rows = ([line.strip(), _LABELS[file.stem]] for file in source.files for line in file.lines())
    return Table(["text", "label"], (row for row in rows if row[0]))
