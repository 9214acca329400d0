"""A network for stars, a label or helpfulness: a softmax over five steps of the scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float

from sentiment.data.labels import NEGATIVE, NEUTRAL, POSITIVE
from sentiment.data.splits import Splits
from sentiment.data.text import Cleaned
from sentiment.models.base import Training
from sentiment.models.neural import training
from sentiment.models.neural.classifier import Classifier
from sentiment.models.neural.passages import Passages
from sentiment.models.saved import Arrays, Saved
from sentiment.models.scorer import Head, Scorer
from sentiment.models.targets import Target
from sentiment.settings import NeuralSettings

_STEPS = np.linspace(-1, 1, 5)


@dataclass(frozen=True)
class StarModel(Scorer):
    kind = "neural_rating"

    classifier: Classifier

    def inputs(self, reviews: Sequence[Cleaned]) -> Arrays:
        return self.classifier.cut(review.whole for review in reviews)._asdict()

    def has_known_words(self, inputs: Arrays) -> Bool[np.ndarray, " n"]:
        cut = Passages(**inputs)
        starts = (np.cumsum(cut.lengths) - cut.lengths)[np.cumsum(cut.counts) - cut.counts]
        return np.logical_or.reduceat(self.classifier.tokens.are_words(cut.tokens), starts)

    def scores(self, inputs: Arrays) -> Float[np.ndarray, " n"]:
        """The log-odds of the expected place on the scale, over all passages of each review."""
        cut = Passages(**inputs)
        chances = np.exp(self.classifier.log_probabilities(cut.each()).astype(float))
        totals = np.add.reduceat(chances[:, 0], np.cumsum(cut.counts) - cut.counts)
        # Rounded, since the last digits depend on which texts shared a batch.
        return np.log(totals @ (1 + _STEPS) / (totals @ (1 - _STEPS))).round(3)

    def saved(self) -> Saved:
        metadata, arrays = self.classifier.saved()
        return Saved({**metadata, "head": self.head.as_json()}, arrays)

    @classmethod
    def restored(cls, run: NeuralSettings, saved: Saved) -> "StarModel":
        classifier = Classifier.restored(run, saved, 1, len(_STEPS))
        return cls(Head.from_json(saved.metadata["head"]), classifier)


def prepare(run: NeuralSettings, goal: Target, splits: Splits) -> Training[StarModel]:
    polarity = np.array([NEGATIVE, NEGATIVE, NEUTRAL, POSITIVE, POSITIVE])
    task = training.Task(["opinion"], np.eye(len(_STEPS), dtype=bool), polarity, _closeness)
    steps = [np.rint(2 * goal.values(part) + 2).astype(np.int32)[:, None] for part in splits[:2]]
    learner, head = training.learner(run, task, splits, steps), Head.of(goal, splits.train)
    return Training(learner, lambda x: StarModel(head, learner.best(x)))


def _closeness(labels: np.ndarray, log_probabilities: np.ndarray) -> float:
    """1 less the mean error, as a share of the scale."""
    return float(1 - np.abs(np.exp(log_probabilities) @ _STEPS - _STEPS[labels]).mean() / 2)
