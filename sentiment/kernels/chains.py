"""Decayed sums over chains of matches: the inner loops of the sparse kernel.

Sweeping the columns in order leaves a prefix sum over rows, which a Fenwick tree gives in
logarithmic time. There are two ways to keep the decay out of that sum:

- On one scale, a match is stored divided by decay^(i + j). That is the faster way, but the factor
  leaves the range of float64 for long texts at a small decay.
- On a moving scale, a node is decayed to its own row and to an origin column, which follows the
  sweep. That holds for every decay and length.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Bool, Float, UInt32

ZERO, ONE = np.uint32(0), np.uint32(1)
# Scales stay within e^+-500, which leaves e^200 of float64 for the sums themselves.
_MAX_LOG_SCALE = 500.0

_Total = TypeVar("_Total")


class Matches(NamedTuple):
    """The cells where texts s and t share a word. Positions count from 1, and 0 ends a list."""

    column_count: UInt32[Array, ""]
    columns: UInt32[Array, " time_b"]  # the first `column_count` are the columns with a match
    last: UInt32[Array, " time_b"]  # for each of those: its word's last position in s
    previous: UInt32[Array, " time_a"]  # by row: the same word's position before that
    rows: UInt32[Array, ""]  # the length of s
    weights: tuple[Array, Array] | None  # of the words of s, and of t

    def weight(self, i: Array, j: Array) -> Array | float:
        if self.weights is None:
            return 1.0
        return at(self.weights[0], i) * at(self.weights[1], j)


class _Sums(NamedTuple):
    tree: Float[Array, "time_a order"]  # lane k holds E_(k+1)
    matches: Float[Array, ""]  # the sum of E_1
    longer: Float[Array, " order"]  # lane k holds the sum of E_(k+2)


def fits_one_scale(decay: Array, span: Array) -> Bool[Array, ""]:
    """Whether `on_one_scale` is safe for two texts that have `span` words between them."""
    return span / 2 * -jnp.log(decay) < _MAX_LOG_SCALE


def one_scale(decay: Array, span: Array, width: int) -> tuple[Array, ...]:
    """Powers of the decay and their inverses, centred so as to use both ends of float64."""
    power = decay ** (jnp.minimum(jnp.arange(width, dtype=decay.dtype), span) - span // 2)
    return power, 1 / power


def on_one_scale(found: Matches, scale: tuple[Array, ...], order: int) -> Float[Array, " order"]:
    """The sum of each E_k over all matches, where `fits_one_scale`."""
    power, inverse = scale

    def add_match(i: Array, j: Array, sums: _Sums) -> _Sums:
        weight = found.weight(i, j)
        before = weight * _prefix_sum(sums.tree, i, lambda _, value: value)
        ending = jnp.concatenate([weight * at(inverse, i + j)[None], before[:-1]])
        tree = _add(sums.tree, i + ONE, found.rows, ending, lambda _, value: value)
        return _Sums(tree, sums.matches + weight, sums.longer + before * at(power, i + j))

    _, sums = _sweep(found, ZERO, lambda _: True, add_match, _no_sums(found, order))
    return _by_order(sums, order)


def moving_scale(decay: Array, width: int) -> tuple[Array, ...]:
    """Powers of the decay, their inverses, and how many columns one origin serves."""
    steps = jnp.arange(width, dtype=decay.dtype)
    reach = jnp.minimum(_MAX_LOG_SCALE / jnp.abs(jnp.log(decay)), width)
    return decay**steps, decay ** -jnp.minimum(steps, reach), reach.astype(jnp.uint32)


def on_moving_scale(found: Matches, scale: tuple[Array, ...], order: int) -> Float[Array, " order"]:
    """The sum of each E_k over all matches."""
    power, inverse, reach = scale

    def from_one_origin(state: tuple[Array, _Sums]) -> tuple[Array, _Sums]:
        first, sums = state
        origin = at(found.columns, first)

        def add_match(i: Array, j: Array, sums: _Sums) -> _Sums:
            weight = found.weight(i, j)
            before = _prefix_sum(sums.tree, i, lambda node, x: x * at(power, i + ONE - node))
            before *= weight
            ending = jnp.concatenate([weight * at(inverse, j - origin)[None], before[:-1]])
            tree = _add(sums.tree, i + ONE, found.rows, ending, lambda up, x: x * at(power, up))
            return _Sums(tree, sums.matches + weight, sums.longer + before * at(power, j - origin))

        stop, sums = _sweep(found, first, lambda j: j - origin <= reach, add_match, sums)
        shift = at(power, at(found.columns, stop) - origin)
        return stop, sums._replace(tree=sums.tree * shift)

    start = (jnp.asarray(ZERO), _no_sums(found, order))
    _, sums = lax.while_loop(lambda state: state[0] < found.column_count, from_one_origin, start)
    return _by_order(sums, order)


def first_order(found: Matches) -> Float[Array, " 1"]:
    """The sum of E_1, which needs no tree."""

    def add_match(i: Array, j: Array, total: Array) -> Array:
        return total + found.weight(i, j)

    return _sweep(found, ZERO, lambda _: True, add_match, jnp.zeros((), jnp.float64))[1][None]


def _no_sums(found: Matches, order: int) -> _Sums:
    # With a single lane XLA copies the whole tree at every match.
    lanes = jnp.zeros(max(2, order - 1), jnp.float64)
    return _Sums(jnp.tile(lanes, (len(found.previous), 1)), lanes[0], lanes)


def _by_order(sums: _Sums, order: int) -> Array:
    return jnp.concatenate([sums.matches[None], sums.longer[: order - 1]])


def _sweep(
    found: Matches,
    first: Array | np.uint32,
    in_reach: Callable[[Array], Array | bool],
    add_match: Callable[[Array, Array, _Total], _Total],
    sums: _Total,
) -> tuple[Array, _Total]:
    """Add the matches of each column in reach, from the `first`. Also says where it stopped."""

    def column(state: tuple[Array, _Total]) -> tuple[Array, _Total]:
        c, sums = state
        j = at(found.columns, c)
        # From the last row up, so that a column never chains to itself.
        _, sums = lax.while_loop(
            lambda z: z[0] > 0,
            lambda z: (at(found.previous, z[0] - ONE), add_match(z[0] - ONE, j, z[1])),
            (at(found.last, c), sums),
        )
        return c + ONE, sums

    def more(state: tuple[Array, _Total]) -> Array:
        return (state[0] < found.column_count) & in_reach(at(found.columns, state[0]))

    return lax.while_loop(more, column, (jnp.asarray(first), sums))


def _prefix_sum(tree: Array, position: Array, rescale: Callable[[Array, Array], Array]) -> Array:
    """The sum over positions 1 to `position`. `rescale` takes a node and its value."""

    def step(state: tuple[Array, Array]) -> tuple[Array, Array]:
        node, total = state
        return node & (node - ONE), total + rescale(node, at(tree, node))

    start = (position, jnp.zeros(tree.shape[1:], tree.dtype))
    return lax.while_loop(lambda state: state[0] > 0, step, start)[1]


def _add(
    tree: Array, position: Array, end: Array, value: Array, rescale: Callable[[Array, Array], Array]
) -> Array:
    """Add a value at `position`. `rescale` takes the distance to the next node and the value."""

    def step(state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        node, tree, value = state
        distance = node & (~node + ONE)
        return node + distance, put(tree, node, at(tree, node) + value), rescale(distance, value)

    return lax.while_loop(lambda state: state[0] < end, step, (position, tree, value))[1]


def at(array: Array, i: Array) -> Array:
    """array[i], without the code that wraps negative indices."""
    return lax.dynamic_index_in_dim(array, i, keepdims=False, allow_negative_indices=False)


def put(array: Array, i: Array, value: Array | np.uint32) -> Array:
    """array.at[i].set(value), in the form that XLA updates in place."""
    return lax.dynamic_update_index_in_dim(array, value, i, 0, allow_negative_indices=False)
