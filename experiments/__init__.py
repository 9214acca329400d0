"""The commands. Each parses its flags and makes one call into `sentiment`."""

import sys
from typing import Any


def _without_interrupts(kind: type[BaseException], *rest: Any) -> None:
    """For Ctrl-C while a command is still being imported."""
    if not issubclass(kind, KeyboardInterrupt):
        sys.__excepthook__(kind, *rest)


sys.excepthook = _without_interrupts
