"""A BERT-family encoder (Devlin et al. 2019) over packed texts, and a classifier on top of it."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Bool, Float

from sentiment.networks import bfloat16
from sentiment.networks.packing import Packed, pack
from sentiment.networks.pooling import AspectAttention

_EXACT = lax.Precision.HIGHEST


class Architecture(NamedTuple):
    vocabulary_size: int
    positions: int
    layers: int
    heads: int
    hidden_size: int
    inner_size: int
    epsilon: float
    first_token: int  # [CLS]
    last_token: int  # [SEP]

    def pack(self, texts: Sequence[np.ndarray], batch_size: int) -> Packed:
        return pack(list(map(self.marked, texts)), batch_size, sizes_per_doubling=4)

    def marked(self, ids: np.ndarray) -> np.ndarray:
        return np.concatenate([[self.first_token], ids, [self.last_token]])


class _Layer(nn.Module):
    shape: Architecture
    in_bfloat16: bool

    @nn.compact
    def __call__(
        self, x: Float[Array, "lanes time hidden"], visible: Bool[Array, "lanes time time"]
    ) -> Float[Array, "lanes time hidden"]:
        hidden, norm = self.shape.hidden_size, partial(_norm, self.shape)
        dot = bfloat16.dot_general if self.in_bfloat16 else None
        dense = partial(nn.Dense, precision=_EXACT, dot_general=dot)
        query, key, value = (
            dense(hidden, name=name)(x).reshape(*x.shape[:2], self.shape.heads, -1)
            for name in ("query", "key", "value")
        )
        scores = jnp.einsum(
            "lqhd,lkhd->lhqk", query * query.shape[-1] ** -0.5, key, precision=_EXACT
        )
        attention = jax.nn.softmax(jnp.where(visible[:, None], scores, -1e30))
        read = jnp.einsum("lhqk,lkhd->lqhd", attention, value, precision=_EXACT).reshape(x.shape)
        x = norm("attention_norm")(x + dense(hidden, name="attention_out")(read))
        inner = _gelu(dense(self.shape.inner_size, name="up")(x))
        return norm("output_norm")(x + dense(hidden, name="down")(inner))


def _gelu(x: Array) -> Array:
    """`jax.nn.gelu` goes through erfc, which is several times slower on CPU."""
    return x * (0.5 + 0.5 * lax.erf(x * 0.5**0.5))


def _norm(shape: Architecture, name: str) -> nn.LayerNorm:
    return nn.LayerNorm(shape.epsilon, use_fast_variance=False, name=name)


class Encoder(nn.Module):
    """Each token's final state. A token sees only its own text, and has its place in that."""

    shape: Architecture
    in_bfloat16: bool = False  # whether dense layers round their factors, which doubles their speed

    @nn.compact
    def __call__(self, batch: Packed) -> Float[Array, "lanes time hidden"]:
        shape, starts = self.shape, jnp.asarray(batch.starts.T)
        time = jnp.arange(starts.shape[1])
        places = time - lax.cummax(jnp.where(starts, time, 0), axis=1)
        # Padding follows the end of a lane's last text, and so gets a number of its own.
        text = jnp.cumsum(starts, axis=1) + jnp.cumsum(batch.ends.T, axis=1) - batch.ends.T
        visible = text[:, :, None] == text[:, None, :]

        normal = nn.initializers.normal(0.02)
        words = self.param("words", normal, (shape.vocabulary_size, shape.hidden_size))
        positions = self.param("positions", normal, (shape.positions, shape.hidden_size))
        x = jnp.take(words, batch.tokens.T, 0, mode="clip") + jnp.take(
            positions, places, 0, mode="clip"
        )
        x = _norm(shape, "input_norm")(x)
        for i in range(shape.layers):
            x = _Layer(shape, self.in_bfloat16, name=f"layer_{i}")(x, visible)
        return x


class EncoderNetwork(nn.Module):
    """Logits over the classes of each aspect."""

    shape: Architecture
    dropout: float
    aspects: int
    classes: int

    prediction_batch: ClassVar[int] = 32
    lanes_per_core: ClassVar[int] = 1

    @nn.nowrap
    def pack(self, texts: Sequence[np.ndarray], batch_size: int) -> Packed:
        return self.shape.pack(texts, batch_size)

    @nn.compact
    def __call__(
        self, batch: Packed, training: bool = False
    ) -> Float[Array, "batch aspects classes"]:
        states = Encoder(self.shape, name="encoder")(batch)
        return AspectAttention(self.aspects, self.classes, self.dropout, name="head")(
            states, batch, training
        )
