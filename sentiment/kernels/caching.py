"""Remembers kernel values for models that share them, within a budget of memory."""

from collections.abc import Hashable

import numpy as np

from sentiment.kernels.tiles import KernelFunction

_BYTES_PER_ENTRY = 200  # what Python adds to each cached column


def by_example(kernel: KernelFunction, budget_bytes: int) -> KernelFunction:
    """`kernel` for hashable examples, keeping what it computed until the budget is spent."""
    kept: dict[tuple, dict[Hashable, np.ndarray]] = {}
    spent = 0

    def cached(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        nonlocal spent
        columns = kept.get(tuple(a), {})
        if missing := [j for j, example in enumerate(b) if example not in columns]:
            values = np.asarray(kernel(a, b[missing]))
            columns = columns | dict(zip(b[missing], values.swapaxes(0, 1).copy(), strict=True))
            spent += values.nbytes + _BYTES_PER_ENTRY * len(missing)
            if spent <= budget_bytes:
                kept[tuple(a)] = columns
        return np.array([columns[example] for example in b]).swapaxes(0, 1)

    return cached
