"""Groups the opinions under one aspect and sign by what they say, and names each group."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float, Int
from scipy.cluster.hierarchy import fcluster, linkage

from sentiment.data import text
from sentiment.data.labels import NEUTRAL
from sentiment.networks.opinion_heads import unit
from sentiment.summary.mentions import Mention
from sentiment.summary.opinions import Opinions
from sentiment.summary.sentences import FUNCTION_WORDS, word_set

_SAMPLE = 2000  # opinions that are compared with each other
_ALIKE = 0.6  # the mean cosine within a reason
_NEAR = 0.7  # the least cosine between an opinion and the middle of its reason
_MOST_REASONS = 20
_NAME_WORDS = 4  # a longer name must be that much more typical
_LEADING_ON = word_set("the a an and or but of to with for that my is was i")
_LEAD_IN = re.compile(r"^(?:(?:the|a|an|and|but|this|these|my|its|it's|it is|it was|it) )+(?=\w+ )")


def with_reasons(mentions: Sequence[Mention], opinions: Opinions) -> list[Mention]:
    """There is an opinion for each mention. One that is like too few others gets no reason."""
    groups, result = defaultdict(list), list(mentions)
    for i, mention in enumerate(mentions):
        if mention.polarity != NEUTRAL:
            groups[mention.aspect, mention.polarity].append(i)
    for own in map(np.array, groups.values()):
        reasons, nearness = _clusters(opinions.take(own))
        for reason in set(reasons.tolist()) - {-1}:
            members, typicality = own[reasons == reason].tolist(), nearness[reasons == reason]
            name = _name([mentions[i] for i in members], typicality)
            for i, value in zip(members, typicality.tolist(), strict=True):
                result[i] = mentions[i]._replace(reason=name, typicality=value)
    return result


def _clusters(opinions: Opinions) -> tuple[Int[np.ndarray, " n"], Float[np.ndarray, " n"]]:
    """Each opinion's cluster, or -1, and its cosine to the middle of that."""
    vectors = opinions.reason.astype(np.float32)
    some = vectors[opinions.sample(_SAMPLE)]
    labels = np.ones(1, int)
    if len(some) > 1:
        labels = fcluster(linkage(some, "average", "cosine"), 1 - _ALIKE, "distance")
    largest = [x for x, _ in Counter(labels.tolist()).most_common(_MOST_REASONS)]
    cosines = vectors @ unit(np.array([some[labels == x].sum(axis=0) for x in largest])).T
    nearness = cosines.max(axis=1)
    return np.where(nearness >= _NEAR, cosines.argmax(axis=1), -1), nearness


def _name(mentions: Sequence[Mention], typicality: Float[np.ndarray, " n"]) -> str:
    """The words of one of the opinions: typical, short, and like what the others wrote."""
    phrases = [_LEAD_IN.sub("", _plain(x)) for x in mentions]
    shares = Counter(word for phrase in phrases for word in set(phrase.split()) - FUNCTION_WORDS)
    repeats = Counter(phrases)

    def merit(i: int) -> tuple[float, str]:
        words = phrases[i].split()
        is_cut_off = not words or words[-1] in _LEADING_ON
        usual = np.mean([shares[x] / len(phrases) for x in words] or [0])
        length = (
            0.03 * max(len(words) - _NAME_WORDS, 0) + 0.15 * (len(words) < 2) + 0.3 * is_cut_off
        )
        likeness = 0.3 * usual**0.5 + 0.05 * np.log(repeats[phrases[i]])
        return round(typicality[i] + 0.5 * mentions[i].confidence + likeness - length, 4), phrases[
            i
        ]

    return max(map(merit, range(len(phrases))))[1]


def _plain(mention: Mention) -> str:
    quote = text.clean(mention.words)
    return " ".join(quote.lower().split()).strip(' .,;:!?"-') or quote
