"""A trained linear model, from text to scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, PartitionSpec
from jaxtyping import Array, Float

from sentiment.data.text import Cleaned
from sentiment.kernels import gappy
from sentiment.kernels.gappy import Block, Parameters, Shape
from sentiment.learners.margin import Weights
from sentiment.models.base import Prediction
from sentiment.models.kernel.features import Encoded
from sentiment.models.kernel.scorer import WordScorer, head_and_features
from sentiment.models.linear import explanation
from sentiment.models.saved import Arrays, Saved, nested, under
from sentiment.runtime import hosts
from sentiment.settings import Kernel


def explicit(kernel: Kernel, scales: Any = None) -> tuple[Shape, Parameters]:
    """The linear kernel is the subsequence kernel of order 1, without decay."""
    decay, weights = (1.0, (1.0,)) if kernel.name == "linear" else (kernel.decay, kernel.weights)
    shape = Shape(len(weights), kernel.span, kernel.hash_bits, kernel.normalize)
    return shape, Parameters(np.float32(decay), np.array(weights, np.float32), scales)


def block_of(texts: Encoded) -> Block:
    return gappy.block_of(texts.lengths, texts.tokens, texts.weights)


def blocks_of(texts: Encoded) -> Iterator[tuple[slice, Block]]:
    return ((x[0], block_of(texts.take(*x))) for x in gappy.portions(texts.lengths))


@dataclass(frozen=True)
class LinearModel(WordScorer):
    kind = "linear"

    shape: Shape
    parameters: Parameters
    weights: Weights
    _placed: dict[int, Any] = field(default_factory=dict, init=False)  # by the number of devices

    def scores(self, inputs: Arrays) -> Float[np.ndarray, " n"]:
        texts = Encoded(**inputs)
        scores = np.sum(texts.extras * self.weights.dense, axis=1)
        for own, _, sums, _ in self._read(texts):
            scores[own] += sums[: own.stop - own.start]
        return scores

    def explanations(self, reviews: Sequence[Cleaned]) -> list[Prediction]:
        texts, traces = self.features.traced(reviews)
        biases, found = np.sum(texts.extras * self.weights.dense, axis=1), list[Prediction]()
        for own, block, _, shares in self._read(texts):
            found += explanation.of_block(
                self.shape, block, hosts.gathered(shares[0])[shares[1]], traces[own], biases[own]
            )
        return found

    def _read(self, texts: Encoded) -> Iterator[tuple[slice, Block, np.ndarray, tuple[Array, int]]]:
        """Each block's texts, their scores, and where their occurrences' shares of those are."""
        blocks = list(blocks_of(texts))
        mesh = hosts.mesh_for_copies(1 if len(blocks) == 1 else jax.device_count())
        if mesh.size not in self._placed:
            self._placed[mesh.size] = hosts.placed((self.parameters, self.weights.sparse), mesh)
        for start in range(0, len(blocks), mesh.size):
            some = blocks[start : start + mesh.size]
            filled = [x for _, x in some] + [Block(*map(np.zeros_like, some[0][1]))] * mesh.size
            stacked = Block(*map(np.stack, zip(*filled[: mesh.size], strict=True)))
            given = hosts.placed(stacked, mesh, PartitionSpec(hosts.AXIS))
            sums, shares = scored(self.shape, mesh, *self._placed[mesh.size], given)
            for i, own_sums in enumerate(hosts.gathered(sums)[: len(some)]):
                yield *some[i], own_sums, (shares, i)

    def saved(self) -> Saved:
        weights = nested("weights", self.weights._asdict())
        return self.saved_with({"scales": self.parameters.scales, **weights})

    @classmethod
    def restored(cls, run: Any, saved: Saved) -> "LinearModel":
        return cls(
            *head_and_features(run, saved),
            *explicit(run.kernel, saved.arrays["scales"]),
            Weights(**under("weights", saved.arrays)),
        )


@partial(jax.jit, static_argnums=(0, 1))
def scored(
    shape: Shape, mesh: Mesh, parameters: Parameters, weights: Array, blocks: Block
) -> tuple[Float[Array, "devices texts"], Float[Array, "devices words patterns"]]:
    """One block on each device: its texts' scores, and each occurrence's share of them."""

    def on_device(parameters: Parameters, weights: Array, blocks: Block) -> tuple[Array, Array]:
        block = Block(*(x[0] for x in blocks))
        squares = gappy.squared_norms(shape, parameters, block)
        ids, values = gappy.features(shape, parameters, block, squares)
        shares = values * gappy.looked_up(weights, ids)
        return gappy.by_text(shares.sum(axis=1), block)[None], shares[None]

    whole, split = PartitionSpec(), PartitionSpec(hosts.AXIS)
    return jax.shard_map(
        on_device, mesh=mesh, in_specs=(whole, whole, split), out_specs=split, check_vma=False
    )(parameters, weights, blocks)
