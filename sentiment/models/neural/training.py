"""Trains a classifier on sampled batches, and keeps its best epoch on the dev split."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, cast

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh
from jaxtyping import Array, Bool, Float, Int

from sentiment.data.labels import POLARITIES
from sentiment.data.splits import Splits
from sentiment.errors import Diverged, look_up
from sentiment.kernels.tiles import padded
from sentiment.learners import gradient, samplers
from sentiment.learners.base import Figures
from sentiment.learners.gradient import Params
from sentiment.models import metrics
from sentiment.models.neural import initial_weights
from sentiment.models.neural.classifier import Classifier, Network
from sentiment.networks.encoder import EncoderNetwork
from sentiment.networks.packing import Packed
from sentiment.networks.sharding import by_lanes, copied, mesh_for
from sentiment.runtime import hosts
from sentiment.runtime.progress import log
from sentiment.settings import Descent, EncoderSettings, NeuralSettings

_NEW_HEAD_SPEED = 10.0  # how much faster a new head learns than the pretrained encoder under it


class Labelled(NamedTuple):
    texts: Sequence[Int[np.ndarray, " time"]]
    labels: Int[np.ndarray, "n aspects"]


class Task(NamedTuple):
    names: Sequence[str]  # of the outputs: the aspects
    allowed: Bool[np.ndarray, "labels classes"]  # the classes that agree with each label
    polarity: Int[np.ndarray, " labels"]  # what each label is to the imbalance methods
    score: Callable[[np.ndarray, np.ndarray], float]  # from labels and log-probabilities; 0 to 1


class Best(NamedTuple):
    params: Params
    epoch: int
    score: float


class State(NamedTuple):
    sampler: samplers.State
    descent: gradient.State
    best: Best

    @property
    def step(self) -> int:
        return self.sampler.step


def cross_entropy(
    logits: Float[Array, "batch aspects classes"],
    allowed: Bool[Array, "batch aspects classes"],
    weights: Float[Array, "batch aspects"],
) -> Float[Array, ""]:
    """The weighted mean over labels. A weight of 0 marks padding, which does not count."""
    losses = -jax.nn.logsumexp(jax.nn.log_softmax(logits), axis=-1, where=allowed)
    return jnp.sum(weights * losses) / jnp.count_nonzero(weights)


@partial(jax.jit, static_argnums=(0, 1), donate_argnums=3)
def update(
    network: Network,
    mesh: Mesh,
    adam: gradient.Adam,
    state: gradient.State,
    batch: Packed,
    allowed: Bool[Array, "batch aspects classes"],
    weights: Float[Array, "batch aspects"],
    seed_and_step: Int[Array, " 2"],
) -> gradient.State:
    """One step on one batch. It takes over the memory of `state`."""

    def loss_of(params: Params) -> Array:
        key = jax.random.fold_in(jax.random.key(seed_and_step[0]), seed_and_step[1])
        lanes = by_lanes(batch, mesh)
        logits = network.apply({"params": params}, lanes, training=True, rngs={"dropout": key})
        return cross_entropy(cast(Array, logits), allowed, weights)

    return copied(gradient.step(adam, state, loss_of), mesh)


@dataclass(frozen=True)
class NetworkLearner:
    start: Classifier
    task: Task
    train: Labelled
    dev: Labelled
    sampler: samplers.Sampler
    descent: Descent

    @property
    def epochs(self) -> int:
        return self.descent.epochs

    @property
    def steps_per_epoch(self) -> int:
        return self.sampler.steps_per_epoch

    @cached_property
    def _mesh(self) -> Mesh:
        return mesh_for(self.descent.batch_size, self.start.network.lanes_per_core)

    @cached_property
    def _adam(self) -> gradient.Adam:
        is_pretrained = isinstance(self.start.network, EncoderNetwork)
        return gradient.Adam(
            self.descent.learning_rate,
            self.epochs * self.steps_per_epoch,
            look_up(gradient.SCHEDULES, self.descent.schedule, "train.schedule"),
            self.descent.clip_norm,
            (("head", _NEW_HEAD_SPEED),) if is_pretrained else (),
        )

    def init(self) -> State:
        params = jax.tree.map(np.array, self.start.params)
        descent = jax.jit(gradient.init)(self._adam, params)
        return State(self.sampler.init(), descent, Best(params, 0, -1.0))

    def step(self, state: State) -> State:
        sampler, rows = self.sampler.step(state.sampler)
        network, size = self.start.network, self.descent.batch_size
        class_weights = np.array(self.sampler.settings.class_weights, np.float32)
        # A state that was just made or restored is not yet on the mesh.
        is_placed = getattr(state.descent.loss_sum.sharding, "mesh", None) == self._mesh
        descent = update(
            network,
            self._mesh,
            self._adam,
            state.descent if is_placed else hosts.placed(state.descent, self._mesh),
            network.pack([self.train.texts[i] for i in rows], size),
            self.task.allowed[padded(self.train.labels[rows], size)],
            padded(class_weights[self.sampler.labels[rows]], size),
            np.array([self.sampler.seed, state.step], np.uint32),
        )
        return State(sampler, descent, state.best)

    def end_epoch(self, state: State) -> tuple[State, Figures]:
        params, labels = state.descent.params, self.dev.labels
        answers = self.start._replace(params=params).log_probabilities(self.dev.texts)
        loss = float(state.descent.loss_sum) / self.steps_per_epoch
        if not (np.isfinite(loss) and np.isfinite(answers).all()):
            raise Diverged(state.step)
        score, best = self.task.score(labels, answers), state.best
        if score > best.score:
            best = Best(jax.tree.map(np.array, params), state.step // self.steps_per_epoch, score)
        descent = state.descent._replace(loss_sum=hosts.placed(np.float32(0), self._mesh))
        dev_loss = metrics.log_loss(self.task.allowed[labels], answers)
        figures = {"loss": loss, "dev_loss": dev_loss, "dev_score": score}
        return State(state.sampler, descent, best), figures

    def best(self, state: State) -> Classifier:
        log.info("Keeping epoch %d, the best on the dev split.", state.best.epoch)
        return self.start._replace(params=jax.device_put(state.best.params))


def learner(
    run: NeuralSettings, task: Task, splits: Splits, labels: Sequence[np.ndarray]
) -> NetworkLearner:
    """`labels` are for training and dev, with a column for each of the task's names."""
    texts, classes = [[x.whole for x in part] for part in splits[:2]], task.allowed.shape[1]
    if isinstance(run, EncoderSettings):
        start = initial_weights.encoder(
            run.model, run.text.max_words, task.names, classes, run.seed
        )
    else:
        outputs = len(task.names), classes
        start = initial_weights.recurrent(run.model, run.text, texts[0], outputs, run.seed)

    ids = [list(map(start.tokens.text_ids, part)) for part in texts]
    if long := sum(len(x) > start.width for x in ids[0]):
        log.info("%d training texts are cut to their first %d tokens.", long, start.width)
    train, dev = (
        Labelled([x[: start.width] for x in part], y) for part, y in zip(ids, labels, strict=True)
    )
    imbalance = run.imbalance
    if imbalance.batches == "auto":
        # Entropy batches seek opinions. That helps where "neutral" swamps them, and starves a
        # model that must also learn what is merely mentioned.
        imbalance = replace(
            imbalance, batches="entropy" if classes == len(POLARITIES) else "uniform"
        )
    sampler = samplers.Sampler(
        task.polarity[train.labels], run.train.batch_size, imbalance, run.seed
    )
    return NetworkLearner(start, task, train, dev, sampler, run.train)
