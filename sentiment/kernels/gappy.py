"""The subsequence kernel's own features, for the subsequences that fit within a short span.

An occurrence is worth decay^span times its words' weights, and a feature is the sum of its
occurrences in a text. With no limit on the span, the features' inner product is the kernel. With
one, each word begins a fixed number of occurrences, so the cost is linear in the words.
"""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Float, Int, UInt32, UInt64

# Texts lie end to end in blocks of one shape, so that nothing compiles twice.
BLOCK_WORDS, BLOCK_TEXTS = 2**15, 512
_BITS_IN_A_TEXT = 20  # tell one text's features apart; a larger table is five times as slow
_WINDOW = 64  # a loop over one text's occurrences takes those of so many words at a time


class Shape(NamedTuple):
    """What is static under `jax.jit`."""

    orders: int
    span: int
    bits: int  # features are hashed to so many
    normalize: str  # "none", "sum" or "orders"

    @property
    def patterns(self) -> list[tuple[int, ...]]:
        """Where each occurrence's words are, from its first: (0,), (0, 1), (0, 2), ..."""
        later = range(1, max(self.span, self.orders))
        return [(0, *x) for size in range(self.orders) for x in combinations(later, size)]

    @property
    def order_of(self) -> Int[np.ndarray, " patterns"]:
        """From 0."""
        return np.array([len(x) - 1 for x in self.patterns])


class Parameters(NamedTuple):
    decay: Float[Any, ""]
    weights: Float[Any, " orders"]
    scales: Float[Any, " features"]  # a factor for each feature


class Block(NamedTuple):
    tokens: Int[Any, " words"]
    weights: Float[Any, " words"]  # 0 for padding
    owners: Int[Any, " words"]  # the text that each word is in
    bounds: Int[Any, "texts 2"]  # each text's first and end word


class Occurrences(NamedTuple):
    """By first word and pattern. One that would run past the end of its text is worth 0."""

    ids: UInt32[Array, "words patterns"]
    values: Float[Array, "words patterns"]


def portions(lengths: Int[np.ndarray, " n"]) -> Iterator[tuple[slice, slice]]:
    """The texts of each block, and their words."""
    offsets, first = np.append(0, np.cumsum(lengths)), 0
    while first < len(lengths):
        fitting = np.searchsorted(offsets, offsets[first] + BLOCK_WORDS - _WINDOW, "right") - 1
        end = min(int(fitting), first + BLOCK_TEXTS)
        yield slice(first, end), slice(offsets[first], offsets[end])
        first = end


def block_of(lengths: np.ndarray, tokens: np.ndarray, weights: np.ndarray) -> Block:
    block = Block(
        np.zeros(BLOCK_WORDS, np.int32),
        np.zeros(BLOCK_WORDS, np.float32),
        np.full(BLOCK_WORDS, BLOCK_TEXTS - 1, np.int32),
        bounds_of(lengths),
    )
    words = slice(len(tokens))
    block.tokens[words], block.weights[words] = tokens, weights
    block.owners[words] = np.repeat(np.arange(len(lengths)), lengths)
    return block


def bounds_of(lengths: np.ndarray) -> Int[np.ndarray, "texts 2"]:
    bounds, ends = np.zeros((BLOCK_TEXTS, 2), np.int32), np.cumsum(lengths)
    bounds[: len(lengths)] = np.column_stack([ends - lengths, ends])
    return bounds


def occurrences(shape: Shape, decay: Any, block: Block) -> Occurrences:
    def ahead(x: Any, offset: int) -> Array:
        return jnp.pad(x[offset:], (0, offset))

    words, ids, values = _mixed(jnp.asarray(block.tokens, jnp.uint32)), [], []
    for pattern in shape.patterns:
        code, value = words, block.weights * decay ** (pattern[-1] + 1)
        for offset in pattern[1:]:
            code, value = _mixed(code) ^ ahead(words, offset), value * ahead(block.weights, offset)
        ids.append(_mixed(code + jnp.uint32(len(pattern))) >> (32 - shape.bits))
        values.append(jnp.where(ahead(block.owners, pattern[-1]) == block.owners, value, 0))
    return Occurrences(jnp.stack(ids, axis=1), jnp.stack(values, axis=1))


def _mixed(x: Array) -> Array:
    """One to one. Saved weights are indexed by it, so it must never change."""
    x = (x ^ (x >> 16)) * jnp.uint32(0x85EBCA6B)
    return (x ^ (x >> 13)) * jnp.uint32(0xC2B2AE35)


