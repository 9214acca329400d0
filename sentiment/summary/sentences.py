"""Cuts a review into sentences, tokens and clauses, and keeps their places in the user's text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from sentiment.data import text

_LONGEST = 80  # tokens; text without full stops is read in parts of at most this many

_EMOTICON = r"(?<![\d(])[:;=]-?(?:[()]+|[DP](?!\w))|<3(?!\d)"
_TOKEN = re.compile(
    rf"(?:https?://|www\.)\S+|{_EMOTICON}|[^\W_]+(?: n't\b|(?:'[^\W_]+)*)|\.{{2,}}|-{{2,}}|(\S)\1*"
)
_ADDRESS = re.compile(r"https?://|www\.")
_SYMBOL = "So"
_BULLETS = "=+-@*•"  # no quote starts with one, so none looks like a spreadsheet's formula


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_CONTRASTS = word_set("but however although though whereas except unfortunately while")
_PAUSES = word_set(", ; : ( ) . .. ... - -- – — ! ?")
_LEFT_OFF_THE_START = _CONTRASTS | _PAUSES | {"and", "yet"}
_LEFT_OFF_THE_END = _PAUSES - {".", "!", "?"}
_SUBJECTS = word_set("the it it's its i i'm i've my they this there you we")


class Sentence(NamedTuple):
    tokens: tuple[str, ...]  # words in lower case, marks and emoji
    spans: Int[np.ndarray, "tokens 2"]  # their starts and ends in the review as it was written

    def clause(self, first: int, end: int) -> tuple[int, int]:
        """The first and end token of the clause around tokens `first` to `end`."""
        starts = [0, *_clause_starts(self), len(self.tokens)]
        left, right = max(x for x in starts if x <= first), min(x for x in starts if x >= end)
        while left < first and (
            self.tokens[left] in _LEFT_OFF_THE_START or self.tokens[left][0] in _BULLETS
        ):
            left += 1
        while right > end and self.tokens[right - 1] in _LEFT_OFF_THE_END:
            right -= 1
        return left, right


def is_word(token: str) -> bool:
    return token[0].isalnum()


def tokens_of(phrase: str) -> tuple[str, ...]:
    return tuple(_token(match[0]) for match in _TOKEN.finditer(text.clean(phrase)))


def split(raw: str) -> list[Sentence]:
    """Every sentence that holds a word."""
    cleaned, places = text.located(raw)
    matches = list(_TOKEN.finditer(cleaned))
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
    found = []
    for start, stop in pairwise(starts):
        for first, end in _short_parts(tokens, start, stop):
            if any(map(is_word, tokens[first:end])):
                while tokens[first][0] in _BULLETS:
                    first += 1
                found.append(Sentence(tuple(tokens[first:end]), spans[first:end]))
    return found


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
    # The splitter waits for a capital, and many reviewers type none.
    yield from (x.end() for x in re.finditer(r"(?:[!?]|(?:\w{5}| )\.) ", cleaned))


def _short_parts(tokens: Sequence[str], start: int, stop: int) -> Iterator[tuple[int, int]]:
    while stop - start > _LONGEST:
        later = range(start + _LONGEST, start + _LONGEST // 2, -1)
        end = next((i for i in later if tokens[i - 1] in _PAUSES), later[0])
        yield start, end
        start = end
    yield start, stop


def _clause_starts(sentence: Sentence) -> Iterator[int]:
    tokens, spans = sentence
    for i in range(1, len(tokens) - 1):
        token, before, after = tokens[i], tokens[i - 1], tokens[i + 1]
        is_joined = spans[i - 1, 1] == spans[i, 0] and spans[i, 1] == spans[i + 1, 0]
        if token in _PAUSES:
            # Not in "built-in" or "1,000".
            if not (is_joined and (token in "-." or (before[-1].isdigit() and after[0].isdigit()))):
                yield i + 1
        elif token in _CONTRASTS:
            if before not in ("nothing", "anything", "all", "a", "everything"):
                yield i
        elif token in ("and", "yet") and after in _SUBJECTS:
            yield i
