"""An explanation as users get it."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from jaxtyping import Float

from sentiment.models.base import Prediction
from sentiment.models.kernel.features import Trace

PHRASES = 5


def explanation(
    trace: Trace, by_token: Float[np.ndarray, " time"], phrases: Mapping[str, float], bias: float
) -> Prediction:
    shares = np.zeros(len(trace.words))
    shares[trace.places] = by_token
    heaviest = sorted(filter(phrases.get, phrases), key=lambda x: -abs(phrases[x]))[:PHRASES]
    words = zip(trace.words, _rounded(shares), strict=True)
    return {
        "bias": _rounded(bias),
        "words": [{"word": x, "share": y} for x, y in words],
        "phrases": [{"phrase": x, "share": _rounded(phrases[x])} for x in heaviest],
    }


def phrase(words: Sequence[str], places: np.ndarray) -> str:
    rest = (" ..." * (b - a > 1) + f" {words[b]}" for a, b in pairwise(places.tolist()))
    return words[places[0]] + "".join(rest)


def _rounded(values: np.ndarray | float) -> Any:
    return np.round(np.float64(values), 7).tolist()
