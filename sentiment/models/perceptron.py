"""The voted perceptron (Freund and Schapire 1999).

Training visits the examples in a fixed order. An example whose score does not have its label's
sign is a mistake, and is added to the model. So the steps at which mistakes were made describe
the whole run: every intermediate perceptron, and how long it survived.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Bool, Float, Int


class Voters(NamedTuple):
    """The perceptron after each mistake, each given by its change to the one before."""

    support: Int[np.ndarray, " mistakes"]  # which of the kept examples was added
    label: Float[np.ndarray, " mistakes"]  # with which weight
    survival: Int[np.ndarray, " mistakes"]  # for how many steps the result stood, in int64


def _is_mistake(label: Array, score: Array) -> Array:
    """A score of exactly 0 is a mistake. A label of 0 marks padding, which never is."""
    return (jnp.sign(label) * score <= 0) & (label != 0)


@jax.jit
def dual_pass(
    gram: Float[Array, "block block"],
    scores: Float[Array, " block"],
    labels: Float[Array, " block"],
) -> Bool[Array, " block"]:
    """Which examples of a block are mistakes, given their scores on entering it."""

    def step(scores: Array, example: tuple[Array, Array, Array]) -> tuple[Array, Array]:
        i, row, label = example
        mistake = _is_mistake(label, scores[i])
        return jnp.where(mistake, scores + label * row, scores), mistake

    return lax.scan(step, scores, (jnp.arange(len(labels)), gram, labels))[1]


@jax.jit
def primal_pass(
    weights: Float[Array, " features"],
    examples: Float[Array, "n features"],
    labels: Float[Array, " n"],
) -> tuple[Float[Array, " features"], Bool[Array, " n"]]:
    """One epoch on explicit features: the new weights, and which examples were mistakes."""

    def step(weights: Array, example: tuple[Array, Array]) -> tuple[Array, Array]:
        x, label = example
        mistake = _is_mistake(label, jnp.dot(weights, x, precision=lax.Precision.HIGHEST))
        return jnp.where(mistake, weights + label * x, weights), mistake

    return lax.scan(step, weights, (examples, labels))


def voters(
    mistakes: Int[np.ndarray, " mistakes"], steps: int, labels: Float[np.ndarray, " n"]
) -> tuple[Int[np.ndarray, " supports"], Voters]:
    """The examples to keep and the voters, from the steps at which mistakes were made."""
    examples = mistakes % len(labels)
    kept, support = np.unique(examples, return_inverse=True)
    return kept, Voters(support, labels[examples], np.diff(mistakes.astype(np.int64), append=steps))


def single_voter(coefficients: Float[np.ndarray, " n"]) -> tuple[Int[np.ndarray, " kept"], Voters]:
    """The same for a model that is one weighted sum of examples: only the whole sum survives."""
    kept = np.flatnonzero(coefficients)
    order = np.arange(len(kept))
    return kept, Voters(order, coefficients[kept], (order == order[-1]).astype(np.int64))


def coefficients(model: Voters) -> Float[np.ndarray, " supports"]:
    """Each support's weight in the average of the voters."""
    remaining = np.cumsum(model.survival[::-1])[::-1] / model.survival.sum()
    return np.bincount(model.support, model.label * remaining)


def averaged(values: Float[np.ndarray, "n supports"], model: Voters) -> Float[np.ndarray, " n"]:
    """The voters' scores averaged by survival, from kernel values against the supports."""
    return np.sum(values * coefficients(model), axis=1)


def voted(values: Float[np.ndarray, "n supports"], model: Voters) -> Float[np.ndarray, " n"]:
    """The signs of the voters' scores averaged by survival: from -1 to 1."""
    signs = np.sign(np.cumsum(values[:, model.support] * model.label, axis=1))
    return signs @ model.survival / model.survival.sum()


RULES = {"averaged": averaged, "voted": voted}
