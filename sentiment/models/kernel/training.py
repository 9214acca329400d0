"""Trains a kernel model on reviews."""

from typing import Any

import numpy as np

from sentiment.data.splits import Splits
from sentiment.kernels import caching
from sentiment.kernels.tiles import KernelFunction
from sentiment.learners import margin, perceptron, support_budget
from sentiment.models.base import Training
from sentiment.models.kernel import examples, features, similarity
from sentiment.models.kernel.model import KernelModel
from sentiment.models.scorer import Head
from sentiment.models.targets import Target
from sentiment.runtime.progress import log
from sentiment.settings import Dual, KernelSettings

# For kernel values that every epoch needs again. Past this they are computed anew.
_CACHE_BYTES = 10**9

KernelLearner = (
    perceptron.Blocked | margin.Blocked | support_budget.Perceptron | support_budget.Margin
)


def prepare(
    run: KernelSettings, goal: Target, splits: Splits, kernel: KernelFunction | None = None
) -> Training[KernelModel]:
    """`kernel` stands in for the settings' own, with equal values, where models share them."""
    kernel = kernel or similarity.of(run)
    reviews, targets = [review.cleaned for review in splits.train], goal.values(splits.train)
    fitted = features.fit(features.Options.of(run), reviews, targets, similarity.of(run))

    if run.train.ratings == "extremes":
        taught = np.flatnonzero(np.abs(targets) == 1)
    else:  # a perceptron has no use for the middle of the scale, which has no sign
        taught = np.flatnonzero((targets != 0) | (run.train.learner == "margin"))
    texts = examples.collect(fitted.example(reviews[i]) for i in taught)
    words = len(fitted.vocabulary.words)
    log.info("Training on %s reviews, with %s words.", f"{len(taught):,}", f"{words:,}")
    chosen = learner(run.train, kernel, texts, targets[taught])

    def finish(state: Any) -> KernelModel:
        kept, voters = chosen.voters(state)
        head = Head.of(goal, splits.train)
        model = KernelModel(head, fitted, kernel, texts[kept], voters, run.train.rule)
        return model.calibrated(splits.dev) if splits.dev else model

    return Training(chosen, finish)


def learner(
    train: Dual, kernel: KernelFunction, texts: np.ndarray, targets: np.ndarray
) -> KernelLearner:
    has_budget = 0 < train.budget < len(texts)
    on_budget = kernel, texts, targets, train.epochs, train.budget, _CACHE_BYTES
    if train.learner == "perceptron":
        if has_budget:
            return support_budget.Perceptron(*on_budget)
        return perceptron.Blocked(kernel, texts, targets, train.epochs)
    if has_budget:
        return support_budget.Margin(*on_budget, train.cost)
    cached = caching.by_number(kernel, texts, _CACHE_BYTES)
    return margin.Blocked(cached, np.arange(len(texts)), targets, train.epochs, train.cost)
