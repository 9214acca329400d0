"""Reads passages with the encoder and the probes, and remembers what it read."""

import contextlib
import hashlib
import zipfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from jaxtyping import Float

from sentiment.runtime.output import written_whole
from sentiment.summary import judge
from sentiment.summary.encoding import Passage
from sentiment.summary.sentences import Sentence

States = Callable[[Sequence[Passage]], Iterable[np.ndarray]]
Place = tuple[Sentence, int, int]  # a term's first and end token


class Reader:
    """What it remembers of a passage covers every token, and so serves any list of aspects."""

    def __init__(self, states: States, weights: judge.Weights) -> None:
        self._states, self.weights = states, weights
        self._salt = hashlib.sha256(weights.probes.tobytes()).digest()
        self._known: dict[int, np.ndarray] = {}
        self.passages_read = 0

    def terms(self, places: Sequence[Place]) -> Float[np.ndarray, "n probes"]:
        read = self._readings([sentence.tokens for sentence, _, _ in places])
        return _stacked(x[1:][a:b].mean(axis=0) for x, (_, a, b) in zip(read, places, strict=True))

    def evidence(self, places: Sequence[Place]) -> judge.Evidence:
        clauses = [x.tokens[slice(*x.clause(first, end))] for x, first, end in places]
        wholes = _stacked(x[0] for x in self._readings(clauses + [x[0].tokens for x in places]))
        return judge.Evidence(wholes[: len(places)], wholes[len(places) :], self.terms(places))

    def word_vectors(self, phrases: Sequence[Passage]) -> Float[np.ndarray, "n hidden"]:
        return np.array([states[0] for states in self._states(phrases)])

    def _readings(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        keys = list(map(self._key, passages))
        new = {key: x for key, x in zip(keys, passages, strict=True) if key not in self._known}
        for key, states in zip(new, self._states(list(new.values())), strict=True):
            self._known[key] = judge.readings(states, self.weights.probes)
            self.passages_read += 1
        return [self._known[key] for key in keys]

    def _key(self, passage: Passage) -> int:
        content = " ".join(passage).encode(errors="replace")
        return int.from_bytes(
            hashlib.blake2b(content, digest_size=8, salt=self._salt[:16]).digest()
        )

    def recall(self, path: Path) -> None:
        """A missing or damaged file only costs time."""
        damage = OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile
        with contextlib.suppress(*damage), np.load(path) as stored:
            rows = np.split(stored["readings"], stored["ends"][:-1])
            self._known.update(zip(stored["keys"].tolist(), rows, strict=True))

    def remember(self, path: Path) -> None:
        if self._known:
            rows, keys = list(self._known.values()), np.array(list(self._known), np.uint64)
            with written_whole(path) as file:
                ends = np.cumsum([len(x) for x in rows])
                np.savez(file.buffer, keys=keys, ends=ends, readings=np.concatenate(rows))


def _stacked(rows: Iterable[np.ndarray]) -> np.ndarray:
    return np.array(list(rows)).reshape(-1, len(judge.PROBES))
