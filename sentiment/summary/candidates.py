"""The words and phrases of a corpus that could name an aspect."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from sentiment.summary import terms, vocabulary
from sentiment.summary.corpus import Row
from sentiment.summary.reader import Place
from sentiment.summary.sentences import is_word, tokens_of
from sentiment.summary.terms import DETERMINERS, FUNCTION_WORDS
from sentiment.summary.vocabulary import OPINION_WORDS

_COLLOCATION = 0.4  # two words are a phrase if it makes up this share of the second one's uses
# Shares of a word's uses, from which it is a noun, the product's kind, or a proper name.
_NOUN, _OWN_KIND, _PROPER = 0.15, 0.08, 0.5
_EVERYWHERE = 0.1  # a noun in this share of reviews is likelier to be the product
_BEING = ("", "is", "it's", "was")
_VERB = re.compile(
    r".{2,}[^e]ed|broke|fell|stays?|lasts?|works?|feels?|looks?|sounds?|fits?|keeps?"
)
# In a shop's title for a product, the features follow the name.
_END_OF_NAME = re.compile(r"[,(|:]| - | (?:with|for|w/) ", re.IGNORECASE)


@dataclass
class Candidate:
    places: list[Place] = field(default_factory=list)
    units: set[int] = field(default_factory=set)
    spellings: Counter[str] = field(default_factory=Counter)
    as_noun: int = 0
    as_the_product: int = 0
    within_sentence: int = 0
    capitalised: int = 0

    @property
    def spelling(self) -> str:
        return self.spellings.most_common(1)[0][0]


def collect(rows: Sequence[Row]) -> dict[str, Candidate]:
    """By key: the nouns, and all names and hints of the common aspects that occur."""
    common = {
        terms.key_of(x)
        for family in vocabulary.families().values()
        for part in family
        for x in part
    }
    finder, found = (
        terms.Finder(common | _content_keys(rows)),
        defaultdict[str, Candidate](Candidate),
    )
    for review, unit, sentences in rows:
        for sentence in sentences:
            for key, first, end in finder.find(sentence.tokens):
                _note(found[key], (sentence, first, end), unit, review.text)
    own_names = _product_words(rows)
    return {
        key: x
        for key, x in found.items()
        if key in common or (key not in own_names and _could_be_aspect(key, x, len(rows)))
    }


def _is_content(token: str) -> bool:
    is_plain = token.isalpha() and len(token) > 1
    return is_plain and token not in FUNCTION_WORDS and token not in OPINION_WORDS


def _content_keys(rows: Sequence[Row]) -> set[str]:
    passages = [x.tokens for row in rows for x in row.sentences]
    words = Counter(terms.key([x]) for tokens in passages for x in tokens if _is_content(x))
    pairs = Counter(
        (a, terms.key([b]))
        for tokens in passages
        for a, b in pairwise(tokens)
        # What follows a plural is a verb too.
        if _is_content(a) and _is_content(b) and terms.singular(a) == a and not _VERB.fullmatch(b)
    )
    phrases = {
        a + b
        for (a, b), count in pairs.items()
        if count > 2
        and b not in vocabulary.EMPTY_KEYS - vocabulary.GENERAL_HEADS
        and (count >= _COLLOCATION * words[b] or b in vocabulary.GENERAL_HEADS)
    }
    # Such as "thats", which would find every "that".
    return {*words, *phrases} - FUNCTION_WORDS - OPINION_WORDS


def _note(candidate: Candidate, place: Place, unit: int, raw: str) -> None:
    (tokens, spans), first, end = place
    before, after = tokens[first - 1] if first else "", "".join(tokens[end : end + 1])
    # "It is a fine camera", but not "it has a fine lens".
    lead = [x for x in tokens[:first] if x not in OPINION_WORDS and x not in ("very", "little")]
    is_it = (
        before in OPINION_WORDS and lead[-1:] in (["a"], ["an"]) and "".join(lead[-2:-1]) in _BEING
    )
    opens = before in DETERMINERS or before in OPINION_WORDS
    closes = not (after and is_word(after)) or after in FUNCTION_WORDS or _VERB.fullmatch(after)
    candidate.places.append(place)
    candidate.units.add(unit)
    candidate.spellings[" ".join(tokens[first:end]).replace(" - ", "-").removesuffix("'s")] += 1
    candidate.as_noun += bool(opens and before != "it's" and closes) or after in (
        "is",
        "are",
        "was",
    )
    candidate.as_the_product += before in ("this", "these") or is_it
    if first:
        candidate.within_sentence += 1
        candidate.capitalised += raw[spans[first, 0] : spans[first, 1]].istitle()


def _could_be_aspect(key: str, candidate: Candidate, rows: int) -> bool:
    uses = len(candidate.places)
    own_kind = _OWN_KIND / 2 if len(candidate.units) > _EVERYWHERE * rows else _OWN_KIND
    return (
        key not in vocabulary.EMPTY_KEYS
        and candidate.as_noun >= _NOUN * uses
        # People say "this camera" and "a fine camera" of the product, and "the lens" of its parts.
        and candidate.as_the_product < max(2, own_kind * uses)
        and candidate.capitalised <= _PROPER * candidate.within_sentence
    )


def _product_words(rows: Sequence[Row]) -> set[str]:
    def keys(product: str) -> Iterator[str]:
        tokens = tokens_of(_END_OF_NAME.split(product)[0].replace("_", " "))
        yield from (terms.key([x]) for x in tokens)
        yield from map(terms.key, pairwise(tokens))

    # A word in the name of a few among many products may well be a part of the others.
    reviews = Counter(row.review.product for row in rows)
    named: Counter[str] = Counter()
    for product, count in reviews.items():
        named.update(dict.fromkeys(keys(product), count))
    return {key for key, count in named.items() if count >= 0.05 * len(rows)}
