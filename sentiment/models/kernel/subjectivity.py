"""Tells opinions from statements of fact: naive Bayes on Pang and Lee's subjectivity data."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from sentiment.data import text
from sentiment.data.reading import read_reviews
from sentiment.data.vocabulary import UNKNOWN, Vocabulary
from sentiment.errors import SentimentError
from sentiment.settings import Data

_LABELS = ("objective", "subjective")


class Subjectivity(NamedTuple):
    vocabulary: Vocabulary
    log_odds: Float[np.ndarray, " words"]

    def sentences(self, body: str) -> list[tuple[str, bool]]:
        """Each sentence, and whether it is subjective."""
        return [
            (
                sentence,
                bool(self.log_odds[np.unique(self.vocabulary.text_ids(sentence))].sum() >= 0),
            )
            for sentence in text.sentences(body)
        ]


def fit(path: str) -> Subjectivity:
    reviews = read_reviews(Data(path), "label").reviews
    if {review.label for review in reviews} != set(_LABELS):
        raise SentimentError(f"The labels in {path} must be {' and '.join(_LABELS)}.")
    vocabulary = Vocabulary.count((review.whole for review in reviews), 1)
    counts = np.ones((2, vocabulary.size))
    for review in reviews:
        counts[_LABELS.index(str(review.label)), np.unique(vocabulary.text_ids(review.whole))] += 1
    objective, subjective = np.log(counts / counts.sum(axis=1, keepdims=True))
    log_odds = subjective - objective
    log_odds[UNKNOWN] = 0
    return Subjectivity(vocabulary, log_odds)
