"""Training sentences as hurried people write them: in scraps, in lists and with typing errors.

The sentences that we keep are mostly whole and well spelt, and seldom say a thing plainly.
"""

import numpy as np

from experiments.opinion_model.examples import Domain, Example, Opinion
from sentiment.data.labels import NEUTRAL
from sentiment.summary.sentences import Words, tokens_of

_AS_SCRAPS, _MISTYPED = 0.25, 0.12  # shares of the sentences
_OF_ITS_WORDS = 0.3
_LONGEST_SCRAP = 7
_JOINTS: tuple[Words, ...] = ((), (), (",",), (",",), ("and",))
_DEGREES: tuple[Words, ...] = ((), (), (), ("very",), ("very",), ("really",), ("super",), ("so",))


def varied(domain: Domain, example: Example, rng: np.random.Generator) -> Example:
    if rng.random() < _AS_SCRAPS:
        example = _scraps(domain, rng) or example
    return _mistyped(example, rng) if rng.random() < _MISTYPED else example


def _scraps(domain: Domain, rng: np.random.Generator) -> Example | None:
    """A few opinions from different sentences, one after another."""
    words: Words = ()
    opinions, joint = [], _JOINTS[rng.integers(len(_JOINTS))]
    for i in rng.integers(len(domain.examples), size=rng.integers(1, 6)):
        if found := _scrap(domain, domain.examples[i], rng):
            words += joint * bool(words)
            (own,), start = found.opinions, len(words)
            target = start + own.target[0], start + own.target[1]
            words += found.words
            opinions.append(own._replace(words=(start, len(words)), target=target))
    return Example(words + (".",) * int(rng.integers(2)), opinions) if opinions else None


def _scrap(domain: Domain, example: Example, rng: np.random.Generator) -> Example | None:
    """One of its opinions alone: in its own words, or put plainly from its labels."""
    if not (signed := [x for x in example.opinions if x.polarity != NEUTRAL]):
        return None
    opinion = signed[rng.integers(len(signed))]
    first, end = opinion.words
    if end - first <= _LONGEST_SCRAP and rng.random() < 0.5:
        target = opinion.target[0] - first, opinion.target[1] - first
        return Example(example.words[first:end], [opinion._replace(target=target)])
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
    return Example(before + thing + after, [opinion._replace(target=target)])


def _mistyped(example: Example, rng: np.random.Generator) -> Example:
    def slip(word: str) -> str:
        """A letter is left out, doubled, or swapped with the next."""
        i = rng.integers(1, len(word) - 1)
        middle = (word[i + 1], word[i + 1], word[i] + word[i : i + 2], word[i + 1] + word[i])
        return word[:i] + middle[rng.integers(len(middle))] + word[i + 2 :]

    slips = (len(x) > 3 and x.isalpha() and rng.random() < _OF_ITS_WORDS for x in example.words)
    words = (slip(x) if does else x for x, does in zip(example.words, slips, strict=True))
    return example._replace(words=tuple(words))
