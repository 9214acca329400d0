"""The shape that every learner has, and that `epochs` drives."""

from typing import Any, Protocol

Figures = dict[str, float]  # one row of a run's history


class Learner(Protocol):
    """It holds the data and the settings. All that changes is in the state.

    A state is a named tuple of arrays, whose `step` says how far training has come. `step` and
    `end_epoch` may take over the memory of the state that they are given.
    """

    @property
    def epochs(self) -> int: ...

    @property
    def steps_per_epoch(self) -> int: ...

    def init(self) -> Any: ...

    def step(self, state: Any) -> Any:
        """The state after one more block or batch.

        A learner may also have `has_converged(state)`, to stop before its last epoch.
        """

    def end_epoch(self, state: Any) -> tuple[Any, Figures]:
        """The state with which the next epoch starts, and the figures of this one."""
        ...
