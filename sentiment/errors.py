"""What the project raises: for a mistake its user can mend, and when it is told to stop."""

from collections.abc import Mapping
from typing import TypeVar

_Entry = TypeVar("_Entry")


class SentimentError(ValueError):
    """Bad input or settings. The message names the cause and the cure."""


class Diverged(SentimentError):
    def __init__(self, step: int) -> None:
        super().__init__(
            f"The loss stopped being a number by step {step}. No checkpoint holds that state.\n"
            "Train in a new --workdir with a lower --config.train.learning_rate."
        )


class Stopped(KeyboardInterrupt):
    """Training saved its state and ended, as a signal asked."""

    def __init__(self, signal: int, message: str) -> None:
        super().__init__(f"{message} The same command resumes.")
        self.signal = signal


def look_up(table: Mapping[str, _Entry], name: str, setting: str) -> _Entry:
    """The entry that a setting names."""
    if name not in table:
        raise SentimentError(f"config.{setting} must be one of {', '.join(table)}; it is {name!r}.")
    return table[name]
