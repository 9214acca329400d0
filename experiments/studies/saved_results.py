"""A study's folder. Each finished run is kept there, so an interrupted study resumes."""

import contextlib
import functools
import hashlib
import importlib.metadata
import inspect
import io
import json
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import sentiment
from sentiment import settings
from sentiment.data.splits import Splits
from sentiment.errors import SentimentError
from sentiment.models import families
from sentiment.models.saved import Arrays
from sentiment.runs.stores import Folder
from sentiment.runtime.output import written_whole
from sentiment.runtime.progress import log, quiet

_QUICK_ROWS = 300
_LIBRARIES = ("jax", "flax", "optax", "numpy", "scipy", "scikit-learn", "tokenizers", "sentencex")
_READ_FROM_DISK = ("subjectivity.path", "model.name", "model.word_vectors")
QUICK_NOTICE = (
    "This is quick mode: at most a few hundred texts, two epochs and two seeds. It shows that the "
    "study runs, and its figures say little about the methods."
)


class Results(NamedTuple):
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

    def get(self, name: str, recipe: tuple, compute: Callable[[], Arrays]) -> Arrays:
        """`recipe` has a stable `repr`, and is all that the result depends on beside our code."""
        key = hashlib.sha256(ascii((recipe, _code(), _outside(recipe))).encode()).hexdigest()
        path = self.folder / "runs" / f"{key[:24]}.npz"
        if not path.exists():
            started, buffer = time.monotonic(), io.BytesIO()
            with quiet():
                np.savez_compressed(buffer, allow_pickle=False, **compute())
            with written_whole(path) as file:
                file.buffer.write(buffer.getvalue())
            log.info("%s: %.0f s", name, time.monotonic() - started)
        with np.load(path) as arrays:
            return dict(arrays)


@functools.cache
def _code() -> str:
    """It changes with any edit to the library or the studies, and with what they are built on."""
    folders = Path(sentiment.__file__).parent, Path(__file__).parent
    files = (x for folder in folders for x in sorted(folder.rglob("*.py")))
    return _digest(files) + ascii([importlib.metadata.version(x) for x in _LIBRARIES])


def _outside(recipe: tuple) -> str:
    """The files that settings lead to: data, weights, and the code of a user's cell or kernel."""
    files: list[Path] = []
    for run in (x for x in recipe if isinstance(x, settings.Settings)):
        values = settings.flattened(settings.to_dict(run))
        for path in (Path(values[x]).expanduser() for x in _READ_FROM_DISK if values.get(x)):
            files += [path, *sorted(path.rglob("*"))]
        for part in filter(None, families.named_parts(run)):
            function = getattr(part, "step", getattr(part, "func", part))
            files.append(
                Path(inspect.getfile(function if inspect.isfunction(function) else type(function)))
            )
    return _digest(filter(Path.is_file, files))


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()


@contextlib.contextmanager
def opened(out: str, study: str, data: str, seeds: int, quick: bool) -> Iterator[Results]:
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
        yield Results(folder.path, min(seeds, 2) if quick else seeds, quick)
