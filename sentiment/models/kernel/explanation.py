"""Splits a kernel model's score among the words of the text, exactly.

The score is a sum over occurrences of subsequences in the text. Each occurrence's part is divided
equally among its words, so the words' shares and the bias add up to the score.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from jaxtyping import Float, Int

from sentiment.kernels import tiles
from sentiment.kernels.catalogue import OrderSum
from sentiment.models.kernel import wording
from sentiment.models.kernel.examples import Example, collect
from sentiment.models.kernel.features import Trace
from sentiment.models.kernel.similarity import Similarity

_PHRASE_SPAN = 6  # phrases are sought within so many words; longer ones weigh little
_PHRASE_WORDS = 4


class Explainer:
    def __init__(
        self, similarity: Similarity, supports: np.ndarray, coefficients: Float[np.ndarray, " n"]
    ) -> None:
        assert isinstance(similarity.kernel, OrderSum)
        self._orders, self._supports = similarity.kernel, supports
        unnormalized = dataclasses.replace(self._orders, normalize=False).outputs
        self._raw = dataclasses.replace(similarity, kernel=unnormalized)
        self._factors = coefficients[:, None] * self._inverse_norms(supports)
        self._extras = coefficients @ np.array([support.extras for support in supports])

    def explain(self, text: Example, trace: Trace) -> dict[str, Any]:
        # What a unit of each order's kernel with each support adds to the score.
        own = self._inverse_norms(collect([text]))
        worth = (self._factors * own * self._orders.mix) @ self._orders.weights
        worth *= self._orders.decay**2
        shares = _token_shares(text, self._supports, worth, self._orders.decay)

        phrases: dict[str, float] = defaultdict(float)
        for tokens, share in _phrase_shares(text, self._supports, worth, self._orders.decay):
            phrases[wording.phrase(trace.words, trace.places[list(tokens)])] += share
        return wording.explanation(trace, shares, phrases, self._extras @ text.extras)

    def _inverse_norms(self, examples: np.ndarray) -> Float[np.ndarray, "n outputs"]:
        if not self._orders.normalize:
            return np.ones((len(examples), 1))
        blocks = np.split(examples, range(tiles.rows(), len(examples), tiles.rows()))
        own = np.concatenate([np.einsum("iio->io", self._raw.of_words(x, x)) for x in blocks])
        return 1 / np.sqrt(np.where(own > 0, own, 1).astype(float))


def _token_shares(
    text: Example, supports: np.ndarray, worth: Float[np.ndarray, "supports order"], decay: float
) -> Float[np.ndarray, " time"]:
    """The dense form of the kernel, forwards and backwards, on the rows and columns that match."""
    order, shares = worth.shape[1], np.zeros(len(text.tokens))
    longest = max(len(x.tokens) for x in (text, *supports))
    # Indexed by a distance, which is 0 for those that are not positive.
    gaps = np.concatenate([[0], decay ** np.arange(1, longest + 1), np.zeros(longest)])
    for support, by_order in zip(supports, worth, strict=True):
        same = text.tokens[:, None] == support.tokens
        rows, columns = np.flatnonzero(same.any(axis=1)), np.flatnonzero(same.any(axis=0))
        matches = same[rows][:, columns] * np.outer(
            text.weights[rows].astype(float), support.weights[columns]
        )
        down, across = gaps[rows[:, None] - rows], gaps[columns[:, None] - columns]
        # before[a] weighs the chains of a matches that lead up to a cell; after[b], from it.
        before: list[Any] = [1.0]
        after: list[Any] = [1.0]
        for _ in range(order - 1):
            before.append(down @ (matches * before[-1]) @ across.T)
            after.append(down.T @ (matches * after[-1]) @ across)
        through = sum(
            by_order[a + b] / (a + b + 1) * before[a] * after[b]
            for a in range(order)
            for b in range(order - a)
        )
        shares[rows] += np.sum(matches * through, axis=1)
    return shares


def _phrase_shares(
    text: Example, supports: np.ndarray, worth: Float[np.ndarray, "supports order"], decay: float
) -> Iterator[tuple[tuple[int, ...], float]]:
    """Each short occurrence of two or more tokens, with its whole part of the score."""
    chains = _Chains(supports, text.tokens, decay)
    for first in range(len(text.tokens)):
        later = range(first + 1, min(first + _PHRASE_SPAN, len(text.tokens)))
        for size in range(2, min(worth.shape[1], _PHRASE_WORDS) + 1):
            for rest in combinations(later, size - 1):
                places = [first, *rest]
                owners, _, weights = chains.ending(tuple(text.tokens[places].tolist()))
                own = np.prod(text.weights[places], dtype=float) * decay ** (rest[-1] - first)
                yield tuple(places), own * float(worth[owners, size - 1] @ weights)


_Found = tuple[Int[np.ndarray, " n"], Int[np.ndarray, " n"], Float[np.ndarray, " n"]]


class _Chains:
    """Where in the supports a sequence of words ends, and the weight of all its ways there."""

    def __init__(self, supports: np.ndarray, words: np.ndarray, decay: float) -> None:
        lengths = np.array([len(x.tokens) for x in supports])
        tokens = np.concatenate([x.tokens for x in supports])
        weights = np.concatenate([x.weights for x in supports]).astype(float)
        owners = np.repeat(np.arange(len(supports)), lengths)
        self._decay, self._starts = decay, np.cumsum(lengths) - lengths
        self._found: dict[tuple[int, ...], _Found] = {}
        for word in set(words.tolist()):
            places = np.flatnonzero(tokens == word)
            self._found[(word,)] = owners[places], places, weights[places]

    def ending(self, words: tuple[int, ...]) -> _Found:
        """The supports, the places in all supports laid end to end, and the weights."""
        if words not in self._found:
            _, earlier, carried = self.ending(words[:-1])
            owners, places, weights = self._found[words[-1:]]
            # Pair each place with every earlier one in its own support.
            low, high = (np.searchsorted(earlier, x) for x in (self._starts[owners], places))
            counts = high - low
            to = np.repeat(np.arange(len(places)), counts)
            origin = np.arange(len(to)) + (high - np.cumsum(counts))[to]
            reached = carried[origin] * self._decay ** (places[to] - earlier[origin])
            total, kept = np.bincount(to, reached, len(places)) * weights, counts > 0
            self._found[words] = owners[kept], places[kept], total[kept]
        return self._found[words]
