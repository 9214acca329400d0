"""A large-margin learner on sparse features: dual coordinate descent (Hsieh et al. 2008).

It minimises |w|^2 / 2 + sum(cost loss), where the loss is (target - score)^2, except that a score
beyond a target of -1 or 1 costs nothing. With two classes that is the squared-hinge SVM.

The latest weights fit the last few examples, whatever similar ones said. So the model is the mean
of all the weights on the way, each counting in proportion to its time.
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


class Descent(NamedTuple):
    latest: Weights
    lag: Weights  # the sum of the changes, each times the square of its time


def init(features: int, extras: int) -> Descent:
    zeros = (
        Weights(np.zeros(features, np.float32), np.zeros(extras, np.float32)) for _ in range(2)
    )
    return jax.device_put(Descent(*zeros))


def step(
    found: Occurrences, state: Descent, visit: tuple[Example, Array, Array]
) -> tuple[Descent, Array]:
    """The state, and the example's coefficient, after the best change to that coefficient."""
    (bounds, extras, square, target, cost), old, time = visit

    def dot(total: Array, window: Occurrences, _: Array) -> Array:
        return total + jnp.sum(window.values * looked_up(state.latest.sparse, window.ids))

    score = over_text(dot, jnp.sum(state.latest.dense * extras), found, bounds)
    new = old + (2 * cost * (target - score) - old) / (2 * cost * square + 1)
    new = jnp.where((jnp.abs(target) == 1) & (new * target < 0), 0, new)
    changes = new - old, (new - old) * time**2

    def add(tables: list[Array], window: Occurrences, _: Array) -> list[Array]:
        return [
            added(x, window.ids, y * window.values) for x, y in zip(tables, changes, strict=True)
        ]

    tables = over_text(add, [x.sparse for x in state], found, bounds * (new != old))
    dense = (x.dense + y * extras for x, y in zip(state, changes, strict=True))
    return Descent(*map(Weights, tables, dense)), new


@partial(jax.jit, donate_argnums=0)
def visited(
    state: Descent, found: Occurrences, examples: Example, coefficients: Any, times: Any
) -> tuple[Descent, Float[Array, " texts"]]:
    """After a step on each example in turn. It takes over the memory of `state`."""
    return lax.scan(partial(step, found), state, (examples, coefficients, times))


class State(NamedTuple):
    step: int  # blocks visited, over all epochs
    descent: Descent
    coefficients: Float[np.ndarray, "blocks texts"]  # changed in place


def averaged(state: State) -> Weights:
    return jax.tree.map(
        lambda x, lag: x - lag / float(state.step) ** 2, *jax.device_get(state.descent)
    )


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
        descent = init(self.features, self.examples.extras.shape[-1])
        return State(0, descent, np.zeros(self.examples.cost.shape, np.float32))

    def step(self, state: State) -> State:
        epoch, place = divmod(state.step, self.steps_per_epoch)
        block = int(np.random.default_rng(epoch).permutation(self.steps_per_epoch)[place])
        chosen = block, np.random.default_rng(state.step).permutation(BLOCK_TEXTS)
        examples = Example(*(x[chosen] for x in self.examples))
        times = state.step + np.arange(BLOCK_TEXTS, dtype=np.float32) / BLOCK_TEXTS
        descent, state.coefficients[chosen] = visited(
            state.descent, self.occurrences(block), examples, state.coefficients[chosen], times
        )
        return State(state.step + 1, descent, state.coefficients)

    def end_epoch(self, state: State) -> tuple[State, Figures]:
        """An example's coefficient gives its loss at its last visit."""
        costs = self.examples.cost
        errors = state.coefficients[costs > 0] / (2 * costs[costs > 0])
        return state, {"loss": float(np.mean(errors**2)), "supports": int(np.count_nonzero(errors))}
