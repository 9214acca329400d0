"""Trains an aspect network by gradient descent, and keeps its best epoch on the dev split."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, cast

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, Int

from sentiment import metrics
from sentiment.errors import SentimentError
from sentiment.kernels.tiles import padded
from sentiment.labels import likelihood_table, three_way
from sentiment.models.packing import Packed, pack
from sentiment.models.recurrent import AspectNetwork
from sentiment.progress import Progress, log
from sentiment.settings import RecurrentSettings
from sentiment.training import batches

Params = Any
_PREDICTION_BATCH = 128


class Labelled(NamedTuple):
    texts: Sequence[Int[np.ndarray, " time"]]
    labels: Int[np.ndarray, "n aspects"]


class Learner(NamedTuple):
    """What one update changes."""

    params: Params
    optimizer: optax.OptState
    loss_sum: Float[Array, ""]  # over the epoch so far


class State(NamedTuple):
    step: int
    learner: Learner
    best_params: Params
    history: Float[np.ndarray, "epochs 3"]  # training loss, dev loss, dev F1


def init(network: AspectNetwork, settings: RecurrentSettings) -> State:
    learner = _new_learner(network, jax.random.key(settings.seed))
    return State(0, learner, jax.tree.map(np.array, learner.params), np.zeros((0, 3)))


@partial(jax.jit, static_argnums=0)
def _new_learner(network: AspectNetwork, key: Array) -> Learner:
    params = network.init(key, pack([np.ones(1, np.int32)], 1))
    return Learner(params, optax.scale_by_adam().init(params), jnp.zeros(()))


def _logits(network: AspectNetwork, params: Params, batch: Packed) -> Array:
    return cast(Array, network.apply(params, batch))


def cross_entropy(
    logits: Float[Array, "batch aspects classes"],
    labels: Int[Array, "batch aspects"],
    weights: Float[Array, "batch aspects"],
) -> Float[Array, ""]:
    """The weighted mean over labels. A weight of 0 marks padding, which does not count."""
    allowed = jnp.asarray(likelihood_table(logits.shape[-1]))[labels]
    losses = -jax.nn.logsumexp(jax.nn.log_softmax(logits), axis=-1, where=allowed)
    return jnp.sum(weights * losses) / jnp.count_nonzero(weights)


@partial(jax.jit, static_argnums=0, donate_argnums=1)
def update(
    network: AspectNetwork,
    learner: Learner,
    batch: Packed,
    labels: Int[Array, "batch aspects"],
    weights: Float[Array, "batch aspects"],
    learning_rate: float,
) -> Learner:
    """One step of Adam. It takes over the memory of `learner`."""
    loss, gradient = jax.value_and_grad(
        lambda params: cross_entropy(_logits(network, params, batch), labels, weights)
    )(learner.params)
    changes, optimizer = optax.adam(learning_rate).update(
        gradient, (learner.optimizer, optax.EmptyState())
    )
    return Learner(
        optax.apply_updates(learner.params, changes), optimizer[0], learner.loss_sum + loss
    )


def learn_batch(
    network: AspectNetwork,
    learner: Learner,
    data: Labelled,
    rows: Int[np.ndarray, " batch"],
    settings: RecurrentSettings,
) -> Learner:
    size = settings.train.batch_size
    labels = data.labels[rows]
    weights = np.array(settings.imbalance.class_weights, np.float32)[three_way(labels)]
    batch = pack([data.texts[i] for i in rows], size)
    rate = settings.train.learning_rate
    return update(network, learner, batch, padded(labels, size), padded(weights, size), rate)


def run(
    state: State,
    network: AspectNetwork,
    train: Labelled,
    dev: Labelled,
    settings: RecurrentSettings,
) -> Iterator[tuple[State, bool]]:
    """Each state and whether it ends an epoch. A state is valid until the next is asked for."""
    size, imbalance = settings.train.batch_size, settings.imbalance
    per_epoch = batches.steps_per_epoch(three_way(train.labels), size, imbalance)
    total = per_epoch * settings.train.epochs
    progress = Progress("Training", "batches", total)
    upcoming = batches.iterate(three_way(train.labels), size, imbalance, settings.seed, state.step)
    while state.step < total:
        learner = learn_batch(network, state.learner, train, next(upcoming), settings)
        state = state._replace(step=state.step + 1, learner=learner)
        progress.reach(state.step)
        if state.step % per_epoch == 0:
            state = _end_epoch(state, network, dev, per_epoch)
            message = "Epoch %d of %d: loss %.4f, dev loss %.4f, dev F1 %.3f"
            log.info(message, len(state.history), settings.train.epochs, *state.history[-1])
        yield state, state.step % per_epoch == 0


def _end_epoch(state: State, network: AspectNetwork, dev: Labelled, steps: int) -> State:
    params = state.learner.params
    scores = log_probabilities(network, params, dev.texts)
    dev_loss = metrics.log_loss(dev.labels, scores)
    results = metrics.aspect_metrics(dev.labels, np.exp(scores))
    f1 = results.get("joint_f1", results["macro_f1"])
    row = [float(state.learner.loss_sum) / steps, dev_loss, f1]
    if not np.isfinite(row).all():
        raise SentimentError(
            f"The loss stopped being a number in epoch {len(state.history) + 1}. "
            "Train in a new --workdir with a lower --config.train.learning_rate."
        )
    is_best = f1 > state.history[:, 2].max(initial=-1)
    return State(
        state.step,
        state.learner._replace(loss_sum=jnp.zeros(())),
        jax.tree.map(np.array, params) if is_best else state.best_params,
        np.vstack([state.history, row]),
    )


def log_probabilities(
    network: AspectNetwork, params: Params, texts: Sequence[np.ndarray]
) -> Float[np.ndarray, "n aspects classes"]:
    result = np.empty((len(texts), network.aspects, network.classes), np.float32)
    for start in range(0, len(texts), _PREDICTION_BATCH):
        some = texts[start : start + _PREDICTION_BATCH]
        values = _log_probabilities(network, params, pack(some, _PREDICTION_BATCH))
        result[start : start + len(some)] = np.asarray(values)[: len(some)]
    return result


@partial(jax.jit, static_argnums=0)
def _log_probabilities(network: AspectNetwork, params: Params, batch: Packed) -> Array:
    return jax.nn.log_softmax(_logits(network, params, batch))
