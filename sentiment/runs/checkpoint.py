"""JSON and named arrays on disk, through Orbax. A checkpoint is whole or absent, never replaced."""

import errno
import json
import warnings
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jax
import numpy as np

from sentiment.errors import SentimentError
from sentiment.models.saved import Arrays, Saved
from sentiment.runs import migration

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)  # Orbax's use of JAX, not ours
    import orbax.checkpoint as v0
    from orbax.checkpoint import v1 as ocp

FORMAT = 3
COMMITTED = "commit_success.txt"  # the file that marks a checkpoint as whole


class Damaged(SentimentError):
    pass


def save(path: Path, saved: Saved) -> None:
    arrays = {name: np.asarray(x) for name, x in saved.arrays.items()}
    # Orbax refuses arrays without elements.
    empty = {name: [x.shape, x.dtype.name] for name, x in arrays.items() if not x.size}
    metadata = {"format": FORMAT, "empty_arrays": empty, **saved.metadata}
    full = {name: x for name, x in arrays.items() if x.size}
    try:
        write = ocp.save if jax.process_count() == 1 else _checkpointer_of_this_process().save
        write(
            path.absolute(),
            full,
            custom_metadata={**metadata, "checksum": _checksum(metadata, full)},
        )
        # Orbax notes the path in it, and a model may be shared.
        (path / COMMITTED).write_bytes(b"")
    except (OSError, ValueError) as error:
        is_full = "No space left" in str(error) or "RESOURCE_EXHAUSTED" in str(error)
        cause = "the disk is full" if is_full else str(error).partition("\n")[0][:200]
        raise SentimentError(
            f"Cannot write {path}: {cause}.\nMend that and run the same command again, "
            "which resumes from the last checkpoint."
        ) from None


def load(path: Path, name: str = "") -> Saved:
    """`name` stands for the path in messages."""
    try:
        with _alone():
            metadata: Any = ocp.metadata(path.absolute()).custom_metadata
            if (version := int(metadata["format"])) > FORMAT:
                raise SentimentError(
                    f"{name or path} is in format {version}, and this release reads up to format "
                    f"{FORMAT}. Upgrade review-sentiment."
                )
            stored: Any = ocp.load(path.absolute())
        arrays = {key: np.asarray(x) for key, x in stored.items()}
        if metadata.pop("checksum") != _checksum(metadata, arrays):
            raise ValueError("wrong checksum")
    except (SentimentError, MemoryError):
        raise
    except Exception as error:  # what Orbax raises depends on which file is damaged
        if isinstance(error, OSError) and error.errno not in (None, errno.ENOENT):
            raise SentimentError(f"Cannot read {name or path}: {error.strerror}.") from None
        raise Damaged(
            f"{name or path} is damaged, or is no checkpoint ({type(error).__name__}). "
            "Restore it from a copy, or move it away and train again."
        ) from None
    saved = Saved(metadata, arrays | {k: np.zeros(*x) for k, x in metadata["empty_arrays"].items()})
    for older in range(version, FORMAT):
        saved = migration.STEPS[older](saved)
    return saved


def _alone() -> ocp.Context:
    """Orbax would wait for all of JAX's processes, and want a disk that they share."""
    context = ocp.Context()
    if jax.process_count() > 1:
        context.multiprocessing.primary_host = jax.process_index()
        context.multiprocessing.active_processes = {jax.process_index()}
    return context


def _checkpointer_of_this_process() -> Any:
    """`ocp.save` waits for all processes whatever the context says. Its forerunner does not."""
    own = v0.options.MultiprocessingOptions(jax.process_index(), {jax.process_index()})
    handler = v0.StandardCheckpointHandler(multiprocessing_options=own)
    return v0.Checkpointer(handler, multiprocessing_options=own)


def _checksum(metadata: Mapping[str, Any], arrays: Arrays) -> int:
    """Orbax can read a changed byte without noticing."""
    total = zlib.crc32(json.dumps(metadata, sort_keys=True).encode())
    for name in sorted(arrays):
        total = zlib.crc32(np.ascontiguousarray(arrays[name]).data, total)
    return total
