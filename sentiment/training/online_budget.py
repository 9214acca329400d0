"""Either learner with a fixed set of supports, so that time is linear in the data.

The supports S are the first examples, which are in random order. Every example is projected onto
their span (Williams and Seeger 2001): with K(S, S) = L L^T, its features are L^-1 K(S, x). On those
the learners keep one vector of weights, so an example costs the same however many came before.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.linalg
from jaxtyping import Float, Shaped

from sentiment.kernels.tiles import ROWS, KernelFunction, padded, strips
from sentiment.models import margin, perceptron
from sentiment.progress import Progress, log
from sentiment.settings import Online

# Of each diagonal value. It covers float32's rounding, and supports that are alike.
_JITTER = 1e-4


class State(NamedTuple):
    step: int  # blocks visited, over all epochs
    weights: Float[np.ndarray, " budget"]
    mean: Float[np.ndarray, " budget"]  # the model: averaged as the exact learner does
    coefficients: Float[np.ndarray, " n"]  # the margin learner's; changed in place


@dataclass(frozen=True)
class Learner:
    kernel: KernelFunction
    examples: Shaped[np.ndarray, "n ..."]
    targets: Float[np.ndarray, " n"]
    settings: Online
    remembered_bytes: int  # of features, which every epoch needs again
    _remembered: dict[int, np.ndarray] = field(default_factory=dict)

    @property
    def _is_margin(self) -> bool:
        return self.settings.learner == "margin"

    @cached_property
    def _factor(self) -> Float[np.ndarray, "budget budget"]:
        size = self.settings.budget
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
        if (features := self._remembered.get(start)) is None:
            supports = self.examples[: self.settings.budget]
            (values,) = strips(self.kernel, self.examples[start : start + ROWS], supports)
            solved = scipy.linalg.solve_triangular(
                self._factor, values.T, lower=True, check_finite=False
            )
            features = solved.T.astype(np.float32)
            if (
                self.settings.epochs > 1
                and len(self._remembered) * features.nbytes < self.remembered_bytes
            ):
                self._remembered[start] = features
        return features.astype(float)

    def init(self) -> State:
        size = len(self._factor)  # made now, since a step must be quick to answer a signal
        return State(
            0, np.zeros(size), np.zeros(size), np.zeros(len(self.targets) * self._is_margin)
        )

    def run(self, state: State) -> Iterator[tuple[State, bool]]:
        """Each state and whether it ends an epoch. A state is valid until the next is asked for."""
        starts, epochs = np.arange(0, len(self.targets), ROWS), self.settings.epochs
        progress = Progress("Training", "blocks", epochs * len(starts))
        for epoch in range(state.step // len(starts), epochs):
            order = np.random.default_rng(epoch).permutation(starts) if self._is_margin else starts
            for start in order[state.step % len(starts) :].tolist():
                state = self._step(state, start, len(starts))
                progress.reach(state.step)
                if ends_epoch := state.step % len(starts) == 0:
                    log.info("Epoch %d of %d", epoch + 1, epochs)
                yield state, ends_epoch

    def _step(self, state: State, start: int, blocks: int) -> State:
        features, block = self._features(start), slice(start, start + ROWS)
        size, targets, epochs = len(features), self.targets[block], self.settings.epochs
        gram = np.pad(features @ features.T, (0, ROWS - size))
        given = [gram, padded(features @ state.weights, ROWS), padded(targets, ROWS)]
        if self._is_margin:
            old = state.coefficients[block].copy()
            arrays = (x.astype(np.float32) for x in (*given, padded(old, ROWS)))
            state.coefficients[block] = np.asarray(margin.dual_pass(*arrays, self.settings.cost))[
                :size
            ]
            weights = state.weights + (state.coefficients[block] - old) @ features
            mean = margin.averaged(state.mean, weights, state.step, epochs * blocks)
        else:
            added = (
                targets
                * np.asarray(perceptron.dual_pass(*(x.astype(np.float32) for x in given)))[:size]
            )
            visited = state.step // blocks + (start + np.arange(size)) / len(self.targets)
            weights = state.weights + added @ features
            mean = state.mean + (added * (1 - visited / epochs)) @ features
        return State(state.step + 1, weights, mean, state.coefficients)

    def coefficients(self, state: State) -> Float[np.ndarray, " budget"]:
        """The model as a weighted sum of the supports."""
        return scipy.linalg.solve_triangular(self._factor, state.mean, lower=True, trans="T")
