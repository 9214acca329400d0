"""The words of many passages at once, as `text.words` gives them, without a string for each."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int

from sentiment.data import text

PASSAGES_AT_ONCE = 2048  # for callers: more take memory, and gain no time


class Words(NamedTuple):
    distinct: list[str]
    numbers: Int[np.ndarray, " words"]  # end to end: which of those each word is
    lengths: Int[np.ndarray, " passages"]


def numbered(passages: Iterable[str]) -> Words:
    import pyarrow.compute as pc  # slow to import, and a network predicts without it

    # Arrow would find an empty word at a space on the edge, and in a passage without words.
    spaced = [text.spaced(x).strip().encode() for x in passages]
    lists = pc.ascii_split_whitespace(_strings(list(filter(None, spaced))))
    lengths = np.zeros(len(spaced), np.int32)
    lengths[np.fromiter(map(bool, spaced), bool)] = np.diff(np.from_dlpack(lists.offsets))
    coded = lists.flatten().dictionary_encode()
    return Words(coded.dictionary.to_pylist(), np.from_dlpack(coded.indices), lengths)


def _strings(encoded: list[bytes]) -> Any:
    """`pa.array` imports pandas, which takes longer than splitting 30,000 reviews."""
    import pyarrow as pa

    offsets = pa.py_buffer(np.cumsum([0, *map(len, encoded)], dtype=np.int64))
    return pa.LargeStringArray.from_buffers(len(encoded), offsets, pa.py_buffer(b"".join(encoded)))
