"""Kernel matrices of any size, a strip of rows at a time."""

from collections.abc import Callable, Iterator

import jax
import numpy as np
from jax.typing import ArrayLike
from jaxtyping import Float, Shaped

from sentiment.errors import SentimentError

# Any function from at most `rows()` examples and m > 0 others, of any kind, to [n, m, ...] values.
KernelFunction = Callable[[np.ndarray, np.ndarray], ArrayLike]


def rows() -> int:
    """Examples in a block. An accelerator needs many more pairs than a processor to be full."""
    return 64 if jax.default_backend() == "cpu" else 1024


def strips(
    kernel: KernelFunction, a: Shaped[np.ndarray, "n ..."], b: Shaped[np.ndarray, "m ..."]
) -> Iterator[Float[np.ndarray, "rows m"]]:
    """The matrix between `a` and `b` in float64, a block of rows at a time."""
    for top in range(0, len(a), rows()):
        some = a[top : top + rows()]
        strip = np.asarray(kernel(some, b), float) if len(b) else np.zeros((len(some), 0))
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
