"""Training sentences as hurried people write them: in scraps, run together and with typing errors.

The sentences that we keep are mostly whole and well spelt, and seldom say a thing plainly.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from experiments.opinion_model.examples import Domain, Example, Opinion
from sentiment.data.labels import NEUTRAL
from sentiment.data.plurals import singular
from sentiment.summary.sentences import Words, tokens_of

_AS_SCRAPS, _RESTATED, _RUN_ON, _MISTYPED = 0.1, 0.05, 0.06, 0.07  # shares of the sentences
_KINDS_OF_THING = 5
_COPULAS = ("is", "was", "are", "were")
_CIRCUMSTANCE = re.compile(
    r"\b(?:in|on|at|during|after|for) (?:my|our|the|a)(?: \w+){1,2}(?= [.,!])"
)
_OF_ITS_WORDS = 0.3
_LONGEST_SCRAP, _LONGEST_RUN_ON = 7, 40
_JOINTS: tuple[Words, ...] = ((), (), (",",), (",",), ("and",))
_LINKS: tuple[Words, ...] = (*_JOINTS, ("so",), (",", "so"), (",", "and"), (",", "but"), ("...",))
_DEGREES: tuple[Words, ...] = ((), (), (), ("very",), ("very",), ("really",), ("super",), ("so",))


class Stock(NamedTuple):
    """Parts of sentences that suit any domain."""

    verdicts: dict[int, list[str]]  # by polarity: words that follow "is" or "was" in an opinion
    circumstances: list[Words]  # such as "in the morning", from outside all opinions


def stock_of(domains: Sequence[Domain]) -> Stock:
    signs: dict[str, Counter[int]] = defaultdict(Counter)
    judged: dict[str, set[str]] = defaultdict(set)
    circumstances = []
    for words, opinions in (x for domain in domains for x in domain.examples):
        for x in opinions:
            if (
                x.words[1] - x.target[1] == 2
                and words[x.target[1]] in _COPULAS
                and x.polarity != NEUTRAL
            ):
                signs[words[x.words[1] - 1]][x.polarity] += 1
                judged[words[x.words[1] - 1]].update(x.topics)
        rest = " ".join(words[max((x.words[1] for x in opinions), default=0) :])
        circumstances += [tuple(x.split()) for x in _CIRCUMSTANCE.findall(rest)]
    # A word that judges several kinds of thing, and always in one way, can judge any.
    verdicts: dict[int, list[str]] = defaultdict(list)
    for word, counts in signs.items():
        if len(counts) == 1 and len(judged[word]) >= _KINDS_OF_THING:
            verdicts[min(counts)] += [word] * round(counts.total() ** 0.5)
    return Stock(dict(verdicts), circumstances)


def varied(stock: Stock, domain: Domain, example: Example, rng: np.random.Generator) -> Example:
    """An opinion must not hang on the words that happened to stand around it."""
    lot = rng.random()
    if lot < _AS_SCRAPS:
        example = _scraps(domain, rng) or example
    elif lot < _AS_SCRAPS + _RESTATED:
        example = _restated(stock, example, rng)
    if rng.random() < _RUN_ON:
        example = _run_on(example, _any(domain, rng), rng)
    return _mistyped(example, rng) if rng.random() < _MISTYPED else example


def _any(domain: Domain, rng: np.random.Generator) -> Example:
    return domain.examples[rng.integers(len(domain.examples))]


def _joined(*parts: Example) -> Example:
    words: Words = ()
    opinions = []
    for part in parts:
        for x in part.opinions:
            places = [(len(words) + first, len(words) + end) for first, end in (x.words, x.target)]
            opinions.append(x._replace(words=places[0], target=places[1]))
        words += part.words
    return Example(words, opinions)


def _run_on(first: Example, second: Example, rng: np.random.Generator) -> Example:
    if len(first.words) + len(second.words) > _LONGEST_RUN_ON:
        return first
    opinions_end = max((x.words[1] for x in first.opinions), default=0)
    has_stop = first.words[-1] in ".!" and opinions_end < len(first.words)
    link = Example(_LINKS[rng.integers(len(_LINKS))], [])
    return _joined(first._replace(words=first.words[: len(first.words) - has_stop]), link, second)


def _restated(stock: Stock, example: Example, rng: np.random.Generator) -> Example:
    """One of its targets, with any verdict and under any circumstances."""
    named = [x for x in example.opinions if x.target[0] < x.target[1]]
    if not (named and stock.verdicts and stock.circumstances):
        return example
    opinion, polarity = named[rng.integers(len(named))], int(rng.choice(sorted(stock.verdicts)))
    thing, verdicts = example.words[slice(*opinion.target)], stock.verdicts[polarity]
    copula = _COPULAS[rng.integers(2) + 2 * (singular(thing[-1]) != thing[-1])]
    words = ("the", *thing, copula, verdicts[rng.integers(len(verdicts))])
    own = Opinion((0, len(words)), (1, 1 + len(thing)), polarity, opinion.topics, "")
    after = stock.circumstances[rng.integers(len(stock.circumstances))]
    return Example((*words, *after, "."), [own])


def _alone(example: Example, opinion: Opinion) -> Example:
    first, end = opinion.words
    target = opinion.target[0] - first, opinion.target[1] - first
    own = opinion._replace(words=(0, end - first), target=target)
    return Example(example.words[first:end], [own])


def _scraps(domain: Domain, rng: np.random.Generator) -> Example | None:
    """A few opinions from different sentences, one after another."""
    parts: list[Example] = []
    joint = Example(_JOINTS[rng.integers(len(_JOINTS))], [])
    for i in rng.integers(len(domain.examples), size=rng.integers(1, 6)):
        if found := _scrap(domain, domain.examples[i], rng):
            parts += [joint, found]
    return _joined(*parts[1:], Example((".",) * int(rng.integers(2)), [])) if parts else None


def _scrap(domain: Domain, example: Example, rng: np.random.Generator) -> Example | None:
    """One of its opinions alone: in its own words, or put plainly from its labels."""
    if not (signed := [x for x in example.opinions if x.polarity != NEUTRAL]):
        return None
    opinion = signed[rng.integers(len(signed))]
    first, end = opinion.words
    if end - first <= _LONGEST_SCRAP and rng.random() < 0.5:
        return _alone(example, opinion)
    return _plainly(domain, example, opinion, rng)


def _plainly(
    domain: Domain, example: Example, opinion: Opinion, rng: np.random.Generator
) -> Example | None:
    """From the reason "sharp" and the topic "screen": "very sharp screen", or "screen is sharp"."""
    names, reason = domain.topics[opinion.topics[0]].names, tokens_of(opinion.reason)
    if not (names and reason) or opinion.topics[0] == "general":
        return None
    thing = example.words[slice(*opinion.target)] or tokens_of(names[0])
    degree = _DEGREES[rng.integers(len(_DEGREES))] * (len(reason) < 3 and reason[0][-1] != "s")
    before: Words
    after: Words
    if set(thing) & set(reason):
        before, thing, after = degree + reason, (), ()
    elif len(reason) > 1:  # "wide angle" and "lens": "lens wide angle", or "wide lens angle"
        cut = int(rng.integers(2 if len(reason) == 2 else 1))
        before, after = (degree + reason[:1], reason[1:]) if cut else ((), reason)
    elif rng.random() < 0.6:
        before, after = degree + reason, ()
    else:
        before, after = (), ("is",) * int(rng.integers(2)) + degree + reason
    target = (len(before), len(before) + len(thing)) if thing else (0, 0)
    words = before + thing + after
    return Example(words, [opinion._replace(words=(0, len(words)), target=target)])


def _mistyped(example: Example, rng: np.random.Generator) -> Example:
    def slip(word: str) -> str:
        """A letter is left out, doubled, or swapped with the next."""
        i = rng.integers(1, len(word) - 1)
        middle = (word[i + 1], word[i + 1], word[i] + word[i : i + 2], word[i + 1] + word[i])
        return word[:i] + middle[rng.integers(len(middle))] + word[i + 2 :]

    slips = (len(x) > 3 and x.isalpha() and rng.random() < _OF_ITS_WORDS for x in example.words)
    words = (slip(x) if does else x for x, does in zip(example.words, slips, strict=True))
    return example._replace(words=tuple(words))
