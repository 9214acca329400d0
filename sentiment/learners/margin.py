"""A large-margin learner on sparse features: dual coordinate descent (Hsieh et al. 2008).

It minimises |w|^2 / 2 + sum(cost loss), where the loss is (target - score)^2, except that a score
beyond a target of -1 or 1 costs nothing. With two classes that is the squared-hinge SVM.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Float, Int

from sentiment.kernels.gappy import BLOCK_TEXTS, Occurrences, added, looked_up, over_text
from sentiment.learners.base import Figures


class Weights(NamedTuple):
    sparse: Float[Any, " features"]
    dense: Float[Any, " extras"]


class Example(NamedTuple):
    bounds: Int[Any, "... 2"]  # of its occurrences
    extras: Float[Any, "... extras"]  # its dense features
    square: Float[Any, "..."]  # its squared norm, with those
    target: Float[Any, "..."]
    cost: Float[Any, "..."]  # 0 for padding


def init(features: int, extras: int) -> Weights:
    return Weights(*jax.device_put((np.zeros(features, np.float32), np.zeros(extras, np.float32))))


def step(
    found: Occurrences, weights: Weights, visit: tuple[Example, Array]
) -> tuple[Weights, Array]:
    """The weights, and the example's coefficient, after the best change to that coefficient."""
    (bounds, extras, square, target, cost), old = visit

    def dot(total: Array, window: Occurrences, _: Array) -> Array:
        return total + jnp.sum(window.values * looked_up(weights.sparse, window.ids))

    score = over_text(dot, jnp.sum(weights.dense * extras), found, bounds)
    new = old + (2 * cost * (target - score) - old) / (2 * cost * square + 1)
    new = jnp.where((jnp.abs(target) == 1) & (new * target < 0), 0, new)

    def add(sparse: Array, window: Occurrences, _: Array) -> Array:
        return added(sparse, window.ids, (new - old) * window.values)

    sparse = over_text(add, weights.sparse, found, bounds * (new != old))
    return Weights(sparse, weights.dense + (new - old) * extras), new


@partial(jax.jit, donate_argnums=0)
def visited(
    weights: Weights, found: Occurrences, examples: Example, coefficients: Float[Array, " texts"]
) -> tuple[Weights, Float[Array, " texts"]]:
    """After a step on each example in turn. It takes over the memory of `weights`."""
    return lax.scan(partial(step, found), weights, (examples, coefficients))


class State(NamedTuple):
    step: int  # blocks visited, over all epochs
    weights: Weights
    coefficients: Float[np.ndarray, "blocks texts"]  # changed in place


@dataclass(frozen=True)
class Blocked:
    """In one fixed order descent converges slowly, so each epoch shuffles blocks and examples."""

    occurrences: Callable[[int], Occurrences]  # of a block, made anew at each visit
    examples: Example  # by block and text
    features: int
    epochs: int

    @property
    def steps_per_epoch(self) -> int:
        return len(self.examples.cost)

    def init(self) -> State:
        weights = init(self.features, self.examples.extras.shape[-1])
        return State(0, weights, np.zeros(self.examples.cost.shape, np.float32))

    def step(self, state: State) -> State:
        epoch, place = divmod(state.step, self.steps_per_epoch)
        block = int(np.random.default_rng(epoch).permutation(self.steps_per_epoch)[place])
        chosen = block, np.random.default_rng(state.step).permutation(BLOCK_TEXTS)
        examples = Example(*(x[chosen] for x in self.examples))
        weights, state.coefficients[chosen] = visited(
            state.weights, self.occurrences(block), examples, state.coefficients[chosen]
        )
        return State(state.step + 1, weights, state.coefficients)

    def end_epoch(self, state: State) -> tuple[State, Figures]:
        """An example's coefficient gives its loss at its last visit."""
        costs = self.examples.cost
        errors = state.coefficients[costs > 0] / (2 * costs[costs > 0])
        return state, {"loss": float(np.mean(errors**2)), "supports": int(np.count_nonzero(errors))}
