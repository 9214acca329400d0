"""A network with its tokens and weights: the part of a neural model that every target shares."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, cast

import jax
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict
from jax.sharding import Mesh
from jaxtyping import Array, Float

from sentiment import settings
from sentiment.data.vocabulary import Vocabulary
from sentiment.errors import look_up
from sentiment.learners.gradient import Params
from sentiment.models.neural import passages
from sentiment.models.saved import Saved, nested, under
from sentiment.networks.cells import CELLS
from sentiment.networks.encoder import Architecture, EncoderNetwork
from sentiment.networks.packing import Packed
from sentiment.networks.pooling import POOLINGS
from sentiment.networks.pretrained.wordpieces import WordPieces
from sentiment.networks.recurrent import RecurrentNetwork
from sentiment.networks.sharding import by_lanes, copied, mesh_for
from sentiment.runtime import hosts
from sentiment.runtime.progress import Progress

Network = RecurrentNetwork | EncoderNetwork
Tokens = Vocabulary | WordPieces
_WEIGHTS = "params:params"


def recurrent_network(
    sizes: settings.Network, vocabulary_size: int, aspects: int, classes: int = 3
) -> RecurrentNetwork:
    return RecurrentNetwork(
        look_up(CELLS, sizes.cell, "model.cell"),
        look_up(POOLINGS, sizes.pooling, "model.pooling"),
        sizes.bidirectional,
        vocabulary_size,
        sizes.embedding_size,
        sizes.hidden_size,
        aspects,
        classes,
        sizes.dropout,
    )


class Classifier(NamedTuple):
    tokens: Tokens
    max_words: int
    network: Network
    params: Params

    @property
    def width(self) -> int:
        """The most tokens that the network reads at once."""
        if isinstance(self.network, EncoderNetwork):
            return min(self.max_words, self.network.shape.positions - 2)
        return self.max_words

    def cut(self, texts: Iterable[str], by_sentence: bool = False) -> passages.Passages:
        return passages.cut(texts, self.tokens.text_ids, by_sentence, self.width)

    def log_probabilities(
        self, texts: Sequence[np.ndarray]
    ) -> Float[np.ndarray, "n aspects classes"]:
        network, progress = self.network, Progress("Scoring", "texts", len(texts))
        result = np.empty((len(texts), network.aspects, network.classes), np.float32)
        size = network.prediction_batch
        if jax.default_backend() != "cpu":
            size *= hosts.mesh().size
        mesh = mesh_for(size, network.lanes_per_core)
        params = hosts.placed(self.params, mesh)
        for start in range(0, len(texts), size):
            some = texts[start : start + size]
            values = _log_probabilities(network, mesh, params, network.pack(some, size))
            result[start : start + len(some)] = np.asarray(values)[: len(some)]
            progress.reach(start + len(some))
        return result

    def saved(self) -> Saved:
        values: dict[str, Any] = {"words": self.tokens.words}
        if isinstance(self.tokens, WordPieces):
            values["lowercase_pieces"] = self.tokens.lowercase
            values["tokenizer"] = self.tokens.rules
        if isinstance(self.network, EncoderNetwork):
            values["shape"] = self.network.shape._asdict()
        return Saved({"backbone": values}, nested(_WEIGHTS, flatten_dict(self.params, sep=":")))

    @classmethod
    def restored(
        cls, run: settings.NeuralSettings, saved: Saved, aspects: int, classes: int
    ) -> "Classifier":
        values = saved.metadata["backbone"]
        words, lowercase = values["words"], values.get("lowercase_pieces")
        tokens = (
            Vocabulary(words)
            if lowercase is None
            else WordPieces(words, lowercase, values.get("tokenizer"))
        )
        network = (
            recurrent_network(run.model, tokens.size, aspects, classes)
            if isinstance(run.model, settings.Network)
            else EncoderNetwork(
                Architecture(**values["shape"]), run.model.dropout, aspects, classes
            )
        )
        params = jax.device_put(unflatten_dict(under(_WEIGHTS, saved.arrays), sep=":"))
        return cls(tokens, run.text.max_words, network, params)


@partial(jax.jit, static_argnums=(0, 1))
def _log_probabilities(network: Network, mesh: Mesh, params: Params, batch: Packed) -> Array:
    logits = cast(Array, network.apply({"params": params}, by_lanes(batch, mesh)))
    return copied(jax.nn.log_softmax(logits), mesh)
