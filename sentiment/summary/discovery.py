"""Finds a corpus's aspects: the few of its own words that its opinions lie nearest to."""

from typing import Any

import numpy as np
from jaxtyping import Bool, Float
from scipy.special import expit

from sentiment.data.labels import NEGATIVE, NEUTRAL
from sentiment.networks.opinion_heads import unit
from sentiment.summary import candidates, mentions
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.mentions import LEAST_LOGIT, Reading
from sentiment.summary.opinion_model import GENERAL, OpinionModel

_SAMPLE = 12_000  # opinions
_LITERAL_BONUS = 3.0  # for a name among an opinion's own words
_COMPLAINT_WEIGHT = 2.0  # complaints are rarer than praise, and matter more
_PHRASE_WEIGHT = 0.8  # a name of several words, against one of a single word
_NAMES = 400  # the commonest of the candidates that would do as headings
_LEAST_FITNESS = 1.0
# Cosines from which two names are one aspect: by their meanings, or by the opinions near them.
_SAME_MEANING, _SAME_OPINIONS = 0.75, 0.85
_RELATED = 0.4  # the same for an alias, such as "scroll wheel" under "controls"
_MOST_ALIASES = 8
_FEW_OPINIONS = 100  # among fewer, a single one makes an aspect


def discover(reading: Reading, model: OpinionModel, count: int) -> list[Aspect]:
    """At most `count` aspects."""
    signed = reading.opinions.take(reading.opinions.polarity != NEUTRAL)
    reading = reading._replace(opinions=signed.take(signed.sample(_SAMPLE)))
    is_general = mentions.logits(reading.opinions, [GENERAL], model)[:, 0] > 0
    particular = reading.take(~is_general)
    fewest = 1 if len(particular.opinions.sentence) < _FEW_OPINIONS else 3
    if not (found := candidates.collect(reading, is_general, min(fewest, 2))):
        return []

    names = model.names([x.spelling for x in found])
    uses, as_target = np.array([x[1:] for x in found]).T
    # A heading is a word that analysts use as one, or a thing that these reviews judge.
    fitness = names.fitness + 2 * as_target / uses + np.log1p(as_target)
    if not len(kept := np.flatnonzero(fitness > _LEAST_FITNESS)[:_NAMES]):
        return []
    spellings, vectors = [found[i].spelling for i in kept], names.vectors[kept]
    is_used = particular.uses(spellings)[..., 1]
    logits = particular.opinions.topic.astype(np.float32) @ vectors.T + names.bias
    logits[is_used] += _LITERAL_BONUS

    chances = expit(logits)
    # "Performance" is near to much and is seldom written. "Battery" is written where it is meant.
    aptness = (chances.sum(axis=0, where=is_used) + 0.1) / (chances.sum(axis=0) + 3)
    merit = aptness**0.25 * expit(fitness[kept]) ** 0.5
    merit[[" " in x for x in spellings]] *= _PHRASE_WEIGHT
    worth = np.maximum(logits - LEAST_LOGIT, 0) * merit.astype(np.float32)
    worth[particular.opinions.polarity == NEGATIVE] *= _COMPLAINT_WEIGHT
    worth *= particular.opinions.confidence[:, None].astype(np.float32) ** 2
    alike = _cosines(vectors)
    is_same = (alike >= _SAME_MEANING) | (_cosines(chances.T) >= _SAME_OPINIONS)
    chosen = _best_cover(worth, is_same, count, fewest)
    if not chosen:
        return []

    # An alias is a name whose own uses mostly fall under the aspect.
    nearest = logits[:, chosen].argmax(axis=1)
    under = np.array([is_used[nearest == i].sum(axis=0) for i in range(len(chosen))])
    is_judged = as_target[kept] >= 2
    is_alias = (alike[chosen] >= _SAME_MEANING) | (
        is_judged & (is_same[chosen] | (alike[chosen] >= _RELATED))
    )
    is_alias &= under > 0.6 * is_used.sum(axis=0)
    is_alias[:, chosen] = False

    def aspect(name: int, aliases: Bool[np.ndarray, " names"]) -> Aspect:
        # The name comes last among the aliases, so that renaming the aspect loses no word.
        own = (*np.flatnonzero(aliases)[:_MOST_ALIASES], name)
        return Aspect(spellings[name], tuple(spellings[i] for i in own))

    return list(map(aspect, chosen, is_alias))


def _cosines(rows: Any) -> np.ndarray:
    return unit(rows) @ unit(rows).T


def _best_cover(
    worth: Float[np.ndarray, "opinions names"], clashes: np.ndarray, count: int, fewest: int
) -> list[int]:
    """The names under which opinions are worth most in all, each at its best name.

    They are chosen greedily, and then each again in the light of the others, since a broad name
    that was best at first may have lost its opinions to narrower ones.
    """

    def best_beside(others: list[int]) -> list[int]:
        gains = np.maximum(worth - worth[:, others].max(axis=1, initial=0, keepdims=True), 0)
        is_open = ~clashes[others].any(axis=0) & (np.count_nonzero(gains, axis=0) >= fewest)
        return [int(np.argmax(gains.sum(axis=0) * is_open))] * bool(is_open.any())

    chosen: list[int] = []
    while len(chosen) < count and (best := best_beside(chosen)):
        chosen += best
    for _ in range(2 * len(chosen)):
        chosen = chosen[1:] + best_beside(chosen[1:])
    return chosen
