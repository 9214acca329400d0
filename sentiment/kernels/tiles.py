"""Kernel matrices of any size from calls of one shape, so that a kernel compiles once."""

from collections.abc import Callable, Iterator

import numpy as np
from jax.typing import ArrayLike
from jaxtyping import Float, Shaped

from sentiment.errors import SentimentError

# Any function from [n, ...] and [m, ...] examples to [n, m] values. It must accept rows of zeros.
KernelFunction = Callable[[np.ndarray, np.ndarray], ArrayLike]

ROWS, COLUMNS = 64, 256


def strips(
    kernel: KernelFunction, a: Shaped[np.ndarray, "n ..."], b: Shaped[np.ndarray, "m ..."]
) -> Iterator[Float[np.ndarray, "rows m"]]:
    """The matrix between `a` and `b` in float64, `ROWS` rows at a time."""
    for top in range(0, len(a), ROWS):
        rows = a[top : top + ROWS]
        strip = np.empty((len(rows), len(b)))
        for left in range(0, len(b), COLUMNS):
            columns = b[left : left + COLUMNS]
            tile = np.asarray(kernel(padded(rows, ROWS), padded(columns, COLUMNS)))
            strip[:, left : left + COLUMNS] = tile[: len(rows), : len(columns)]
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
