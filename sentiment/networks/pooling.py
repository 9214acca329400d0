"""From the states of a text's words to its logits: by the final state, or by attention."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float

from sentiment.networks.packing import Packed

_EXACT = lax.Precision.HIGHEST


class Outputs(NamedTuple):
    aspects: int
    classes: int
    has_bias: bool


States = Sequence[Float[Array, "time lanes hidden"]]  # forwards, and then any backwards
# It is called inside the network, so the Flax modules that it makes become the network's.
Pooling = Callable[[States, Packed, Outputs, nn.Dropout], Float[Array, "batch aspects classes"]]


def _final(states: States, batch: Packed, outputs: Outputs, dropout: nn.Dropout) -> Array:
    """The paper's: each direction's state after it has read the whole text."""
    ends = zip(states, (batch.last, batch.first), strict=False)
    final = dropout(jnp.concatenate([x[time, batch.lane] for x, time in ends], axis=-1))
    aspects, classes, has_bias = outputs
    dense = nn.Dense(aspects * classes, has_bias, precision=_EXACT, name="output")
    return dense(final).reshape(-1, aspects, classes)


def _attention(states: States, batch: Packed, outputs: Outputs, dropout: nn.Dropout) -> Array:
    head = AspectAttention(outputs.aspects, outputs.classes, dropout.rate, name="head")
    return head(jnp.concatenate(states, axis=-1).swapaxes(0, 1), batch, not dropout.deterministic)


POOLINGS: dict[str, Pooling] = {"final": _final, "attention": _attention}


class AspectAttention(nn.Module):
    """Each aspect reads the words that concern it."""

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
