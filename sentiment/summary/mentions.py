"""Finds where reviews mention aspects, and with what polarity."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sentiment.data import labels, text
from sentiment.models.neural.aspects import AspectModel
from sentiment.summary import judge, terms, vocabulary
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.corpus import Row
from sentiment.summary.reader import Place, Reader
from sentiment.summary.sentences import Sentence

Span = tuple[int, int]  # characters of the review as it was written


class Mention(NamedTuple):
    row: Row
    aspect: str
    polarity: int
    sureness: float
    sentence: Span
    quote: Span  # what the polarity rests on: the clause, or else the sentence
    term: Span  # empty where a trained model found the mention


def by_words(rows: Sequence[Row], aspects: Sequence[Aspect], reader: Reader) -> list[Mention]:
    """One mention for each clause that holds an aspect's name or alias."""
    owners = defaultdict(list)
    for aspect in aspects:
        for key in aspect.keys:
            owners[key].append(aspect.name)
    finder = terms.Finder(owners)
    found: list[tuple[Row, str]] = []
    places: list[Place] = []
    for row in rows:
        for sentence in row.sentences:
            seen = set()
            for key, first, end in finder.find(sentence.tokens):
                clause = sentence.clause(first, end)
                is_aside = vocabulary.describes_something_else(sentence.tokens, first, end)
                for name in owners[key]:
                    if (name, clause[1]) not in seen and not (is_aside and name.lower() != key):
                        seen.add((name, clause[1]))
                        found.append((row, name))
                        places.append((sentence, first, end))

    evidence = reader.evidence(places)
    stands_alone = judge.clause_share(evidence, reader.weights.gate) > 0.5
    moods = [_numbered(x for _, x in found), _numbered((row.review.product, x) for row, x in found)]
    judged = zip(*judge.verdicts(evidence, reader.weights, moods), stands_alone, strict=True)
    mentions = []
    for (row, name), (sentence, first, end), (polarity, sureness, alone) in zip(
        found, places, judged, strict=True
    ):
        whole = span(sentence)
        quote = span(sentence, *sentence.clause(first, end)) if alone else whole
        term = span(sentence, first, end)
        mentions.append(Mention(row, name, int(polarity), float(sureness), whole, quote, term))
    return mentions


def _numbered(values: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(x, len(numbers)) for x in values], int)


def span(sentence: Sentence, first: int = 0, end: int = 0) -> Span:
    return int(sentence.spans[first, 0]), int(sentence.spans[end - 1, 1])


def tells_neutral(model: AspectModel) -> bool:
    return len(model.prior) > labels.ABSENT


def by_model(rows: Sequence[Row], names: Sequence[str], model: AspectModel) -> list[Mention]:
    """A model that was trained on sentences reads each alone, and any other the whole review."""
    parts = []
    for row in filter(lambda row: row.sentences, rows):
        spans = list(map(span, row.sentences))
        parts += [(row, x) for x in (spans if model.by_sentence else [(spans[0][0], spans[-1][1])])]
    if not parts:
        return []
    cut = model.cut(text.clean(row.review.text[start:end]) for row, (start, end) in parts)
    probabilities = model.probabilities(cut)[:, [model.aspects.index(x) for x in names]]
    decided = labels.decide(probabilities)
    unmentioned = labels.ABSENT if tells_neutral(model) else labels.NEUTRAL
    mentions = []
    for i, j in np.argwhere(decided != unmentioned).tolist():
        (row, place), polarity = parts[i], int(decided[i, j])
        sureness, nothing = float(probabilities[i, j, polarity]), (place[0], place[0])
        mentions.append(Mention(row, names[j], polarity, sureness, place, place, nothing))
    return mentions
