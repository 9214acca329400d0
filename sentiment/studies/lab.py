"""A study's folder. Each finished run is kept there, so an interrupted study resumes."""

import contextlib
import hashlib
import io
import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sentiment.checkpoint import Arrays
from sentiment.data.splits import Splits
from sentiment.errors import SentimentError
from sentiment.output import written_whole
from sentiment.progress import log, quiet
from sentiment.runs.stores import Folder

_QUICK_ROWS = 300
QUICK_NOTICE = (
    "This is quick mode: at most a few hundred texts, two epochs and two seeds. It shows that the "
    "study runs, and its figures say little about the methods."
)


class Lab(NamedTuple):
    folder: Path
    seeds: int
    quick: bool

    def epochs(self, usual: int) -> int:
        return min(usual, 2) if self.quick else usual

    def sized(self, splits: Splits, class_of: Callable) -> Splits:
        """In quick mode, the first rows of each split, and the first of any class they lack."""
        if not self.quick:
            return splits
        return Splits(
            *(
                [x for i, x in enumerate(part) if i < _QUICK_ROWS or x is first[class_of(x)]]
                for part in splits
                for first in [{class_of(x): x for x in reversed(part)}]
            )
        )

    def result(self, name: str, recipe: object, compute: Callable[[], Arrays]) -> Arrays:
        """`recipe` is everything that the result depends on, and has a stable `repr`."""
        path = (
            self.folder / "runs" / f"{hashlib.sha256(ascii(recipe).encode()).hexdigest()[:24]}.npz"
        )
        if not path.exists():
            started, buffer = time.monotonic(), io.BytesIO()
            with quiet():
                np.savez_compressed(buffer, allow_pickle=False, **compute())
            with written_whole(path) as file:
                file.buffer.write(buffer.getvalue())
            log.info("%s: %.0f s", name, time.monotonic() - started)
        with np.load(path) as arrays:
            return dict(arrays)


@contextlib.contextmanager
def opened(out: str, study: str, data: str, seeds: int, quick: bool) -> Iterator[Lab]:
    """The folder, unless it holds another study. `data` is the data's fingerprint."""
    folder = Folder(out)
    mark, identity = folder.path / "study.json", json.dumps({"study": study, "data": data})
    with folder.locked():
        taken = any(
            x.suffix in (".html", ".png", ".svg") or x.name == "results.csv"
            for x in folder.path.iterdir()
        )
        if mark.read_text() != identity if mark.exists() else taken:
            raise SentimentError(
                f"{out} holds another study, or files that this one might replace. "
                "Choose another --out, or remove that folder."
            )
        with written_whole(mark) as file:
            file.write(identity)
        yield Lab(folder.path, min(seeds, 2) if quick else seeds, quick)
