"""Low-rank adapters (Hu et al. 2021): each dense layer of an encoder gains `down @ up`."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import flax.linen as nn
import jax
import numpy as np
from jax import lax
from jaxtyping import Array

from sentiment.networks import bfloat16

Params = dict[str, Any]


def init(encoder: Params, rank: int, rng: np.random.Generator) -> Params:
    """They start by changing nothing."""

    def adapter(inputs: int, outputs: int) -> Params:
        down = rng.normal(0, inputs**-0.5, (inputs, rank)).astype(np.float32)
        return {"down": down, "up": np.zeros((rank, outputs), np.float32)}

    return {
        layer: {name: adapter(*x["kernel"].shape) for name, x in parts.items() if "kernel" in x}
        for layer, parts in encoder.items()
        if layer.startswith("layer_")
    }


def applied(adapters: Params) -> AbstractContextManager[None]:
    """For training: inside this, an encoder's dense layers are adapted, and else frozen."""

    def adapt(call: Callable, arguments: tuple, keywords: dict, context: Any) -> Any:
        module = context.module
        if not (isinstance(module, nn.Dense) and context.method_name == "__call__"):
            return call(*arguments, **keywords)
        (x,), own, frozen = (
            arguments,
            adapters[module.path[0]][module.path[1]],
            module.variables["params"],
        )
        rows = _adapted(x.reshape(-1, x.shape[-1]), frozen["kernel"], own["down"], own["up"])
        return rows.reshape(*x.shape[:-1], -1) + frozen["bias"]

    return nn.intercept_methods(adapt)


def _matmul(a: Array, b: Array) -> Array:
    return bfloat16.matmul(a, b) if bfloat16.is_fast() else a @ b


@jax.custom_vjp
def _adapted(x: Array, kernel: Array, down: Array, up: Array) -> Array:
    return _matmul(x, kernel + down @ up)


def _forward(x: Array, kernel: Array, down: Array, up: Array) -> tuple[Array, tuple]:
    whole = kernel + down @ up
    return _matmul(x, whole), (x, whole, down, up)


def _backward(kept: tuple, g: Array) -> tuple:
    """It transposes only narrow arrays. Left alone, XLA spends longer on that than on products."""
    x, whole, down, up = kept
    narrow_x, narrow_g = lax.optimization_barrier((_matmul(x, down).T, _matmul(g, up.T).T))
    for_down = lax.optimization_barrier(_matmul(narrow_g, x)).T
    return _matmul(g, whole.T), None, for_down, _matmul(narrow_x, g)


_adapted.defvjp(_forward, _backward)


def merged(encoder: Params, adapters: Params) -> Params:
    """For reading: the same network as plain weights, so that the adapters cost no time."""

    def added(dense: Params, own: Params) -> Params:
        return dense | {"kernel": dense["kernel"] + own["down"] @ own["up"]}

    return encoder | {
        layer: encoder[layer] | {name: added(encoder[layer][name], x) for name, x in parts.items()}
        for layer, parts in adapters.items()
    }
