"""A trained kernel model, from text to scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float

from sentiment.data.text import Cleaned
from sentiment.errors import SentimentError
from sentiment.kernels.catalogue import OrderSum
from sentiment.kernels.tiles import KernelFunction, strips
from sentiment.learners import voting
from sentiment.models.base import Prediction
from sentiment.models.kernel import examples, similarity
from sentiment.models.kernel.explanation import Explainer
from sentiment.models.kernel.scorer import WordScorer, head_and_features
from sentiment.models.kernel.similarity import Similarity
from sentiment.models.saved import Arrays, Saved, nested, under
from sentiment.runtime.progress import Progress
from sentiment.settings import KernelSettings


@dataclass(frozen=True)
class KernelModel(WordScorer):
    kind = "kernel"

    kernel: KernelFunction
    supports: np.ndarray  # of examples
    voters: voting.Voters
    rule: str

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
        supports = nested("supports", examples.to_arrays(self.supports))
        return self.saved_with(supports | nested("voters", self.voters._asdict()))

    @classmethod
    def restored(cls, run: KernelSettings, saved: Saved) -> "KernelModel":
        return cls(
            *head_and_features(run, saved),
            similarity.of(run),
            examples.from_arrays(under("supports", saved.arrays)),
            voting.Voters(**under("voters", saved.arrays)),
            run.train.rule,
        )
