"""Either learner with a fixed set of supports, so that time is linear in the data.

The supports S are the first examples, which are in random order. Every example is projected onto
their span (Williams and Seeger 2001): with K(S, S) = L L^T, its features are L^-1 K(S, x). On those
the learners keep one vector of weights, so an example costs the same however many came before.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.linalg
from jaxtyping import Float, Int, Shaped

from sentiment.kernels.tiles import ROWS, KernelFunction, blocks_in, full_block, strips
from sentiment.learners import margin, perceptron, voting
from sentiment.learners.base import Figures
from sentiment.runtime.progress import Progress

# Of each diagonal value. It covers float32's rounding, and supports that are alike.
_JITTER = 1e-4


class State(NamedTuple):
    step: int  # blocks visited, over all epochs
    weights: Float[np.ndarray, " budget"]
    mean: Float[np.ndarray, " budget"]  # the model: averaged as the exact learner does
    coefficients: Float[np.ndarray, " n"]  # the margin learner's; changed in place
    mistakes: int = 0  # the perceptron's, in this epoch


@dataclass(frozen=True)
class _Projected:
    kernel: KernelFunction
    examples: Shaped[np.ndarray, "n ..."]
    targets: Float[np.ndarray, " n"]
    epochs: int
    budget: int
    cache_bytes: int  # for features, which every epoch needs again
    _cache: dict[int, np.ndarray] = field(default_factory=dict, init=False)

    @property
    def steps_per_epoch(self) -> int:
        return blocks_in(len(self.targets))

    @cached_property
    def _factor(self) -> Float[np.ndarray, "budget budget"]:
        size = self.budget
        gram, progress = np.zeros((size, size), order="F"), Progress("Preparing", "supports", size)
        for top in range(0, size, ROWS):
            end = min(top + ROWS, size)
            (gram[top:end, :end],) = strips(
                self.kernel, self.examples[top:end], self.examples[:end]
            )
            progress.reach(end)
        own = np.diag(gram)
        np.fill_diagonal(gram, np.where(own > 0, own * (1 + _JITTER), 1))
        return scipy.linalg.cholesky(gram, lower=True, overwrite_a=True, check_finite=False)

    def _features(self, start: int) -> Float[np.ndarray, "block budget"]:
        if (features := self._cache.get(start)) is None:
            supports = self.examples[: self.budget]
            (values,) = strips(self.kernel, self.examples[start : start + ROWS], supports)
            solved = scipy.linalg.solve_triangular(
                self._factor, values.T, lower=True, check_finite=False
            )
            features = solved.T.astype(np.float32)
            if self.epochs > 1 and len(self._cache) * features.nbytes < self.cache_bytes:
                self._cache[start] = features
        return features.astype(float)

    def init(self) -> State:
        size = len(self._factor)  # made now, since a step must be quick to answer a signal
        return State(0, np.zeros(size), np.zeros(size), np.zeros(0))

    def voters(self, state: State) -> tuple[Int[np.ndarray, " supports"], voting.Voters]:
        weights = scipy.linalg.solve_triangular(self._factor, state.mean, lower=True, trans="T")
        return voting.single_voter(weights)


class Perceptron(_Projected):
    def step(self, state: State) -> State:
        epoch, place = divmod(state.step, self.steps_per_epoch)
        start = place * ROWS
        features, labels = self._features(start), self.targets[start : start + ROWS]
        given = full_block(features @ features.T, features @ state.weights, labels)
        added = labels * np.asarray(perceptron.block_mistakes(*given))[: len(labels)]
        elapsed = epoch + (start + np.arange(len(labels))) / len(self.targets)
        return state._replace(
            step=state.step + 1,
            weights=state.weights + added @ features,
            mean=state.mean + (added * (1 - elapsed / self.epochs)) @ features,
            mistakes=state.mistakes + int(np.count_nonzero(added)),
        )

    def end_epoch(self, state: State) -> tuple[State, Figures]:
        return state._replace(mistakes=0), {"mistakes": state.mistakes}


@dataclass(frozen=True)
class Margin(_Projected):
    cost: float

    def init(self) -> State:
        return super().init()._replace(coefficients=np.zeros(len(self.targets)))

    def step(self, state: State) -> State:
        block = margin.block_at(state.step, len(self.targets))
        features, old = self._features(block.start), state.coefficients[block].copy()
        given = full_block(
            features @ features.T, features @ state.weights, self.targets[block], old
        )
        new = np.asarray(margin.block_coefficients(*given, self.cost))[: len(old)]
        state.coefficients[block] = new
        weights = state.weights + (new - old) @ features
        mean = margin.averaged(state.mean, weights, state.step, self.epochs * self.steps_per_epoch)
        return State(state.step + 1, weights, mean, state.coefficients)

    def end_epoch(self, state: State) -> tuple[State, Figures]:
        return state, {"loss": margin.loss(state.coefficients, self.cost)}
