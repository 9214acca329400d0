"""Trains an aspect network on reviews."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_softmax

from sentiment import labels, metrics, pieces
from sentiment.aspects.model import AspectModel, label_array
from sentiment.backbone import NetworkFitting
from sentiment.data.reading import Dataset
from sentiment.data.review import Review
from sentiment.data.splits import Splits, divide
from sentiment.errors import SentimentError
from sentiment.models import calibration
from sentiment.settings import NeuralSettings
from sentiment.training import neural


def divided(dataset: Dataset, settings: NeuralSettings) -> Splits:
    def signs(review: Review) -> tuple[bool, ...]:
        return tuple(name in review.aspects.values() for name in ("negative", "positive"))

    _require_two_classes(label_array(dataset.reviews, dataset.aspects), "the data")
    return divide(dataset, signs, settings.data, settings.seed)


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


class AspectFitting(NetworkFitting):
    def __init__(self, settings: NeuralSettings, aspects: Sequence[str], splits: Splits) -> None:
        train, dev = (label_array(part, aspects) for part in splits[:2])
        _require_two_classes(train, "the training split")
        self.aspects, self.prior = tuple(aspects), _class_shares(train, settings.unmentioned)
        self.by_sentence = pieces.are_sentences([review.whole for review in splits.train])
        polarity = labels.three_way(np.arange(len(labels.NAMES)))
        task = neural.Task(labels.likelihood_table(len(self.prior)), polarity, _dev_f1)
        super().__init__(settings, splits, (train, dev), task, self.aspects)

    def finish(self, state: neural.State) -> AspectModel:
        params = self.best_params(state)
        scores = neural.log_probabilities(self.network, params, self.dev.texts).astype(float)
        allowed = self.task.allowed[self.dev.labels]
        temperature = calibration.temperature(
            lambda x: metrics.log_loss(allowed, log_softmax(scores / x, axis=-1))
        )
        return AspectModel(
            self.backbone,
            self.aspects,
            self.by_sentence,
            params,
            temperature,
            self.prior,
            state.history,
        )
