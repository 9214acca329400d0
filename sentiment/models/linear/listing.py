"""The gappy features without hashing: each subsequence has its own column, and known words."""

from collections.abc import Iterator
from typing import NamedTuple

import jax
import numpy as np
import scipy.sparse
from jaxtyping import Int, UInt64

from sentiment.kernels import gappy
from sentiment.models.kernel.features import Encoded
from sentiment.models.linear.model import blocks_of, explicit
from sentiment.settings import Kernel

_occurrences = jax.jit(gappy.occurrences, static_argnums=0)


class _Found(NamedTuple):
    """An entry for each subsequence of each text."""

    texts: Int[np.ndarray, " n"]
    keys: UInt64[np.ndarray, " n"]
    tokens: Int[np.ndarray, "n orders"]
    values: np.ndarray


class Listed(NamedTuple):
    kernel: Kernel
    keys: UInt64[np.ndarray, " columns"]  # sorted
    tokens: Int[np.ndarray, "columns orders"]  # 0 after a subsequence's last

    def matrix(self, texts: Encoded) -> scipy.sparse.csr_array:
        """A text is normalised with all its subsequences, also those that have no column."""
        parts = [scipy.sparse.csr_array((0, len(self.keys)), dtype=np.float32)]
        for count, (rows, keys, _, values) in _by_block(self.kernel, texts):
            columns = np.searchsorted(self.keys, keys).astype(np.int32)
            known = np.flatnonzero(columns < len(self.keys))
            known = known[self.keys[columns[known]] == keys[known]]
            entries = values[known].astype(np.float32), (rows[known], columns[known])
            parts.append(scipy.sparse.csr_array(entries, (count, len(self.keys))))
        return scipy.sparse.vstack(parts, "csr")


def listed(kernel: Kernel, texts: Encoded, min_texts: int) -> Listed:
    found = [(x.keys, x.tokens) for _, x in _by_block(kernel, texts)]
    all_keys, tokens = map(np.concatenate, zip(*found, strict=True))
    keys, firsts, counts = np.unique(all_keys, return_index=True, return_counts=True)
    return Listed(kernel, keys[counts >= min_texts], tokens[firsts[counts >= min_texts]])


def _by_block(kernel: Kernel, texts: Encoded) -> Iterator[tuple[int, _Found]]:
    shape, (decay, weights, _) = explicit(kernel)
    offsets = np.array([[*x, *[-1] * (shape.orders - len(x))] for x in shape.patterns])
    for own, block in blocks_of(texts):
        all_values = np.asarray(_occurrences(shape, decay, block).values)
        first, pattern = np.nonzero(all_values * weights[shape.order_of])
        tokens = block.tokens[first[:, None] + offsets[pattern]] * (offsets[pattern] >= 0)
        owners = block.owners[first]
        _, seen_at, feature = np.unique(
            gappy.keys_of(*tokens.T, owners), return_index=True, return_inverse=True
        )
        values = np.bincount(feature, all_values[first, pattern], len(seen_at))
        cell = owners[seen_at], shape.order_of[pattern[seen_at]]
        squares = np.zeros((gappy.BLOCK_TEXTS, shape.orders))
        np.add.at(squares, cell, values**2)
        values *= gappy.factors_of(squares, weights, shape.normalize)[cell]
        tokens = tokens[seen_at]
        yield own.stop - own.start, _Found(cell[0], gappy.keys_of(*tokens.T), tokens, values)
