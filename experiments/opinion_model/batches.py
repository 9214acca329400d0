"""Training sentences as arrays, with the names that each opinion should and should not lie near."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from experiments.opinion_model.examples import Domain, Example, Opinion
from experiments.opinion_model.variations import stock_of, varied
from sentiment.data.labels import ABSENT
from sentiment.networks.opinion_heads import REASON_SIZE, topic_layer, unit
from sentiment.networks.packing import Packed
from sentiment.settings import DEFAULT_ENCODER
from sentiment.summary.opinion_model import FrozenEncoder
from sentiment.summary.sentences import FUNCTION_WORDS

# What a name is to an opinion.
UNKNOWN, FOREIGN, RIVAL, BROADER, OWN = range(5)
NO_LABEL = -1

DOMAINS, SENTENCES = 8, 8  # a batch has so many sentences from each of so many domains
_OPINIONS, _NAMES, _PLAIN_WORDS = 128, 1024, 48  # in a batch, at most
_VAGUE = ("", "good", "bad")


class Batch(NamedTuple):
    tokens: Packed
    tags: Int[np.ndarray, "3 lanes time"]  # polarity, begins and target, on each word's first piece
    spans: Int[np.ndarray, "opinions 3"]  # lane, first and end time
    reasons: Float[np.ndarray, "opinions reason"]  # 0 where there is none
    relations: Int[np.ndarray, "opinions names"]
    meanings: Float[np.ndarray, "names hidden"]
    is_heading: Int[np.ndarray, " names"]


class Batcher:
    def __init__(self, domains: Sequence[Domain], encoder: FrozenEncoder) -> None:
        self._domains, self._encoder, self._stock = domains, encoder, stock_of(domains)
        pairs = [(x, y) for domain in domains for x in domain.examples for y in x.opinions]
        reasons, targets = {y.reason for _, y in pairs} - {""}, {_target(*x) for x in pairs} - {""}
        self._headings = {x for domain in domains for x in _names_in(domain)}
        sentences = [x.words for domain in domains for x in domain.examples]
        words = Counter(x for own in sentences for x in own if x.isalpha())
        words.update(
            " ".join(x)
            for own in sentences
            for x in pairwise(own)
            if all(y.isalpha() and y not in FUNCTION_WORDS for y in x)
        )
        plain = {x for x, count in words.items() if count >= 4}
        self._plain = sorted(plain - self._headings - targets)
        products = (x for domain in domains for x in domain.products)
        phrases = sorted({*reasons, *targets, *self._headings, *self._plain, *products})
        meanings = encoder.meanings(phrases)
        self.centre = meanings.mean(axis=0)
        self._meanings = dict(zip(phrases, unit(meanings - self.centre), strict=True))
        # MiniLM, which was fitted on paraphrases, says which reasons are alike.
        self._reasons = _principal(sorted(reasons), FrozenEncoder(DEFAULT_ENCODER))

    def topic_layer(self) -> dict[str, np.ndarray]:
        readings = self._encoder.readings(list(self._meanings))
        return topic_layer(readings, np.array(list(self._meanings.values())))

    @property
    def steps_per_epoch(self) -> int:
        return sum(len(x.examples) // SENTENCES for x in self._domains) // DOMAINS

    def epoch(self, rng: np.random.Generator) -> Int[np.ndarray, "steps domains 1+sentences"]:
        """For each part of a batch, its domain's number and then those of its sentences."""
        parts = [
            [number, *chosen]
            for number, domain in enumerate(self._domains)
            for order in [rng.permutation(len(domain.examples))]
            for chosen in order[len(order) % SENTENCES :].reshape(-1, SENTENCES)
        ]
        return rng.permutation(parts)[: self.steps_per_epoch * DOMAINS].reshape(
            -1, DOMAINS, 1 + SENTENCES
        )

    def batch(self, parts: np.ndarray, rng: np.random.Generator) -> Batch:
        chosen = [
            (self._domains[x], self._domains[x].examples[i]) for x, *own in parts for i in own
        ]
        chosen = [(x, varied(self._stock, x, example, rng)) for x, example in chosen]
        texts, sizes = zip(*(self._encoder.ids(x.words) for _, x in chosen), strict=True)
        tokens = self._encoder.shape.pack(texts, len(texts))
        tags = np.full((3, *tokens.tokens.T.shape), NO_LABEL, np.int32)
        spans, reasons = (
            np.zeros((_OPINIONS, 3), np.int32),
            np.zeros((_OPINIONS, REASON_SIZE), np.float32),
        )
        related: list[dict[str, int]] = []
        for i, (lane, start) in enumerate(zip(tokens.lane, tokens.first, strict=True)):
            (domain, example), times = chosen[i], start + 1 + np.cumsum([0, *sizes[i]])
            tags[:, lane, times[:-1]] = _tags(example)
            for opinion in example.opinions[: _OPINIONS - len(related)]:
                spans[len(related)] = lane, *times[list(opinion.words)]
                reasons[len(related)] = self._reasons.get(opinion.reason, 0)
                own = _relations(domain, example, opinion)
                related.append({x: y for x, y in own.items() if x in self._meanings})

        plain = rng.choice(self._plain, _PLAIN_WORDS).tolist()
        right = (x for own in related for x, y in own.items() if y >= BROADER)
        names = list(dict.fromkeys([*right, *plain, *(x for own in related for x in own)]))[:_NAMES]
        relations, column = (
            np.zeros((_OPINIONS, _NAMES), np.int32),
            {x: i for i, x in enumerate(names)},
        )
        relations[: len(related), : len(names)] = FOREIGN
        for row, own in zip(relations, related, strict=False):
            present = [x for x in own if x in column]
            row[[column[x] for x in present]] = [own[x] for x in present]
        meanings = np.zeros((_NAMES, self._encoder.shape.hidden_size), np.float32)
        meanings[: len(names)] = [self._meanings[x] for x in names]
        is_heading = np.full(_NAMES, NO_LABEL, np.int32)
        is_heading[: len(names)] = [
            1 if x in self._headings else 0 if x in plain else NO_LABEL for x in names
        ]
        return Batch(tokens, tags, spans, reasons, relations, meanings, is_heading)


