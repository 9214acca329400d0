"""Review sentiment in JAX: star ratings, and sentiment for each product aspect."""

import importlib
from typing import TYPE_CHECKING

from sentiment.errors import SentimentError

if TYPE_CHECKING:
    from sentiment.kernels.subsequence import gram
    from sentiment.runs.api import load

__all__ = ["SentimentError", "gram", "load"]

# Loaded on first use, so that `--help` and reading data do not wait for JAX.
_HOMES = {"gram": "sentiment.kernels.subsequence", "load": "sentiment.runs.api"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'sentiment' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
