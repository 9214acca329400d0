"""Trains the dual perceptron a block of examples at a time, never building the Gram matrix.

Each example keeps a running score. When its block comes round, only the mistakes made since the
block's last visit are added to it, and a scan settles the block itself. The result is exactly
that of visiting the examples one by one.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int, Shaped

from sentiment.kernels.tiles import ROWS, KernelFunction, padded, strips
from sentiment.models.perceptron import dual_pass
from sentiment.progress import Progress, log


class State(NamedTuple):
    step: int  # examples visited, over all epochs
    mistakes: Int[np.ndarray, " mistakes"]  # the steps at which they were made
    scores: Float[np.ndarray, " n"]  # each as of the end of its block's last visit


def init(examples: int) -> State:
    return State(0, np.zeros(0, np.int64), np.zeros(examples))


def step(
    state: State,
    kernel: KernelFunction,
    examples: Shaped[np.ndarray, "n ..."],
    labels: Float[np.ndarray, " n"],
) -> State:
    """Visit the next block."""
    count = len(labels)
    block = slice(state.step % count, state.step % count + ROWS)
    texts, wanted = examples[block], labels[block]
    unseen = state.mistakes[state.mistakes >= state.step - count + len(texts)] % count
    (values,) = strips(kernel, texts, examples[unseen])
    scores = state.scores.copy()
    scores[block] += np.sum(values * labels[unseen], axis=1)

    wrong = np.zeros(0, np.int64)
    if np.any((wanted * scores[block] <= 0) & (wanted != 0)):
        (gram,) = strips(kernel, texts, texts)
        square = np.pad(gram, (0, ROWS - len(texts)))
        arrays = (square, padded(scores[block], ROWS), padded(wanted, ROWS))
        wrong = np.flatnonzero(dual_pass(*(x.astype(np.float32) for x in arrays)))
        scores[block] += np.sum(gram[:, wrong] * wanted[wrong], axis=1)
    return State(state.step + len(texts), np.append(state.mistakes, state.step + wrong), scores)


def run(
    state: State,
    kernel: KernelFunction,
    examples: Shaped[np.ndarray, "n ..."],
    labels: Float[np.ndarray, " n"],
    epochs: int,
) -> Iterator[tuple[State, bool]]:
    """Each state and whether it ends an epoch, up to `epochs` or an epoch without a mistake."""
    count = len(labels)
    progress = Progress("Training", "steps", epochs * count)

    def last_epochs_mistakes() -> int:
        return int(np.count_nonzero(state.mistakes >= state.step - count))

    while state.step < epochs * count:
        if state.step and state.step % count == 0 and not last_epochs_mistakes():
            return
        state = step(state, kernel, examples, labels)
        progress.reach(state.step)
        if state.step % count == 0:
            supports = len(np.unique(state.mistakes % count))
            message = "Epoch %d of %d: %d mistakes, %d supports"
            log.info(message, state.step // count, epochs, last_epochs_mistakes(), supports)
        yield state, state.step % count == 0
