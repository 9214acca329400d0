"""The part of a neural model that is the same for every target: its tokens and its network."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import jax
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict

from sentiment.checkpoint import Arrays, nested, under
from sentiment.data import text
from sentiment.data.splits import Splits
from sentiment.data.vocabulary import Vocabulary
from sentiment.errors import SentimentError
from sentiment.labels import POLARITIES
from sentiment.models.encoder import Architecture, Encoder, EncoderNetwork
from sentiment.models.recurrent import RecurrentNetwork
from sentiment.pretrained import bert
from sentiment.pretrained.wordpieces import WordPieces
from sentiment.progress import log
from sentiment.settings import EncoderSettings, NeuralSettings, RecurrentSettings
from sentiment.training import neural

# How far a word that is just like an aspect's name starts ahead of an unrelated one, in logits.
_NAME_ATTENTION = 8.0
_WORD_VECTOR_SCALE = 0.3


@dataclass(frozen=True)
class Backbone:
    settings: NeuralSettings
    tokens: Vocabulary | WordPieces
    shape: Architecture | None = None  # of an encoder

    @property
    def width(self) -> int:
        """The most tokens that the network reads at once."""
        width = self.settings.text.max_words
        return min(width, self.shape.positions - 2) if self.shape else width

    def network(self, aspects: int, classes: int) -> neural.Network:
        if isinstance(self.settings, RecurrentSettings):
            return RecurrentNetwork(self.settings.model, self.tokens.size, aspects, classes)
        assert self.shape
        return EncoderNetwork(self.shape, self.settings.model.dropout, aspects, classes)

    def as_json(self) -> dict[str, Any]:
        values: dict[str, Any] = {"words": self.tokens.words}
        if isinstance(self.tokens, WordPieces):
            values["lowercase_pieces"] = self.tokens.lowercase
        return values | ({"shape": self.shape._asdict()} if self.shape else {})

    @classmethod
    def from_json(cls, settings: NeuralSettings, values: Mapping[str, Any]) -> "Backbone":
        words, lowercase = values["words"], values.get("lowercase_pieces")
        tokens = Vocabulary(words) if lowercase is None else WordPieces(words, lowercase)
        return cls(settings, tokens, Architecture(**values["shape"]) if "shape" in values else None)


def params_to_arrays(params: neural.Params) -> dict[str, np.ndarray]:
    return nested("params", flatten_dict(params, sep=":"))


def params_from_arrays(arrays: Arrays) -> neural.Params:
    return jax.device_put(unflatten_dict(under("params", arrays), sep=":"))


class NetworkFitting:
    """All of training but the finished model, which depends on the target."""

    def __init__(
        self,
        settings: NeuralSettings,
        splits: Splits,
        labels: Sequence[np.ndarray],
        task: neural.Task,
        names: Sequence[str],
    ) -> None:
        """`labels` are for training and dev, with a column for each of `names`."""
        self.task, self._names, self._seed = task, names, settings.seed
        self.backbone, self._pretrained = _prepared(settings, splits)
        self.network = self.backbone.network(len(names), task.allowed.shape[1])
        width = self.backbone.width
        ids = [[self.backbone.tokens.text_ids(x.whole) for x in part] for part in splits[:2]]
        if long := sum(len(x) > width for x in ids[0]):
            log.info("%d training texts are cut to their first %d tokens.", long, width)
        self.train, self.dev = (
            neural.Labelled([x[:width] for x in part], y)
            for part, y in zip(ids, labels, strict=True)
        )
        if settings.imbalance.batches == "auto":
            # Entropy batches seek opinions. That helps where "neutral" swamps them, and starves a
            # model that must also learn what is merely mentioned.
            chosen = "entropy" if self.network.classes == len(POLARITIES) else "uniform"
            settings = replace(settings, imbalance=replace(settings.imbalance, batches=chosen))
        self.trainer = neural.Trainer(self.network, task, self.train, self.dev, settings)

    def init(self) -> neural.State:
        params = neural.random_params(self.network, np.uint32(self._seed))
        own, pretrained = params["params"], self._pretrained
        if pretrained and isinstance(self.network, EncoderNetwork):
            own["encoder"] = pretrained.params
            own["head"]["queries"] = _queries(pretrained, self._names)
        elif pretrained:
            own["words"] = _reduced(pretrained.params["words"], *own["words"].shape)
        return neural.init(params)

    def run(self, state: neural.State) -> Iterator[tuple[neural.State, bool]]:
        return self.trainer.run(state)

    def best_params(self, state: neural.State) -> neural.Params:
        log.info("Keeping epoch %d, the best on the dev split.", state.history[:, 2].argmax() + 1)
        return jax.device_put(state.best_params)


def _prepared(settings: NeuralSettings, splits: Splits) -> tuple[Backbone, bert.Pretrained | None]:
    if isinstance(settings, EncoderSettings):
        pretrained = bert.load(settings.model.name)
        return Backbone(settings, pretrained.tokens, pretrained.shape), pretrained
    if settings.model.word_vectors:
        pretrained = bert.load(settings.model.word_vectors)
        if settings.model.embedding_size > (most := pretrained.shape.hidden_size):
            raise SentimentError(
                f"With these word vectors, model.embedding_size is at most {most}."
            )
        return Backbone(settings, pretrained.tokens), pretrained
    words = (text.words(review.whole) for review in splits.train)
    return Backbone(settings, Vocabulary.count(words, settings.text.min_count)), None


def _queries(pretrained: bert.Pretrained, names: Sequence[str]) -> np.ndarray:
    """Each aspect starts out attending to the words that the encoder finds like its name."""
    tokens, shape, params = pretrained
    ids = [tokens.text_ids(" ".join(text.words(name)))[: shape.positions - 2] for name in names]
    batch = shape.pack(ids, len(ids))
    states = np.asarray(jax.jit(Encoder(shape).apply)({"params": params}, batch))
    places = zip(batch.lane, batch.first, batch.last, strict=True)
    meanings = np.array(
        [states[lane, first + 1 : last].mean(axis=0) for lane, first, last in places]
    )
    return _NAME_ATTENTION * meanings / np.sum(meanings**2, axis=1, keepdims=True)


def _reduced(vectors: np.ndarray, count: int, size: int) -> np.ndarray:
    """The first principal components, at the scale that suits the recurrent cells."""
    centred = vectors[:count] - vectors.mean(axis=0)
    components = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -size:]
    return _WORD_VECTOR_SCALE * components / components.std()
