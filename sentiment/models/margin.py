"""A large-margin learner: dual coordinate descent (Hsieh et al. 2008) on a squared loss.

It minimises |w|^2 / 2 + cost sum(loss), where the loss is (target - score)^2, except that a score
beyond a target of -1 or 1 costs nothing. With two classes that is the squared-hinge SVM.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Float


@jax.jit
def dual_pass(
    gram: Float[Array, "block block"],
    scores: Float[Array, " block"],
    targets: Float[Array, " block"],
    coefficients: Float[Array, " block"],
    cost: float,
) -> Float[Array, " block"]:
    """The block's coefficients after one exact step on each in turn."""
    ridge = 1 / (2 * cost)

    def step(scores: Array, example: tuple[Array, ...]) -> tuple[Array, Array]:
        i, row, target, old = example
        new = old + (target - scores[i] - ridge * old) / (row[i] + ridge)
        new = jnp.where((jnp.abs(target) == 1) & (new * target < 0), 0, new)
        return scores + (new - old) * row, new

    return lax.scan(step, scores, (jnp.arange(len(targets)), gram, targets, coefficients))[1]


def averaged(mean: np.ndarray, latest: np.ndarray, step: int, steps: int) -> np.ndarray:
    """The mean over the second half of training, once `step` is done.

    The last block alone would shift all scores towards its own classes.
    """
    share = 1 / max(step + 1 - steps // 2, 1)
    return share * latest + (1 - share) * mean
