"""The heads of the opinion model: what each token says, and where a name lies among opinions."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

TOPIC_SIZE, REASON_SIZE = 384, 96  # topics lie in the space of the encoder's meanings
_INNER_SIZE = 512
_SLOWNESS = 0.1  # of the layers that should keep what the encoder knows of meanings


class Tags(NamedTuple):
    """For each token. An opinion's vectors are the sums over its tokens, brought to length 1."""

    polarity: Float[Array, "... 4"]  # logits: negative, neutral, positive, or in no opinion
    begins: Float[Array, "..."]  # the logit that an opinion begins here
    target: Float[Array, "..."]  # the logit that it names what is judged
    topic: Float[Array, "... topic"]
    reason: Float[Array, "... reason"]


class Tagger(nn.Module):
    @nn.compact
    def __call__(self, states: Float[Array, "... hidden"]) -> Tags:
        tags = nn.Dense(6, name="tags")(states)
        reason = nn.Dense(REASON_SIZE, name="reason")(states)
        topic = _SLOWNESS * nn.Dense(TOPIC_SIZE, name="topic")(states)
        return Tags(tags[..., :4], tags[..., 4], tags[..., 5], topic, reason)


def topic_layer(
    readings: Float[np.ndarray, "phrases hidden"], meanings: Float[np.ndarray, "phrases topic"]
) -> dict[str, np.ndarray]:
    """The tagger's first weights: a ridge regression from phrases' readings to their meanings."""
    centred = readings - readings.mean(axis=0)
    gram = centred.T @ centred
    ridge = 0.1 * gram.diagonal().mean() * np.eye(len(gram), dtype=np.float32)
    kernel = np.linalg.solve(gram + ridge, centred.T @ meanings)
    bias = (meanings - readings @ kernel).mean(axis=0)
    scale = centred.std() / (centred @ kernel).std() / _SLOWNESS
    return {"kernel": scale * kernel, "bias": scale * bias}


class Names(NamedTuple):
    """`topic @ vectors.T + bias` is the log-odds that an opinion is about each name."""

    vectors: Float[Array, "names topic"]
    bias: Float[Array, ""]
    fitness: Float[Array, " names"]  # the logit that an analyst would use it as a heading


class Namer(nn.Module):
    """It reads the frozen encoder's view of a name, so names that it never saw still work."""

    @nn.compact
    def __call__(self, meanings: Float[Array, "names hidden"]) -> Names:
        x = unit(meanings) * meanings.shape[-1] ** 0.5
        inner = nn.gelu(nn.Dense(_INNER_SIZE, name="inner")(x))
        vectors = unit(x + _change("direct", x) + _change("change", inner))
        scale = jnp.exp(self.param("log_scale", nn.initializers.constant(np.log(16)), ()))
        bias = self.param("bias", nn.initializers.constant(-5.0), ())
        return Names(scale * vectors, bias, nn.Dense(1, name="fitness")(inner)[:, 0])


def _change(name: str, x: Array) -> Array:
    return _SLOWNESS * nn.Dense(TOPIC_SIZE, kernel_init=nn.initializers.zeros, name=name)(x)


def unit(vectors: Any) -> Any:
    """Of length 1, as a JAX or a NumPy array."""
    return vectors * ((vectors**2).sum(axis=-1, keepdims=True) + 1e-12) ** -0.5
