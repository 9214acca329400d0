"""Words to token ids. 0 is padding and 1 is any word that the vocabulary lacks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, islice, repeat

import numpy as np
from jaxtyping import Bool, Int

from sentiment.data import bulk_words, text
from sentiment.errors import SentimentError

UNKNOWN = 1
_FIRST_WORD = 2


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._ids = {word: i for i, word in enumerate(words, _FIRST_WORD)}

    @classmethod
    def count(cls, texts: Iterable[str], min_count: int) -> "Vocabulary":
        """The words seen at least `min_count` times, commonest first."""
        tally, upcoming = Tally(), iter(texts)
        while some := list(islice(upcoming, bulk_words.PASSAGES_AT_ONCE)):
            tally.numbered(bulk_words.numbered(some))
        return tally.vocabulary(min_count)[0]

    @property
    def size(self) -> int:
        """One more than the highest id."""
        return len(self.words) + _FIRST_WORD

    def ids(self, words: Sequence[str]) -> Int[np.ndarray, " time"]:
        return np.fromiter(map(self._ids.get, words, repeat(UNKNOWN)), np.int32, len(words))

    def numbered(self, words: bulk_words.Words) -> Int[np.ndarray, " words"]:
        return self.ids(words.distinct)[words.numbers]

    def are_words(self, ids: Int[np.ndarray, " n"]) -> Bool[np.ndarray, " n"]:
        return ids != UNKNOWN

    def text_ids(self, cleaned: str) -> Int[np.ndarray, " time"]:
        """At least one id: a network given no words would return what it read before them."""
        return self.ids(text.words(cleaned) or [""])

    def known_ids(self, texts: Iterable[Sequence[str]], width: int) -> Int[np.ndarray, "n width"]:
        """Each text without its unknown words, then cut or padded to `width`."""
        kept = [ids[ids != UNKNOWN][:width] for ids in map(self.ids, texts)]
        padded = np.zeros((len(kept), width), np.int32)
        for row, ids in zip(padded, kept, strict=True):
            row[: len(ids)] = ids
        return padded


class Tally:
    """Numbers and counts words as they come, before it is known which are common enough."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = defaultdict(count().__next__)
        self._counts = np.zeros(0, np.int64)

    def numbered(self, words: bulk_words.Words) -> Int[np.ndarray, " words"]:
        ids = np.fromiter(map(self._ids.__getitem__, words.distinct), np.int32)[words.numbers]
        counts = np.bincount(ids, minlength=len(self._ids))
        counts[: len(self._counts)] += self._counts
        self._counts = counts
        return ids

    def vocabulary(self, min_count: int) -> tuple[Vocabulary, Int[np.ndarray, " seen"]]:
        """The vocabulary, and its id for each of the tally's."""
        counted = zip(self._counts.tolist(), self._ids, strict=True)
        words = sorted((-times, word) for times, word in counted if times >= min_count)
        if not words:
            raise SentimentError(
                f"No word occurs {min_count} times in the training reviews. "
                "Use more reviews, or lower --config.text.min_count."
            )
        vocabulary = Vocabulary([word for _, word in words])
        return vocabulary, vocabulary.ids(list(self._ids))
