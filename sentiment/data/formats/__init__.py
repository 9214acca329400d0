"""One reader for each format, behind `read`.

A reader is a module in this package with three names, and needs no registration:

- `RANK`: a `table.Rank`, which says how early it is asked;
- `matches(source, options) -> bool`;
- `read(source, options) -> Table`.
"""

import functools
import importlib
import pkgutil
import re
from types import ModuleType

from sentiment.data import values
from sentiment.data.formats.table import Options, Rank, Table, joined, with_column
from sentiment.data.source import Source
from sentiment.errors import SentimentError

__all__ = ["Options", "read"]


def read(source: Source, options: Options) -> Table:
    reader = _reader_for(source, options)
    if source.is_folder and not source.files:
        raise SentimentError(f"{source} holds no files. Check the path.")
    # A folder is a set of tables or corpora where it can be, and else a text in each file.
    if source.is_folder and (reader is None or reader.RANK == Rank.FOLDER_OF_TEXTS):
        kinds = (_reader_for(file, options) for file in source.files)
        if reader is None or len(source.files) == 1 or all(_is_structured(x) for x in kinds):
            return _read_parts(source, options)
    if reader is None:
        raise SentimentError(
            f"{source} is empty. Export the reviews again."
            if not source.head.strip()
            else f"{source} is in no format that can be read. Save the reviews as CSV."
        )
    table: Table = reader.read(source, options)
    return table


def _is_structured(reader: ModuleType | None) -> bool:
    return reader is not None and reader.RANK < Rank.PLAIN_TEXT


def _read_parts(folder: Source, options: Options) -> Table:
    """The files one after another. If they are named train, dev and test, those are the splits."""
    tables = [read(file, options)._replace(name=file.parts[-1]) for file in folder.files]
    splits = [_split_in_name(file.stem) for file in folder.files]
    if all(splits) and "train" in splits and len(set(splits)) > 1:
        tables = [with_column(*pair, name="split") for pair in zip(tables, splits, strict=True)]
    return joined(tables)


def _split_in_name(name: str) -> str:
    found = {values.split(word) for word in re.findall("[a-z]+", name.lower())} - {None}
    return str(found.pop()) if len(found) == 1 else ""


def _reader_for(source: Source, options: Options) -> ModuleType | None:
    for reader in _readers():
        is_for_folders = reader.RANK in (Rank.FOLDER, Rank.FOLDER_OF_TEXTS)
        if is_for_folders == source.is_folder and reader.matches(source, options):
            return reader
    return None


@functools.cache
def _readers() -> list[ModuleType]:
    modules = (
        importlib.import_module(f"{__name__}.{x.name}") for x in pkgutil.iter_modules(__path__)
    )
    return sorted((x for x in modules if hasattr(x, "RANK")), key=lambda reader: reader.RANK)
