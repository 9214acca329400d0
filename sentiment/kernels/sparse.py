"""The subsequence kernel on CPU: it visits only the cells where two texts share a word.

Gap weights telescope, so an occurrence's weight depends on its first and last cell alone. Let
E_k(i, j) be the weight of all common subsequences of k words that end at the match (i, j):

    E_1(i, j) = 1,    E_(k+1)(i, j) = sum over matches i' < i, j' < j of
                                      decay^(i - i' + j - j') E_k(i', j'),
    K_k = decay^2 times the sum of E_k over all matches.

With word weights, E_k(i, j) is also multiplied by the weights of its two words.

This module finds the matches, and `chains` sums over them.

XLA compiles the nested loops of both into one native loop, but only as long as each body stays
tiny and indexes with unsigned scalars. Run the benchmark after any change to either.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float

from sentiment.kernels import chains
from sentiment.kernels.chains import ONE, ZERO, Matches, at, put
from sentiment.kernels.inputs import Parameters, Texts, cosine

# Ids below this index a table directly. Larger ones are renumbered first.
_DIRECT_IDS = 2**16


def gram(
    a: Texts, b: Texts, parameters: Parameters, normalize: bool
) -> Float[Array, "n m outputs"]:
    """The kernel between right-padded texts, computed in float64."""
    with jax.enable_x64(True):
        decay, residual, weights = (x.astype(jnp.float64) for x in parameters)
        decay += residual
        a, b = (Texts(x.tokens, jax.tree.map(jnp.float64, x.weights)) for x in (a, b))

        def kernel(a: Texts, b: Texts | None) -> Array:
            return decay**2 * _kernel(a, b, decay, weights)

        values = kernel(a, b)
        if normalize:
            values = cosine(values, kernel(a, None)[:, 0], kernel(b, None)[:, 0])
        return values.astype(parameters.decay.dtype)


def _kernel(a: Texts, b: Texts | None, decay: Array, weights: Array) -> Array:
    """K / decay^2 for each text of `a` against all of `b`, or against itself where `b` is None."""
    order = weights.shape[1]
    if order == 1:
        return _rows(a, b, chains.first_order, weights)
    others = a if b is None else b
    span = _lengths(a.tokens).max() + _lengths(others.tokens).max()
    width = a.tokens.shape[1] + others.tokens.shape[1]

    def with_scale(sum_chains: Callable[..., Array], scale: tuple[Array, ...]) -> Array:
        return _rows(a, b, partial(sum_chains, scale=scale, order=order), weights)

    return lax.cond(
        chains.fits_one_scale(decay, span),
        lambda: with_scale(chains.on_one_scale, chains.one_scale(decay, span, width)),
        lambda: with_scale(chains.on_moving_scale, chains.moving_scale(decay, width)),
    )


def _rows(
    a: Texts, b: Texts | None, orders_of: Callable[[Matches], Array], weights: Array
) -> Array:
    """Each pair's outputs, for so few rows at a time that their words fit one small table."""
    count, width = a.tokens.shape
    ids = max(_DIRECT_IDS, width + 2)
    groups = -(-count // ((ids - 2) // width))
    padding = ((0, -count % groups), (0, 0))
    grouped = jax.tree.map(lambda x: jnp.pad(x, padding).reshape(groups, -1, width), a)

    def group(texts: Texts) -> Array:
        others = jax.tree.map(lambda x: x[:0], texts) if b is None else b
        tokens, other_tokens = _small_ids(texts.tokens, others.tokens, ids)
        columns = (other_tokens, others.weights, _lengths(other_tokens))

        def row(text: tuple[Array, Any, Array]) -> Array:
            s, s_weights, length = text
            last, previous = _positions(s, length, ids)

            def pair(other: tuple[Array, Any, Array]) -> Array:
                t, t_weights, t_length = other
                shared = _shared_words(last, t, lax.select(length > 0, t_length, ZERO))
                both = None if s_weights is None else (s_weights, t_weights)
                return orders_of(Matches(*shared, previous, length, both))

            orders = lax.map(pair, jax.tree.map(lambda x: x[None], text) if b is None else columns)
            return jnp.sum(orders[:, None] * weights, axis=-1)

        return lax.map(row, (tokens, texts.weights, _lengths(tokens)))

    return lax.collapse(lax.map(group, grouped), 0, 2)[:count]


def _lengths(texts: Array) -> Array:
    return jnp.sum(texts != 0, axis=1, dtype=jnp.uint32)


def _small_ids(a: Array, b: Array, ids: int) -> tuple[Array, Array]:
    """The same texts with ids below `ids`. Words that `a` lacks may merge: they match nothing."""
    a, b = a.astype(jnp.uint32), b.astype(jnp.uint32)

    def renumbered() -> tuple[Array, Array]:
        known = jnp.sort(a.ravel())

        def renumber(texts: Array) -> Array:
            rank = jnp.minimum(jnp.searchsorted(known, texts), known.size - 1)
            number = jnp.where(known[rank] == texts, rank + 1, ids - 1).astype(jnp.uint32)
            return jnp.where(texts == 0, ZERO, number)

        return renumber(a), renumber(b)

    return lax.cond(jnp.all(a < ids) & jnp.all(b < ids), lambda: (a, b), renumbered)


def _positions(s: Array, length: Array, ids: int) -> tuple[Array, Array]:
    """Linked lists of positions in `s`: each word's last, and each position's previous."""

    def link(i: Array, state: tuple[Array, ...]) -> tuple[Array, ...]:
        last, previous, earlier = state
        last = put(last, at(s, i), i + ONE)
        # Read ahead, after the write: reading before it makes XLA copy the whole table.
        return last, put(previous, i, earlier), at(last, at(s, i + ONE))

    start = (jnp.zeros(ids, jnp.uint32), jnp.zeros_like(s), ZERO)
    last, previous, _ = lax.fori_loop(ZERO, length, link, start)
    return last, previous


def _shared_words(last: Array, t: Array, length: Array) -> tuple[Array, Array, Array]:
    """The first three fields of `Matches`, found without a branch to mispredict."""

    def keep(j: Array, found: tuple[Array, ...]) -> tuple[Array, Array, Array]:
        count, columns, positions = found
        position = at(last, at(t, j))
        return count + (position > 0), put(columns, count, j), put(positions, count, position)

    return lax.fori_loop(ZERO, length, keep, (ZERO, jnp.zeros_like(t), jnp.zeros_like(t)))
