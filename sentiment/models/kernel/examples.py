"""A review as the kernel sees it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float, Int

from sentiment.models.saved import Arrays


@dataclass(frozen=True, eq=False)
class Example:
    """Equal by content, so that kernel values can be remembered across models."""

    tokens: Int[np.ndarray, " time"]
    weights: Float[np.ndarray, " time"]
    extras: Float[np.ndarray, " extras"]  # their dot product is added to the kernel

    @cached_property
    def _digest(self) -> bytes:
        parts = (self.tokens, self.weights, self.extras)
        return hashlib.sha256(b"".join(x.tobytes() for x in parts)).digest()

    def __hash__(self) -> int:
        return hash(self._digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Example) and self._digest == other._digest


def collect(examples: Iterable[Example]) -> np.ndarray:
    """As an array of objects, which can be indexed by many numbers at once."""
    return np.array(list(examples), object)


def to_arrays(examples: np.ndarray) -> Arrays:
    return {
        "lengths": np.array([len(x.tokens) for x in examples], np.int32),
        "tokens": np.concatenate([x.tokens for x in examples]),
        "weights": np.concatenate([x.weights for x in examples]),
        "extras": np.array([x.extras for x in examples]),
    }


def from_arrays(arrays: Arrays) -> np.ndarray:
    ends = np.cumsum(arrays["lengths"])
    tokens, weights = (np.split(arrays[name], ends)[:-1] for name in ("tokens", "weights"))
    return collect(map(Example, tokens, weights, arrays["extras"]))
