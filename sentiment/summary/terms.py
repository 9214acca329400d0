"""Finds words and phrases in a sentence, whatever their number, hyphens or spaces."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sentiment.data.plurals import singular
from sentiment.summary.sentences import is_word, tokens_of, word_set

DETERMINERS = word_set("the a an its it's this these that my your their our his her no any some")
FUNCTION_WORDS = DETERMINERS | word_set(
    """i me we us you he him she it they them those who whom which what when where why how whose
    am is are was were be been being have has had having do does did done doing will would shall
    should can cannot could may might must get gets got getting seem seems seemed make makes made
    go goes went going gone come comes came take takes took give gives gave say says said
    and or but nor so yet if then than because as while although though however unless until since
    of in on at by for from to with without within about into onto over under up down out off
    through between after before during against around across behind beside near per via like
    not never always often sometimes also too very really quite just only even still already again
    here there now once ever else all both each every either neither few many much more most less
    least other another such same own several one two three four five first second last next
    myself itself yourself well pretty rather actually definitely especially highly enough etc"""
)


class Found(NamedTuple):
    key: str
    first: int
    end: int


def key(tokens: Sequence[str]) -> str:
    """What "View-finders" and "viewfinder" have in common."""
    words = [x for x in tokens if x not in "-_"]
    return "".join([*(a + _joint(a, b) for a, b in pairwise(words)), *map(singular, words[-1:])])


def _joint(before: str, after: str) -> str:
    """Or "are a" would be an area, and "me at" meat."""
    return " " if before in FUNCTION_WORDS or after in FUNCTION_WORDS else ""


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
        found, before, last = None, "", ""
        for i in range(first, len(tokens)):
            if tokens[i] in "-_":
                continue
            before += _joint(last, tokens[i]) if last else ""
            if (whole := before + singular(tokens[i])) in self._keys:
                found = Found(whole, first, i + 1)
            before, last = before + tokens[i], tokens[i]
            if before not in self._beginnings:
                break
        return found
