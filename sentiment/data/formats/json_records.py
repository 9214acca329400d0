"""JSON lines, such as McAuley's Amazon reviews, and JSON documents that hold a list of reviews."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from sentiment.data import column_names, columns, limits
from sentiment.data.formats.table import Broken, Options, Rank, Table, from_records
from sentiment.data.source import Source
from sentiment.errors import SentimentError

RANK = Rank.MARKED_TEXT
_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_REPLIES = "repl|respon|answer|merchant|seller|owner"
_WRAPPERS = ("attributes", "fields", "node")  # of App Store Connect, Airtable and GraphQL
_NO_OBJECTS = "that are not JSON objects"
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
    if re.match(r"\s*(\[|[^\n]*[\[{][ \t\r]*\n)", source.head):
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
    """The value's own record, or those of the reviews that it holds."""
    if isinstance(value, list):
        for item in value:
            if isinstance(item, dict) and list(item) == ["developerComment"]:  # Google Play's reply
                continue
            yield from [Broken(_NO_OBJECTS)] if isinstance(item, list) else _records(item, options)
    elif isinstance(value, dict):
        fields = _flattened(value)
        if (inner := _reviews_within(value, fields, options)) is None:
            yield {name: x for name, x in fields.items() if not _is_nested_list(x)}
            return
        product = {name: x for name, x in fields.items() if _names_product(name)}
        for record in _records(inner, options):
            yield record if isinstance(record, Broken) else {**product, **record}
    elif value is None or isinstance(value, str):
        yield {"text": value} if value else {}
    else:
        yield Broken(_NO_OBJECTS)


def _names_product(name: str) -> bool:
    return column_names.plays("product", name) and not column_names.plays("summary", name)


def _is_nested_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict | list) for item in value)


def _reviews_within(value: dict, fields: Mapping[str, Any], options: Options) -> list | None:
    """None for a review itself, whose lists can only be what others said of it."""

    def is_text(name: str) -> bool:
        # Beside a list of reviews, a message is the server's.
        return (
            column_names.plays("text", name) and name != "message"
        ) or name == options.columns.get("text")

    def are_reviews(items: Any) -> bool:
        some = items[:20] if isinstance(items, list) else []
        names = [name for item in some if isinstance(item, dict) for name in _flattened(item)]
        return columns.header_score(names, options.columns)[0]

    lengths = {
        len(x) if isinstance(x, list) and not _is_nested_list(x) else 0 for x in value.values()
    }
    if len(value) > 1 and len(lengths) == 1 and min(lengths) > 1 and any(map(is_text, value)):
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    if any(is_text(name) and not (x and _is_nested_list(x)) for name, x in fields.items()):
        return None
    is_rated = any(column_names.plays("stars", name) for name in fields)
    others = _REPLIES + "|comment|message" * is_rated
    lists = {
        name: items
        for name, items in fields.items()
        if are_reviews(items) and not re.search(others, name.rpartition(".")[2].lower())
    }
    if lists:  # beside the one named reviews, the others are selections from it
        main = [x for name, x in lists.items() if name.rpartition(".")[2].lower() == "reviews"]
        return [x for items in main or lists.values() for x in items]
    groups = {name: x for name, x in value.items() if isinstance(x, dict)}
    if len(groups) == len(value) > 1 and any(map(is_text, value)):
        # pandas writes an object for each column
        rows = dict.fromkeys(row for column in value.values() for row in column)
        return [{name: column.get(row) for name, column in value.items()} for row in rows]
    keyed = (x for name, x in groups.items() if not re.search(others, name.lower()))
    return next((list(x.values()) for x in (value, *keyed) if _by_id(x, options)), None)


def _by_id(value: dict, options: Options) -> bool:
    """Whether its values are reviews, each under its id or its reviewer's name."""
    some = list(islice(value.items(), 20))
    if not some or not all(isinstance(x, dict) for _, x in some):
        return False
    if any(column_names.plays("text", x) or re.search(_REPLIES, x.lower()) for x, _ in some):
        return False
    return columns.header_score([y for _, x in some for y in _flattened(x)], options.columns)[0]


def _flattened(record: Mapping[str, Any]) -> dict[str, Any]:
    """Nested fields by dotted names, so that `reply.text` is never taken for `text`."""
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if not isinstance(value, dict):
            flat[name] = value
        elif "label" in value and set(value) <= {"label", "attributes"}:  # the App Store's feed
            flat[name] = value["label"]
        else:
            prefix = "" if name in _WRAPPERS else f"{name}."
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