def _names_in(domain: Domain) -> list[str]:
    return [x for topic in domain.topics.values() for x in (*topic.names, *topic.broader)]


def _target(example: Example, opinion: Opinion) -> str:
    return " ".join(example.words[slice(*opinion.target)])


def _tags(example: Example) -> Int[np.ndarray, "3 words"]:
    tags = np.tile([[ABSENT], [NO_LABEL], [NO_LABEL]], len(example.words))
    for opinion in example.opinions:
        tags[:, slice(*opinion.words)] = [[opinion.polarity], [0], [0]]
        tags[1, opinion.words[0]] = tags[2, slice(*opinion.target)] = 1
    return tags


def _relations(domain: Domain, example: Example, opinion: Opinion) -> dict[str, int]:
    """The product's own name is no rival: "camera" is a product here and a part elsewhere."""
    topics = [domain.topics[key] for key in opinion.topics]
    particular = [x for x in (_target(example, opinion), opinion.reason) if x not in _VAGUE]
    return (
        dict.fromkeys(domain.products, UNKNOWN)
        | dict.fromkeys(_names_in(domain), RIVAL)
        | dict.fromkeys([*particular, *(x for topic in topics for x in topic.broader)], BROADER)
        | dict.fromkeys((x for topic in topics for x in topic.names), OWN)
    )


def _principal(phrases: Sequence[str], encoder: FrozenEncoder) -> dict[str, np.ndarray]:
    centred = unit(encoder.readings(phrases))
    centred -= centred.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, -REASON_SIZE:]
    return dict(zip(phrases, unit(centred @ axes), strict=True))
