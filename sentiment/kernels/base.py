"""What the two implementations of the subsequence kernel share."""

from typing import NamedTuple

import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float, Int


class Parameters(NamedTuple):
    """The kernel's real-valued settings. They are traced, so changing them compiles nothing."""

    decay: Float[Array, ""]
    # What float32 rounded off the decay. Raised to a span of thousands of words, that rounding
    # alone would be an error of 1e-4.
    decay_residual: Float[Array, ""]
    weights: Float[Array, " order"]


def without_gaps(tokens: Int[Array, "texts time"]) -> Int[Array, "texts time"]:
    """Move each text's padding to its end, so that padding never counts as a gap."""
    is_padding = tokens == 0
    return lax.cond(
        jnp.any(is_padding[:, :-1] & ~is_padding[:, 1:]),
        lambda: jnp.take_along_axis(tokens, jnp.argsort(is_padding, axis=1, stable=True), axis=1),
        lambda: tokens,
    )


def cosine(
    cross: Float[Array, "n m"], own_a: Float[Array, " n"], own_b: Float[Array, " m"]
) -> Float[Array, "n m"]:
    """K(s, t) / sqrt(K(s, s) K(t, t)), which is 0 for a text that has no subsequences."""

    def inverse_norm(own: Array) -> Array:
        return lax.rsqrt(jnp.where(own > 0, own, 1))

    return cross * inverse_norm(own_a)[:, None] * inverse_norm(own_b)[None, :]
