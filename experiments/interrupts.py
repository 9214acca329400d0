"""Ctrl-C without a traceback, wherever it strikes."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator
from typing import Any, NoReturn

from sentiment.errors import Stopped

_KILLED_BY = 128  # a shell's status for a signal, less the signal's number


@contextlib.contextmanager
def ending_quietly() -> Iterator[None]:
    was_pressed = False

    def interrupt(*_: object) -> None:
        nonlocal was_pressed
        was_pressed = True
        raise KeyboardInterrupt

    def unraisable(report: Any) -> None:
        """In a callback or a destructor, Python would print the interrupt and carry on."""
        if was_pressed:
            _end_now()
        # After a failed read or write, Orbax's other requests come back to a closed loop.
        if "Event loop is closed" not in str(report.exc_value):
            sys.__unraisablehook__(report)

    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = unraisable
    try:
        yield
    except Stopped as stop:
        print(stop, file=sys.stderr)
        sys.exit(_KILLED_BY + (stop.signal or signal.SIGTERM))
    finally:
        # Libraries turn an interrupt into errors of their own, and their threads then complain.
        if was_pressed:
            _end_now()
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _end_now() -> NoReturn:
    with contextlib.suppress(OSError, RuntimeError):
        sys.stdout.flush()
        print("Interrupted.", file=sys.stderr, flush=True)
    os._exit(_KILLED_BY + signal.SIGINT)
