"""Times rivals in turns, so that a busy machine slows them alike."""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np


class Seconds(NamedTuple):
    wall: float
    cpu: float  # of all the process's threads


def once(work: Callable[[], object]) -> Seconds:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return Seconds(time.perf_counter() - wall, time.process_time() - cpu)


def in_turns(rivals: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, Seconds]:
    """The median time of each."""
    times = np.array([[once(work) for work in rivals.values()] for _ in range(rounds)])
    return {name: Seconds(*x) for name, x in zip(rivals, np.median(times, axis=0), strict=True)}
