"""Two ways not to compute a kernel value twice. Each stays within a budget of memory."""

import math
from collections.abc import Hashable

import numpy as np
from jaxtyping import Float, Int

from sentiment.kernels.tiles import ROWS, KernelFunction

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


def by_number(kernel: KernelFunction, examples: np.ndarray, budget_bytes: int) -> KernelFunction:
    """`kernel` on the examples' numbers, for rows that are one block of `ROWS` in a row.

    It keeps as large a corner of the Gram matrix as fits, and fills it from both sides at once.
    """
    size = min(len(examples), math.isqrt(budget_bytes // 4) // ROWS * ROWS)
    corner = np.empty((size, size), np.float32)
    is_known = np.zeros((-(-size // ROWS),) * 2, bool)
    blocks = np.arange(size) // ROWS

    def numbered(
        rows: Int[np.ndarray, " n"], columns: Int[np.ndarray, " m"]
    ) -> Float[np.ndarray, "n m"]:
        is_kept = (columns < size) & (rows[0] < size)
        values = np.empty((len(rows), len(columns)), np.float32)
        if not is_kept.all():
            values[:, ~is_kept] = kernel(examples[rows], examples[columns[~is_kept]])
        if is_kept.any():
            own, strip = blocks[rows[0]], slice(rows[0], rows[-1] + 1)
            wanted = np.isin(blocks, blocks[columns[is_kept]]) & ~is_known[own, blocks]
            if wanted.any():
                new = np.asarray(kernel(examples[rows], examples[:size][wanted]))
                corner[wanted, strip], corner[strip, wanted] = new.T, new
                is_known[own, blocks[wanted]] = is_known[blocks[wanted], own] = True
            values[:, is_kept] = corner[strip, columns[is_kept]]
        return values

    return numbered
