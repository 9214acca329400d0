"""Maps a model's raw outputs onto what held-out reviews with such outputs say."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

# A higher score always means more, even where a few held-out reviews suggest otherwise.
_LEAST_SLOPE = 0.1
# How far the model's own threshold is expected to be off, in logits. Few reviews move it little.
_USUAL_OFFSET = 0.3


class Curve(NamedTuple):
    """An ordered logistic model of the score. The asinh tames long reviews' scores."""

    scale: float = 1.0
    slope: float = 1.0
    offset: float = 0.0
    gap: float = 0.0  # half the width of a middle class, in logits

    def log_odds(self, scores: Float[np.ndarray, " n"]) -> Float[np.ndarray, " n"]:
        return self.slope * np.arcsinh(scores / self.scale) + self.offset

    def chances(self, scores: Float[np.ndarray, " n"]) -> Float[np.ndarray, "n 3"]:
        """Of the low end, the middle and the high end."""
        above = (1 + np.tanh((self.log_odds(scores)[:, None] + [self.gap, -self.gap]) / 2)) / 2
        return -np.diff(above, prepend=1, append=0)


def fit(
    scores: Float[np.ndarray, " n"],
    targets: Float[np.ndarray, " n"],
    weights: Float[np.ndarray, " n"],
    has_middle: bool = False,
) -> Curve:
    """Platt's logistic fit, for targets anywhere from -1 to 1."""
    from scipy.optimize import minimize  # slow to import, and unused in prediction

    scale = float(np.median(np.abs(scores))) or 1.0
    steps = np.sign(targets[:, None] + [0.5, -0.5]) if has_middle else targets[:, None]
    # As if one more review stood at each end of the scale: few reviews prove no certainty.
    shares = (1 + steps * len(targets) / (len(targets) + 2)) / 2

    def loss(line: np.ndarray) -> float:
        curve = Curve(scale, *line)
        logits = curve.log_odds(scores)[:, None] + [curve.gap, -curve.gap]
        losses = np.mean(np.logaddexp(0, logits) - shares * logits, axis=1)
        prior = (curve.offset / _USUAL_OFFSET) ** 2 / 2
        return float(np.average(losses, weights=weights) + prior / len(targets))

    bounds = [(_LEAST_SLOPE, None), (None, None), (0, None)][: 2 + has_middle]
    return Curve(scale, *minimize(loss, [1.0, 0.0, 1.0][: len(bounds)], bounds=bounds).x.tolist())


def temperature(loss_at: Callable[[float], float]) -> float:
    """The divisor of the logits under which held-out labels are likeliest."""
    from scipy.optimize import minimize_scalar

    best = minimize_scalar(lambda x: loss_at(np.exp(x)), bounds=(-2, 3), method="bounded")
    return float(np.exp(best.x))
