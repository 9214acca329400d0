"""A frozen encoder's view of passages: one vector for the whole, and one for each token."""

import functools
import hashlib
from collections.abc import Iterator, Sequence
from typing import cast

import jax
import numpy as np
from jax.sharding import Mesh
from jaxtyping import Array, Float

from sentiment.errors import SentimentError
from sentiment.networks.encoder import Architecture, Encoder
from sentiment.networks.packing import Packed
from sentiment.networks.pretrained import bert
from sentiment.networks.sharding import by_lanes, mesh_for
from sentiment.runtime import hosts
from sentiment.runtime.progress import Progress
from sentiment.settings import DEFAULT_SUMMARY_ENCODER
from sentiment.summary.sentences import spoken

Passage = tuple[str, ...]  # the tokens of a sentence or clause

_BATCH = 32
_PIECES_PER_TOKEN = 6  # enough for any word; it bounds what a run of garbage can cost


class FrozenEncoder:
    """It is loaded on first use, so that work which is already done needs no model."""

    def __init__(self, name: str, fingerprint: str = "") -> None:
        """With a `fingerprint`, any other model is refused."""
        self.name, self._wanted = name, fingerprint
        self._pieces = functools.lru_cache(2**16)(self._pieces_of)

    @functools.cached_property
    def pretrained(self) -> bert.Pretrained:
        loaded = bert.load(self.name)
        if self._wanted and fingerprint(loaded) != self._wanted:
            raise SentimentError(
                f"{self.name} is not the model that the summary's weights were fitted to. "
                f"Give a copy of {DEFAULT_SUMMARY_ENCODER}."
            )
        return loaded._replace(params=hosts.placed(loaded.params, mesh_for(_BATCH)))

    def states(self, passages: Sequence[Passage]) -> Iterator[Float[np.ndarray, "rows hidden"]]:
        """For each passage, the mean of all its states, and then the mean for each token."""
        progress = Progress("Judging", "passages", len(passages))
        for start in range(0, len(passages), _BATCH):
            batch = [list(map(self._pieces, x)) for x in passages[start : start + _BATCH]]
            _, shape, params = self.pretrained
            packed = shape.pack([np.concatenate(pieces) for pieces in batch], _BATCH)
            states = hosts.gathered(_states(shape, mesh_for(_BATCH), params, packed))
            for pieces, lane, first, last in zip(
                batch, packed.lane, packed.first, packed.last, strict=False
            ):
                own, sizes = states[lane, first : last + 1], np.array([len(x) for x in pieces])
                tokens = np.add.reduceat(own[1:-1], np.cumsum(sizes) - sizes) / sizes[:, None]
                yield np.vstack([own.mean(axis=0), tokens], dtype=np.float32)
            progress.reach(start + len(batch))

    def _pieces_of(self, token: str) -> np.ndarray:
        return self.pretrained.tokens.text_ids(spoken(token))[:_PIECES_PER_TOKEN]


def fingerprint(pretrained: bert.Pretrained) -> str:
    last = pretrained.params[f"layer_{pretrained.shape.layers - 1}"]["down"]["kernel"]
    return hashlib.sha256(np.asarray(last).tobytes()).hexdigest()[:16]


@functools.partial(jax.jit, static_argnums=(0, 1))
def _states(shape: Architecture, mesh: Mesh, params: dict, batch: Packed) -> Array:
    return cast(Array, Encoder(shape).apply({"params": params}, by_lanes(batch, mesh)))
