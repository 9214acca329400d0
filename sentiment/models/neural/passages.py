"""Cuts a review into the passages that a network reads, and combines their answers."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from sentiment.data import text
from sentiment.data.labels import ABSENT, NEGATIVE, POSITIVE, decide

_SENTENCE_SHARE = 0.75


class Passages(NamedTuple):
    tokens: Int[np.ndarray, " tokens"]  # all passages, end to end
    lengths: Int[np.ndarray, " passages"]
    counts: Int[np.ndarray, " texts"]  # how many passages each text has: at least one

    def each(self) -> list[Int[np.ndarray, " time"]]:
        return np.split(self.tokens, np.cumsum(self.lengths)[:-1])


def are_sentences(texts: Sequence[str]) -> bool:
    """Whether training texts are single sentences, give or take what a splitter misjudges."""
    return sum(len(text.sentences(x)) <= 1 for x in texts) >= _SENTENCE_SHARE * len(texts)


def cut(
    texts: Iterable[str], ids_of: Callable[[str], np.ndarray], by_sentence: bool, width: int
) -> Passages:
    """Every text to its end, in passages of at most `width` tokens. `ids_of` gives at least one."""
    passages: list[np.ndarray] = []
    counts = []
    for whole in texts:
        before = len(passages)
        for part in (text.sentences(whole) if by_sentence else None) or [whole]:
            ids = ids_of(part)
            passages += np.array_split(ids, -(-len(ids) // width))
        counts.append(len(passages) - before)
    lengths = np.array([len(passage) for passage in passages], np.int32)
    return Passages(np.concatenate(passages), lengths, np.array(counts, np.int32))


def combine(
    probabilities: Float[np.ndarray, "passages aspects classes"], counts: Int[np.ndarray, " texts"]
) -> Float[np.ndarray, "texts aspects classes"]:
    """For each text and aspect, the mean over the passages that decide it.

    Passages with an opinion outrank neutral ones, and those outrank passages with no mention. Where
    opinions differ, each weighs P(positive) - P(negative), and the heavier side decides.
    """
    starts = np.cumsum(counts) - counts
    labels = decide(probabilities)
    is_signed = (labels == NEGATIVE) | (labels == POSITIVE)
    lean = is_signed * (probabilities[..., POSITIVE] - probabilities[..., NEGATIVE])
    side = np.where(np.add.reduceat(lean, starts) > 0, POSITIVE, NEGATIVE)
    rank = (labels != ABSENT).astype(int) + is_signed + (labels == np.repeat(side, counts, axis=0))
    decides = (rank == np.repeat(np.maximum.reduceat(rank, starts), counts, axis=0))[..., None]
    return np.add.reduceat(probabilities * decides, starts) / np.add.reduceat(1 * decides, starts)
