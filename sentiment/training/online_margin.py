"""Trains the margin learner a block of examples at a time, never building the Gram matrix."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Shaped

from sentiment.kernels.tiles import ROWS, KernelFunction, padded, strips
from sentiment.models.margin import averaged, dual_pass
from sentiment.progress import Progress, log


class State(NamedTuple):
    step: int  # blocks visited, over all epochs
    coefficients: Float[np.ndarray, " n"]
    mean: Float[np.ndarray, " n"]  # the model


def init(examples: int) -> State:
    return State(0, np.zeros(examples), np.zeros(examples))


def step(
    state: State,
    kernel: KernelFunction,
    examples: Shaped[np.ndarray, "n ..."],
    targets: Float[np.ndarray, " n"],
    cost: float,
    steps: int,
) -> State:
    """Visit the next block, of `steps` in all."""
    # In one fixed order, coordinate descent converges many times more slowly. The blocks keep
    # their members, so that their kernel values can be remembered.
    epoch, place = divmod(state.step, _blocks(targets))
    start = ROWS * np.random.default_rng(epoch).permutation(_blocks(targets))[place]
    block = slice(start, start + ROWS)
    texts, supports = examples[block], np.flatnonzero(state.coefficients)
    (values,) = strips(kernel, texts, examples[supports])
    scores = np.sum(values * state.coefficients[supports], axis=1)

    (gram,) = strips(kernel, texts, texts)
    vectors = (padded(x, ROWS) for x in (scores, targets[block], state.coefficients[block]))
    gram, scores, wanted, old = (
        x.astype(np.float32) for x in (np.pad(gram, (0, ROWS - len(texts))), *vectors)
    )
    coefficients = state.coefficients.copy()
    coefficients[block] = np.asarray(dual_pass(gram, scores, wanted, old, cost))[: len(texts)]
    return State(
        state.step + 1, coefficients, averaged(state.mean, coefficients, state.step, steps)
    )


def run(
    state: State,
    kernel: KernelFunction,
    examples: Shaped[np.ndarray, "n ..."],
    targets: Float[np.ndarray, " n"],
    epochs: int,
    cost: float,
) -> Iterator[tuple[State, bool]]:
    """Each state and whether it ends an epoch."""
    blocks = _blocks(targets)
    progress = Progress("Training", "blocks", epochs * blocks)
    while state.step < epochs * blocks:
        state = step(state, kernel, examples, targets, cost, epochs * blocks)
        progress.reach(state.step)
        if state.step % blocks == 0:
            supports = np.count_nonzero(state.coefficients)
            log.info("Epoch %d of %d: %d supports", state.step // blocks, epochs, supports)
        yield state, state.step % blocks == 0


def _blocks(targets: np.ndarray) -> int:
    return -(-len(targets) // ROWS)
