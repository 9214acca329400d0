"""The kernel between examples. They are padded to a few shapes, so that it seldom compiles."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from sentiment.errors import look_up
from sentiment.kernels import tiles
from sentiment.kernels.catalogue import KERNELS, BatchKernel
from sentiment.kernels.inputs import Texts
from sentiment.models.kernel.examples import from_arrays
from sentiment.models.kernel.features import Encoded
from sentiment.runtime import hosts
from sentiment.settings import KernelSettings, Words

_BULK = 4  # tiles in one call where there are that many, since each call has a fixed cost
_USUAL_WIDTH, _SAMPLE = 256, 64


@dataclass(frozen=True)
class Similarity:
    """The kernel of two reviews' words, plus the dot product of their extra features."""

    kernel: BatchKernel
    max_words: int
    has_word_weights: bool = False

    def __call__(self, a: np.ndarray, b: np.ndarray) -> Float[np.ndarray, "n m"]:
        rows, columns = (np.array([x.extras for x in side]) for side in (a, b))
        return (self.of_words(a, b) + np.sum(rows[:, None] * columns, axis=-1)).astype(np.float32)

    def usual_norm(self, texts: Encoded) -> float:
        """The median of the first few texts' norms, without their extra features."""
        some = from_arrays(texts._asdict())[:_SAMPLE]
        return float(np.sqrt(np.median(np.diag(self.of_words(some, some)))))

    def of_words(self, a: np.ndarray, b: np.ndarray) -> Float[np.ndarray, "n m ..."]:
        """For at most a block of examples in `a`, and at least one on each side."""
        result, row_tiles = None, list(self._tiles(a, tiles.rows()))
        width = min(2 * tiles.rows(), 1024) * max(2, hosts.mesh().size)
        for columns, t in self._tiles(b, width, _BULK):
            for rows, s in row_tiles:
                tile = np.asarray(self.kernel(s, t))[: len(rows), : len(columns)]
                if result is None:
                    result = np.empty((len(a), len(b), *tile.shape[2:]), tile.dtype)
                result[np.ix_(rows, columns)] = tile
        assert result is not None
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


def of(run: KernelSettings) -> Similarity:
    kernel = look_up(KERNELS, run.kernel.name, "kernel.name")(run.kernel)
    return Similarity(kernel, run.text.max_words, has_word_weights=run.words != Words())
