"""The subsequence kernel as matrix products: for accelerators, and for gradients.

With M[i, j] = 1 where word i of s is word j of t, and D[i, i'] = decay^(i - i') for i > i':

    A_1 = M,    A_(k+1) = M * (D A_k D^T),    K_k = decay^2 sum(A_k).
"""

import math

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float, Int

from sentiment.kernels.base import Parameters, cosine

# Word-by-word cells held at once: 32 MB for each float32 intermediate.
TILE_CELLS = 2**23


def gram(
    a: Int[Array, "n time_a"],
    b: Int[Array, "m time_b"],
    parameters: Parameters,
    normalize: bool,
    tile_cells: int = TILE_CELLS,
) -> Float[Array, "n m"]:
    """The kernel between right-padded texts, a tile of pairs at a time."""
    gaps = _gap_weights(max(a.shape[1], b.shape[1]), parameters)
    weights = parameters.weights * parameters.decay**2

    # Recomputing in the backward pass keeps the gradient's memory within a tile too.
    @jax.checkpoint
    def pair(s: Array, t: Array) -> Array:
        return _pair(s, t, gaps, weights)

    def own(texts: Array) -> Array:
        tile = _tile(len(texts), tile_cells // texts.shape[1] ** 2)
        return lax.map(lambda s: pair(s, s), texts, batch_size=tile)

    pairs = max(1, tile_cells // (a.shape[1] * b.shape[1]))
    rows = _tile(len(a), max(math.isqrt(pairs), pairs // len(b)))
    columns = _tile(len(b), pairs // rows)
    cross = lax.map(
        lambda s: lax.map(lambda t: pair(s, t), b, batch_size=columns), a, batch_size=rows
    )
    return cosine(cross, own(a), own(b)) if normalize else cross


def _tile(size: int, most: int) -> int:
    return max(1, min(size, most))


def _gap_weights(length: int, parameters: Parameters) -> Float[Array, "time time"]:
    """The matrix D."""
    decay, residual, _ = parameters
    position = jnp.arange(length, dtype=decay.dtype)
    distance = position[:, None] - position[None, :]
    gap = jnp.maximum(distance, 1)
    return jnp.where(distance > 0, decay**gap * jnp.exp(gap * (residual / decay)), 0)


def _pair(
    s: Int[Array, " time_a"],
    t: Int[Array, " time_b"],
    gaps: Float[Array, "time time"],
    weights: Float[Array, " order"],
) -> Float[Array, ""]:
    matches = (s[:, None] == t[None, :]) & (s[:, None] != 0)
    ending = matches.astype(gaps.dtype)
    total = weights[0] * ending.sum()
    for weight in weights[1:]:
        # The default precision multiplies in bfloat16 on TPU, which errs by 1e-3.
        above = jnp.matmul(gaps[: len(s), : len(s)], ending, precision=lax.Precision.HIGHEST)
        before = jnp.matmul(above, gaps[: len(t), : len(t)].T, precision=lax.Precision.HIGHEST)
        ending = jnp.where(matches, before, 0)
        total += weight * ending.sum()
    return total
