"""Results for people: tables in a terminal, and files that appear whole or not at all."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

from sentiment.errors import SentimentError


def table(rows: Sequence[Sequence[str]]) -> str:
    """Aligned columns: the first to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    )


def metrics_table(metrics: Mapping[str, Any]) -> str:
    header = [f"Test split ({metrics['reviews']:,} texts)", "Model", "Majority"]
    rows = [[x, f"{y:.3f}", f"{metrics['majority'][x]:.3f}"] for x, y in metrics["test"].items()]
    return table([header, *rows])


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
        with partial.open("w", encoding="utf-8", newline="") as stream:
            yield stream
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
