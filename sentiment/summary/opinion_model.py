"""The opinion model: a pretrained encoder, with adapters and heads that the project ships."""

import functools
import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import jax
import numpy as np
import safetensors
import safetensors.numpy
from flax.traverse_util import flatten_dict, unflatten_dict
from jax.sharding import Mesh
from jaxtyping import Array, Float, Int

from sentiment.errors import SentimentError
from sentiment.networks import adapters, bfloat16
from sentiment.networks.encoder import Architecture, Encoder
from sentiment.networks.opinion_heads import Namer, Names, Tagger, Tags
from sentiment.networks.packing import Packed, side_by_side
from sentiment.networks.pretrained import bert
from sentiment.networks.sharding import by_lanes
from sentiment.runtime import hosts
from sentiment.settings import SUMMARY_ENCODER
from sentiment.summary.sentences import Words, spoken, tokens_of

SHIPPED = Path(__file__).with_name("opinion_model.safetensors")
GENERAL = "overall"  # the name that praise or blame of the whole lies near

# Sentences pass through the lower half alone, where e5 tells praise from blame best.
_READING_LAYERS = 6
_QUERY = ("query", ":")  # e5 was trained with it in front of short texts
_PIECES_PER_WORD = 6  # enough for any word; it bounds what a run of garbage can cost
# A text is padded to the next of these. Each is compiled when it is first needed.
_WIDTHS = (8, 12, 16, 20, 24, 30, 36, 46, 60, 96, 512)
_TOKENS_PER_CORE, _TOKENS_PER_CHIP = 512, 16_384


class Weights(NamedTuple):
    params: dict[str, Any]  # adapters, tagger, namer, and the centre of all meanings
    encoder: str  # the fingerprint of the encoder that they were fitted on

    @property
    def digest(self) -> bytes:
        return hashlib.sha256(self.as_bytes()).digest()

    def as_bytes(self) -> bytes:
        arrays = flatten_dict(self.params, sep=":")
        halved = {name: np.array(x, np.float16) for name, x in arrays.items()}
        return safetensors.numpy.save(halved, {"encoder": self.encoder})

    @classmethod
    def read(cls, path: Path = SHIPPED) -> "Weights":
        with safetensors.safe_open(path, "np") as file:
            arrays = {name: file.get_tensor(name).astype(np.float32) for name in list(file.keys())}
            return cls(unflatten_dict(arrays, sep=":"), file.metadata()["encoder"])


class FrozenEncoder:
    """The pretrained encoder, as it was published. `shape` and `params` are its reading layers."""

    def __init__(self, name: str = SUMMARY_ENCODER) -> None:
        self.tokens, shape, params = bert.load(name)
        mesh = hosts.mesh(1)  # phrases are few, so one copy of the weights is enough for them
        self._whole, self._placed = shape, (mesh, hosts.placed(params, mesh))
        params = jax.device_get(self._placed[1])  # on a CPU, the same memory
        last = params[f"layer_{shape.layers - 1}"]["down"]["kernel"]
        self.fingerprint = hashlib.sha256(last.tobytes()).hexdigest()[:16]
        self.shape = shape._replace(layers=min(shape.layers, _READING_LAYERS))
        upper = {f"layer_{i}" for i in range(self.shape.layers, shape.layers)}
        self.params = {name: x for name, x in params.items() if name not in upper}
        self._pieces = functools.lru_cache(2**16)(self._pieces_of)

    def ids(self, words: Words) -> tuple[Int[np.ndarray, " time"], list[int]]:
        """The word pieces, and how many of them each word has."""
        pieces = list(map(self._pieces, words))
        return np.array([x for own in pieces for x in own], np.int32), list(map(len, pieces))

    def _pieces_of(self, word: str) -> list[int]:
        return self.tokens.text_ids(spoken(word))[:_PIECES_PER_WORD].tolist()

    def meanings(self, phrases: Sequence[str]) -> Float[np.ndarray, "phrases hidden"]:
        """By the whole encoder. They all lie near one centre, which a caller must subtract."""
        return self._means(self._whole, [_QUERY + tokens_of(x) for x in phrases])

    def readings(self, phrases: Sequence[str]) -> Float[np.ndarray, "phrases hidden"]:
        """The mean of each phrase's states, after the reading layers."""
        return self._means(self.shape, list(map(tokens_of, phrases)))

    def _means(self, shape: Architecture, phrases: Sequence[Words]) -> np.ndarray:
        texts = [self.ids(x)[0][: shape.positions - 2] for x in phrases]
        result = np.zeros((len(texts), shape.hidden_size), np.float32)
        for numbers, means in _in_batches(_meanings, shape, *self._placed, texts):
            result[numbers] = means[: len(numbers)]
        return result


