"""The opinions in sentences: found from the model's tags, and kept so that none is read twice."""

import contextlib
import hashlib
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy.special import softmax

from sentiment.data.labels import ABSENT, NEGATIVE, NEUTRAL, POSITIVE
from sentiment.networks.opinion_heads import REASON_SIZE, TOPIC_SIZE, Tags, unit
from sentiment.runtime.output import written_whole
from sentiment.runtime.progress import bar, log
from sentiment.summary import spans
from sentiment.summary.opinion_model import OpinionModel
from sentiment.summary.sentences import LONGEST_ITEM, Words

# Added to each word's logits. People take a side more readily than our labels do.
_LEANING = np.array([0, -1, 0, 0], np.float32)
_AGAINST_THE_SIDE = 0.03  # how likely praise is among dislikes, beside a complaint


class Opinions(NamedTuple):
    sentence: Int[np.ndarray, " n"]  # which one it is in
    words: Int[np.ndarray, "n 2"]  # its first and end token
    target: Int[np.ndarray, "n 2"]  # the same for what it judges; empty if that is not named
    polarity: Int[np.ndarray, " n"]
    confidence: Float[np.ndarray, " n"]  # that it is an opinion of that polarity
    topic: Float[np.ndarray, "n topic"]  # of length 1, as `reason` is
    reason: Float[np.ndarray, "n reason"]

    def take(self, chosen: Any) -> "Opinions":
        return Opinions(*(x[chosen] for x in self))

    def sample(self, most: int) -> Int[np.ndarray, " some"]:
        """Chosen and ordered by content, so that the order of a file's rows changes nothing."""
        lots = [zlib.crc32(x.tobytes()) for x in self.topic]
        return np.argsort(lots, kind="stable")[:most]


def _joined(parts: Sequence[Opinions]) -> Opinions:
    none = Opinions(
        *(np.zeros(x, np.int32) for x in (0, (0, 2), (0, 2), 0)),
        *(np.zeros(x, np.float16) for x in (0, (0, TOPIC_SIZE), (0, REASON_SIZE))),
    )
    return Opinions(*map(np.concatenate, zip(none, *parts, strict=True)))


def decode(
    tags: Tags, lengths: Int[np.ndarray, " sentences"], sides: Int[np.ndarray, " sentences"]
) -> Opinions:
    """From the tags of some sentences' words, end to end."""
    chances, offsets = softmax(tags.polarity + _LEANING, axis=-1), np.cumsum(lengths) - lengths
    for i in np.flatnonzero(sides != NEUTRAL):
        own = slice(offsets[i], offsets[i] + lengths[i])
        chances[own] = _on_a_side(chances[own], sides[i])
    if not len(words := spans.likeliest(chances, np.asarray(tags.begins), lengths)):
        return _joined([])
    means = _sums(chances, words) / np.diff(words)
    polarity = means[:, :ABSENT].argmax(axis=-1)
    confidence = means[np.arange(len(words)), polarity].astype(np.float16)
    topic, reason = (unit(_sums(x, words)).astype(np.float16) for x in tags[3:])

    sentence = np.searchsorted(offsets, words[:, 0], "right") - 1
    target = np.array([_target(tags.target, *x) for x in words.tolist()])
    start = offsets[sentence, None]
    return Opinions(sentence, words - start, target - start, polarity, confidence, topic, reason)


def _on_a_side(chances: Float[np.ndarray, "words 4"], side: int) -> Float[np.ndarray, "words 4"]:
    """In a box for likes or dislikes, to name a thing is to judge it. Clear words still win."""
    is_signed = chances[:, [NEGATIVE, POSITIVE]].sum(axis=1) > 0.5
    result = np.zeros_like(chances)
    if is_signed.any() and len(chances) > LONGEST_ITEM:  # else it is one opinion as a whole
        result[:, ABSENT] = chances[:, ABSENT] * ~is_signed
    result[:, POSITIVE - side] = chances[:, POSITIVE - side] * _AGAINST_THE_SIDE
    result[:, side] = 1 - chances[:, POSITIVE - side] - result[:, ABSENT] + 1e-6
    return result / result.sum(axis=1, keepdims=True)


def _sums(rows: Any, runs: Int[np.ndarray, "n 2"]) -> np.ndarray:
    return np.array([rows[first:end].sum(axis=0) for first, end in runs.tolist()])


def _target(logits: Any, first: int, end: int) -> tuple[int, int]:
    """The run of likely words around the likeliest."""
    left = right = first + int(logits[first:end].argmax())
    while right < end and logits[right] > 0:
        right += 1
    while first < left < right and logits[left - 1] > 0:
        left -= 1
    return (left, right) if left < right else (first, first)


class Cache:
    """Sentences that have been read, by a digest of their words. It holds no text."""

    def __init__(self, model_digest: bytes) -> None:
        self._salt = model_digest[:16]
        self._numbers: dict[int, int] = {}
        self._parts: list[Opinions] = []

    def read(
        self, sentences: Sequence[Words], model: OpinionModel, sides: Sequence[int] = ()
    ) -> Opinions:
        """In the order of the sentences, and of the words in each.

        A sentence's side is the polarity of the box that it was written in, or neutral.
        """
        sides = sides or [NEUTRAL] * len(sentences)
        keys = list(map(self._key, sentences, sides))
        new = {key: x for key, x in zip(keys, sentences, strict=True) if key not in self._numbers}
        new_keys, side_of, done = list(new), dict(zip(keys, sides, strict=True)), 0
        with bar("Finding opinions", "words", sum(map(len, new.values()))) as reach:
            for numbers, tags, lengths in model.tags(list(new.values())) if new else ():
                own = [new_keys[i] for i in numbers]
                self._add(own, decode(tags, lengths, np.array([side_of[x] for x in own])))
                reach(done := done + int(lengths.sum()))
        log.info("Read %s new sentences.", f"{len(new):,}")

        known, wanted = _joined(self._parts), [self._numbers[key] for key in keys]
        self._parts = [known]
        first, end = (np.searchsorted(known.sentence, wanted, side) for side in ("left", "right"))
        sentence = np.repeat(np.arange(len(keys)), end - first)
        chosen = np.arange(len(sentence)) + (end - np.cumsum(end - first))[sentence]
        return known.take(chosen)._replace(sentence=sentence)

    def _add(self, keys: Sequence[int], found: Opinions) -> None:
        before = len(self._numbers)
        self._parts.append(found._replace(sentence=found.sentence + before))
        self._numbers.update((key, before + i) for i, key in enumerate(keys))

    def _key(self, words: Words, side: int) -> int:
        content = " ".join([str(side), *words]).encode(errors="replace")
        return int.from_bytes(hashlib.blake2b(content, digest_size=8, salt=self._salt).digest())

    def load(self, path: Path) -> None:
        """Into an empty cache. A missing or damaged file only costs time."""
        damage = OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile
        if not self._numbers:
            with contextlib.suppress(*damage), np.load(path) as stored:
                if stored["salt"].tobytes() == self._salt:
                    self._add(
                        stored["keys"].tolist(), Opinions(*(stored[x] for x in Opinions._fields))
                    )

    def save(self, path: Path) -> None:
        if self._numbers:
            keys, salt = (
                np.array(list(self._numbers), np.uint64),
                np.frombuffer(self._salt, np.uint8),
            )
            with written_whole(path) as file:
                np.savez(file.buffer, keys=keys, salt=salt, **_joined(self._parts)._asdict())
