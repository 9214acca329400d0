"""Trains the kernel perceptron on reviews."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from sentiment.data import text
from sentiment.data.reading import Dataset
from sentiment.data.splits import Splits, divide
from sentiment.data.vocabulary import Vocabulary
from sentiment.models import calibration, perceptron
from sentiment.progress import log
from sentiment.rating.model import KernelModel, kernel_function
from sentiment.rating.targets import Target, target_of
from sentiment.settings import KernelSettings
from sentiment.training import online


def divided(dataset: Dataset, settings: KernelSettings) -> tuple[Target, Splits]:
    goal = target_of(str(dataset.target), dataset.reviews)
    goal.require_both(goal.values(dataset.reviews), "The data")
    # The ends of the scale are classes of their own, since only they are measured.
    splits = divide(dataset, lambda x: int(2 * goal.of(x)), settings.data, settings.seed)
    goal.require_both(goal.values(splits.train), "The training split")
    goal.require_both(goal.values(splits.test), "The test split")
    return goal, splits


class KernelFitting:
    def __init__(self, settings: KernelSettings, goal: Target, splits: Splits) -> None:
        self.settings, self.goal, self.splits = settings, goal, splits
        words = (text.words(review.whole) for review in splits.train)
        self.vocabulary = Vocabulary.count(words, settings.text.min_count)
        taught = [review for review in splits.train if abs(goal.of(review)) == 1]
        self.labels = goal.values(taught)
        words = (text.words(review.whole) for review in taught)
        self.tokens = self.vocabulary.known_ids(words, settings.text.max_words)
        counts = (f"{np.sum(self.labels == end):,}" for end in (-1, 1))
        classes = " and ".join(map(" ".join, zip(counts, goal.classes, strict=True)))
        log.info(
            "Training on %s reviews, with %s words.", classes, f"{len(self.vocabulary.words):,}"
        )

    def init(self) -> online.State:
        return online.init(len(self.labels))

    def run(self, state: online.State) -> Iterator[tuple[online.State, bool]]:
        kernel = kernel_function(self.settings.kernel)
        return online.run(state, kernel, self.tokens, self.labels, self.settings.train.epochs)

    def finish(self, state: online.State) -> KernelModel:
        kept, voters = perceptron.voters(state.mistakes, state.step, self.labels)
        flat = calibration.Calibration(np.zeros(1), np.zeros(1))
        majority = 1.0 if self.labels.sum() >= 0 else -1.0
        model = KernelModel(
            self.settings, self.goal, self.vocabulary, self.tokens[kept], voters, flat, majority
        )
        dev = model.encode(self.splits.dev)
        curve = calibration.fit(model.scores(dev["tokens"]), dev["values"])
        return dataclasses.replace(model, curve=curve)
