"""Local paths, and files that appear whole or not at all."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import platformdirs

from sentiment.errors import SentimentError


def local_path(name: str | Path) -> Path:
    """A shell leaves "~" as it is after "--flag="."""
    if "://" in str(name):
        raise SentimentError(f"{name} must be a local path here. Copy it with `gcloud storage cp`.")
    return Path(name).expanduser() if str(name).startswith("~/") else Path(name)


@contextlib.contextmanager
def written_whole(path: Path) -> Iterator[TextIO]:
    """A UTF-8 file that replaces `path` only once it is complete."""
    if path.is_dir():
        raise SentimentError(f"{path} is a folder. Give the name of a file to write.")
    if path.exists() and not path.is_file():  # such as /dev/stdout
        with path.open("w", encoding="utf-8", newline="") as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with partial.open("w", encoding="utf-8", errors="replace", newline="") as stream:
            yield stream
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def cache_folder() -> Path:
    """For what can be fetched or computed again."""
    return Path(
        os.environ.get("SENTIMENT_CACHE") or platformdirs.user_cache_dir("review-sentiment")
    )
