"""The words and phrases of a corpus that could name an aspect, and those that cannot."""

import functools
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sentiment.data.plurals import singular
from sentiment.summary.mentions import Reading
from sentiment.summary.sentences import FUNCTION_WORDS, Words, key, tokens_of, word_set

_CONSIDERED = 1500  # the commonest phrases
_LONGEST_NAME = 3
_PHRASE_USES = 5
# They stand in for any aspect or product, and name none.
_EMPTY_NOUNS = word_set(
    "thing stuff item product part bit lot way one time job work result experience problem issue "
    "flaw drawback downside complaint ability purpose"
)
_JOINTS = ("-", "of", "to", "for")  # as in "ease of use"
_PARTICLES = {("-", x) for x in ("in", "out", "up", "on", "off")}  # as in "check-in"
# The share of a word's uses from which "this X" or "a great X" shows it to be the product.
_POINTED_AT, _JUDGED_AS_A_WHOLE = 0.1, 0.4
_ON_MY = set(itertools.product(word_set("on for with to in into"), word_set("my your his her our")))
# In a shop's title for a product, the features follow the name.
_END_OF_NAME = re.compile(r"[,(|:]| - | (?:with|for|w/) ", re.IGNORECASE)


class Candidate(NamedTuple):
    spelling: str  # the commonest
    uses: int  # in opinions
    as_target: int


def collect(reading: Reading, is_general: np.ndarray, fewest_uses: int) -> list[Candidate]:
    """From the words of the opinions, commonest first, without the names of the product."""
    spellings: dict[str, Counter[Words]] = defaultdict(Counter)
    targets, general_targets = Counter[str](), Counter[str]()
    for (words, target), is_whole in zip(reading.phrases(), is_general.tolist(), strict=True):
        (general_targets if is_whole else targets)[key(target)] += 1
        if not is_whole:
            for phrase in filter(_could_be_a_name, {*_short_phrases(words), target}):
                spellings[key(phrase)][phrase] += 1

    left_out = _pointed_at(reading) | _in_product_names(reading) | _brands(reading) | _EMPTY_NOUNS
    left_out |= {x for x, n in general_targets.items() if n > _JUDGED_AS_A_WHOLE * (n + targets[x])}
    left_out |= {x for x, n in _beside_the_product(reading).items() if n > max(targets[x], 2)}
    found = [
        Candidate(" ".join(words).replace(" - ", "-"), own.total(), targets[x])
        for x, own in spellings.items()
        for words in [min(own, key=lambda y: (-own[y], y))]
        if x not in left_out and key(_head(words)) not in left_out
        # Words that happen to stand together once or twice are no phrase.
        if targets[x] >= fewest_uses or own.total() >= (_PHRASE_USES if words[1:] else fewest_uses)
    ]
    return sorted(found, key=lambda x: (-x.uses, x.spelling))[:_CONSIDERED]


def _short_phrases(words: Words) -> Iterator[Words]:
    yield from ((x,) for x in words)
    yield from pairwise(words)
    yield from (x for x in zip(words, words[1:], words[2:], strict=False) if x[1] in _JOINTS)


def _could_be_a_name(words: Words) -> bool:
    ends = words[:1] if words[1:] in _PARTICLES else words[:1] + words[-1:]
    is_plain = all(x.isalpha() and len(x) > 1 and x not in FUNCTION_WORDS for x in ends)
    return is_plain and 0 < len(words) <= _LONGEST_NAME


def _head(words: Words) -> Words:
    """The word that says what a phrase is: "app" in "great app" and in "app for learning"."""
    if words[1:] in _PARTICLES:
        return words
    return words[:1] if words[1:2] in (("to",), ("for",)) else words[-1:]


def _pointed_at(reading: Reading) -> set[str]:
    """People say "this camera" of the product, and "the lens" of its parts."""
    pairs = Counter(x for _, sentence in reading.places for x in pairwise(("", *sentence.tokens)))
    uses, pointed = Counter[str](), Counter[str]()
    for (before, word), count in pairs.items():
        uses[singular(word)] += count
        pointed[singular(word)] += count * (before in ("this", "these"))
    return {x for x, count in pointed.items() if count >= max(2, _POINTED_AT * uses[x])}


def _beside_the_product(reading: Reading) -> Counter[str]:
    """What a product is used with stands in "on my old bike" more often than it is judged."""
    return Counter(
        singular(word)
        for _, (tokens, *_) in reading.places
        for i, pair in enumerate(pairwise(tokens))
        if pair in _ON_MY
        for word in tokens[i + 2 : i + 4]
    )


def _brands(reading: Reading) -> set[str]:
    """Words that inside a sentence are mostly written like "Canon", and not like "LCD"."""
    uses, capitalised = Counter[str](), Counter[str]()
    for number in set(reading.opinions.sentence.tolist()):
        tokens, spans, passage, _ = reading.places[number][1]
        written = [passage.text[start:end] for start, end in spans.tolist()]
        for before, token, word in zip(written, tokens[1:], written[1:], strict=False):
            if before.islower():  # not in a title
                uses[token] += 1
                capitalised[token] += word.istitle()
    return {singular(x) for x, count in capitalised.items() if count >= max(3, uses[x] / 2)}


def _in_product_names(reading: Reading) -> set[str]:
    """A word in one product's name may be a part of the others, whose reviews then use it more."""

    @functools.cache
    def in_name(product: str) -> set[str]:
        words = tokens_of(_END_OF_NAME.split(product)[0].replace("_", " "))
        return set(map(key, _short_phrases(words)))

    named, uses, as_own = Counter[str](), Counter[str](), Counter[str]()
    for product, count in Counter(row.review.product for row, _ in reading.places).items():
        named.update(dict.fromkeys(in_name(product), count))
    for i, (words, _) in zip(reading.opinions.sentence.tolist(), reading.phrases(), strict=True):
        uses.update(used := set(map(singular, words)))
        as_own.update(used & in_name(reading.places[i][0].review.product))
    of_most = {x for x, count in named.items() if count >= 0.5 * len(reading.places)}
    return of_most | {x for x, count in as_own.items() if count >= 0.5 * uses[x]}
