"""Trains the kernel perceptron on reviews."""

from collections.abc import Sequence

import numpy as np

from sentiment.data.review import Review
from sentiment.kernels.tiles import KernelFunction
from sentiment.learners import perceptron
from sentiment.models.base import Training
from sentiment.models.kernel import examples, features, similarity
from sentiment.models.kernel.model import KernelModel
from sentiment.models.scorer import Head
from sentiment.models.targets import Target
from sentiment.runtime.progress import log
from sentiment.settings import KernelSettings


def prepare(
    run: KernelSettings,
    goal: Target,
    reviews: Sequence[Review],
    kernel: KernelFunction | None = None,
) -> Training[KernelModel]:
    """`kernel` stands in for the settings' own, with equal values, where models share them."""
    own, targets = similarity.of(run), goal.values(reviews)
    votes = targets * [x.weight for x in reviews]
    fitted, parts = features.fit(features.Options.of(run), reviews, votes, own.usual_norm)
    # A perceptron has no use for the middle of the scale, which has no sign.
    is_wanted = (np.abs(targets) == 1) | (run.train.ratings == "all")
    taught = np.flatnonzero(is_wanted & (votes != 0))
    texts = examples.from_arrays(features.joined(list(parts))._asdict())[taught]
    words = len(fitted.vocabulary.words)
    log.info("Training on %s reviews, with %s words.", f"{len(taught):,}", f"{words:,}")
    learner = perceptron.Blocked(kernel or own, texts, votes[taught], run.train.epochs)

    def finish(state: perceptron.BlockedState) -> KernelModel:
        kept, voters = learner.voters(state)
        head = Head.of(goal, reviews)
        return KernelModel(head, fitted, learner.kernel, texts[kept], voters, run.train.rule)

    return Training(learner, finish)
