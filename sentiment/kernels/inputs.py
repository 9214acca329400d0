"""What the dense and the sparse form of the subsequence kernel take, and how they normalise."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float


class Parameters(NamedTuple):
    """The kernel's real-valued settings. They are traced, so changing them compiles nothing."""

    decay: Float[Array, ""]
    # What float32 rounded off the decay. Raised to a span of thousands of words, that rounding
    # alone would be an error of 1e-4.
    decay_residual: Float[Array, ""]
    # Each output is its own weighted sum over the orders, so one pass can give them all apart.
    weights: Float[Array, "outputs order"]


class Texts(NamedTuple):
    """Token ids with 0 for padding. An occurrence counts by the product of its words' weights."""

    tokens: Any  # int32 [..., time]
    weights: Any = None  # float32 of the same shape, or None for all 1


def without_gaps(texts: Texts) -> Texts:
    """Move each text's padding to its end, so that padding never counts as a gap."""
    is_padding = texts.tokens == 0

    def compacted() -> Texts:
        order = jnp.argsort(is_padding, axis=1, stable=True)
        return jax.tree.map(lambda x: jnp.take_along_axis(x, order, axis=1), texts)

    return lax.cond(jnp.any(is_padding[:, :-1] & ~is_padding[:, 1:]), compacted, lambda: texts)


def cosine(
    cross: Float[Array, "n m outputs"],
    own_a: Float[Array, "n outputs"],
    own_b: Float[Array, "m outputs"],
) -> Float[Array, "n m outputs"]:
    """K(s, t) / sqrt(K(s, s) K(t, t)), which is 0 for a text that has no subsequences."""

    def inverse_norm(own: Array) -> Array:
        return lax.rsqrt(jnp.where(own > 0, own, 1))

    return cross * inverse_norm(own_a)[:, None] * inverse_norm(own_b)[None, :]