class OpinionModel:
    def __init__(self, weights: Weights, encoder: FrozenEncoder) -> None:
        if encoder.fingerprint != weights.encoder:
            raise SentimentError(
                "That encoder is not the model that the summary's weights were fitted to. "
                f"Give a copy of {SUMMARY_ENCODER}."
            )
        self._weights, self.encoder = weights.params, encoder

    @functools.cached_property
    def _placed(self) -> tuple[Mesh, Any]:
        merged = adapters.merged(self.encoder.params, self._weights["adapters"])
        own = {"encoder": bfloat16.with_rounded_kernels(merged), "tagger": self._weights["tagger"]}
        return (mesh := hosts.mesh()), hosts.placed(own, mesh)

    def tags(self, sentences: Sequence[Words]) -> Iterator[tuple[list[int], Tags, np.ndarray]]:
        """Batches of sentences: their numbers, their tags by word end to end, and their lengths."""
        texts, sizes = zip(*map(self.encoder.ids, sentences), strict=True)
        for numbers, tags in _in_batches(_tags, self.encoder.shape, *self._placed, texts):
            yield (
                numbers,
                _by_word(tags, [sizes[i] for i in numbers]),
                np.array([len(sizes[i]) for i in numbers]),
            )

    def names(self, phrases: Sequence[str]) -> Names:
        meanings = self.encoder.meanings(phrases) - self._weights["centre"]
        padded = np.pad(meanings, ((0, -len(meanings) % 64), (0, 0)))
        parts = [
            jax.device_get(_names(self._weights["namer"], x))
            for x in np.split(padded, len(padded) // 64)
        ]
        joined = jax.tree.map(
            lambda *x: np.concatenate(x)[: len(phrases)] if x[0].ndim else x[0], *parts
        )
        return cast(Names, joined)


def _by_word(tags: Tags, sizes: Sequence[list[int]]) -> Tags:
    """A word has the logits of its first piece, and the summed vectors of all its pieces."""
    counts, time = np.concatenate(sizes), np.arange(tags.begins.shape[1])
    is_piece = (time > 0) & (time <= np.array(list(map(sum, sizes)))[:, None])
    pieces, firsts = [x[: len(sizes)][is_piece] for x in tags], np.cumsum(counts) - counts
    return Tags(*(x[firsts] for x in pieces[:3]), *(np.add.reduceat(x, firsts) for x in pieces[3:]))


def _in_batches(
    function: Callable, shape: Architecture, mesh: Mesh, params: Any, texts: Sequence[np.ndarray]
) -> Iterator[tuple[list[int], Any]]:
    """A text's batch has a shape that depends on its own length alone, and so has its rounding."""
    by_width = defaultdict(list)
    for i, text in enumerate(texts):
        by_width[next(x for x in _WIDTHS if x >= len(text) + 2)].append(i)
    running = None
    tokens = _TOKENS_PER_CORE if jax.default_backend() == "cpu" else _TOKENS_PER_CHIP
    for width, own in by_width.items():
        lanes = tokens // width * mesh.size
        for start in range(0, len(own), lanes):
            numbers = own[start : start + lanes]
            batch = side_by_side([shape.marked(texts[i]) for i in numbers], lanes, width)
            # The next batch is started before this one is used, so that the devices never wait.
            running, done = (numbers, function(shape, mesh, params, batch)), running
            if done:
                yield done[0], jax.tree.map(hosts.gathered, done[1])
    if running:
        yield running[0], jax.tree.map(hosts.gathered, running[1])


def _states(shape: Architecture, mesh: Mesh, params: Any, batch: Packed) -> Array:
    encoder = Encoder(shape, bfloat16.is_fast())
    return cast(Array, encoder.apply({"params": params}, by_lanes(batch, mesh)))


@functools.partial(jax.jit, static_argnums=(0, 1))
def _tags(shape: Architecture, mesh: Mesh, params: Any, batch: Packed) -> Any:
    return Tagger().apply(
        {"params": params["tagger"]}, _states(shape, mesh, params["encoder"], batch)
    )


@functools.partial(jax.jit, static_argnums=(0, 1))
def _meanings(shape: Architecture, mesh: Mesh, params: Any, batch: Packed) -> Array:
    is_own = np.arange(len(batch.tokens)) <= batch.last[:, None]
    return _states(shape, mesh, params, batch).mean(axis=1, where=is_own[..., None])


@jax.jit
def _names(params: Any, meanings: Array) -> Any:
    return Namer().apply({"params": params}, meanings)
