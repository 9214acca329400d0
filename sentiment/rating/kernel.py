"""The kernel between examples, from calls of a few shapes, so that it compiles a few times."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from sentiment import hosts
from sentiment.kernels import subsequence
from sentiment.kernels.base import Texts
from sentiment.kernels.tiles import ROWS
from sentiment.settings import Kernel, KernelSettings, Words

_COLUMNS_PER_DEVICE = 128
_BULK = 4  # tiles in one call where there are that many, since each call has a fixed cost
_USUAL_WIDTH = 256
_POLYNOMIAL_DEGREE = 4


class Recipe(NamedTuple):
    """A kernel as a mix of outputs, each a weighted sum of orders that may be normalised."""

    decay: float
    weights: Float[np.ndarray, "outputs order"]
    normalize: bool
    mix: Float[np.ndarray, " outputs"]


def recipe_of(settings: Kernel) -> Recipe:
    """Counting words is the subsequence kernel of order 1, without decay."""
    if settings.name != "subsequence":
        normalize = settings.name == "polynomial" or settings.normalize != "none"
        return Recipe(1.0, np.ones((1, 1)), normalize, np.ones(1))
    weights = np.array(settings.weights)
    if settings.normalize == "orders":
        return Recipe(settings.decay, np.eye(len(weights)), True, weights / weights.sum())
    return Recipe(settings.decay, weights[None], settings.normalize == "sum", np.ones(1))


@dataclass(frozen=True)
class TextKernel:
    recipe: Recipe
    max_words: int
    has_word_weights: bool = False
    is_polynomial: bool = False

    def __call__(self, a: np.ndarray, b: np.ndarray) -> Float[np.ndarray, "n m"]:
        values = np.sum(self.outputs(a, b) * self.recipe.mix, axis=-1)
        if self.is_polynomial:
            values = (values + 1) ** _POLYNOMIAL_DEGREE
        rows, columns = (np.array([x.extras for x in side]) for side in (a, b))
        return (values + np.sum(rows[:, None] * columns, axis=-1)).astype(np.float32)

    def outputs(self, a: np.ndarray, b: np.ndarray) -> Float[np.ndarray, "n m outputs"]:
        """For at most `ROWS` examples in `a`."""
        decay, weights, normalize, _ = self.recipe
        result = np.empty((len(a), len(b), len(weights)), np.float32)
        row_tiles = list(self._tiles(a, ROWS))
        for columns, t in self._tiles(b, _COLUMNS_PER_DEVICE * max(2, hosts.mesh().size), _BULK):
            for rows, s in row_tiles:
                tile = subsequence.outputs(s, t, decay, weights.astype(np.float32), normalize)
                result[np.ix_(rows, columns)] = np.asarray(tile)[: len(rows), : len(columns)]
        return result

    def _tiles(
        self, examples: np.ndarray, size: int, bulk: int = 1
    ) -> Iterator[tuple[np.ndarray, Texts]]:
        """Padding costs time, so the few long texts get smaller and wider tiles of their own."""
        is_long = np.array([len(example.tokens) > _USUAL_WIDTH for example in examples])
        usual, usual_width = np.flatnonzero(~is_long), min(_USUAL_WIDTH, self.max_words)
        in_bulk = len(usual) - len(usual) % (bulk * size)
        for chosen, count, width in (
            (usual[:in_bulk], bulk * size, usual_width),
            (usual[in_bulk:], size, usual_width),
            (np.flatnonzero(is_long), size // 4, self.max_words),
        ):
            for start in range(0, len(chosen), count):
                some = chosen[start : start + count]
                yield some, self._stacked(examples[some], count, width)

    def _stacked(self, examples: np.ndarray, rows: int, width: int) -> Texts:
        tokens = np.zeros((rows, width), np.int32)
        weights = np.zeros((rows, width), np.float32) if self.has_word_weights else None
        for i, example in enumerate(examples):
            tokens[i, : len(example.tokens)] = example.tokens
            if weights is not None:
                weights[i, : len(example.tokens)] = example.weights
        return Texts(tokens, weights)


def kernel_of(settings: KernelSettings) -> TextKernel:
    return TextKernel(
        recipe_of(settings.kernel),
        settings.text.max_words,
        has_word_weights=settings.words != Words(),
        is_polynomial=settings.kernel.name == "polynomial",
    )
