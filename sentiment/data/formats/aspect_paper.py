"""Ahres and Volk's folder: sentences in x_SPLIT.txt, and their one-hot labels in y_SPLIT.csv."""

import re
from collections.abc import Iterator

from sentiment.data import values
from sentiment.data.formats.table import Broken, Options, Rank, Table
from sentiment.data.source import Source
from sentiment.errors import SentimentError

RANK = Rank.FOLDER
_ASPECTS = ("picture", "price", "battery", "portability", "features")
_ONE_HOT = {"100": values.NEGATIVE, "010": values.NEUTRAL, "001": values.POSITIVE}


def matches(source: Source, options: Options) -> bool:
    return bool(_named(source, "x_", ".txt") and _named(source, "y_", ".csv"))


def read(source: Source, options: Options) -> Table:
    return Table(["text", *(f"aspect_{name}" for name in _ASPECTS), "split"], _rows(source))


def _named(folder: Source, prefix: str, suffix: str) -> dict[str, Source]:
    files = (x for x in folder.files if x.stem.startswith(prefix) and x.suffix == suffix)
    return {file.stem.removeprefix(prefix): file for file in files}


def _rows(folder: Source) -> Iterator[list[str] | Broken]:
    texts, labels = _named(folder, "x_", ".txt"), _named(folder, "y_", ".csv")
    for split in sorted(texts | labels, key=lambda name: (name != "train", name)):
        sentences, rows = (
            re.split(r"\r?\n", files[split].read().rstrip("\r\n")) if split in files else []
            for files in (texts, labels)
        )
        if len(sentences) != len(rows):
            raise SentimentError(
                f"In {folder}, x_{split}.txt has {len(sentences):,} lines and y_{split}.csv has "
                f"{len(rows):,}. They must have a line each for every sentence."
            )
        for sentence, row in zip(sentences, rows, strict=True):
            bits = "".join(values.label(cell.strip()) for cell in re.split("[,;\t]", row))
            polarities = [_ONE_HOT.get(bits[i : i + 3], "") for i in range(0, len(bits), 3)]
            if len(polarities) == len(_ASPECTS) and all(polarities):
                yield [sentence, *polarities, split]
            else:
                yield Broken("without 15 one-hot labels")
