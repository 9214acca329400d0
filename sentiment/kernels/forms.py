"""The kernel's forms, and how it chooses among them under `jax.jit`, `jax.vmap` and `jax.grad`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.custom_batching
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.custom_derivatives import SymbolicZero
from jaxtyping import Array

from sentiment.kernels import dense, sparse
from sentiment.kernels.inputs import Parameters, Texts, without_gaps

FORMS: dict[str, Callable[..., Array]] = {
    "sparse": sparse.gram,
    "dense": partial(dense.gram, layout=dense.CPU),
    "tiled": partial(dense.gram, layout=dense.ACCELERATOR),
}


@partial(jax.jit, static_argnums=3)
def transformable(a: Texts, b: Texts, parameters: Parameters, normalize: bool) -> Array:
    return _values(without_gaps(a), without_gaps(b), parameters, normalize)


def _by_platform(use: Callable[..., Any], *arguments: Any) -> Any:
    """`use(form, *arguments)`, with the form for wherever the caller's computation will run."""
    return lax.platform_dependent(
        *arguments,
        # In lockstep, finished pairs would run the sparse form's loops on garbage, without end.
        cpu=jax.custom_batching.sequential_vmap(lambda *x: use(FORMS["sparse"], *x)),
        default=partial(use, FORMS["tiled"]),
    )


@partial(jax.custom_jvp, nondiff_argnums=(3,))
def _values(a: Texts, b: Texts, parameters: Parameters, normalize: bool) -> Array:
    return _by_platform(lambda form, *x: form(*x, normalize), a, b, parameters)


@partial(jax.custom_jvp, nondiff_argnums=(4,))
def _with_slope(a: Texts, b: Texts, at: Parameters, towards: Parameters, normalize: bool) -> Any:
    return _by_platform(partial(_forward, normalize), a, b, at, towards)


def _forward(normalize: bool, form: Callable, a: Texts, b: Texts, at: Any, towards: Any) -> Any:
    return jax.jvp(lambda x: form(a, b, x, normalize), (at,), (towards,))


@partial(_values.defjvp, symbolic_zeros=True)
def _derivative(normalize: bool, primals: Any, tangents: Any) -> Any:
    """Loops of unknown length have no reverse mode, and for a few numbers forward is faster."""
    a, b, parameters = primals
    moves = jax.tree.map(lambda x: not isinstance(x, SymbolicZero), tangents)
    if moves[0].weights or moves[1].weights or moves[2].decay_residual:
        filled = jax.tree.map(lambda x, y: x if y else np.zeros(x.shape, x.dtype), tangents, moves)
        return jax.jvp(partial(_reversible, normalize=normalize), primals, filled)

    still, parts = jax.tree.map(jnp.zeros_like, parameters), []
    if moves[2].decay:
        values, slope = _with_slope(
            a, b, parameters, still._replace(decay=still.decay + 1), normalize
        )
        parts.append(slope * tangents[2].decay)
    if moves[2].weights:
        # An output depends on its own row of weights alone, so one pass serves an order of all.
        def by_order(one_hot: Array) -> Any:
            return _with_slope(
                a, b, parameters, still._replace(weights=still.weights + one_hot), normalize
            )

        each, slopes = lax.map(by_order, jnp.eye(still.weights.shape[1], dtype=still.weights.dtype))
        values = each[0]
        parts.append(jnp.sum(jnp.moveaxis(slopes, 0, -1) * tangents[2].weights, axis=-1))
    return values, sum(parts)


@_with_slope.defjvp
def _higher_derivative(normalize: bool, primals: Any, tangents: Any) -> Any:
    return jax.jvp(partial(_forward, normalize, _reversible), primals, tangents)


def _reversible(a: Texts, b: Texts, parameters: Parameters, normalize: bool) -> Array:
    return dense.gram(a, b, parameters, normalize, dense.CPU._replace(skips_padding=False))
