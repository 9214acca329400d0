"""Splits a linear model's scores among the words, from each occurrence's share."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from jaxtyping import Float

from sentiment.kernels.gappy import Block, Shape, keys_of
from sentiment.models.base import Prediction
from sentiment.models.kernel import wording
from sentiment.models.kernel.features import Trace


def of_block(
    shape: Shape,
    block: Block,
    shares: Float[np.ndarray, "words patterns"],
    traces: Sequence[Trace],
    biases: Float[np.ndarray, " texts"],
) -> Iterator[Prediction]:
    places = np.concatenate([x.places for x in traces])
    count, patterns = len(places), shape.patterns
    by_token = np.zeros(count + patterns[-1][-1])
    for pattern, own in zip(patterns, shares[:count].T, strict=True):
        for offset in pattern:
            by_token[offset : offset + count] += own / len(pattern)

    phrases = _heaviest_phrases(patterns, block, shares[:count], places)
    for trace, bias, (first, end), own in zip(traces, biases, block.bounds, phrases, strict=False):
        named = {wording.phrase(trace.words, places[at]): share for at, share in own}
        yield wording.explanation(trace, by_token[first:end], named, bias)


def _heaviest_phrases(
    patterns: Sequence[tuple[int, ...]], block: Block, shares: np.ndarray, places: np.ndarray
) -> Iterator[list[tuple[np.ndarray, float]]]:
    """For each text, the tokens of an occurrence of each phrase, and the phrase's whole share."""
    count, places = len(places), np.pad(places, (0, patterns[-1][-1]))

    def as_written(pattern: tuple[int, ...]) -> np.ndarray:
        """A number for the words, and between which of them is a gap."""
        gaps = (places[b : b + count] - places[a : a + count] > 1 for a, b in pairwise(pattern))
        return keys_of(*(block.tokens[x : x + count] for x in pattern), *gaps)

    keys = np.column_stack(list(map(as_written, patterns)))
    for first, end in block.bounds.tolist():
        _, seen_at, phrase = np.unique(keys[first:end, 1:], return_index=True, return_inverse=True)
        totals = np.bincount(phrase.ravel(), shares[first:end, 1:].ravel())
        chosen = np.argsort(-np.abs(totals), kind="stable")[: wording.PHRASES]
        starts = (divmod(int(x), len(patterns) - 1) for x in seen_at[chosen])
        yield [
            (np.add(patterns[column + 1], first + word), total)
            for (word, column), total in zip(starts, totals[chosen].tolist(), strict=True)
            if total
        ]
