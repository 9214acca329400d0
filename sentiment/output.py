"""Results for people: tables in a terminal, and files that appear whole or not at all."""

import contextlib
import json
import math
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
    pairs = {name: (value, metrics["majority"][name]) for name, value in metrics["test"].items()}
    if errors := metrics.get("mean_star_error"):
        pairs["mean_star_error"] = errors["test"], errors["majority"]
    return table([header, *([name, f"{x:.3f}", f"{y:.3f}"] for name, (x, y) in pairs.items())])


def coloured(row: int, prediction: Mapping[str, Any]) -> str:
    """An explained prediction for a terminal: green words raise the score, and red lower it."""
    values = (f"{name} {json.dumps(x)}" for name, x in prediction.items() if name != "explanation")
    lines = [f"Row {row}: {', '.join(values)}"]
    if explanation := prediction["explanation"]:
        largest = max((abs(x["share"]) for x in explanation["words"]), default=0) or 1
        lines.append(
            "  " + " ".join(_tinted(x["word"], x["share"] / largest) for x in explanation["words"])
        )
        for phrase in explanation["phrases"]:
            tinted = _tinted(phrase["phrase"], math.copysign(0.5, phrase["share"]))
            lines.append(f"  {phrase['share']:+10.3g}  {tinted}")
        lines.append(f"  {explanation['bias']:+10.3g}  (bias)")
    return "\n".join(lines)


def _tinted(words: str, strength: float) -> str:
    if abs(strength) < 0.1:
        return words
    return f"\x1b[{'1;' * (abs(strength) > 0.5)}{32 if strength > 0 else 31}m{words}\x1b[0m"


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
