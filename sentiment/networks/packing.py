"""Lays a batch of texts end to end in a few lanes, so that little of it is padding."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

_TEXTS_PER_LANE = 4
_SHORTEST = 64


class Packed(NamedTuple):
    tokens: Int[np.ndarray, "time lanes"]
    starts: Bool[np.ndarray, "time lanes"]  # a text's first word, where a forward state resets
    ends: Bool[np.ndarray, "time lanes"]  # its last word, where a backward state resets
    lane: Int[np.ndarray, " batch"]  # for each text: its lane,
    first: Int[np.ndarray, " batch"]  # the time of its first word,
    last: Int[np.ndarray, " batch"]  # and of its last


def lanes_for(batch_size: int) -> int:
    return -(-batch_size // _TEXTS_PER_LANE)


def pack(texts: Sequence[np.ndarray], batch_size: int, sizes_per_doubling: int = 2) -> Packed:
    """At most `batch_size` texts, none of them empty. Spare places repeat the first cell.

    More `sizes_per_doubling` mean less padding, and more compilations.
    """
    lanes = lanes_for(batch_size)
    lane, first, last = np.zeros((3, batch_size), np.int32)
    filled = [(0, i) for i in range(lanes)]
    # The longest text goes to the emptiest lane, which leaves the lanes nearly level.
    for i in sorted(range(len(texts)), key=lambda i: -len(texts[i])):
        time, emptiest = filled[0]
        lane[i], first[i], last[i] = emptiest, time, time + len(texts[i]) - 1
        heapq.heapreplace(filled, (time + len(texts[i]), emptiest))

    tokens = np.zeros((_bucket(max(filled)[0], sizes_per_doubling), lanes), np.int32)
    for i, text in enumerate(texts):
        tokens[first[i] : last[i] + 1, lane[i]] = text
    starts, ends = np.zeros((2, *tokens.shape), bool)
    used = slice(len(texts))
    starts[first[used], lane[used]] = ends[last[used], lane[used]] = True
    return Packed(tokens, starts, ends, lane, first, last)


def side_by_side(texts: Sequence[np.ndarray], lanes: int, time: int) -> Packed:
    """Each text at the start of its own lane, so that not even rounding depends on the others."""
    tokens, last = np.zeros((time, lanes), np.int32), np.zeros(lanes, np.int32)
    for i, text in enumerate(texts):
        tokens[: len(text), i], last[i] = text, len(text) - 1
    times, first = np.arange(time)[:, None], np.zeros_like(last)
    return Packed(tokens, times == first, times == last, np.arange(lanes), first, last)


def _bucket(time: int, sizes_per_doubling: int) -> int:
    """With two sizes, the next of 64, 96, 128, 192, 256, ..."""
    step = (1 << (time - 1).bit_length()) // (2 * sizes_per_doubling)
    return _SHORTEST if time <= _SHORTEST else -(-time // step) * step
