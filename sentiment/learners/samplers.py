"""Which examples each batch holds: uniform, class-balanced, or the aspect paper's entropy batches.

Batches depend on the labels, the seed and the step alone. The labels are the paper's three.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from sentiment.data.labels import NEUTRAL, POLARITIES
from sentiment.errors import look_up
from sentiment.settings import Imbalance

CLASSES = len(POLARITIES)


class State(NamedTuple):
    step: int  # batches given, over all epochs
    order: Int[np.ndarray, " slots"]  # this epoch's batches end to end; empty until it is drawn


@dataclass(frozen=True)
class Sampler:
    labels: Int[np.ndarray, "n aspects"]
    batch_size: int
    settings: Imbalance
    seed: int

    @cached_property
    def steps_per_epoch(self) -> int:
        return -(-len(pool(self.labels, self.settings.duplicate)) // self.batch_size)

    def init(self, step: int = 0) -> State:
        return State(step, np.zeros(0, np.int64))

    def step(self, state: State) -> tuple[State, Int[np.ndarray, " batch"]]:
        """The next batch's example numbers. Without replacement an epoch's last may be short."""
        epoch, place = divmod(state.step, self.steps_per_epoch)
        order = state.order if place and len(state.order) else self._order(epoch)
        return State(state.step + 1, order), order[place * self.batch_size :][: self.batch_size]

    def epoch(self, number: int) -> list[Int[np.ndarray, " batch"]]:
        """All the batches of one epoch at once."""
        order = self._order(number)
        return np.split(order, range(self.batch_size, len(order), self.batch_size))

    def _order(self, epoch: int) -> Int[np.ndarray, " slots"]:
        draw = look_up(SAMPLERS, self.settings.batches, "imbalance.batches")
        examples = pool(self.labels, self.settings.duplicate)
        counts = class_counts(self.labels[examples])
        # A class that the data lacks would keep every entropy at 0.
        counts = counts[:, counts.any(axis=0)]
        rng = np.random.default_rng((self.seed, epoch))
        return examples[draw(counts, self.batch_size, self.settings, rng)]


def pool(labels: Int[np.ndarray, "n aspects"], duplicate: bool) -> Int[np.ndarray, " pool"]:
    """The examples of one epoch. Duplication adds a copy for each aspect that is not neutral."""
    copies = np.count_nonzero(labels != NEUTRAL, axis=1) if duplicate else 0
    return np.repeat(np.arange(len(labels)), 1 + copies)


def class_counts(labels: Int[np.ndarray, "... aspects"]) -> Int[np.ndarray, "... classes"]:
    return np.count_nonzero(labels[..., None] == np.arange(CLASSES), axis=-2)


def entropy(counts: Int[np.ndarray, "... classes"]) -> Float[np.ndarray, "..."]:
    """In bits, and 0 while a class is absent."""
    # Sorted, so that mirrored counts tie exactly.
    shares = np.sort(np.maximum(counts, 1), axis=-1) / np.maximum(counts.sum(-1, keepdims=True), 1)
    return np.where(counts.min(axis=-1) > 0, -np.sum(shares * np.log2(shares), axis=-1), 0.0)


def _uniform(
    counts: np.ndarray, batch_size: int, settings: Imbalance, rng: np.random.Generator
) -> np.ndarray:
    return rng.permutation(len(counts))


def _class_balanced(
    counts: np.ndarray, batch_size: int, settings: Imbalance, rng: np.random.Generator
) -> np.ndarray:
    """Each slot draws a class, and then one of the examples that have it."""
    has_class = counts > 0
    chances = np.mean(has_class / has_class.sum(axis=0), axis=1)
    return rng.choice(len(counts), -(-len(counts) // batch_size) * batch_size, p=chances)


def _entropy_batches(
    counts: np.ndarray, batch_size: int, settings: Imbalance, rng: np.random.Generator
) -> np.ndarray:
    """Each slot takes the one of a few candidates that gives its batch the highest entropy."""
    draw = _entropy_with_replacement if settings.replacement else _entropy_without_replacement
    return draw(counts, batch_size, settings.candidates, rng)


def _entropy_with_replacement(
    counts: np.ndarray, batch_size: int, candidates: int, rng: np.random.Generator
) -> np.ndarray:
    """The batches are independent, so each slot is filled for all of them at once."""
    batches = -(-len(counts) // batch_size)
    chosen = np.empty((batches, batch_size), int)
    totals = np.zeros((batches, counts.shape[1]), int)
    for slot in range(batch_size):
        drawn = rng.integers(len(counts), size=(batches, candidates))
        # The draws are in random order, so the first of the best breaks a tie at random.
        best = entropy(totals[:, None] + counts[drawn]).argmax(axis=1)
        chosen[:, slot] = drawn[np.arange(batches), best]
        totals += counts[chosen[:, slot]]
    return chosen.ravel()


def _entropy_without_replacement(
    counts: np.ndarray, batch_size: int, candidates: int, rng: np.random.Generator
) -> np.ndarray:
    """A shuffle in which each place takes the best of a few draws from those still unplaced."""
    order = np.arange(len(counts))
    totals = np.zeros(counts.shape[1], int)
    for place in range(len(order)):
        if place % batch_size == 0:
            totals[:] = 0
        drawn = rng.integers(place, len(order), size=candidates)
        best = int(drawn[entropy(totals + counts[order[drawn]]).argmax()])
        order[[place, best]] = order[[best, place]]
        totals += counts[order[place]]
    return order


# From each example's class counts to the example numbers of one epoch, in order.
SAMPLERS: dict[str, Callable[[np.ndarray, int, Imbalance, np.random.Generator], np.ndarray]] = {
    "entropy": _entropy_batches,
    "uniform": _uniform,
    "balanced": _class_balanced,
}
