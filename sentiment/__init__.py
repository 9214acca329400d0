"""Review sentiment in JAX: star ratings, and sentiment for each product aspect."""

import importlib
from typing import TYPE_CHECKING

from sentiment.errors import SentimentError

if TYPE_CHECKING:
    from sentiment.kernels.subsequence import gram
    from sentiment.learners.perceptron import perceptron
    from sentiment.runs.trained import load
    from sentiment.runs.training import train
    from sentiment.summary.api import summarize

__all__ = ["SentimentError", "gram", "load", "perceptron", "summarize", "train"]

# Loaded on first use, so that `--help` and reading data do not wait for JAX.
_HOMES = {
    "gram": "kernels.subsequence",
    "load": "runs.trained",
    "perceptron": "learners.perceptron",
    "summarize": "summary.api",
    "train": "runs.training",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'sentiment' has no attribute {name!r}")
    return getattr(importlib.import_module(f"sentiment.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
