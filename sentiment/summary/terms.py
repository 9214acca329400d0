"""Finds words and phrases in a sentence, whatever their number, hyphens or spaces."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sentiment.summary.sentences import is_word, tokens_of

_IRREGULAR = {"knives": "knife", "shelves": "shelf", "feet": "foot", "teeth": "tooth"}
_NO_PLURAL = re.compile(r".{1,3}(?<!s)|.{1,2}|.*(?:ss|(?<!men)(?<!cp)us|sis|lens|news|series)")
_ADDS_ES = re.compile(r"(ss|sh|(?<!a)ch|[eo]ach|x|zz|lens|[^ao]us|[ta]o)es$")


class Found(NamedTuple):
    key: str
    first: int
    end: int


@lru_cache(2**16)
def singular(word: str) -> str:
    """It need only be the same for both numbers: "movie" and "movies" are both "movy"."""
    word = word.removesuffix("'s")
    word = _IRREGULAR.get(word, word)
    if not _NO_PLURAL.fullmatch(word):
        word = _ADDS_ES.sub(r"\1", word) if _ADDS_ES.search(word) else word.removesuffix("s")
    return re.sub("(?<=..)ie$", "y", word)


def key(tokens: Sequence[str]) -> str:
    """What "View-finders" and "viewfinder" have in common."""
    words = [x for x in tokens if x not in "-_"]
    return "".join([*words[:-1], *map(singular, words[-1:])])


def key_of(phrase: str) -> str:
    return key(tokens_of(phrase))


class Finder:
    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = set(keys)
        self._beginnings = {x[:i] for x in self._keys for i in range(1, len(x))}

    def find(self, tokens: Sequence[str]) -> Iterator[Found]:
        """From the left, the longest at each place. None overlap."""
        first = 0
        while first < len(tokens):
            found = self._longest(tokens, first) if is_word(tokens[first]) else None
            if found:
                yield found
            first = found.end if found else first + 1

    def _longest(self, tokens: Sequence[str], first: int) -> Found | None:
        found, before = None, ""
        for i in range(first, len(tokens)):
            if tokens[i] in "-_":
                continue
            if (whole := before + singular(tokens[i])) in self._keys:
                found = Found(whole, first, i + 1)
            if (before := before + tokens[i]) not in self._beginnings:
                break
        return found
