"""How JAX starts: which devices it sees, and where it keeps compiled code."""

import contextlib
import os

from sentiment.runtime.output import cache_folder


def use_every_core() -> None:
    """Give JAX one CPU device for each core, unless the user chose a number.

    For entry points only: it changes the process, and must run before NumPy or JAX is imported.
    """
    # Idle BLAS threads otherwise spin on those cores, and take them from JAX.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")  # 2^16 cycles
    if "xla_force_host_platform_device_count" in os.environ.get("XLA_FLAGS", ""):
        return
    os.environ.setdefault("JAX_NUM_CPU_DEVICES", str(core_count()))


def keep_compiled_code() -> None:
    """So that a command's second use need not compile. For entry points only, as above."""
    if has_other_hosts():  # which must all run the very same program
        return
    folder = cache_folder() / "compiled"
    with contextlib.suppress(OSError):  # a home that is missing, or read-only
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(folder))
            os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
            os.environ.setdefault("JAX_COMPILATION_CACHE_MAX_SIZE", str(2**29))


def core_count() -> int:
    """The cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def has_other_hosts() -> bool:
    """Whether the environment says that this process is one of several."""
    is_asked = os.environ.get("SENTIMENT_MANY_HOSTS", "") not in ("", "0")
    return is_asked or bool(os.environ.get("JAX_COORDINATOR_ADDRESS"))
