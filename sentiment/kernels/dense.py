"""The subsequence kernel as matrix products: for accelerators, and for gradients.

Where word i of s is word j of t, M[i, j] is the product of their weights; elsewhere it is 0.
With D[i, i'] = decay^(i - i') for i > i':

    A_1 = M,    A_(k+1) = M * (D A_k D^T),    K_k = decay^2 sum(A_k).
"""

import math

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float

from sentiment.kernels.inputs import Parameters, Texts, cosine

# Word-by-word cells held at once: 32 MB for each float32 intermediate.
TILE_CELLS = 2**23


def gram(
    a: Texts, b: Texts, parameters: Parameters, normalize: bool, tile_cells: int = TILE_CELLS
) -> Float[Array, "n m outputs"]:
    """The kernel between right-padded texts, a tile of pairs at a time."""
    (n, width_a), (m, width_b) = a.tokens.shape, b.tokens.shape
    gaps = _gap_weights(max(width_a, width_b), parameters)
    weights = parameters.weights * parameters.decay**2

    # Recomputing in the backward pass keeps the gradient's memory within a tile too.
    @jax.checkpoint
    def pair(s: Texts, t: Texts) -> Array:
        return _pair(s, t, gaps, weights)

    def own(texts: Texts) -> Array:
        count, width = texts.tokens.shape
        return lax.map(lambda s: pair(s, s), texts, batch_size=_tile(count, tile_cells // width**2))

    pairs = max(1, tile_cells // (width_a * width_b))
    rows = _tile(n, max(math.isqrt(pairs), pairs // m))
    columns = _tile(m, pairs // rows)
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
    s: Texts, t: Texts, gaps: Float[Array, "time time"], weights: Float[Array, "outputs order"]
) -> Float[Array, " outputs"]:
    matches = (s.tokens[:, None] == t.tokens[None, :]) & (s.tokens[:, None] != 0)
    rows, columns = matches.shape
    both = 1.0 if s.weights is None or t.weights is None else s.weights[:, None] * t.weights[None]
    ending = both * matches.astype(gaps.dtype)
    total = weights[:, 0] * ending.sum()
    for weight in weights.T[1:]:
        # The default precision multiplies in bfloat16 on TPU, which errs by 1e-3.
        above = jnp.matmul(gaps[:rows, :rows], ending, precision=lax.Precision.HIGHEST)
        before = jnp.matmul(above, gaps[:columns, :columns].T, precision=lax.Precision.HIGHEST)
        ending = jnp.where(matches, both * before, 0)
        total += weight * ending.sum()
    return total
