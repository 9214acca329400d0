"""What the dual and the linear form of the kernel share: their way from text to arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool

from sentiment.data.text import Cleaned
from sentiment.models.kernel.features import Features, Options
from sentiment.models.saved import Arrays, Saved, nested, under
from sentiment.models.scorer import Head, Scorer
from sentiment.settings import KernelSettings


@dataclass(frozen=True)
class WordScorer(Scorer):
    features: Features

    def inputs(self, reviews: Sequence[Cleaned]) -> Arrays:
        return self.features.encoded(reviews)._asdict()

    def has_known_words(self, inputs: Arrays) -> Bool[np.ndarray, " n"]:
        return inputs["lengths"] > 0

    def saved_with(self, own: Arrays) -> Saved:
        metadata, arrays = self.features.saved()
        return Saved(
            {**metadata, "head": self.head.as_json()}, {**nested("features", arrays), **own}
        )


def head_and_features(run: KernelSettings, saved: Saved) -> tuple[Head, Features]:
    own = Saved(saved.metadata, under("features", saved.arrays))
    return Head.from_json(saved.metadata["head"]), Features.restored(Options.of(run), own)
