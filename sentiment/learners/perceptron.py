"""The voted perceptron (Freund and Schapire 1999), on kernel values.

Training visits the examples in a fixed order. An example whose score does not have its label's
sign is a mistake, and is added to the model. `step` is one visit. `perceptron` scans it over a
whole Gram matrix, and `Blocked` over one block at a time, for data whose matrix would not fit.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.typing import ArrayLike
from jaxtyping import Array, Bool, Float, Int, Shaped

from sentiment.errors import SentimentError
from sentiment.kernels.tiles import KernelFunction, rows, strips
from sentiment.learners import voting
from sentiment.learners.base import Figures
from sentiment.learners.voting import Voters


class State(NamedTuple):
    scores: Float[Array, " n"]  # of every example, under the latest perceptron
    mistakes: Int[Array, " n"]  # how often each example was added


class Fitted(NamedTuple):
    scores: Float[Array, " n"]
    mistakes: Int[Array, " n"]
    # Each example's weight in the average of all the perceptrons. New texts score
    # `gram(new, training) @ coefficients`.
    coefficients: Float[Array, " n"]
    history: Int[Array, " epochs"]  # the mistakes of each epoch


def init(scores: Float[Array, " n"]) -> State:
    """`scores` are zeros, unless earlier examples have been learned."""
    return State(scores, jnp.zeros(len(scores), jnp.int32))


def step(state: State, example: tuple[Array, Array, Array]) -> tuple[State, Bool[Array, ""]]:
    """Visit an example, given as its number, its row of the Gram matrix and its label.

    A score of exactly 0 is a mistake. A label of 0 marks padding, which never is.
    """
    i, row, label = example
    is_mistake = (jnp.sign(label) * state.scores[i] <= 0) & (label != 0)
    scores = jnp.where(is_mistake, state.scores + label * row, state.scores)
    return State(scores, state.mistakes.at[i].add(is_mistake.astype(jnp.int32))), is_mistake


def _epoch(state: State, gram: Array, labels: Array) -> tuple[State, Bool[Array, " n"]]:
    return lax.scan(step, state, (jnp.arange(len(labels)), gram, labels))


def perceptron(gram: ArrayLike, labels: ArrayLike, epochs: int = 5) -> Fitted:
    """Train on a Gram matrix. It is pure, and works under `jax.jit` and `jax.vmap`.

    Args:
        gram: float [n, n], the kernel between the training examples, in the order of training.
        labels: -1 or 1, [n]. A size below 1 is the example's weight.
        epochs: the most passes; static under `jax.jit`. Training ends after one with no mistake.
    """
    matrix, signs = (_as_floats(x) for x in (gram, labels))
    if signs.ndim != 1 or matrix.shape != 2 * signs.shape or not signs.size:
        raise SentimentError(
            "`gram` must have the shape [n, n] and `labels` [n], with n above 0; they have "
            f"{list(matrix.shape)} and {list(signs.shape)}."
        )
    if not isinstance(epochs, int | np.integer) or epochs < 1:
        raise SentimentError("`epochs` must be a whole number from 1, and static under jax.jit.")
    if not isinstance(signs, jax.core.Tracer):
        sizes = np.abs(np.asarray(signs))
        if not np.all((sizes > 0) & (sizes <= 1)):
            raise SentimentError("`labels` must be -1 or 1. From 0 and 1, take 2 * labels - 1.")
    if not isinstance(matrix, jax.core.Tracer) and not np.isfinite(np.asarray(matrix)).all():
        raise SentimentError("`gram` holds NaN or infinite values.")
    return _fitted(matrix, signs, int(epochs))


def _as_floats(values: ArrayLike) -> Array | np.ndarray:
    return values if isinstance(values, jax.Array) else np.asarray(values, float)


@partial(jax.jit, static_argnums=2)
def _fitted(gram: Array, labels: Array, epochs: int) -> Fitted:
    dtype = jnp.promote_types(jnp.result_type(gram, float), jnp.float32)
    gram, labels, count = gram.astype(dtype), labels.astype(dtype), len(labels)
    start = init(jnp.zeros_like(labels))
    state, is_mistake = lax.scan(lambda x, _: _epoch(x, gram, labels), start, length=epochs)
    history = is_mistake.sum(axis=1)
    # Epochs after the first clean one change nothing, and do not count in the average.
    trained = jnp.minimum(jnp.count_nonzero(history) + 1, epochs)
    elapsed = jnp.arange(epochs)[:, None] + jnp.arange(count) / count
    return Fitted(*state, labels * jnp.sum(is_mistake * (1 - elapsed / trained), axis=0), history)


@jax.jit
def block_mistakes(
    gram: Float[Array, "block block"],
    scores: Float[Array, " block"],
    labels: Float[Array, " block"],
) -> Bool[Array, " block"]:
    """Which examples of a block are mistakes, given their scores on entering it."""
    return _epoch(init(scores), gram, labels)[1]


class BlockedState(NamedTuple):
    step: int  # examples visited, over all epochs
    mistakes: Int[np.ndarray, " mistakes"]  # the steps at which they were made
    scores: Float[np.ndarray, " n"]  # each as of the end of its block's last visit
    rows: int  # in a block; kept, since a run may resume on another kind of device


@dataclass(frozen=True)
class Blocked:
    """The same training without the Gram matrix.

    Each example keeps a running score. When its block comes round, only the mistakes made since
    the block's last visit are added to it, and a scan of `step` settles the block itself.
    """

    kernel: KernelFunction
    examples: Shaped[np.ndarray, "n ..."]
    labels: Float[np.ndarray, " n"]
    epochs: int

    @property
    def steps_per_epoch(self) -> int:
        return len(self.labels)

    def init(self) -> BlockedState:
        return BlockedState(0, np.zeros(0, np.int64), np.zeros(len(self.labels)), rows())

    def step(self, state: BlockedState) -> BlockedState:
        count = len(self.labels)
        block = slice(state.step % count, state.step % count + state.rows)
        texts, labels = self.examples[block], self.labels[block]
        unseen = state.mistakes[state.mistakes >= state.step - count + len(texts)] % count
        values = np.concatenate(list(strips(self.kernel, texts, self.examples[unseen])))
        scores = state.scores.copy()
        scores[block] += np.sum(values * self.labels[unseen], axis=1)

        wrong = np.zeros(0, np.int64)
        if np.any((labels * scores[block] <= 0) & (labels != 0)):
            gram = np.concatenate(list(strips(self.kernel, texts, texts)))
            # Padded, so that the last block compiles nothing new.
            full = (np.pad(x, (0, state.rows - len(x))) for x in (gram, scores[block], labels))
            wrong = np.flatnonzero(block_mistakes(*(x.astype(np.float32) for x in full)))
            scores[block] += np.sum(gram[:, wrong] * labels[wrong], axis=1)
        mistakes = np.append(state.mistakes, state.step + wrong)
        return BlockedState(state.step + len(texts), mistakes, scores, state.rows)

    def end_epoch(self, state: BlockedState) -> tuple[BlockedState, Figures]:
        supports = len(np.unique(state.mistakes % len(self.labels)))
        return state, {"mistakes": self._recent_mistakes(state), "supports": supports}

    def has_converged(self, state: BlockedState) -> bool:
        ends_epoch = state.step > 0 and state.step % len(self.labels) == 0
        return ends_epoch and not self._recent_mistakes(state)

    def _recent_mistakes(self, state: BlockedState) -> int:
        return int(np.count_nonzero(state.mistakes >= state.step - len(self.labels)))

    def voters(self, state: BlockedState) -> tuple[Int[np.ndarray, " supports"], Voters]:
        return voting.from_mistakes(state.mistakes, state.step, self.labels)
