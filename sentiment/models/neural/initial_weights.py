"""A classifier before training: random, with pretrained word vectors, or a pretrained encoder."""

from collections.abc import Iterable, Sequence
from functools import partial

import jax
import numpy as np
from jaxtyping import Array

from sentiment import settings
from sentiment.data import text
from sentiment.data.vocabulary import Vocabulary
from sentiment.errors import SentimentError
from sentiment.learners.gradient import Params
from sentiment.models.neural.classifier import Classifier, Network, recurrent_network
from sentiment.networks.encoder import Encoder, EncoderNetwork
from sentiment.networks.pretrained import bert

# How far a word that is just like an aspect's name starts ahead of an unrelated one, in logits.
_NAME_ATTENTION = 8.0
_WORD_VECTOR_SCALE = 0.3


def recurrent(
    sizes: settings.Network,
    reading: settings.Text,
    texts: Iterable[str],
    outputs: tuple[int, int],
    seed: int,
) -> Classifier:
    """`outputs` are the numbers of aspects and of classes."""
    pretrained = bert.load(sizes.word_vectors) if sizes.word_vectors else None
    if pretrained and sizes.embedding_size > (most := pretrained.shape.hidden_size):
        raise SentimentError(f"With these word vectors, model.embedding_size is at most {most}.")
    tokens = pretrained.tokens if pretrained else Vocabulary.count(texts, reading.min_count)
    network = recurrent_network(sizes, tokens.size, *outputs)
    params = random_params(network, np.uint32(seed))
    if pretrained:
        params["words"] = _reduced(pretrained.params["words"], *params["words"].shape)
    return Classifier(tokens, reading.max_words, network, params)


def encoder(
    model: settings.Encoder, max_words: int, names: Sequence[str], classes: int, seed: int
) -> Classifier:
    pretrained = bert.load(model.name)
    network = EncoderNetwork(pretrained.shape, model.dropout, len(names), classes)
    head = random_params(network, np.uint32(seed))["head"]
    params = {"encoder": pretrained.params, "head": head | {"queries": _queries(pretrained, names)}}
    return Classifier(pretrained.tokens, max_words, network, params)


@partial(jax.jit, static_argnums=0)
def random_params(network: Network, seed: Array) -> Params:
    return network.init(jax.random.key(seed), network.pack([np.ones(1, np.int32)], 1))["params"]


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
