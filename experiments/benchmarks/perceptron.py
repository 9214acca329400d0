"""An epoch of the paper's perceptron beside the bare kernel."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from experiments.benchmarks.timing import in_turns, once
from sentiment.data.reading import read_reviews
from sentiment.kernels.subsequence import gram
from sentiment.kernels.tiles import rows
from sentiment.learners.epochs import to_the_end
from sentiment.learners.perceptron import Blocked
from sentiment.models import targets
from sentiment.models.kernel import similarity, training
from sentiment.settings import Data, Dual, KernelSettings

_SIDE = 768  # texts on each side of the bare kernel's matrix


def lines(data: Data, rounds: int) -> Iterator[str]:
    settings = KernelSettings(data=data, train=Dual(epochs=1))
    goal, splits = targets.divided(read_reviews(data, settings.target), data, settings.seed)
    kernel, pairs, used = similarity.of(settings), [0], [np.zeros(0, object)]

    def counted(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        pairs[0] += len(a) * len(b)
        used[0] = max(used[0], b, key=len)
        return kernel(a, b)

    job = cast(Blocked, training.prepare(settings, goal, splits.train, counted).learner)
    kernel(job.examples[: rows()], job.examples[:_SIDE])  # to compile
    epoch = once(lambda: to_the_end(job))
    # The same kinds of text as in training: any review against the supports.
    a, b = (_stacked(np.resize(x, _SIDE), settings.text.max_words) for x in (job.examples, used[0]))
    np.asarray(gram(a, b))
    bare = _SIDE**2 / in_turns({"": lambda: np.asarray(gram(a, b))}, rounds)[""].wall
    yield f"Perceptron, one epoch of {len(job.examples):,} reviews"
    yield f"  {epoch.wall:.1f} s for {pairs[0]:,} pairs: {pairs[0] / epoch.wall:,.0f} a second"
    yield f"  against the bare kernel ({bare:,.0f} a second): {pairs[0] / epoch.wall / bare:.0%}"


def _stacked(examples: np.ndarray, width: int) -> np.ndarray:
    return np.array([np.pad(x.tokens, (0, width - len(x.tokens))) for x in examples], np.int32)
