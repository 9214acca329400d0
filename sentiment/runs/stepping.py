"""Drives training from checkpoint to checkpoint, and stops it cleanly when asked to."""

import contextlib
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from typing import Any

import jax
import numpy as np

from sentiment import hosts
from sentiment.checkpoint import Arrays, Saved
from sentiment.errors import Diverged, Stopped
from sentiment.interface import Fitting, Model
from sentiment.progress import log
from sentiment.runs.workdir import Workdir

_STEPS_BETWEEN_POLLS = 8  # among hosts, for which a poll is a wait


def fit(
    fitting: Fitting,
    last: Saved | None,
    folder: Workdir,
    metadata: Mapping[str, Any],
    seconds: float,
) -> Model:
    """From the checkpoint `last`, saving after each epoch and every `seconds`."""
    state = fitting.init()
    if last:
        state = _with_arrays(state, last.arrays)
        log.info("Resuming from step %d.", state.step)
    saved_at, steps = time.monotonic(), enumerate(fitting.run(state))
    with _noting_signals() as signals:
        for done, (state, ends_epoch) in steps:
            if hosts.count() > 1 and done % _STEPS_BETWEEN_POLLS and not ends_epoch:
                continue
            is_due, stop = hosts.largest(time.monotonic() - saved_at >= seconds, max(signals))
            if ends_epoch or is_due or stop:
                folder.save_step(state.step, Saved(metadata, _finite_arrays(state)))
                saved_at = time.monotonic()
            if stop:
                raise Stopped(stop, f"Stopped, with a checkpoint at step {state.step}.")
    if hosts.largest(max(signals)) != [0]:
        raise Stopped(max(signals), "Stopped, with a checkpoint of the last step.")
    return fitting.finish(state)


@contextlib.contextmanager
def _noting_signals() -> Iterator[list[int]]:
    """The first Ctrl-C or SIGTERM is only noted. A second has its usual effect."""
    signals = [0]
    is_allowed = threading.current_thread() is threading.main_thread()
    usual = {x: signal.getsignal(x) for x in (signal.SIGINT, signal.SIGTERM) if is_allowed}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def note(number: int, _: object) -> None:
        signals.append(number)
        restore()

    for number, handler in usual.items():
        if handler != signal.SIG_IGN:
            signal.signal(number, note)
    try:
        yield signals
    finally:
        restore()


def _name(path: tuple) -> str:
    return jax.tree_util.keystr(path, simple=True, separator=":")


def _finite_arrays(state: Any) -> Arrays:
    arrays = {_name(path): np.array(leaf) for path, leaf in jax.tree.leaves_with_path(state)}
    if not all(np.isfinite(x).all() for x in arrays.values()):
        raise Diverged(state.step)
    return arrays


def _with_arrays(state: Any, arrays: Arrays) -> Any:
    def restored(path: tuple, like: Any) -> Any:
        array = arrays[_name(path)]
        if isinstance(like, jax.Array):
            return jax.numpy.array(array)
        return np.array(array) if isinstance(like, np.ndarray) else array.item()

    return jax.tree.map_with_path(restored, state)
