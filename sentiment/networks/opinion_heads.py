"""The heads of the opinion model: what each token says, and where a name lies among opinions."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

TOPIC_SIZE, REASON_SIZE = 384, 96  # topics lie in the encoder's own space
_INNER_SIZE = 512
_CHANGE_SCALE = 0.1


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
        topic = states + _change("topic", states)
        return Tags(tags[..., :4], tags[..., 4], tags[..., 5], topic, reason)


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
    """It starts at 0 and moves slowly, so that what the encoder knows of meanings is kept."""
    return _CHANGE_SCALE * nn.Dense(TOPIC_SIZE, kernel_init=nn.initializers.zeros, name=name)(x)


def unit(vectors: Any) -> Any:
    """Of length 1, as a JAX or a NumPy array."""
    return vectors * ((vectors**2).sum(axis=-1, keepdims=True) + 1e-12) ** -0.5
