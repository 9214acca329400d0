"""A folder with one text in each file, such as Pang and Lee's.

A file's own folder is its label, and a folder above it named train, dev or test is its split.
Pang and Lee's names give their folds: cv000 to cv099 are the first.
"""

import re

from sentiment.data import values
from sentiment.data.formats.table import Broken, Options, Rank, Table
from sentiment.data.source import Source

RANK = Rank.FOLDER_OF_TEXTS


def matches(source: Source, options: Options) -> bool:
    return 2 * sum(map(_is_text, source.files)) > len(source.files)


def read(source: Source, options: Options) -> Table:
    places = [(*_label_and_split(file), _fold(file)) for file in source.files]
    # A folder that every file is in, such as the top one of an archive, tells nothing.
    kept = [i for i in range(3) if len({place[i] for place in places}) > 1]
    rows = (
        [file.read().strip(), *(place[i] for i in kept)]
        if _is_text(file)
        else Broken("that are not text files")
        for file, place in zip(source.files, places, strict=True)
    )
    return Table(["text", *(("label", "split", "fold")[i] for i in kept)], rows)


def _is_text(file: Source) -> bool:
    return file.suffix in (".txt", ".text", "")


def _fold(file: Source) -> str:
    match = re.match(r"cv(\d)\d\d_", file.stem)
    return match[1] if match else ""


def _label_and_split(file: Source) -> tuple[str, str]:
    folders = file.parts[:-1]
    splits = [name for name in folders if values.split(name.lower())]
    return folders[-1] if folders and folders[-1] not in splits else "", splits[
        -1
    ] if splits else ""
