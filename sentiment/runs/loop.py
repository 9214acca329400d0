"""The one training loop. It runs any learner, logs its epochs, saves it and stops it cleanly."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import jax
import numpy as np

from sentiment.errors import Diverged, Stopped
from sentiment.learners.base import Learner
from sentiment.models.base import Model, Training
from sentiment.models.saved import Saved
from sentiment.runs.history import History
from sentiment.runtime import hosts
from sentiment.runtime.progress import Progress, log

_STEPS_BETWEEN_POLLS = 8  # among hosts, for which a poll is a wait
_Model = TypeVar("_Model", bound=Model)


class Position(NamedTuple):
    state: Any
    history: History


class Checkpoints(NamedTuple):
    last: Saved | None  # to resume from
    save: Callable[[int, Saved], None]  # takes the step
    seconds: float  # between saves within an epoch


def fit(training: Training[_Model]) -> _Model:
    """Train in memory."""
    return training.finish(run(training.learner).state)


def run(learner: Learner, checkpoints: Checkpoints | None = None) -> Position:
    """To the end of training. With `checkpoints`, it saves after each epoch and at a signal."""
    position = Position(learner.init(), [])
    if not checkpoints:
        for later, _ in _positions(learner, position):
            position = later
        return position

    if checkpoints.last:
        position = _restored(position.state, checkpoints.last)
        log.info("Resuming from step %d.", position.state.step)
    saved_at, steps = time.monotonic(), enumerate(_positions(learner, position))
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


def _positions(learner: Learner, start: Position) -> Iterator[tuple[Position, bool]]:
    """Each position and whether it ends an epoch. One is valid until the next is asked for."""
    (state, history), total = start, learner.epochs * learner.steps_per_epoch
    progress = Progress("Training", "steps", total)
    has_converged = getattr(learner, "has_converged", lambda _: False)
    while state.step < total and not has_converged(state):
        state = learner.step(state)
        progress.reach(state.step)
        epoch, rest = divmod(state.step, learner.steps_per_epoch)
        if not rest:
            state, figures = learner.end_epoch(state)
            history = [*history, {"epoch": epoch, **figures}]
            shown = (f"{name.replace('_', ' ')} {round(x, 4)}" for name, x in figures.items())
            log.info("Epoch %d of %d: %s", epoch, learner.epochs, ", ".join(shown))
        yield Position(state, history), not rest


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
