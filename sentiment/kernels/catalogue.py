"""The kernels that `kernel.name` can choose: subsequence, and linear or polynomial on counts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from jax.typing import ArrayLike
from jaxtyping import Float

from sentiment.kernels import subsequence
from sentiment.kernels.inputs import Texts
from sentiment.settings import Kernel

_POLYNOMIAL_DEGREE = 4

# From two batches of padded texts to their kernel values, [n, m].
BatchKernel = Callable[[Texts, Texts], ArrayLike]


@dataclass(frozen=True, eq=False)
class OrderSum:
    """A mix of outputs, each a weighted sum of subsequence orders that may be normalised."""

    decay: float
    weights: Float[np.ndarray, "outputs order"]
    normalize: bool
    mix: Float[np.ndarray, " outputs"]

    def __call__(self, a: Texts, b: Texts) -> Float[np.ndarray, "n m"]:
        return np.sum(self.outputs(a, b) * self.mix, axis=-1)

    def outputs(self, a: Texts, b: Texts) -> Float[np.ndarray, "n m outputs"]:
        weights = self.weights.astype(np.float32)
        return np.asarray(subsequence.outputs(a, b, self.decay, weights, self.normalize))


def _subsequence(settings: Kernel) -> OrderSum:
    weights = np.array(settings.weights)
    if settings.normalize == "orders":
        return OrderSum(settings.decay, np.eye(len(weights)), True, weights / weights.sum())
    return OrderSum(settings.decay, weights[None], settings.normalize == "sum", np.ones(1))


def _linear(settings: Kernel) -> OrderSum:
    """Counting words is the subsequence kernel of order 1, without decay."""
    return OrderSum(1.0, np.ones((1, 1)), settings.normalize != "none", np.ones(1))


def _polynomial_values(a: Texts, b: Texts) -> Float[np.ndarray, "n m"]:
    """The paper's (cosine + 1)^4."""
    return (_linear(Kernel(normalize="sum"))(a, b) + 1) ** _POLYNOMIAL_DEGREE


KERNELS: dict[str, Callable[[Kernel], BatchKernel]] = {
    "subsequence": _subsequence,
    "polynomial": lambda _: _polynomial_values,
    "linear": _linear,
}
