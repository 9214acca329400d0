"""Trains a kernel model on reviews."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sentiment.data.splits import Splits
from sentiment.kernels import memory
from sentiment.kernels.tiles import KernelFunction
from sentiment.models import perceptron
from sentiment.progress import log
from sentiment.rating import examples, features
from sentiment.rating.base import Head
from sentiment.rating.kernel import kernel_of
from sentiment.rating.model import KernelModel
from sentiment.rating.targets import Target
from sentiment.settings import KernelSettings
from sentiment.training import online, online_budget, online_margin

# For kernel values that every epoch needs again. Past this they are computed anew.
_REMEMBERED_BYTES = 10**9


class KernelFitting:
    def __init__(
        self,
        settings: KernelSettings,
        goal: Target,
        splits: Splits,
        kernel: KernelFunction | None = None,
    ) -> None:
        """`kernel` stands in for the settings' own, with equal values, where models share them."""
        self.train, self.dev = settings.train, splits.dev
        self.is_margin = settings.train.learner == "margin"
        self.head, self.kernel = Head.of(goal, splits.train), kernel or kernel_of(settings)
        reviews, targets = [review.cleaned for review in splits.train], goal.values(splits.train)
        self.features = features.fit(settings, reviews, targets)

        if settings.train.ratings == "extremes":
            taught = np.flatnonzero(np.abs(targets) == 1)
        else:  # a perceptron has no use for the middle of the scale, which has no sign
            taught = np.flatnonzero((targets != 0) | self.is_margin)
        self.targets = targets[taught]
        self.examples = examples.collect(self.features.example(reviews[i]) for i in taught)
        self.budgeted = None
        if 0 < self.train.budget < len(taught):
            self.budgeted = online_budget.Learner(
                self.kernel, self.examples, self.targets, self.train, _REMEMBERED_BYTES
            )
        words = len(self.features.vocabulary.words)
        log.info("Training on %s reviews, with %s words.", f"{len(taught):,}", f"{words:,}")

    def init(self) -> Any:
        if self.budgeted:
            return self.budgeted.init()
        return (online_margin if self.is_margin else online).init(len(self.targets))

    def run(self, state: Any) -> Iterator[tuple[Any, bool]]:
        epochs, numbers = self.train.epochs, np.arange(len(self.targets))
        if self.budgeted:
            return self.budgeted.run(state)
        if not self.is_margin:
            return online.run(state, self.kernel, self.examples, self.targets, epochs)
        kernel = memory.by_number(self.kernel, self.examples, _REMEMBERED_BYTES)
        return online_margin.run(state, kernel, numbers, self.targets, epochs, self.train.cost)

    def finish(self, state: Any) -> KernelModel:
        if self.budgeted:
            kept, voters = perceptron.single_voter(self.budgeted.coefficients(state))
        elif self.is_margin:
            kept, voters = perceptron.single_voter(state.mean)
        else:
            kept, voters = perceptron.voters(state.mistakes, state.step, self.targets)
        model = KernelModel(self.head, self.features, self.kernel, self.examples[kept], voters)
        return model.calibrated(self.dev) if self.dev else model
