"""Attention pooling: each aspect reads the words that concern it."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float

from sentiment.models.packing import Packed

_EXACT = lax.Precision.HIGHEST


class AspectAttention(nn.Module):
    aspects: int
    classes: int
    dropout: float

    @nn.compact
    def __call__(
        self, states: Float[Array, "lanes time hidden"], batch: Packed, training: bool
    ) -> Float[Array, "batch aspects classes"]:
        hidden, time = states.shape[-1], jnp.arange(states.shape[1])
        small, zeros = nn.initializers.normal(0.02), nn.initializers.zeros
        queries = self.param("queries", small, (self.aspects, hidden))
        # What praise and blame look like is shared, so that a rare aspect learns from the others.
        shared = self.param("shared", small, (hidden, self.classes))
        own = self.param("own", zeros, (self.aspects, hidden, self.classes))
        bias = self.param("bias", zeros, (self.aspects, self.classes))

        is_own_word = (time >= batch.first[:, None]) & (time <= batch.last[:, None])
        relevance = jnp.einsum("lth,ah->lat", states, queries, precision=_EXACT)[batch.lane]
        attention = jax.nn.softmax(relevance, where=is_own_word[:, None])
        pooled = jnp.einsum("bat,bth->bah", attention, states[batch.lane], precision=_EXACT)
        pooled = nn.Dropout(self.dropout, deterministic=not training)(pooled)
        return jnp.einsum("bah,ahc->bac", pooled, shared + own, precision=_EXACT) + bias
