"""A network that gives a text a sentiment for each aspect, and how it is trained."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Float, Int
from scipy.special import log_softmax, softmax

from sentiment.data import labels
from sentiment.data.reading import Dataset
from sentiment.data.review import Review
from sentiment.data.splits import Splits, divide
from sentiment.data.text import Cleaned
from sentiment.errors import SentimentError
from sentiment.models import calibration, metrics
from sentiment.models.base import Metrics, Model, Prediction, Training
from sentiment.models.neural import passages, training
from sentiment.models.neural.classifier import (
    Classifier,
)
from sentiment.models.saved import Arrays, Saved, nested, under
from sentiment.runtime.progress import log
from sentiment.settings import Data, NeuralSettings


def label_array(reviews: Sequence[Review], aspects: Sequence[str]) -> Int[np.ndarray, "n aspects"]:
    numbers = {name: i for i, name in enumerate(labels.NAMES)} | {None: labels.ABSENT}
    return np.array([[numbers[x.aspects.get(name)] for name in aspects] for x in reviews], np.int32)


@dataclass(frozen=True)
class AspectModel(Model):
    kind = "aspects"

    classifier: Classifier
    aspects: tuple[str, ...]
    by_sentence: bool
    temperature: float
    # Each class's share in training. There are four if "not mentioned" is one, and else three.
    prior: Float[np.ndarray, " classes"]

    @property
    def target(self) -> str:
        return "aspects"

    def cut(self, texts: Iterable[str]) -> passages.Passages:
        return self.classifier.cut(texts, self.by_sentence)

    def probabilities(self, cut: passages.Passages) -> Float[np.ndarray, "texts aspects classes"]:
        scores = self.classifier.log_probabilities(cut.each())
        return passages.combine(
            softmax(scores.astype(float) / self.temperature, axis=-1), cut.counts
        )

    def answer(self, reviews: Sequence[Cleaned]) -> list[Prediction]:
        probabilities = self.probabilities(self.cut(review.whole for review in reviews))
        return list(map(self._prediction, labels.decide(probabilities), probabilities))

    def _prediction(self, decided: np.ndarray, probabilities: np.ndarray) -> Prediction:
        named = zip(self.aspects, decided, strict=True)
        return {
            "aspects": {name: labels.NAMES[x] for name, x in named if x != labels.ABSENT},
            "probabilities": {
                name: dict(zip(labels.NAMES, row, strict=False))
                for name, row in zip(self.aspects, probabilities.round(3).tolist(), strict=True)
            },
        }

    def no_answer(self) -> Prediction:
        return {"aspects": None, "probabilities": None}

    def as_row(self, prediction: Prediction) -> dict[str, Any]:
        decided, chances = prediction["aspects"] or {}, prediction["probabilities"] or {}
        return {f"aspect_{name}": decided.get(name) for name in self.aspects} | {
            f"probability_{name}_{label}": chances.get(name, {}).get(label)
            for name in self.aspects
            for label in labels.NAMES[: len(self.prior)]
        }

    def encode(self, reviews: Sequence[Review], aspects: Sequence[str] = ()) -> Arrays:
        shared = [name for name in self.aspects if name in aspects]
        if not shared:
            raise SentimentError(
                f"The data labels {', '.join(aspects)}, and the model knows "
                f"{', '.join(self.aspects)}. Use data with the model's aspects."
            )
        if len(shared) < max(len(aspects), len(self.aspects)):
            log.info("Measuring the aspects that model and data share: %s.", ", ".join(shared))
        return {
            "labels": label_array(reviews, shared),
            "aspects": np.array([self.aspects.index(name) for name in shared]),
            **nested("pieces", self.cut(review.whole for review in reviews)._asdict()),
        }

    def measure(self, encoded: Arrays) -> Metrics:
        cut, truth = passages.Passages(**under("pieces", encoded)), encoded["labels"]
        probabilities = self.probabilities(cut)[:, encoded["aspects"]]
        constant = np.broadcast_to(self.prior, probabilities.shape)
        return {
            "test": metrics.aspect_metrics(truth, probabilities),
            "majority": metrics.aspect_metrics(truth, constant),
            "reviews": len(truth),
        }

    def saved(self) -> Saved:
        metadata, arrays = self.classifier.saved()
        own = {"by_sentence": self.by_sentence, "temperature": self.temperature}
        return Saved(
            {**metadata, **own, "aspects": list(self.aspects)}, {**arrays, "prior": self.prior}
        )

    @classmethod
    def restored(cls, run: NeuralSettings, saved: Saved) -> "AspectModel":
        metadata, prior = saved.metadata, saved.arrays["prior"]
        aspects = tuple(metadata["aspects"])
        classifier = Classifier.restored(run, saved, len(aspects), len(prior))
        return cls(classifier, aspects, metadata["by_sentence"], metadata["temperature"], prior)


def prepare(run: NeuralSettings, aspects: Sequence[str], splits: Splits) -> Training[AspectModel]:
    train, dev = (label_array(part, aspects) for part in splits[:2])
    _require_two_classes(train, "the training split")
    prior, polarity = (
        _class_shares(train, run.unmentioned),
        labels.three_way(np.arange(len(labels.NAMES))),
    )
    task = training.Task(aspects, labels.likelihood_table(len(prior)), polarity, _dev_f1)
    learner = training.learner(run, task, splits, (train, dev))
    by_sentence = passages.are_sentences([review.whole for review in splits.train])

    def finish(state: training.State) -> AspectModel:
        classifier = learner.best(state)
        scores = classifier.log_probabilities(learner.dev.texts).astype(float)
        temperature = calibration.temperature(
            lambda x: metrics.log_loss(task.allowed[dev], log_softmax(scores / x, axis=-1))
        )
        return AspectModel(classifier, tuple(aspects), by_sentence, temperature, prior)

    return Training(learner, finish)


def divided(dataset: Dataset, data: Data, seed: int) -> Splits:
    def signs(review: Review) -> tuple[bool, ...]:
        return tuple(name in review.aspects.values() for name in ("negative", "positive"))

    _require_two_classes(label_array(dataset.reviews, dataset.aspects), "the data")
    return divide(dataset, signs, data, seed)


def _require_two_classes(truth: np.ndarray, where: str) -> None:
    found = np.unique(labels.three_way(truth))
    if len(found) < 2:
        name = "neutral or empty" if found[0] == labels.NEUTRAL else labels.NAMES[found[0]]
        raise SentimentError(
            f"Every aspect label in {where} is {name}, which is a single class. "
            "Add reviews with other labels."
        )


def _class_shares(truth: np.ndarray, unmentioned: str) -> np.ndarray:
    tells_apart = labels.NEUTRAL in truth and labels.ABSENT in truth and unmentioned == "auto"
    counts = labels.likelihood_table(3 + tells_apart)[truth].sum(axis=(0, 1))
    return counts / counts.sum()


def _dev_f1(truth: np.ndarray, log_probabilities: np.ndarray) -> float:
    results = metrics.aspect_metrics(truth, np.exp(log_probabilities))
    return results.get("joint_f1", results["macro_f1"])
