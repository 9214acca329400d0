"""Cuts a review into sentences and tokens, and keeps their places in the user's text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from sentiment.data import text, values
from sentiment.data.columns import SIDES
from sentiment.data.plurals import singular
from sentiment.data.review import Passage

Words = tuple[str, ...]  # a sentence's tokens

LONGEST = 80  # tokens; text without full stops is read in parts of at most this many

_EMOTICON = r"(?<![\d(])[:;=]-?(?:[()]+|[DP](?!\w))|<3(?!\d)"
_TOKEN = re.compile(
    rf"(?:https?://|www\.)\S+|{_EMOTICON}|[^\W_]+(?: n't\b|(?:'[^\W_]+)*)|\.{{2,}}|-{{2,}}|(\S)\1*"
)
_ADDRESS = re.compile(r"https?://|www\.")
_SYMBOL = "So"
_BULLETS = "=+-@*•"  # no quote starts with one, so none looks like a spreadsheet's formula


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


FUNCTION_WORDS = word_set(
    """the a an its this these that those my your their our his her no any some i me we us you he
    him she it they them who which what when where why how am is are was were be been being have has
    had do does did will would should can cannot could may might must get gets got and or but nor so
    if then than because as while although of in on at by for from to with without about into over
    under up down out off after before like not never always also too very really quite just only
    even still here there now all both each every many much more most other such one"""
)
_HEADING = re.compile(
    r"\b(?:(?P<liked>pros?|likes|positives|the good)"
    r"|(?P<disliked>cons?|dislikes|negatives|the bad))"
    r"(?: ?:| - |$)",
    re.IGNORECASE | re.MULTILINE,
)
_LONGEST_UNDER_A_HEADING = 5
LIST_JOINTS, LONGEST_ITEM = word_set(", ; & / and"), 4
_PAUSES = word_set(", ; : ( ) . .. ... - -- – — ! ?")


class Sentence(NamedTuple):
    tokens: Words  # words in lower case, marks and emoji
    spans: Int[np.ndarray, "tokens 2"]  # their starts and ends in the passage
    passage: Passage
    side: str  # "liked" or "disliked", where its column or a heading says so

    @property
    def text(self) -> str:
        return text.clean(self.passage.text[self.spans[0, 0] : self.spans[-1, 1]])


def is_word(token: str) -> bool:
    return token[0].isalnum()


def tokens_of(phrase: str) -> tuple[str, ...]:
    return tuple(_token(match[0]) for match in _TOKEN.finditer(text.clean(phrase)))


def key(words: Sequence[str]) -> str:
    """What "view-finders" and "viewfinder" have in common."""
    return "".join([*words[:-1], *map(singular, words[-1:])]).replace("-", "")


def keys_in(words: Words) -> set[str]:
    """The key of each run of up to three words. "Are a" is left out, or it would be an area."""
    return {
        key(words[first : last + 1])
        for last, word in enumerate(words)
        if word not in FUNCTION_WORDS or words[last - 1] not in FUNCTION_WORDS
        for first in range(max(last - 2, 0), last + 1)
    }


def split(passage: Passage) -> list[Sentence]:
    """Every sentence that holds a word."""
    cleaned, places = text.located(passage.text)
    # A rating in front would make the stars agree with themselves.
    matches = list(_TOKEN.finditer(cleaned, text.after_rating(cleaned)))
    if not matches:
        return []
    tokens = [_token(match[0]) for match in matches]
    bounds = np.array([match.span() for match in matches])
    spans = np.column_stack([places[bounds[:, 0], 0], places[bounds[:, 1] - 1, 1]])
    # Marks and emoji after a full stop belong to the sentence before them, but not across lines.
    openers = np.append(np.flatnonzero([is_word(x) or x in '("“$' for x in tokens]), len(tokens))
    stops = np.searchsorted(bounds[:, 0], list(_sentence_starts(cleaned)))
    lines = np.searchsorted(bounds[:, 0], [x.start() for x in re.finditer(r"[^\n]+", cleaned)])
    starts = np.unique([*openers[np.searchsorted(openers, stops)], *lines, len(tokens)])
    found, side = [], ""
    for start, stop in pairwise(starts):
        # A heading holds for the rest of its sentence, and for a list of short ones after that.
        if heading := _HEADING.match(cleaned, bounds[start, 0]):
            side, start = heading.lastgroup or "", int(np.searchsorted(bounds[:, 0], heading.end()))
        elif stop - start > _LONGEST_UNDER_A_HEADING and tokens[start][0] not in _BULLETS:
            side = ""
        own = side or passage.role * (passage.role in SIDES)
        for first, end in (own and _items(tokens, start, stop)) or _short_parts(
            tokens, start, stop
        ):
            if any(map(is_word, tokens[first:end])) and not (own and _is_empty(tokens[first:end])):
                while tokens[first][0] in _BULLETS:
                    first += 1
                found.append(Sentence(tuple(tokens[first:end]), spans[first:end], passage, own))
    return found


def _is_empty(tokens: Sequence[str]) -> bool:
    return values.says_nothing(" ".join(tokens))


def spoken(token: str) -> str:
    """A token as an encoder can read it: emoji and emoticons become the words for them."""
    if is_word(token):
        return token
    if re.fullmatch(_EMOTICON, token, re.IGNORECASE):
        return ", so sad" if token.endswith("(") else ", so happy"
    if unicodedata.category(token[0]) == _SYMBOL and token[0] > "⌀":
        return f", {unicodedata.name(token[0], '').lower()}"
    return token


def _token(written: str) -> str:
    if _ADDRESS.match(written):
        return "/"
    if is_word(written):
        return written.lower().replace(" ", "")
    return written[:3] if written[0] in ".:;=<" else written[: 1 + (written[0] == "-")]


def _sentence_starts(cleaned: str) -> Iterator[int]:
    starts = (start for start, _ in text.sentence_spans(cleaned))
    yield from (x for x in starts if x and cleaned[x - 1] != "\n")
    yield from (x.start() for x in re.finditer(r"\b(?:[Pp]ros|[Cc]ons|PROS|CONS) ?:", cleaned))
    # The splitter waits for a capital, and many reviewers type none.
    yield from (x.end() for x in re.finditer(r"(?:[!?]|(?:\w{5}| )\.) ", cleaned))


def _items(tokens: Sequence[str], start: int, stop: int) -> list[tuple[int, int]]:
    """Those of a list such as "location, staff and the view", or none for any other sentence."""
    joints = [i for i in range(start, stop) if tokens[i] in LIST_JOINTS]
    items = [(a + 1, b) for a, b in pairwise([start - 1, *joints, stop])]
    return items if all(end - first <= LONGEST_ITEM for first, end in items) else []


def _short_parts(tokens: Sequence[str], start: int, stop: int) -> Iterator[tuple[int, int]]:
    while stop - start > LONGEST:
        later = range(start + LONGEST, start + LONGEST // 2, -1)
        end = next((i for i in later if tokens[i - 1] in _PAUSES), later[0])
        yield start, end
        start = end
    yield start, stop
