import contextlib
import os
from pathlib import Path

import pytest
from hypothesis import settings

from sentiment.runtime import devices

# Three devices: tile sizes do not divide by it, so the padding of shards is always exercised.
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "3")

# Many tests compile the same programs, in other processes.
devices.keep_compiled_code()

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """A folder of real review corpora, which the repository does not hold."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("SENTIMENT_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("no folder of real reviews; set SENTIMENT_TEST_DATA")
    return folder


@contextlib.contextmanager
def compilations():
    """A list that gains an item whenever JAX compiles."""
    import jax.monitoring

    found = []

    def listen(event, *_, **__):
        if event.endswith("backend_compile_duration"):
            found.append(event)

    jax.monitoring.register_event_duration_secs_listener(listen)
    try:
        yield found
    finally:
        jax.monitoring.unregister_event_duration_listener(listen)
