"""The aspect paper's RNN, BRNN, LSTM and BLSTM: one module with a cell and a direction."""

from collections.abc import Sequence
from typing import ClassVar

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.typing import ArrayLike
from jaxtyping import Array, Float

from sentiment.networks.cells import Cell, State
from sentiment.networks.packing import Packed, pack
from sentiment.networks.pooling import Outputs, Pooling

_EXACT = lax.Precision.HIGHEST


class RecurrentNetwork(nn.Module):
    """Logits over the classes of each aspect."""

    cell: Cell
    pooling: Pooling
    bidirectional: bool
    vocabulary_size: int
    embedding_size: int
    hidden_size: int
    aspects: int
    classes: int = 3
    dropout: float = 0.0

    prediction_batch: ClassVar[int] = 128
    # A step is mostly the update of the word vectors, which every device repeats.
    lanes_per_core: ClassVar[int] = 8

    @nn.nowrap
    def pack(self, texts: Sequence[np.ndarray], batch_size: int) -> Packed:
        return pack(texts, batch_size)

    @nn.compact
    def __call__(
        self, batch: Packed, training: bool = False
    ) -> Float[Array, "batch aspects classes"]:
        cell, size, hidden = self.cell, self.embedding_size, self.hidden_size
        directions, gates = 1 + self.bidirectional, cell.gates * hidden
        per_direction = nn.initializers.lecun_normal(batch_axis=0)

        words = self.param("words", nn.initializers.normal(0.1), (self.vocabulary_size, size))
        input_shape = (1 if cell.shares_inputs else directions, size, gates)
        inputs = self.param("input", per_direction, input_shape)
        recurrent = self.param("recurrent", per_direction, (directions, hidden, gates))

        dropout = nn.Dropout(self.dropout, deterministic=not training)
        vectors = dropout(jnp.take(words, batch.tokens, axis=0, mode="clip"))
        drives = [jnp.matmul(vectors, weights, precision=_EXACT) for weights in inputs]
        states = [_states(cell, drives[0], batch.starts, recurrent[0], reverse=False)]
        if self.bidirectional:
            states.append(_states(cell, drives[-1], batch.ends, recurrent[1], reverse=True))
        outputs = Outputs(self.aspects, self.classes, cell.output_bias or self.bidirectional)
        return self.pooling(states, batch, outputs, dropout)


def _states(
    cell: Cell,
    drives: Float[Array, "time lanes gates"],
    resets: ArrayLike,
    recurrent: Float[Array, "hidden gates"],
    reverse: bool,
) -> Float[Array, "time lanes hidden"]:
    """The hidden state after each word. It restarts from zero wherever `resets` is set."""

    def step(state: State, word: tuple[Array, Array]) -> tuple[State, Array]:
        drive, reset = word
        state = tuple(jnp.where(reset[:, None], 0, part) for part in state)
        state = cell.step(drive, jnp.matmul(state[0], recurrent, precision=_EXACT), state)
        return state, state[0]

    start = (jnp.zeros((drives.shape[1], len(recurrent)), drives.dtype),) * cell.states
    return lax.scan(step, start, (drives, jnp.asarray(resets)), reverse=reverse)[1]
