"""Trains a network by gradient descent, and keeps its best epoch on the dev split."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, cast

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.sharding import Mesh
from jaxtyping import Array, Bool, Float, Int

from sentiment import hosts, metrics
from sentiment.errors import Diverged
from sentiment.kernels.tiles import padded
from sentiment.models.encoder import EncoderNetwork
from sentiment.models.packing import Packed
from sentiment.models.recurrent import RecurrentNetwork
from sentiment.progress import Progress, log
from sentiment.settings import NeuralSettings
from sentiment.training import batches
from sentiment.training.sharding import by_lanes, copied, mesh_for

Params = Any
Network = RecurrentNetwork | EncoderNetwork

_PREDICTION_BATCH = {RecurrentNetwork: 128, EncoderNetwork: 32}
# A recurrent step is mostly the update of the word vectors, which every device repeats.
_LANES_PER_CORE = {RecurrentNetwork: 8, EncoderNetwork: 1}
_WARM_UP = 0.1  # of a linear schedule
_NEW_HEAD_SPEED = 10.0  # how much faster a new head learns than the pretrained encoder under it


class Labelled(NamedTuple):
    texts: Sequence[Int[np.ndarray, " time"]]
    labels: Int[np.ndarray, "n aspects"]


class Task(NamedTuple):
    allowed: Bool[np.ndarray, "labels classes"]  # the classes that agree with each label
    polarity: Int[np.ndarray, " labels"]  # what each label is to the imbalance methods
    merit: Callable[[np.ndarray, np.ndarray], float]  # of log-probabilities, given the labels


class Learner(NamedTuple):
    """What one update changes."""

    params: Params
    optimizer: optax.OptState
    loss_sum: Float[Array, ""]  # over the epoch so far


class State(NamedTuple):
    step: int
    learner: Learner
    best_params: Params
    history: Float[np.ndarray, "epochs 3"]  # training loss, dev loss, dev merit


@partial(jax.jit, static_argnums=0)
def random_params(network: Network, seed: Array) -> Params:
    return network.init(jax.random.key(seed), network.pack([np.ones(1, np.int32)], 1))


def init(params: Params) -> State:
    kept = jax.tree.map(np.array, params)
    return State(0, new_learner(kept), kept, np.zeros((0, 3)))


@jax.jit
def new_learner(params: Params) -> Learner:
    return Learner(params, optax.scale_by_adam().init(params), jnp.zeros(()))


def cross_entropy(
    logits: Float[Array, "batch aspects classes"],
    allowed: Bool[Array, "batch aspects classes"],
    weights: Float[Array, "batch aspects"],
) -> Float[Array, ""]:
    """The weighted mean over labels. A weight of 0 marks padding, which does not count."""
    losses = -jax.nn.logsumexp(jax.nn.log_softmax(logits), axis=-1, where=allowed)
    return jnp.sum(weights * losses) / jnp.count_nonzero(weights)


@partial(jax.jit, static_argnums=(0, 1), donate_argnums=2)
def update(
    network: Network,
    mesh: Mesh,
    learner: Learner,
    batch: Packed,
    allowed: Bool[Array, "batch aspects classes"],
    weights: Float[Array, "batch aspects"],
    rate: float,
    seed_and_step: Int[Array, " 2"],
) -> Learner:
    """One step of Adam. It takes over the memory of `learner`."""

    def loss_of(params: Params) -> Array:
        key = jax.random.fold_in(jax.random.key(seed_and_step[0]), seed_and_step[1])
        logits = network.apply(params, by_lanes(batch, mesh), training=True, rngs={"dropout": key})
        return cross_entropy(cast(Array, logits), allowed, weights)

    def moved(path: tuple, value: Array, change: Array) -> Array:
        is_new_head = isinstance(network, EncoderNetwork) and path[1].key == "head"
        return value - rate * (_NEW_HEAD_SPEED if is_new_head else 1) * change

    loss, gradient = jax.value_and_grad(loss_of)(learner.params)
    changes, optimizer = optax.scale_by_adam().update(gradient, learner.optimizer)
    params = jax.tree.map_with_path(moved, learner.params, changes)
    return copied(Learner(params, optimizer, learner.loss_sum + loss), mesh)


@dataclass(frozen=True)
class Trainer:
    network: Network
    task: Task
    train: Labelled
    dev: Labelled
    settings: NeuralSettings

    @cached_property
    def _polarities(self) -> Int[np.ndarray, "n aspects"]:
        return self.task.polarity[self.train.labels]

    @cached_property
    def _per_epoch(self) -> int:
        size = self.settings.train.batch_size
        return batches.steps_per_epoch(self._polarities, size, self.settings.imbalance)

    @cached_property
    def mesh(self) -> Mesh:
        return mesh_for(self.settings.train.batch_size, _LANES_PER_CORE[type(self.network)])

    def learn(self, learner: Learner, rows: Int[np.ndarray, " batch"], step: int) -> Learner:
        descent = self.settings.train
        rate, size = descent.learning_rate, descent.batch_size
        if descent.schedule == "linear":
            done = (step + 0.5) / (self._per_epoch * descent.epochs)
            rate *= min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        weights = np.array(self.settings.imbalance.class_weights, np.float32)[
            self._polarities[rows]
        ]
        return update(
            self.network,
            self.mesh,
            learner,
            self.network.pack([self.train.texts[i] for i in rows], size),
            self.task.allowed[padded(self.train.labels[rows], size)],
            padded(weights, size),
            rate,
            np.array([self.settings.seed, step], np.uint32),
        )

    def run(self, state: State) -> Iterator[tuple[State, bool]]:
        """Each state and whether it ends an epoch. A state is valid until the next is asked for."""
        descent, imbalance, seed = self.settings.train, self.settings.imbalance, self.settings.seed
        total = self._per_epoch * descent.epochs
        progress = Progress("Training", "batches", total)
        upcoming = batches.iterate(
            self._polarities, descent.batch_size, imbalance, seed, state.step
        )
        state = state._replace(learner=hosts.placed(state.learner, self.mesh))
        while state.step < total:
            learner = self.learn(state.learner, next(upcoming), state.step)
            state = state._replace(step=state.step + 1, learner=learner)
            progress.reach(state.step)
            if state.step % self._per_epoch == 0:
                state = self._end_epoch(state)
                message = "Epoch %d of %d: loss %.4f, dev loss %.4f, dev score %.3f"
                log.info(message, len(state.history), descent.epochs, *state.history[-1])
            yield state, state.step % self._per_epoch == 0

    def _end_epoch(self, state: State) -> State:
        params, labels = state.learner.params, self.dev.labels
        scores = log_probabilities(self.network, params, self.dev.texts)
        loss = float(state.learner.loss_sum) / self._per_epoch
        if not (np.isfinite(loss) and np.isfinite(scores).all()):
            raise Diverged(state.step)
        dev_loss = metrics.log_loss(self.task.allowed[labels], scores)
        merit = self.task.merit(labels, scores)
        is_best = merit > state.history[:, 2].max(initial=-np.inf)
        return State(
            state.step,
            state.learner._replace(loss_sum=hosts.placed(np.float32(0), self.mesh)),
            jax.tree.map(np.array, params) if is_best else state.best_params,
            np.vstack([state.history, [loss, dev_loss, merit]]),
        )


def log_probabilities(
    network: Network, params: Params, texts: Sequence[np.ndarray]
) -> Float[np.ndarray, "n aspects classes"]:
    result = np.empty((len(texts), network.aspects, network.classes), np.float32)
    size, progress = _PREDICTION_BATCH[type(network)], Progress("Scoring", "texts", len(texts))
    if jax.default_backend() != "cpu":
        size *= hosts.mesh().size
    mesh = mesh_for(size, _LANES_PER_CORE[type(network)])
    params = hosts.placed(params, mesh)
    for start in range(0, len(texts), size):
        some = texts[start : start + size]
        values = _log_probabilities(network, mesh, params, network.pack(some, size))
        result[start : start + len(some)] = np.asarray(values)[: len(some)]
        progress.reach(start + len(some))
    return result


@partial(jax.jit, static_argnums=(0, 1))
def _log_probabilities(network: Network, mesh: Mesh, params: Params, batch: Packed) -> Array:
    logits = cast(Array, network.apply(params, by_lanes(batch, mesh)))
    return copied(jax.nn.log_softmax(logits), mesh)
