"""The subsequence kernel cell by cell, for many pairs at once: the form for accelerators.

Let E_k(i, j) be the weight of the common subsequences of k words that end at word i of s and word
j of t. It is 0 where those differ, and else the product of their weights and B_(k-1)(i, j), where

    B_k(i, j) = sum over i' < i, j' < j of decay^(i - i' + j - j') E_k(i', j'),    B_0 = 1.

Two running totals for each order give B_k, one along the row and one down each column. So the cost
is quadratic in the length, and there is no matrix product to lose precision on a TPU.
"""

from itertools import product
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float

from sentiment.kernels.inputs import Parameters, Texts, cosine

_MOST_TOTALS = 2**27  # for each order, over all pairs in hand: 537 MB
_MOST_CELLS = 2**23  # the same where a reverse-mode derivative keeps the totals of every row
_Totals = list[list[Array]]  # by row or column of a tile, and by order


class Layout(NamedTuple):
    rows: int  # texts of each side that are compared at once
    columns: int
    tile: tuple[int, int]  # cells that one step settles, unrolled
    # Loops then stop at the longest text in hand, which reverse-mode derivatives cannot follow.
    skips_padding: bool = True


CPU = Layout(1, 32, (1, 1))
ACCELERATOR = Layout(512, 1024, (6, 4))  # XLA splits a larger tile among several kernels


def gram(
    a: Texts, b: Texts, parameters: Parameters, normalize: bool, layout: Layout
) -> Float[Array, "n m outputs"]:
    """The kernel between right-padded texts. Those of like length are compared together."""

    def pairs(s: Texts, t: Texts) -> Array:
        orders = _orders(s, t, parameters, layout)
        return parameters.decay**2 * jnp.sum(orders[..., None, :] * parameters.weights, axis=-1)

    width = max(a.tokens.shape[1], b.tokens.shape[1])
    most_pairs = min(layout.rows * layout.columns, _MOST_TOTALS // width)
    if not layout.skips_padding:
        pairs, most_pairs = jax.checkpoint(pairs), min(most_pairs, _MOST_CELLS // width**2 or 1)
    rows = min(layout.rows, len(a.tokens), most_pairs)
    row_groups, row_places = _grouped(a, rows)
    column_groups, column_places = _grouped(b, most_pairs // rows)

    def strip(s: Texts) -> Array:
        s = jax.tree.map(lambda x: x[:, :, None], s)
        values = lax.map(lambda t: pairs(s, jax.tree.map(lambda x: x[:, None], t)), column_groups)
        return lax.collapse(values.swapaxes(0, 1), 1, 3)[:, column_places]

    def own(texts: Texts) -> Array:
        groups, places = _grouped(texts, most_pairs)
        return lax.collapse(lax.map(lambda x: pairs(x, x), groups), 0, 2)[places]

    cross = lax.collapse(lax.map(strip, row_groups), 0, 2)[row_places]
    return cosine(cross, own(a), own(b)) if normalize else cross


def _grouped(texts: Texts, size: int) -> tuple[Texts, Array]:
    """As [groups, time, texts], longest first, and the place that each text has among those."""
    order = jnp.argsort(jnp.sum(texts.tokens == 0, axis=1))
    size = min(size, len(order))

    def grouped(x: Array) -> Array:
        padded = jnp.pad(jnp.asarray(x)[order], ((0, -len(order) % size), (0, 0)))
        return padded.reshape(-1, size, x.shape[1]).swapaxes(1, 2)

    return jax.tree.map(grouped, texts), jnp.argsort(order)


class _Words(NamedTuple):
    tokens: Array
    weights: Any
    decays: Array


def _in_tiles(texts: Texts, size: int, parameters: Parameters) -> _Words:
    """As [tiles, size, ...]."""
    spare = [(0, -len(texts.tokens) % size)] + [(0, 0)] * (texts.tokens.ndim - 1)
    tokens, weights = jax.tree.map(lambda x: jnp.pad(x, spare), texts)
    # Some places have the next float for a decay, so that long products do not drift.
    decay, residual, _ = parameters
    unit = jnp.spacing(lax.stop_gradient(decay))
    nudges = jnp.diff(jnp.round(jnp.arange(len(tokens) + 1, dtype=decay.dtype) * (residual / unit)))
    is_word = (tokens != 0).astype(decay.dtype)
    words = _Words(tokens, is_word if weights is None else is_word * weights, decay + unit * nudges)
    return jax.tree.map(lambda x: x.reshape(-1, size, *x.shape[1:]), words)


def _orders(
    s: Texts, t: Texts, parameters: Parameters, layout: Layout
) -> Float[Array, "... order"]:
    """The sum of each E_k, for texts of shape [time, ...] whose other axes broadcast."""
    (height, width), orders = layout.tile, parameters.weights.shape[1]
    rows, columns = _in_tiles(s, height, parameters), _in_tiles(t, width, parameters)
    lanes = jnp.broadcast_shapes(s.tokens.shape[1:], t.tokens.shape[1:])
    zero = jnp.zeros(lanes, parameters.decay.dtype)

    used = [jnp.any(x.tokens != 0, axis=range(1, x.tokens.ndim)) for x in (rows, columns)]
    tiles_down, tiles_across = (x.sum() if layout.skips_padding else len(x) for x in used)

    @jax.checkpoint
    def row_of_tiles(i: Array, carry: tuple[Array, Array]) -> tuple[Array, Array]:
        down = jax.tree.map(lambda x: x[i], rows)

        def tile(j: Array, state: tuple[Array, _Totals, list[Array]]) -> tuple[Any, ...]:
            totals, left, sums = state
            across = jax.tree.map(lambda x: x[j], columns)
            below, left, sums = _settled(down, across, list(map(list, totals[j])), left, sums)
            if layout.tile != (1, 1):  # or XLA would fuse parts of it into what stores it, again
                below, left, sums = lax.optimization_barrier((below, left, sums))
            return totals.at[j].set(jnp.array(below).reshape(totals.shape[1:])), left, sums

        start = carry[0], [[zero] * (orders - 1)] * height, [zero] * orders
        totals, _, sums = lax.fori_loop(0, tiles_across, tile, start)
        return totals, carry[1] + jnp.stack(sums, axis=-1)

    shapes = (len(columns.tokens), width, orders - 1, *lanes), (*lanes, orders)
    start = tuple(jnp.zeros(x, zero.dtype) for x in shapes)
    return lax.fori_loop(0, tiles_down, row_of_tiles, start)[1]


def _settled(
    down: _Words, across: _Words, above: _Totals, left: _Totals, sums: list[Array]
) -> tuple[_Totals, _Totals, list[Array]]:
    """The totals after a tile. Each is an array of its own, so that XLA fuses them all in one."""
    above, left = list(above), list(left)
    for i, j in product(range(len(left)), range(len(above))):
        is_same = down.tokens[i] == across.tokens[j]
        match = jnp.where(is_same, down.weights[i] * across.weights[j], 0)
        endings = [match, *(match * x for x in above[j])]
        sums = [x + y for x, y in zip(sums, endings, strict=True)]
        above[j] = [down.decays[i] * (x + y) for x, y in zip(above[j], left[i], strict=True)]
        left[i] = [across.decays[j] * (x + y) for x, y in zip(left[i], endings[:-1], strict=True)]
    return above, left, sums
