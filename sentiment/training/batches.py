"""Which examples each batch holds: the aspect paper's duplication and entropy batches.

Batches depend on the labels, the seed and the step alone, so a resumed run needs only the step.
The labels are the paper's three.
"""

from collections.abc import Iterator

import numpy as np
from jaxtyping import Float, Int

from sentiment.labels import NEUTRAL, POLARITIES
from sentiment.settings import Imbalance

CLASSES = len(POLARITIES)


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


def steps_per_epoch(labels: np.ndarray, batch_size: int, settings: Imbalance) -> int:
    return -(-len(pool(labels, settings.duplicate)) // batch_size)


def iterate(
    labels: Int[np.ndarray, "n aspects"], batch_size: int, settings: Imbalance, seed: int, step: int
) -> Iterator[Int[np.ndarray, " batch"]]:
    """Batches of example numbers without end, from the batch numbered `step`."""
    epoch, skip = divmod(step, steps_per_epoch(labels, batch_size, settings))
    while True:
        yield from one_epoch(labels, batch_size, settings, np.random.default_rng((seed, epoch)))[
            skip:
        ]
        epoch, skip = epoch + 1, 0


def one_epoch(
    labels: Int[np.ndarray, "n aspects"],
    batch_size: int,
    settings: Imbalance,
    rng: np.random.Generator,
) -> list[Int[np.ndarray, " batch"]]:
    """The batches of one epoch. Without replacement the last one may be short."""
    examples = pool(labels, settings.duplicate)
    counts = class_counts(labels[examples])
    # A class that the data lacks would keep every entropy at 0.
    counts = counts[:, counts.any(axis=0)]
    if settings.batches == "uniform":
        order = rng.permutation(len(examples))
    elif settings.batches == "balanced":
        order = _class_balanced(counts, batch_size, rng)
    elif settings.replacement:
        order = _entropy_with_replacement(counts, batch_size, settings.candidates, rng)
    else:
        order = _entropy_without_replacement(counts, batch_size, settings.candidates, rng)
    return np.split(examples[order], range(batch_size, len(order), batch_size))


def _class_balanced(counts: np.ndarray, batch_size: int, rng: np.random.Generator) -> np.ndarray:
    """Each slot draws a class, and then one of the examples that have it."""
    has_class = counts > 0
    chances = np.mean(has_class / has_class.sum(axis=0), axis=1)
    return rng.choice(len(counts), -(-len(counts) // batch_size) * batch_size, p=chances)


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
