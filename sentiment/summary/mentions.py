"""Which aspect each opinion is about, and where it stands in its review."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, compress, groupby
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from sentiment.data import labels, text
from sentiment.data.review import Passage
from sentiment.models.neural.aspects import AspectModel
from sentiment.summary import mood
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.corpus import Row
from sentiment.summary.opinion_model import GENERAL, OpinionModel
from sentiment.summary.opinions import Cache, Opinions
from sentiment.summary.sentences import (
    LIST_JOINTS,
    Sentence,
    Words,
    is_word,
    key,
    keys_in,
    tokens_of,
)

Span = tuple[int, int]  # characters of a passage

LEAST_LOGIT = -0.6  # below this, an opinion is about none of the names
_LEAST_LOGIT_IN_A_LIST = 1.5
# For a name that is used in the opinion's sentence, in its own words, and as its target.
_BONUSES = 2.5, 1.0, 2.0
_COST_OF_DOUBT = 4.0  # a doubtful opinion counts only where its aspect is plain
_LEAST_CONFIDENCE = 0.4
_PRONOUNS = {"it", "it's", "they", "they're"}
_THE_WHOLE, _OTHER_THINGS = "*", ""  # in place of an aspect, whose name holds a word
_SIDES = {"liked": labels.POSITIVE, "disliked": labels.NEGATIVE}


class Mention(NamedTuple):
    row: Row
    passage: Passage
    aspect: str
    polarity: int
    confidence: float
    sentence: Span
    quote: Span  # the opinion's words
    term: Span  # its target, which may be empty
    reason: str = ""
    typicality: float = 0.0  # how near it is to the middle of its reason
    id: str = ""
    found: str = ""  # the aspect and polarity that the model gave it, before any correction

    @property
    def words(self) -> str:
        return self.passage.text[slice(*self.quote)]


class Sorted(NamedTuple):
    mentions: list[Mention]
    opinions: Opinions  # one for each of those
    on_the_whole: tuple[Mention, ...]
    on_other_things: tuple[Mention, ...]


class Reading(NamedTuple):
    places: list[tuple[Row, Sentence]]
    opinions: Opinions  # each with the number of its place

    def take(self, chosen: np.ndarray) -> "Reading":
        return self._replace(opinions=self.opinions.take(chosen))

    def phrases(self) -> Iterator[tuple[Words, Words]]:
        """Each opinion's words, and those of its target."""
        for i, words, target in zip(*(x.tolist() for x in self.opinions[:3]), strict=True):
            tokens = self.places[i][1].tokens
            yield tokens[slice(*words)], tokens[slice(*target)]

    def about(self, aspects: Sequence[Aspect], model: OpinionModel) -> Sorted:
        return sort(*self.labelled(aspects, model))

    def labelled(
        self, aspects: Sequence[Aspect], model: OpinionModel
    ) -> tuple[list[Mention], Opinions]:
        """Each opinion goes to the nearest name or alias, if one is near enough.

        One that lists several, as "poor screen and keys" does, is repeated for each.
        """
        owners = {x: aspect.name for aspect in aspects for x in aspect.aliases}
        owners |= {aspect.name: aspect.name for aspect in aspects}
        scores, uses = logits(self.opinions, [*owners, GENERAL], model), self.uses(list(owners))
        scores[:, :-1] += uses @ _BONUSES
        # "Lovely collar" is no verdict on the whole, where the collar is asked for.
        np.maximum(scores[:, :-1], scores[:, -1:], out=scores[:, :-1], where=uses[..., 2])
        names = [*owners.values(), _THE_WHOLE, _OTHER_THINGS]
        evidence = scores + _COST_OF_DOUBT * np.log(self.opinions.confidence)[:, None]
        nearest = np.where(evidence.max(axis=1) > LEAST_LOGIT, scores.argmax(axis=1), -1)
        is_named = uses[..., 1] & (evidence[:, :-1] > _LEAST_LOGIT_IN_A_LIST)
        own = [[names[i]] for i in nearest]
        several = np.flatnonzero(is_named.sum(axis=1) > 1)
        for i, (words, _) in zip(several, self.take(several).phrases(), strict=True):
            if not LIST_JOINTS.isdisjoint(words):
                own[i] = [*dict.fromkeys([*own[i], *compress(names, is_named[i])])]
        repeated = self.take(np.repeat(np.arange(len(own)), np.fromiter(map(len, own), int)))
        return repeated._mentions(list(chain.from_iterable(own))), repeated.opinions

    def uses(self, names: Sequence[str]) -> Bool[np.ndarray, "opinions names 3"]:
        """Whether each name is in each opinion's sentence, in its own words, and in its target."""
        columns = defaultdict(list)
        for i, name in enumerate(names):
            columns[key(tokens_of(name.replace("_", " ")))].append(i)
        found = np.zeros((len(self.opinions.sentence), len(names), 3), bool)
        judging = set(self.opinions.sentence[self.opinions.polarity != labels.NEUTRAL].tolist())
        for row, i, (words, target) in zip(
            found, self.opinions.sentence.tolist(), self.phrases(), strict=True
        ):
            parts = self.places[i][1].tokens, words, target
            if not target and i - 1 not in judging and (meant := self._antecedent(i)):
                parts = parts[0] + meant, words + meant, meant
            for place, part in enumerate(parts):
                if not (used := columns.keys() & keys_in(part)):
                    break
                row[[x for phrase in used for x in columns[phrase]], place] = True
        return found

    def _antecedent(self, i: int) -> Words:
        """What a sentence's opening pronoun stands for, if the one before ends in "the ..."."""
        (row, own), (earlier_row, earlier) = self.places[i], self.places[i - 1]
        if not (i and own.tokens[0] in _PRONOUNS and row is earlier_row):
            return ()
        last = tuple(filter(is_word, earlier.tokens))[-3:]
        return last[last.index("the") + 1 :] if "the" in last else ()

    def _mentions(self, aspects: Sequence[str]) -> list[Mention]:
        found = []
        for name, i, words, target, polarity, confidence in zip(
            aspects, *(x.tolist() for x in self.opinions[:5]), strict=True
        ):
            (row, sentence), quote = self.places[i], span(self.places[i][1], *words)
            term = span(sentence, *target) if target[0] < target[1] else (quote[0], quote[0])
            found.append(
                Mention(
                    row, sentence.passage, name, polarity, confidence, span(sentence), quote, term
                )
            )
        return found


