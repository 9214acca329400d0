"""The one training loop. It runs any learner, and logs its epochs."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sentiment.learners.base import Figures, Learner
from sentiment.runtime.progress import Progress, log


class Position(NamedTuple):
    state: Any
    history: list[Figures]


def to_the_end(learner: Learner) -> Position:
    position = Position(learner.init(), [])
    for later, _ in positions(learner, position):
        position = later
    return position


def positions(learner: Learner, start: Position) -> Iterator[tuple[Position, bool]]:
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
