"""Trains an aspect network on reviews."""

from collections.abc import Iterator, Sequence

import jax
import numpy as np
from scipy.special import log_softmax

from sentiment import labels, metrics
from sentiment.aspects import pieces
from sentiment.aspects.model import AspectModel, label_array
from sentiment.data import text
from sentiment.data.reading import Dataset
from sentiment.data.review import Review
from sentiment.data.splits import Splits, divide
from sentiment.data.vocabulary import Vocabulary
from sentiment.errors import SentimentError
from sentiment.models import calibration
from sentiment.models.recurrent import AspectNetwork
from sentiment.progress import log
from sentiment.settings import RecurrentSettings
from sentiment.training import neural


def divided(dataset: Dataset, settings: RecurrentSettings) -> Splits:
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


class AspectFitting:
    def __init__(self, settings: RecurrentSettings, aspects: Sequence[str], splits: Splits) -> None:
        self.settings, self.aspects = settings, tuple(aspects)
        texts = [review.whole for review in splits.train]
        self.vocabulary = Vocabulary.count(map(text.words, texts), settings.text.min_count)
        self.by_sentence = pieces.are_sentences(texts)
        self.train, self.dev = self._labelled(splits.train), self._labelled(splits.dev)
        _require_two_classes(self.train.labels, "the training split")
        self.prior = _class_shares(self.train.labels, settings.unmentioned)
        size = self.vocabulary.size
        self.network = AspectNetwork(settings.model, size, len(aspects), len(self.prior))
        if long := sum(len(text.words(x)) > settings.text.max_words for x in texts):
            log.info("%d training texts are cut to config.text.max_words.", long)

    def _labelled(self, reviews: Sequence[Review]) -> neural.Labelled:
        width = self.settings.text.max_words
        texts = [self.vocabulary.text_ids(review.whole)[:width] for review in reviews]
        return neural.Labelled(texts, label_array(reviews, self.aspects))

    def init(self) -> neural.State:
        return neural.init(self.network, self.settings)

    def run(self, state: neural.State) -> Iterator[tuple[neural.State, bool]]:
        return neural.run(state, self.network, self.train, self.dev, self.settings)

    def finish(self, state: neural.State) -> AspectModel:
        log.info("Keeping epoch %d, the best on the dev split.", state.history[:, 2].argmax() + 1)
        params = jax.device_put(state.best_params)
        scores = neural.log_probabilities(self.network, params, self.dev.texts).astype(float)
        temperature = calibration.temperature(
            lambda x: metrics.log_loss(self.dev.labels, log_softmax(scores / x, axis=-1))
        )
        return AspectModel(
            self.settings,
            self.aspects,
            self.vocabulary,
            self.by_sentence,
            params,
            temperature,
            self.prior,
            state.history,
        )
