"""How the time to read and tokenise reviews grows with their number."""

import csv
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from experiments.benchmarks.timing import in_turns
from sentiment.data import text
from sentiment.data.reading import read_reviews
from sentiment.runtime.progress import quiet
from sentiment.settings import Data

_ROWS = (1_000, 10_000)


def lines(texts: Sequence[str], rounds: int) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, quiet():
        paths = [_written(texts, Path(folder, f"{rows}.csv"), rows) for rows in _ROWS]
        few, many = in_turns({x.name: partial(_read, x) for x in paths}, rounds).values()
    yield "Reading and tokenising CSV"
    yield f"  reviews a second: {_ROWS[1] / many.wall:,.0f}"
    yield f"  {_ROWS[1]:,} rows against {_ROWS[0]:,}: {many.wall / few.wall:.1f} times as long"


def _written(texts: Sequence[str], path: Path, rows: int) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        # The same texts in both files, numbered so that none is a repeat.
        reviews = ((f"{texts[i % _ROWS[0] % len(texts)]} {i}", 1 + i % 5) for i in range(rows))
        csv.writer(file).writerows([("text", "stars"), *reviews])
    return path


def _read(path: Path) -> int:
    return sum(len(text.words(x.whole)) for x in read_reviews(Data(str(path)), "stars").reviews)
