"""A trained kernel model, from text to scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float

from sentiment.checkpoint import Arrays, Saved, nested, under
from sentiment.data.text import Cleaned
from sentiment.errors import SentimentError
from sentiment.interface import Prediction
from sentiment.kernels.tiles import KernelFunction, strips
from sentiment.models import perceptron
from sentiment.progress import Progress
from sentiment.rating import examples
from sentiment.rating.base import Head, RatingModel
from sentiment.rating.explanation import Explainer
from sentiment.rating.features import Features
from sentiment.rating.kernel import kernel_of
from sentiment.settings import KernelSettings


@dataclass(frozen=True)
class KernelModel(RatingModel):
    kind = "kernel"

    features: Features
    kernel: KernelFunction
    supports: np.ndarray  # of examples
    voters: perceptron.Voters

    def inputs(self, reviews: Sequence[Cleaned]) -> Arrays:
        return examples.to_arrays(examples.collect(map(self.features.example, reviews)))

    def scores(self, inputs: Arrays) -> Float[np.ndarray, " n"]:
        rule = perceptron.RULES[self.features.settings.train.rule]
        texts = examples.from_arrays(inputs)
        progress = Progress("Scoring", "reviews", len(texts))
        scores: list[float] = []
        for strip in strips(self.kernel, texts, self.supports):
            scores.extend(rule(strip, self.voters))
            progress.reach(len(scores))
        return np.array(scores)

    def explanation(self, review: Cleaned) -> Prediction:
        return self._explainer.explain(*self.features.traced(review))

    @cached_property
    def _explainer(self) -> Explainer:
        settings = self.features.settings
        if settings.kernel.name == "polynomial" or settings.train.rule == "voted":
            raise SentimentError(
                "With the polynomial kernel or the voted rule a score is no sum over words, "
                "so it cannot be explained."
            )
        return Explainer(kernel_of(settings), self.supports, perceptron.coefficients(self.voters))

    def saved(self) -> Saved:
        metadata, arrays = self.features.saved()
        return Saved(
            {**metadata, "head": self.head.as_json()},
            nested("features", arrays)
            | nested("supports", examples.to_arrays(self.supports))
            | nested("voters", self.voters._asdict()),
        )

    @classmethod
    def restored(cls, settings: KernelSettings, saved: Saved) -> "KernelModel":
        metadata, arrays = saved
        return cls(
            Head.from_json(metadata["head"]),
            Features.restored(settings, Saved(metadata, under("features", arrays))),
            kernel_of(settings),
            examples.from_arrays(under("supports", arrays)),
            perceptron.Voters(**under("voters", arrays)),
        )
