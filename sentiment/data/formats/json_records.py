"""JSON lines, such as McAuley's Amazon reviews, and JSON documents that hold a list of reviews."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from sentiment.data import columns, limits
from sentiment.data.formats.table import Broken, Options, Rank, Table, from_records
from sentiment.data.source import Source
from sentiment.errors import SentimentError

RANK = Rank.MARKED_TEXT
_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_SPACE = re.compile(r"\s*")
# Not strict, so that a raw tab or line break in a review is no error.
_DECODER = json.JSONDecoder(strict=False)

Record = Mapping[str, object] | Broken


def matches(source: Source, options: Options) -> bool:
    is_named = source.suffix in (".json", ".jsonl", ".ndjson")
    return bool(_START.match(source.head) or (is_named and source.head.strip()))


def read(source: Source, options: Options) -> Table:
    try:
        if _has_a_record_a_line(source):
            return from_records(lambda: _lines(source, options))
        records = [x for value in _documents(source) for x in _records(value, options)]
    except RecursionError:
        raise _too_deep(source) from None
    return from_records(lambda: records)


def _has_a_record_a_line(source: Source) -> bool:
    if re.match(r"\s*(\[|\{\s*\n)", source.head):
        return False
    first = islice((line.strip() for line in source.head.splitlines() if line.strip()), 5)
    is_whole = [line.startswith("{") and line.endswith("}") for line in first]
    return (len(is_whole) > 1 and any(is_whole)) or source.suffix in (".jsonl", ".ndjson")


def _lines(source: Source, options: Options) -> Iterator[Record]:
    for line in source.lines():
        if line.strip() and not line.startswith(("#", "//", "```")):
            try:
                value = _DECODER.decode(line.strip().removesuffix(","))
            except ValueError:
                yield Broken("that are not valid JSON")
                continue
            _check_depth(value, source)
            yield from _records(value, options)


def _documents(source: Source) -> Iterator[Any]:
    text, position = source.read().strip(), 0
    while position < len(text):
        try:
            value, end = _DECODER.raw_decode(text, position)
        except ValueError as error:
            raise SentimentError(f"{source} is not valid JSON: {error}. Export it again.") from None
        _check_depth(value, source)
        position = _SPACE.match(text, end).end()  # type: ignore[union-attr]
        yield value


def _records(value: Any, options: Options) -> Iterator[Record]:
    """The value's own record, or those of the list of reviews that it wraps."""
    if isinstance(value, dict):
        fields = _flattened(value)
        lists = (x for name, x in fields.items() if _lists_reviews(name, x, options))
        own_text = [name for name, x in fields.items() if isinstance(x, str)]
        has_text = columns.header_score(own_text, options.columns)[0]
        value = [value] if has_text else next(lists, [value])
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            yield _flattened(item)
        elif item is None or isinstance(item, str):
            yield {"text": item} if item else {}
        else:
            yield Broken("that are not JSON objects")


def _lists_reviews(name: str, value: Any, options: Options) -> bool:
    if not isinstance(value, list) or re.search("repl|respon|answer|comment", name.lower()):
        return False
    names = [x for item in value[:20] if isinstance(item, dict) for x in _flattened(item)]
    return columns.header_score(names, options.columns)[0]


def _flattened(record: Mapping[str, Any]) -> dict[str, Any]:
    """Nested fields by dotted names, so that `reply.text` is never taken for `text`."""
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if not isinstance(value, dict):
            flat[name] = value
        elif "label" in value and set(value) <= {"label", "attributes"}:  # the App Store's feed
            flat[name] = value["label"]
        else:
            prefix = "" if name == "attributes" else f"{name}."  # App Store Connect
            flat.update({prefix + inner: x for inner, x in _flattened(value).items()})
    return flat


def _check_depth(value: Any, source: Source) -> None:
    level = [value]
    for _ in range(limits.NESTING):
        inner = (
            x.values() if isinstance(x, dict) else x for x in level if isinstance(x, dict | list)
        )
        level = [x for items in inner for x in items if isinstance(x, dict | list)]
        if not level:
            return
    raise _too_deep(source)


def _too_deep(source: Source) -> SentimentError:
    return SentimentError(f"{source} is nested past the limit of {limits.NESTING} levels.")
