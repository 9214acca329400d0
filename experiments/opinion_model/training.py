"""Fits the opinion model's adapters and heads. The encoder itself stays as it was published."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Bool, Float

from experiments.opinion_model.batches import BROADER, FOREIGN, NO_LABEL, OWN, RIVAL, Batch, Batcher
from sentiment.learners import gradient
from sentiment.learners.base import Figures
from sentiment.networks import adapters
from sentiment.networks.encoder import Architecture, Encoder
from sentiment.networks.opinion_heads import Namer, Tagger, unit
from sentiment.summary.opinion_model import FrozenEncoder

# How many wrong names of each kind an opinion meets in a user's list.
_RIVALS, _FOREIGNERS = 8.0, 2.0
_SHARPNESS = 10.0
_SAME_MEANING = 0.5  # a foreign name with this cosine to a right one may be right too


class Recipe(NamedTuple):
    epochs: int
    rate: float = 1e-3
    rank: int = 64
    seed: int = 0


class State(NamedTuple):
    step: int
    descent: gradient.State
    early: Any  # the weights after the first epoch


def blended(state: State) -> Any:
    """Later epochs learn the names, but forget some of what the encoder knew of sentiment."""
    early, last = jax.device_get((state.early, state.descent.params))
    return jax.tree.map(lambda x, y: (x + 2 * y) / 3, early, last)


def _mean(losses: Array, where: Array) -> Array:
    return jnp.sum(losses, where=where) / jnp.maximum(where.sum(), 1)


def _binary(logits: Array, labels: Any) -> Array:
    return _mean(optax.sigmoid_binary_cross_entropy(logits, labels), labels != NO_LABEL)


def naming_loss(logits: Float[Array, "opinions names"], relations: Any, meanings: Any) -> Array:
    """The choice that `summarize` makes, among a list of names and "none of them" at logit 0.

    Each right name must beat none and the wrong names, and an own name also the broader ones.
    Where the list has no right name, none must win.
    """
    is_own, is_broader, is_right = relations == OWN, relations == BROADER, relations >= BROADER
    alike = meanings @ meanings.T > _SAME_MEANING
    same_topic = is_own.astype(float) @ is_own.T > 0
    may_be_right = is_right.astype(float) @ alike + same_topic.astype(float) @ is_right > 0

    def pooled(chosen: Bool[Array, "opinions names"], count: float) -> Array:
        """The logit that `count` of the chosen names have together."""
        share = count / jnp.maximum(chosen.sum(axis=1, keepdims=True), count)
        return jax.nn.logsumexp(jnp.where(chosen, logits, -1e4), 1, keepdims=True) + jnp.log(share)

    foreign = pooled((relations == FOREIGN) & ~may_be_right, _FOREIGNERS)
    wrong = jax.nn.softplus(jnp.logaddexp(pooled(relations == RIVAL, _RIVALS), foreign))
    less_right = jnp.logaddexp(wrong, pooled(is_broader, 0.5))
    own = _mean(jax.nn.softplus(less_right - logits), is_own)
    broader = _mean(jax.nn.softplus(wrong - logits), is_broader)
    return (own + broader) / 2 + _mean(wrong[:, 0], relations.any(axis=1))


def reason_loss(found: Float[Array, "opinions reason"], wanted: Any) -> Array:
    """Each vector points at its reason, and is told from the others as that reason itself is."""
    is_given, cosines = wanted.any(axis=1), found @ wanted.T
    ours, theirs = (jnp.where(is_given, _SHARPNESS * x, -1e4) for x in (cosines, wanted @ wanted.T))
    confusion = optax.softmax_cross_entropy(ours, jax.nn.softmax(theirs))
    return _mean(1 - jnp.diag(cosines) + confusion / 5, is_given)


def loss(shape: Architecture, frozen: Any, params: Any, batch: Batch) -> Array:
    with adapters.applied(params["adapters"]):
        states: Any = Encoder(shape).apply({"params": frozen}, batch.tokens)
    tags: Any = Tagger().apply({"params": params["tagger"]}, states)
    names: Any = Namer().apply({"params": params["namer"]}, batch.meanings)

    polarity, begins, target = batch.tags
    errors = optax.softmax_cross_entropy_with_integer_labels(
        tags.polarity, jnp.maximum(polarity, 0)
    )
    tagging = 2 * _mean(errors, polarity != NO_LABEL) + _binary(tags.begins, begins)
    tagging += _binary(tags.target, target) / 2

    (lane, first, end), (lanes, time) = batch.spans.T[..., None, None], np.indices(polarity.shape)
    inside = ((lanes == lane) & (time >= first) & (time < end)).astype(float)
    topic, reason = (unit(jnp.einsum("olt,ltv->ov", inside, x)) for x in (tags.topic, tags.reason))
    naming = naming_loss(topic @ names.vectors.T + names.bias, batch.relations, batch.meanings)
    reasoning = reason_loss(reason, batch.reasons)
    return tagging + naming + reasoning + _binary(names.fitness, batch.is_heading) / 10


# On one device: a batch is small, and sharing it among a processor's cores is no faster.
@partial(jax.jit, static_argnums=0, donate_argnums=3)
def _update(
    shape: Architecture, adam: gradient.Adam, frozen: Any, state: gradient.State, batch: Batch
) -> gradient.State:
    return gradient.step(adam, state, lambda params: loss(shape, frozen, params, batch))


@dataclass(frozen=True)
class OpinionLearner:
    batcher: Batcher
    encoder: FrozenEncoder
    recipe: Recipe

    @property
    def epochs(self) -> int:
        return self.recipe.epochs

    @cached_property
    def steps_per_epoch(self) -> int:
        return self.batcher.steps_per_epoch

    @cached_property
    def _adam(self) -> gradient.Adam:
        steps = self.epochs * self.steps_per_epoch
        return gradient.Adam(self.recipe.rate, steps, gradient.SCHEDULES["linear"], clip_norm=1.0)

    @cached_property
    def _frozen(self) -> Any:
        return jax.device_put(self.encoder.params)

    @cached_property
    def _plan(self) -> np.ndarray:
        rng = np.random.default_rng(self.recipe.seed)
        return np.concatenate([self.batcher.epoch(rng) for _ in range(self.epochs)])

    def init(self) -> State:
        seed, example = self.recipe.seed, np.ones((1, self.encoder.shape.hidden_size), np.float32)
        params = {
            "adapters": adapters.init(
                self.encoder.params, self.recipe.rank, np.random.default_rng(seed)
            ),
            "tagger": Tagger().init(jax.random.key(seed), example)["params"],
            "namer": Namer().init(jax.random.key(seed), example)["params"],
        }
        params["tagger"]["topic"] = self.batcher.topic_layer()
        return State(0, jax.jit(gradient.init)(self._adam, params), jax.tree.map(np.array, params))

    def step(self, state: State) -> State:
        rng = np.random.default_rng((self.recipe.seed, state.step))
        batch = self.batcher.batch(self._plan[state.step], rng)
        # Waiting keeps steps from queueing up, which would delay the answer to a signal.
        descent = jax.block_until_ready(state.descent)
        descent = _update(self.encoder.shape, self._adam, self._frozen, descent, batch)
        return State(state.step + 1, descent, state.early)

    def end_epoch(self, state: State) -> tuple[State, Figures]:
        step, descent, early = state
        if step == self.steps_per_epoch:
            early = jax.tree.map(np.array, descent.params)
        figures = {"loss": float(descent.loss_sum) / self.steps_per_epoch}
        return State(step, descent._replace(loss_sum=jnp.zeros((), jnp.float32)), early), figures
