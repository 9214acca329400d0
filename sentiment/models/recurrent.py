"""The aspect paper's RNN, BRNN, LSTM and BLSTM: one module with a cell and a direction."""

from collections.abc import Sequence

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.typing import ArrayLike
from jaxtyping import Array, Float

from sentiment.models.packing import Packed, pack
from sentiment.models.pooling import AspectAttention
from sentiment.settings import Network

_EXACT = lax.Precision.HIGHEST

_State = tuple[Array, ...]  # the hidden vector first


def _rnn_cell(drive: Array, _: _State) -> _State:
    """h = sigmoid(W_h h + W_x x)."""
    return (jax.nn.sigmoid(drive),)


def _lstm_cell(drive: Array, state: _State) -> _State:
    """c = f c + i c~ and h = o tanh(c). As in the paper, the gates have no biases."""
    i, f, o, candidate = jnp.split(drive, 4, axis=-1)
    memory = jax.nn.sigmoid(f) * state[1] + jax.nn.sigmoid(i) * jnp.tanh(candidate)
    return jax.nn.sigmoid(o) * jnp.tanh(memory), memory


class RecurrentNetwork(nn.Module):
    """Logits over the classes of each aspect."""

    settings: Network
    vocabulary_size: int
    aspects: int
    classes: int = 3

    @nn.nowrap
    def pack(self, texts: Sequence[np.ndarray], batch_size: int) -> Packed:
        return pack(texts, batch_size)

    @nn.compact
    def __call__(
        self, batch: Packed, training: bool = False
    ) -> Float[Array, "batch aspects classes"]:
        is_lstm = self.settings.cell == "lstm"
        directions = 2 if self.settings.bidirectional else 1
        size, hidden = self.settings.embedding_size, self.settings.hidden_size
        gates = 4 * hidden if is_lstm else hidden
        per_direction = nn.initializers.lecun_normal(batch_axis=0)

        words = self.param("words", nn.initializers.normal(0.1), (self.vocabulary_size, size))
        # The BRNN's directions share their input weights. The BLSTM's do not.
        inputs = self.param("input", per_direction, (directions if is_lstm else 1, size, gates))
        recurrent = self.param("recurrent", per_direction, (directions, hidden, gates))

        dropout = nn.Dropout(self.settings.dropout, deterministic=not training)
        vectors = dropout(jnp.take(words, batch.tokens, axis=0, mode="clip"))
        drives = [jnp.matmul(vectors, weights, precision=_EXACT) for weights in inputs]
        states = [_states(drives[0], batch.starts, recurrent[0], is_lstm, reverse=False)]
        if self.settings.bidirectional:
            states.append(_states(drives[-1], batch.ends, recurrent[1], is_lstm, reverse=True))
        if self.settings.pooling == "attention":
            head = AspectAttention(self.aspects, self.classes, self.settings.dropout, name="head")
            return head(jnp.concatenate(states, axis=-1).swapaxes(0, 1), batch, training)

        ends = zip(states, (batch.last, batch.first), strict=False)
        final = dropout(jnp.concatenate([x[time, batch.lane] for x, time in ends], axis=-1))
        # Of the four models, only the plain RNN has no output bias.
        has_bias = is_lstm or self.settings.bidirectional
        output = nn.Dense(self.aspects * self.classes, has_bias, precision=_EXACT, name="output")
        return output(final).reshape(-1, self.aspects, self.classes)


def _states(
    drives: Float[Array, "time lanes gates"],
    resets: ArrayLike,
    recurrent: Float[Array, "hidden gates"],
    is_lstm: bool,
    reverse: bool,
) -> Float[Array, "time lanes hidden"]:
    """The hidden state after each word. It restarts from zero wherever `resets` is set."""
    cell = _lstm_cell if is_lstm else _rnn_cell

    def step(state: _State, word: tuple[Array, Array]) -> tuple[_State, Array]:
        drive, reset = word
        state = tuple(jnp.where(reset[:, None], 0, part) for part in state)
        state = cell(drive + jnp.matmul(state[0], recurrent, precision=_EXACT), state)
        return state, state[0]

    zeros = jnp.zeros((drives.shape[1], len(recurrent)), drives.dtype)
    return lax.scan(step, (zeros,) * (1 + is_lstm), (drives, jnp.asarray(resets)), reverse=reverse)[
        1
    ]
