"""JSON and named arrays on disk, through Orbax. A checkpoint is whole or absent, never replaced."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sentiment.errors import SentimentError

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)  # Orbax's use of JAX, not ours
    from orbax.checkpoint import v1 as ocp

FORMAT = 1
Arrays = Mapping[str, np.ndarray]


class Saved(NamedTuple):
    metadata: Mapping[str, Any]
    arrays: Arrays


def save(path: Path, saved: Saved) -> None:
    arrays = {name: np.asarray(x) for name, x in saved.arrays.items()}
    # Orbax refuses arrays without elements.
    empty = {name: [x.shape, x.dtype.name] for name, x in arrays.items() if not x.size}
    metadata = {"format": FORMAT, "empty_arrays": empty, **saved.metadata}
    full = {name: x for name, x in arrays.items() if x.size}
    try:
        ocp.save(path.absolute(), full, custom_metadata=metadata)
    except (OSError, ValueError) as error:
        is_full = "No space left" in str(error) or "RESOURCE_EXHAUSTED" in str(error)
        cause = "the disk is full" if is_full else str(error).partition("\n")[0][:200]
        raise SentimentError(
            f"Cannot write {path}: {cause}.\nMend that and run the same command again, "
            "which resumes from the last checkpoint."
        ) from None


def read_metadata(path: Path) -> Mapping[str, Any]:
    try:
        metadata: Any = ocp.metadata(path.absolute()).custom_metadata
        version = int(metadata["format"])
    except Exception as error:  # what Orbax raises depends on which file is damaged
        raise _damaged(path, error) from None
    if version > FORMAT:
        raise SentimentError(
            f"{path} is in format {version}, and this release reads up to format {FORMAT}. "
            "Upgrade review-sentiment."
        )
    return metadata


def load(path: Path) -> Saved:
    metadata = read_metadata(path)
    try:
        stored: Any = ocp.load(path.absolute())
        arrays = {name: np.asarray(x) for name, x in stored.items()}
    except Exception as error:
        raise _damaged(path, error) from None
    return Saved(metadata, arrays | {k: np.zeros(*x) for k, x in metadata["empty_arrays"].items()})


def nested(prefix: str, arrays: Arrays) -> dict[str, np.ndarray]:
    return {f"{prefix}:{name}": x for name, x in arrays.items()}


def under(prefix: str, arrays: Arrays) -> dict[str, np.ndarray]:
    """The inverse of `nested`."""
    start = f"{prefix}:"
    return {name.removeprefix(start): x for name, x in arrays.items() if name.startswith(start)}


def _damaged(path: Path, error: Exception) -> SentimentError:
    return SentimentError(
        f"The checkpoint {path} is damaged ({type(error).__name__}). "
        "Restore it from a copy, or remove it and train again."
    )
