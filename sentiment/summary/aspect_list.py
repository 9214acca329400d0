"""Aspects with their aliases, and the file in which a user edits them."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sentiment.data import column_names, columns, formats, limits
from sentiment.data.formats.table import Broken, Options
from sentiment.data.source import Source, open_source
from sentiment.errors import SentimentError
from sentiment.summary.sentences import is_word, tokens_of

_SEPARATOR = re.compile(r"[,;|\t\r\n]")
_LOOKS_LIKE_A_FILE = re.compile(r"^[~.]*/|\.(csv|tsv|txt|xlsx?|json)$", re.IGNORECASE)
_HEADER = re.compile(r'(?:^|[,;\t])[ "]*aspect"? *(?:[,;\t\r]|$)', re.IGNORECASE | re.MULTILINE)
# Aliases that are typed into the next cells stand under no heading.
_ALIAS_COLUMNS = {"aliases", "alias", "synonyms", ""}
_LONGEST_NAME = 100

Given = str | os.PathLike | Iterable[str] | Mapping[str, Iterable[str]]


class Aspect(NamedTuple):
    name: str
    aliases: tuple[str, ...] = ()  # further examples of it


def is_file(given: str) -> bool:
    try:
        return not open_source(given).is_folder
    except SentimentError:
        if _LOOKS_LIKE_A_FILE.search(given):
            raise
        return False


def parse(given: Given) -> list[Aspect]:
    """From a file, names with commas between them, a list of names, or aliases by name."""
    if isinstance(given, os.PathLike) or (isinstance(given, str) and is_file(given)):
        aspects = _read(open_source(os.fspath(given)))
    elif isinstance(given, Mapping):
        aspects = [Aspect(x, tuple(_listed(aliases or ()))) for x, aliases in given.items()]
    else:
        aspects = list(map(Aspect, _listed(given)))
    if not aspects:
        raise SentimentError(f'--aspects={given} names no aspect. Write --aspects="battery,price".')
    limits.check(len(aspects), limits.ASPECTS, "--aspects", "aspects")
    merged: dict[str, Aspect] = {}
    for name, aliases in aspects:
        for phrase in (name, *aliases):
            limits.check(len(phrase), _LONGEST_NAME, f"The name {phrase[:30]!r}...", "characters")
            if not any(map(is_word, tokens_of(phrase))):
                raise SentimentError(f"{phrase!r} in --aspects holds no word. Remove it.")
        # Giving two rows one name merges them.
        before = merged.get(column_names.aspect_name(name), Aspect(name))
        merged[column_names.aspect_name(name)] = Aspect(before.name, before.aliases + aliases)
    return list(merged.values())


def as_rows(aspects: Sequence[Aspect]) -> list[dict[str, str]]:
    return [{"aspect": name, "aliases": ", ".join(aliases)} for name, aliases in aspects]


def _read(source: Source) -> list[Aspect]:
    if not (source.magic.startswith(b"PK") or _HEADER.search(source.head)):
        return [Aspect(x) for x in _phrases(source.read()) if x.lower() != "aspects"]
    table = formats.read(source, Options({"text": "aspect", "label": "aliases"}))
    header = list(map(column_names.key, table.header))
    if "aspect" not in header:
        raise SentimentError(
            f"{source} has no column named aspect. {columns.listing(table.header)}"
        )
    if _ALIAS_COLUMNS.isdisjoint(header) and len(header) > 1:
        raise SentimentError(
            f"{source} has no column named aliases. {columns.listing(table.header)}"
        )
    aspects = []
    for number, row in enumerate(table.rows):
        if isinstance(row, Broken):
            raise SentimentError(
                f"{source} has a row {row.reason} (data row {number}). Put an aspect's aliases "
                'in one cell, as in: picture,"photo, image".'
            )
        listed = ",".join(x for x, y in zip(row, header, strict=True) if y in _ALIAS_COLUMNS)
        name, aliases = unguarded(row[header.index("aspect")]), _phrases(listed)
        if aliases and not name:
            raise SentimentError(f"Data row {number} of {source} has aliases but no aspect.")
        if name:
            aspects.append(Aspect(name, tuple(aliases)))
    return aspects


def _listed(given: str | Iterable[str]) -> list[str]:
    names = _phrases(given) if isinstance(given, str) else list(given)
    if not all(isinstance(name, str) for name in names):
        raise SentimentError("The names and aliases of aspects must be strings.")
    return names


def _phrases(listed: str) -> list[str]:
    return list(filter(None, map(unguarded, _SEPARATOR.split(listed))))


def unguarded(cell: str) -> str:
    """Without quotation marks, or the apostrophe that keeps a spreadsheet from running it."""
    return " ".join(cell.split()).strip("\"'“”")
