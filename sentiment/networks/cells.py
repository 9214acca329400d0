"""Recurrent cells. Each takes W_x x and W_h h for all its gates, and gives the next state."""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
from jax.nn import sigmoid
from jaxtyping import Array

State = tuple[Array, ...]  # the hidden vector first


class Cell(NamedTuple):
    step: Callable[[Array, Array, State], State]
    gates: int  # how many vectors of the hidden size W_x x and W_h h each hold
    states: int = 1
    shares_inputs: bool = False  # whether both directions have one W_x
    output_bias: bool = True  # with one direction; two always have one


def _rnn(word: Array, past: Array, _: State) -> State:
    """h = sigmoid(W_x x + W_h h)."""
    return (sigmoid(word + past),)


def _lstm(word: Array, past: Array, state: State) -> State:
    """c = f c + i c~ and h = o tanh(c). As in the paper, the gates have no biases."""
    i, f, o, candidate = jnp.split(word + past, 4, axis=-1)
    memory = sigmoid(f) * state[1] + sigmoid(i) * jnp.tanh(candidate)
    return sigmoid(o) * jnp.tanh(memory), memory


def _gru(word: Array, past: Array, state: State) -> State:
    """h = z h + (1 - z) tanh(W_x x + r W_h h) (Cho et al. 2014), without biases."""
    (word_r, word_z, word_h), (past_r, past_z, past_h) = (jnp.split(x, 3, -1) for x in (word, past))
    reset, keep = sigmoid(word_r + past_r), sigmoid(word_z + past_z)
    return (keep * state[0] + (1 - keep) * jnp.tanh(word_h + reset * past_h),)


CELLS = {
    "rnn": Cell(_rnn, gates=1, shares_inputs=True, output_bias=False),
    "lstm": Cell(_lstm, gates=4, states=2),
    "gru": Cell(_gru, gates=3),
}
