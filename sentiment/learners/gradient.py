"""Gradient descent with Adam, for any loss. Every function is pure, and the caller compiles it."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from flax import struct
from jaxtyping import Array, Float

Params = Any
_WARM_UP = 0.1

# From the share of training that is done to the share of the learning rate.
SCHEDULES: dict[str, optax.Schedule] = {
    "constant": optax.constant_schedule(1.0),
    "linear": optax.join_schedules(
        [optax.linear_schedule(0, 1, _WARM_UP), optax.linear_schedule(1, 0, 1 - _WARM_UP)],
        [_WARM_UP],
    ),
}


@struct.dataclass
class Adam:
    """The rate and the number of steps are traced, so a sweep over them compiles once."""

    rate: float
    steps: int
    schedule: optax.Schedule = struct.field(pytree_node=False, default=SCHEDULES["constant"])
    clip_norm: float = struct.field(pytree_node=False, default=0.0)  # 0 for no clipping
    # Factors on the rate, for the parameters under these top-level names.
    speeds: tuple[tuple[str, float], ...] = struct.field(pytree_node=False, default=())

    def transformation(self) -> optax.GradientTransformation:
        def rate_at(count: Any) -> Any:
            return self.rate * self.schedule((count + 0.5) / self.steps)

        def faster(updates: Mapping[str, Any], _: object) -> dict[str, Any]:
            speeds = dict(self.speeds)
            return {x: optax.tree.scale(speeds.get(x, 1.0), y) for x, y in updates.items()}

        return optax.named_chain(
            (
                "clip",
                optax.clip_by_global_norm(self.clip_norm) if self.clip_norm else optax.identity(),
            ),
            ("adam", optax.scale_by_adam()),
            ("rate", optax.scale_by_learning_rate(rate_at)),
            ("speeds", optax.stateless(faster)),
        )


class State(NamedTuple):
    params: Params
    optimizer: optax.OptState
    loss_sum: Float[Array, ""]  # since the caller last set it to 0


def init(adam: Adam, params: Params) -> State:
    return State(params, adam.transformation().init(params), jnp.zeros(()))


def step(adam: Adam, state: State, loss_of: Callable[[Params], Array]) -> State:
    loss, gradient = jax.value_and_grad(loss_of)(state.params)
    updates, optimizer = adam.transformation().update(gradient, state.optimizer)
    return State(optax.apply_updates(state.params, updates), optimizer, state.loss_sum + loss)
