"""Notices and progress. They go to the `sentiment` logger, which the commands send to stderr."""

import contextlib
import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

log = logging.getLogger("sentiment")

_SECONDS_BETWEEN_LINES = 5.0
_Item = TypeVar("_Item")


class Progress:
    """Says every few seconds how far a long job has come. A short job says nothing."""

    def __init__(self, job: str, unit: str, total: int | None = None) -> None:
        self._job, self._unit, self._total = job, unit, total
        self._started = self._reported = time.monotonic()

    def reach(self, done: int) -> None:
        now = time.monotonic()
        if now - self._reported < _SECONDS_BETWEEN_LINES:
            return
        self._reported = now
        share = f" of {self._total:,}" if self._total else ""
        elapsed = timedelta(seconds=round(now - self._started))
        log.info("%s: %s%s %s after %s", self._job, f"{done:,}", share, self._unit, elapsed)

    def over(self, items: Iterable[_Item]) -> Iterator[_Item]:
        for done, item in enumerate(items, 1):
            yield item
            self.reach(done)


@contextlib.contextmanager
def bar(job: str, unit: str, total: int) -> Iterator[Callable[[int], object]]:
    """A function that takes how much is done. It draws a bar in a terminal, and else logs lines."""
    if not sys.stderr.isatty():
        yield Progress(job, unit, total).reach
        return
    from tqdm import tqdm

    with tqdm(
        desc=job, total=total, unit=f" {unit}", unit_scale=True, delay=1, leave=False
    ) as drawn:
        yield lambda done: drawn.update(done - drawn.n)


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """Without notices, for work that is repeated many times."""
    level = log.level
    log.setLevel(logging.WARNING)
    try:
        yield
    finally:
        log.setLevel(level)