def sort(mentions: Sequence[Mention | None], opinions: Opinions) -> Sorted:
    """There is a mention for each opinion, or None to drop it."""
    rest = {x: [y for y in mentions if y and y.aspect == x] for x in (_THE_WHOLE, _OTHER_THINGS)}
    owned = {i: x for i, x in enumerate(mentions) if x and x.aspect not in rest}
    return Sorted(
        [*owned.values()], opinions.take(np.array([*owned], int)), *map(tuple, rest.values())
    )


def read(rows: Sequence[Row], model: OpinionModel, cache: Cache) -> Reading:
    places = [(row, sentence) for row in rows for sentence in row.sentences]
    sides = [_SIDES.get(sentence.side, labels.NEUTRAL) for _, sentence in places]
    found = cache.read([sentence.tokens for _, sentence in places], model, sides)
    found = found._replace(confidence=mood.confidences(found, places))
    return Reading(places, found.take(found.confidence >= _LEAST_CONFIDENCE))


def logits(
    opinions: Opinions, names: Sequence[str], model: OpinionModel
) -> Float[np.ndarray, "n names"]:
    found = model.names([name.replace("_", " ") for name in names])
    return opinions.topic.astype(np.float32) @ found.vectors.T + found.bias


def span(sentence: Sentence, first: int = 0, end: int = 0) -> Span:
    return int(sentence.spans[first, 0]), int(sentence.spans[end - 1, 1])


def tells_neutral(model: AspectModel) -> bool:
    return len(model.prior) > labels.ABSENT


def by_model(rows: Sequence[Row], names: Sequence[str], model: AspectModel) -> list[Mention]:
    """A model that was trained on sentences reads each alone, and any other a whole text."""
    parts = []
    for row in rows:
        for passage, sentences in groupby(row.sentences, lambda x: x.passage):
            spans = list(map(span, sentences))
            own = spans if model.by_sentence else [(spans[0][0], spans[-1][1])]
            parts += [(row, passage, x) for x in own]
    if not parts:
        return []
    cut = model.cut(text.clean(passage.text[slice(*place)]) for _, passage, place in parts)
    probabilities = model.probabilities(cut)[:, [model.aspects.index(x) for x in names]]
    decided = labels.decide(probabilities)
    unmentioned = labels.ABSENT if tells_neutral(model) else labels.NEUTRAL
    mentions = []
    for i, j in np.argwhere(decided != unmentioned).tolist():
        (row, passage, place), polarity = parts[i], int(decided[i, j])
        confidence, nothing = float(probabilities[i, j, polarity]), (place[0], place[0])
        if polarity == labels.NEUTRAL:
            polarity = _SIDES.get(passage.role, polarity)
        mentions.append(
            Mention(row, passage, names[j], polarity, confidence, place, place, nothing)
        )
    return mentions
