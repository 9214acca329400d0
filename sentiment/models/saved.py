"""What a model or a state of training is saved as: JSON and named arrays."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

Arrays = Mapping[str, np.ndarray]


class Saved(NamedTuple):
    metadata: Mapping[str, Any]
    arrays: Arrays


def nested(prefix: str, arrays: Arrays) -> dict[str, np.ndarray]:
    return {f"{prefix}:{name}": x for name, x in arrays.items()}


def under(prefix: str, arrays: Arrays) -> dict[str, np.ndarray]:
    """The inverse of `nested`."""
    start = f"{prefix}:"
    return {name.removeprefix(start): x for name, x in arrays.items() if name.startswith(start)}
