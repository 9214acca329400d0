"""Kernels that ignore word order. Both are the subsequence kernel of order 1 without decay."""

from jax.typing import ArrayLike
from jaxtyping import Array, Float

from sentiment.kernels.subsequence import gram


def linear(a: ArrayLike, b: ArrayLike, normalize: bool = False) -> Float[Array, "n m"]:
    """The dot product of word counts, or their cosine."""
    return gram(a, b, decay=1.0, weights=(1,), normalize=normalize)


def polynomial(a: ArrayLike, b: ArrayLike, degree: int = 4) -> Float[Array, "n m"]:
    """(cosine + 1)^degree."""
    return (linear(a, b, normalize=True) + 1) ** degree
