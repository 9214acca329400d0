"""Runs the training loop with checkpoints: it resumes, saves, and stops cleanly at a signal."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import jax
import numpy as np

from sentiment.errors import Diverged, Stopped
from sentiment.learners.base import Learner
from sentiment.learners.epochs import Position, positions, to_the_end
from sentiment.models.saved import Saved
from sentiment.runtime import hosts
from sentiment.runtime.progress import log

_STEPS_BETWEEN_POLLS = 8  # among hosts, for which a poll is a wait


class Checkpoints(NamedTuple):
    last: Saved | None  # to resume from
    save: Callable[[int, Saved], None]  # takes the step
    seconds: float  # between saves within an epoch


def run(learner: Learner, checkpoints: Checkpoints | None = None) -> Position:
    """To the end of training. With `checkpoints`, it saves after each epoch and at a signal."""
    if not checkpoints:
        return to_the_end(learner)
    position = Position(learner.init(), [])
    if checkpoints.last:
        position = _restored(position.state, checkpoints.last)
        log.info("Resuming from step %d.", position.state.step)
    saved_at, steps = time.monotonic(), enumerate(positions(learner, position))
    with _noting_signals() as signals:
        for done, (position, ends_epoch) in steps:
            if hosts.count() > 1 and done % _STEPS_BETWEEN_POLLS and not ends_epoch:
                continue
            is_late = time.monotonic() - saved_at >= checkpoints.seconds
            is_due, stop = hosts.largest(is_late, max(signals))
            if ends_epoch or is_due or stop:
                checkpoints.save(position.state.step, _saved(position))
                saved_at = time.monotonic()
            if stop:
                raise Stopped(stop, f"Stopped, with a checkpoint at step {position.state.step}.")
    if hosts.largest(max(signals)) != [0]:
        raise Stopped(max(signals), "Stopped, with a checkpoint of the last step.")
    return position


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


def _saved(position: Position) -> Saved:
    arrays = {_name(path): np.array(x) for path, x in jax.tree.leaves_with_path(position.state)}
    if not all(np.isfinite(x).all() for x in arrays.values()):
        raise Diverged(position.state.step)
    return Saved({"history": position.history}, arrays)


def _restored(template: Any, saved: Saved) -> Position:
    def restored(path: tuple, like: Any) -> Any:
        array = saved.arrays[_name(path)]
        if isinstance(like, jax.Array):
            return jax.device_put(np.array(array))
        return np.array(array) if isinstance(like, np.ndarray) else array.item()

    return Position(jax.tree.map_with_path(restored, template), saved.metadata["history"])