def keys_of(*columns: np.ndarray) -> UInt64[np.ndarray, "..."]:
    """On the host: a number for each row of whole numbers, too wide for two to share by chance."""
    keys = np.zeros(columns[0].shape, np.uint64)
    for column in columns:
        keys = (keys + column.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(32)
    return keys


def over_text(
    visit: Callable[[Any, Occurrences, Array], Any], start: Any, found: Occurrences, bounds: Array
) -> Any:
    """Folds `visit(carry, window, first word)` over one text. Values past its end are 0."""

    def window(i: Array, carry: Any) -> Any:
        first = bounds[0] + i * _WINDOW
        ids, values = (lax.dynamic_slice_in_dim(x, first, _WINDOW) for x in found)
        is_own = first + jnp.arange(_WINDOW)[:, None] < bounds[1]
        return visit(carry, Occurrences(ids, jnp.where(is_own, values, 0)), first)

    return lax.fori_loop(0, -((bounds[0] - bounds[1]) // _WINDOW), window, start)


def looked_up(table: Array, ids: Array) -> Array:
    return jnp.asarray(table).at[ids].get(mode="promise_in_bounds")


def added(table: Array, ids: Array, values: Array) -> Array:
    return table.at[ids].add(values, mode="promise_in_bounds")


def _totals(shape: Shape, found: Occurrences, block: Block) -> Float[Array, "words patterns"]:
    """For each occurrence, the value of its whole feature in its text."""

    size = 2 ** min(shape.bits, _BITS_IN_A_TEXT)
    found = found._replace(ids=found.ids % size)

    def text(carry: tuple[Array, Array], bounds: Array) -> tuple[tuple[Array, Array], None]:
        table = over_text(lambda table, x, _: added(table, *x), carry[0], found, bounds)

        def read(totals: Array, window: Occurrences, first: Array) -> Array:
            return lax.dynamic_update_slice_in_dim(totals, looked_up(table, window.ids), first, 0)

        totals = over_text(read, carry[1], found, bounds)
        # Without it, XLA would copy the table so as to read and clear it in either order.
        table, totals = lax.optimization_barrier((table, totals))

        def clear(table: Array, window: Occurrences, _: Array) -> Array:
            return table.at[window.ids].set(0, mode="promise_in_bounds")

        return (over_text(clear, table, found, bounds), totals), None

    start = jnp.zeros(size, jnp.float32), jnp.zeros_like(found.values)
    return lax.scan(text, start, block.bounds)[0][1]


def by_text(values: Float[Array, "words ..."], block: Block) -> Float[Array, "texts ..."]:
    return jax.ops.segment_sum(values, block.owners, BLOCK_TEXTS, indices_are_sorted=True)


def counted(
    shape: Shape, counts: Float[Array, "2 features"], block: Block, votes: Float[Array, " texts"]
) -> Float[Array, "2 features"]:
    """Each text adds its vote's size, once, to each of its features: in row 1 if it is positive."""
    ids, values = occurrences(shape, 1.0, block._replace(weights=jnp.sign(block.weights)))
    own = jnp.asarray(votes)[block.owners][:, None]
    shares = jnp.abs(own) * values / jnp.maximum(_totals(shape, Occurrences(ids, values), block), 1)
    rows = (own > 0).astype(jnp.uint32) << shape.bits
    return added(counts.ravel(), rows + ids, shares).reshape(counts.shape)


def factors_of(squares: Any, weights: Any, normalize: str) -> Any:
    """What multiplies each order's features, from their squared norms [texts, orders]."""
    if normalize == "orders":
        weights, divisors = weights / weights.sum(), squares
    else:
        divisors = (squares * weights).sum(axis=1, keepdims=True) * (normalize == "sum")
    return (weights / (divisors + (divisors == 0)) + 0 * squares) ** 0.5


def _scaled(shape: Shape, parameters: Parameters, block: Block) -> Occurrences:
    ids, values = occurrences(shape, parameters.decay, block)
    return Occurrences(ids, values * looked_up(parameters.scales, ids))


def squared_norms(shape: Shape, parameters: Parameters, block: Block) -> Float[Array, "n orders"]:
    found = _scaled(shape, parameters, block)
    by_pattern = by_text(found.values * _totals(shape, found, block), block)
    return jax.ops.segment_sum(by_pattern.T, shape.order_of, shape.orders).T


def features(
    shape: Shape, parameters: Parameters, block: Block, squares: Float[Array, "texts orders"]
) -> Occurrences:
    """Scaled and normalised. `squares` are from `squared_norms`, which costs more than this."""
    ids, values = _scaled(shape, parameters, block)
    factors = factors_of(squares, parameters.weights, shape.normalize)[:, shape.order_of]
    return Occurrences(ids, values * factors[block.owners])
