"""Maps a model's raw outputs onto what held-out reviews with such outputs say."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

# A higher score always means more, even where a few held-out reviews suggest otherwise.
_LEAST_SLOPE = 0.1


class Curve(NamedTuple):
    """tanh((slope asinh(score / scale) + offset) / 2). The asinh tames long reviews' scores."""

    scale: float = 1.0
    slope: float = 1.0
    offset: float = 0.0

    def __call__(self, scores: Float[np.ndarray, " n"]) -> Float[np.ndarray, " n"]:
        return np.tanh((self.slope * np.arcsinh(scores / self.scale) + self.offset) / 2)


def fit(scores: Float[np.ndarray, " n"], targets: Float[np.ndarray, " n"]) -> Curve:
    """Platt's logistic fit, for targets anywhere from -1 to 1."""
    from scipy.optimize import minimize  # slow to import, and unused in prediction

    scale = float(np.median(np.abs(scores))) or 1.0
    tamed = np.arcsinh(scores / scale)
    # As if one more review stood at each end of the scale: few reviews prove no certainty.
    shares = (1 + targets * len(targets) / (len(targets) + 2)) / 2

    def loss(line: np.ndarray) -> float:
        logits = line[0] * tamed + line[1]
        return float(np.mean(np.logaddexp(0, logits) - shares * logits))

    slope, offset = minimize(loss, [1.0, 0.0], bounds=[(_LEAST_SLOPE, None), (None, None)]).x
    return Curve(scale, float(slope), float(offset))


def temperature(loss_at: Callable[[float], float]) -> float:
    """The divisor of the logits under which held-out labels are likeliest."""
    from scipy.optimize import minimize_scalar

    best = minimize_scalar(lambda x: loss_at(np.exp(x)), bounds=(-2, 3), method="bounded")
    return float(np.exp(best.x))
