"""A file for each label with a text on each line, such as Pang and Lee's subjectivity data."""

from sentiment.data import values
from sentiment.data.formats import lines
from sentiment.data.formats.table import Options, Rank, Table, joined, with_column
from sentiment.data.source import Source

RANK = Rank.FOLDER
_SUBJECTIVITY = {"plot.tok.gt9": "objective", "quote.tok.gt9": "subjective"}


def matches(source: Source, options: Options) -> bool:
    return len(source.files) > 1 and all(map(_label, source.files))


def read(source: Source, options: Options) -> Table:
    return joined([with_column(lines.read(x, options), _label(x), "label") for x in source.files])


def _label(file: Source) -> str:
    """From pos.txt, or from reviews.pos."""
    name = file.stem.lower() if file.suffix == ".txt" else file.suffix[1:]
    return _SUBJECTIVITY.get(file.stem) or (name.isalpha() and values.polarity(name)) or ""
