"""A trained kernel model, from text to scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float

from sentiment.data.text import Cleaned
from sentiment.errors import SentimentError
from sentiment.kernels.catalogue import OrderSum
from sentiment.kernels.tiles import KernelFunction, strips
from sentiment.learners import voting
from sentiment.models.base import Prediction
from sentiment.models.kernel import examples, similarity
from sentiment.models.kernel.explanation import Explainer
from sentiment.models.kernel.features import Features, Options
from sentiment.models.kernel.similarity import Similarity
from sentiment.models.saved import Arrays, Saved, nested, under
from sentiment.models.scorer import Head, Scorer
from sentiment.runtime.progress import Progress
from sentiment.settings import KernelSettings


@dataclass(frozen=True)
class KernelModel(Scorer):
    kind = "kernel"

    features: Features
    kernel: KernelFunction
    supports: np.ndarray  # of examples
    voters: voting.Voters
    rule: str

    def inputs(self, reviews: Sequence[Cleaned]) -> Arrays:
        return self.features.encoded(reviews)._asdict()

    def has_known_words(self, inputs: Arrays) -> Bool[np.ndarray, " n"]:
        return inputs["lengths"] > 0

    def scores(self, inputs: Arrays) -> Float[np.ndarray, " n"]:
        rule = voting.RULES[self.rule]
        texts = examples.from_arrays(inputs)
        progress = Progress("Scoring", "reviews", len(texts))
        scores: list[float] = []
        for strip in strips(self.kernel, texts, self.supports):
            scores.extend(rule(strip, self.voters))
            progress.reach(len(scores))
        return np.array(scores)

    def explanations(self, reviews: Sequence[Cleaned]) -> list[Prediction]:
        texts, traces = self.features.traced(reviews)
        return list(map(self._explainer.explain, examples.from_arrays(texts._asdict()), traces))

    @cached_property
    def _explainer(self) -> Explainer:
        kernel, is_voted = self.kernel, self.rule == "voted"
        if is_voted or not (isinstance(kernel, Similarity) and isinstance(kernel.kernel, OrderSum)):
            raise SentimentError(
                "Only the subsequence and linear kernels can be explained, and not with the "
                "voted rule: other scores are no sum over words."
            )
        return Explainer(kernel, self.supports, voting.coefficients(self.voters))

    def saved(self) -> Saved:
        metadata, arrays = self.features.saved()
        return Saved(
            {**metadata, "head": self.head.as_json()},
            nested("features", arrays)
            | nested("supports", examples.to_arrays(self.supports))
            | nested("voters", self.voters._asdict()),
        )

    @classmethod
    def restored(cls, run: KernelSettings, saved: Saved) -> "KernelModel":
        metadata, arrays = saved
        return cls(
            Head.from_json(metadata["head"]),
            Features.restored(Options.of(run), Saved(metadata, under("features", arrays))),
            similarity.of(run),
            examples.from_arrays(under("supports", arrays)),
            voting.Voters(**under("voters", arrays)),
            run.train.rule,
        )
