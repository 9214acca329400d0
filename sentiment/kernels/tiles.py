"""Kernel matrices of any size, a strip of rows at a time."""

from collections.abc import Callable, Iterator

import numpy as np
from jax.typing import ArrayLike
from jaxtyping import Float, Shaped

from sentiment.errors import SentimentError

# Any function from at most `ROWS` examples and m > 0 others, of any kind, to [n, m, ...] values.
KernelFunction = Callable[[np.ndarray, np.ndarray], ArrayLike]

ROWS = 64


def strips(
    kernel: KernelFunction, a: Shaped[np.ndarray, "n ..."], b: Shaped[np.ndarray, "m ..."]
) -> Iterator[Float[np.ndarray, "rows m"]]:
    """The matrix between `a` and `b` in float64, `ROWS` rows at a time."""
    for top in range(0, len(a), ROWS):
        rows = a[top : top + ROWS]
        strip = np.asarray(kernel(rows, b), float) if len(b) else np.zeros((len(rows), 0))
        if not np.isfinite(strip).all():
            raise SentimentError(
                "The kernel's values overflow float32. Use fewer orders or a smaller decay."
            )
        yield strip


def padded(array: np.ndarray, rows: int) -> np.ndarray:
    """`array` with rows of zeros appended."""
    result = np.zeros((rows, *array.shape[1:]), array.dtype)
    result[: len(array)] = array
    return result


def blocks_in(examples: int) -> int:
    return -(-examples // ROWS)


def full_block(gram: np.ndarray, *vectors: np.ndarray) -> list[np.ndarray]:
    """A block's Gram matrix and vectors in float32, padded to `ROWS` so that they compile once."""
    return [np.pad(x, (0, ROWS - len(x))).astype(np.float32) for x in (gram, *vectors)]
