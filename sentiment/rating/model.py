"""A trained kernel perceptron, from text to scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from jaxtyping import Float, Int

from sentiment.checkpoint import Arrays, Saved, nested, under
from sentiment.data import text
from sentiment.data.review import Review
from sentiment.data.vocabulary import Vocabulary
from sentiment.interface import Metrics, Model, Prediction
from sentiment.kernels import bag_of_words, subsequence
from sentiment.kernels.tiles import KernelFunction, strips
from sentiment.models import calibration, perceptron
from sentiment.progress import Progress
from sentiment.rating.targets import Target
from sentiment.settings import Kernel, KernelSettings


def kernel_function(settings: Kernel) -> KernelFunction:
    if settings.name == "polynomial":
        return bag_of_words.polynomial
    if settings.name == "linear":
        return partial(bag_of_words.linear, normalize=settings.normalize)
    return partial(
        subsequence.gram,
        decay=settings.decay,
        weights=settings.weights,
        normalize=settings.normalize,
    )


@dataclass(frozen=True)
class KernelModel(Model):
    kind = "kernel"

    settings: KernelSettings
    goal: Target
    vocabulary: Vocabulary
    supports: Int[np.ndarray, "supports time"]
    voters: perceptron.Voters
    curve: calibration.Calibration
    majority: float  # the commoner end of the scale in training: -1 or 1

    @property
    def target(self) -> str:
        return self.goal.name

    def tokens(self, texts: Iterable[str]) -> Int[np.ndarray, "n time"]:
        return self.vocabulary.known_ids(map(text.words, texts), self.settings.text.max_words)

    def scores(self, tokens: Int[np.ndarray, "n time"]) -> Float[np.ndarray, " n"]:
        rule = perceptron.RULES[self.settings.train.rule]
        progress = Progress("Scoring", "reviews", len(tokens))
        scores: list[float] = []
        for strip in strips(kernel_function(self.settings.kernel), tokens, self.supports):
            scores.extend(rule(strip, self.voters))
            progress.reach(len(scores))
        return np.array(scores)

    def answer(self, texts: Sequence[str]) -> list[Prediction]:
        scores = self.scores(self.tokens(texts))
        expected = calibration.apply(self.curve, scores)
        return list(map(self.goal.prediction, scores.tolist(), expected.tolist()))

    def no_answer(self) -> Prediction:
        return self.goal.prediction(None)

    def encode(self, reviews: Sequence[Review], aspects: Sequence[str] = ()) -> Arrays:
        return {
            "values": self.goal.values(reviews),
            "tokens": self.tokens(x.whole for x in reviews),
        }

    def measure(self, encoded: Arrays) -> Metrics:
        ends = np.abs(encoded["values"]) == 1
        values = encoded["values"][ends]
        return {
            "test": self.goal.measure(values, self.scores(encoded["tokens"][ends])),
            "majority": self.goal.measure(values, np.full(len(values), self.majority)),
            "reviews": len(values),
        }

    def saved(self) -> Saved:
        metadata = {
            "target": self.goal.name,
            "classes": list(self.goal.classes),
            "vocabulary": self.vocabulary.words,
            "majority": self.majority,
        }
        arrays = {
            "supports": self.supports,
            **nested("voters", self.voters._asdict()),
            **nested("curve", self.curve._asdict()),
        }
        return Saved(metadata, arrays)

    @classmethod
    def restored(cls, settings: KernelSettings, saved: Saved) -> "KernelModel":
        metadata, arrays = saved
        return cls(
            settings,
            Target(metadata["target"], tuple(metadata["classes"])),
            Vocabulary(metadata["vocabulary"]),
            arrays["supports"],
            perceptron.Voters(**under("voters", arrays)),
            calibration.Calibration(**under("curve", arrays)),
            metadata["majority"],
        )
