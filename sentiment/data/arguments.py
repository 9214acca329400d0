"""What a Python caller may give as data: a path, a data frame, or lists of texts."""

import dataclasses
import math
import os
from collections.abc import Iterable
from typing import Any

from sentiment.data import contacts, frames, limits, public
from sentiment.data.review import Review
from sentiment.errors import SentimentError
from sentiment.runtime import buckets
from sentiment.settings import Data


def is_table(given: object) -> bool:
    return isinstance(given, str | os.PathLike) or frames.is_frame(given)


def as_data(given: Any, reading: Data) -> Data:
    """A path or a frame, to be read as `reading` says."""
    if frames.is_frame(given):
        return frames.FrameData(**{**vars(reading), "path": frames.NAME}, frame=given)
    if not is_table(given):
        raise SentimentError(
            f"The data must be a path, or a pandas or polars frame, not a {type(given).__name__}."
        )
    return dataclasses.replace(reading, path=os.fspath(given))


def check_is_no_text(given: object) -> None:
    """One review, given where a list was meant, would be reported as a missing file."""
    if not isinstance(given, str) or given in public.CORPORA or buckets.is_address(given):
        return
    # Unlike `Path.exists`, this answers for a name that is too long.
    if not (given and os.access(os.path.expanduser(given), os.F_OK)):  # noqa: PTH111
        raise SentimentError(
            f"There is no file {given[:200]}. Check the path. Texts go in a list of strings."
        )


def as_reviews(
    texts: Iterable[str | None],
    summaries: Iterable[str | None] | None = None,
    descriptions: Iterable[str | None] | None = None,
) -> list[Review]:
    """Reviews from a caller's lists, which are checked."""
    bodies = _strings(texts, "texts")

    def beside(values: Iterable[str | None] | None, name: str) -> list[str]:
        strings = [""] * len(bodies) if values is None else _strings(values, name)
        if len(strings) != len(bodies):
            raise SentimentError(f"There are {len(bodies)} texts and {len(strings)} {name}.")
        return strings

    titles, products = beside(summaries, "summaries"), beside(descriptions, "descriptions")
    return [Review(i, x, titles[i], description=products[i]) for i, x in enumerate(bodies)]


def _strings(values: Iterable[object], name: str) -> list[str]:
    # A table would be read as its column names, and a string as its letters.
    is_table = isinstance(values, dict) or getattr(values, "ndim", 1) != 1
    if isinstance(values, str | bytes) or is_table or not isinstance(values, Iterable):
        raise SentimentError(f'`{name}` must be a list of strings, as in ["A fine camera."].')
    strings = []
    for i, value in enumerate(frames.without_missing(values)):
        if value is None or (isinstance(value, float) and math.isnan(value)):
            value = ""
        if not isinstance(value, str):
            raise SentimentError(f"{name}[{i}] is of type {type(value).__name__}, not a string.")
        limits.check(len(value), limits.REVIEW_CHARACTERS, f"{name}[{i}]", "characters")
        strings.append(contacts.masked(value))
    return strings
