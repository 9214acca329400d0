"""A large-margin learner: dual coordinate descent (Hsieh et al. 2008) on a squared loss.

It minimises |w|^2 / 2 + cost sum(loss), where the loss is (target - score)^2, except that a score
beyond a target of -1 or 1 costs nothing. With two classes that is the squared-hinge SVM.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import lax
from jaxtyping import Array, Float, Int, Shaped

from sentiment.kernels.tiles import ROWS, KernelFunction, blocks_in, full_block, strips
from sentiment.learners import voting
from sentiment.learners.base import Figures


def step(scores: Array, example: tuple[Array, ...], cost: float) -> tuple[Array, Array]:
    """All scores, and one example's coefficient, after the best change to that coefficient."""
    i, row, target, old = example
    ridge = 1 / (2 * cost)
    new = old + (target - scores[i] - ridge * old) / (row[i] + ridge)
    new = jnp.where((jnp.abs(target) == 1) & (new * target < 0), 0, new)
    return scores + (new - old) * row, new


@jax.jit
def block_coefficients(
    gram: Float[Array, "block block"],
    scores: Float[Array, " block"],
    targets: Float[Array, " block"],
    coefficients: Float[Array, " block"],
    cost: float,
) -> Float[Array, " block"]:
    """The block's coefficients after a step on each in turn."""
    examples = jnp.arange(len(targets)), gram, targets, coefficients
    return lax.scan(partial(step, cost=cost), scores, examples)[1]


def block_at(step: int, examples: int) -> slice:
    """In one fixed order, coordinate descent converges many times more slowly.

    So each epoch shuffles the blocks. They keep their members, whose kernel values are cached.
    """
    epoch, place = divmod(step, blocks_in(examples))
    start = ROWS * int(np.random.default_rng(epoch).permutation(blocks_in(examples))[place])
    return slice(start, start + ROWS)


def averaged(mean: np.ndarray, latest: np.ndarray, step: int, steps: int) -> Any:
    """The mean over the second half of training, once `step` is done.

    The last block alone would shift all scores towards its own classes.
    """
    return optax.incremental_update(latest, mean, 1 / max(step + 1 - steps // 2, 1))


def loss(coefficients: Float[np.ndarray, " n"], cost: float) -> float:
    """The mean loss of each example at its last visit, which its coefficient gives."""
    return float(np.mean((coefficients / (2 * cost)) ** 2))


class BlockedState(NamedTuple):
    step: int  # blocks visited, over all epochs
    coefficients: Float[np.ndarray, " n"]
    mean: Float[np.ndarray, " n"]  # the model


@dataclass(frozen=True)
class Blocked:
    """Trains a block of examples at a time, never building the Gram matrix."""

    kernel: KernelFunction
    examples: Shaped[np.ndarray, "n ..."]
    targets: Float[np.ndarray, " n"]
    epochs: int
    cost: float

    @property
    def steps_per_epoch(self) -> int:
        return blocks_in(len(self.targets))

    def init(self) -> BlockedState:
        return BlockedState(0, np.zeros(len(self.targets)), np.zeros(len(self.targets)))

    def step(self, state: BlockedState) -> BlockedState:
        block = block_at(state.step, len(self.targets))
        texts, supports = self.examples[block], np.flatnonzero(state.coefficients)
        (values,) = strips(self.kernel, texts, self.examples[supports])
        scores = np.sum(values * state.coefficients[supports], axis=1)

        (gram,) = strips(self.kernel, texts, texts)
        given = full_block(gram, scores, self.targets[block], state.coefficients[block])
        coefficients = state.coefficients.copy()
        coefficients[block] = np.asarray(block_coefficients(*given, self.cost))[: len(texts)]
        mean = averaged(state.mean, coefficients, state.step, self.epochs * self.steps_per_epoch)
        return BlockedState(state.step + 1, coefficients, mean)

    def end_epoch(self, state: BlockedState) -> tuple[BlockedState, Figures]:
        supports = int(np.count_nonzero(state.coefficients))
        return state, {"loss": loss(state.coefficients, self.cost), "supports": supports}

    def voters(self, state: BlockedState) -> tuple[Int[np.ndarray, " supports"], voting.Voters]:
        return voting.single_voter(state.mean)
