"""Maps a model's raw outputs onto what held-out reviews with such outputs say."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from jaxtyping import Float


class Calibration(NamedTuple):
    """A rising curve from scores to targets."""

    scores: Float[np.ndarray, " knots"]
    targets: Float[np.ndarray, " knots"]


def fit(scores: Float[np.ndarray, " n"], targets: Float[np.ndarray, " n"]) -> Calibration:
    """Isotonic regression, with a knot at the mean score of each level."""
    from scipy.optimize import isotonic_regression  # slow to import, and unused in prediction

    distinct, group, counts = np.unique(scores, return_inverse=True, return_counts=True)
    levels = isotonic_regression(np.bincount(group, targets) / counts, weights=counts)
    starts = levels.blocks[:-1]
    # As if one more review stood at each end of the scale: few reviews prove no certainty.
    caution = len(scores) / (len(scores) + 2)
    return Calibration(
        np.add.reduceat(distinct * counts, starts) / levels.weights, caution * levels.x[starts]
    )


def apply(curve: Calibration, scores: Float[np.ndarray, " n"]) -> Float[np.ndarray, " n"]:
    return np.interp(scores, curve.scores, curve.targets)


def temperature(loss_at: Callable[[float], float]) -> float:
    """The divisor of the logits under which held-out labels are likeliest."""
    from scipy.optimize import minimize_scalar

    best = minimize_scalar(lambda x: loss_at(np.exp(x)), bounds=(-2, 3), method="bounded")
    return float(np.exp(best.x))
