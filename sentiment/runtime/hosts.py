"""Work on several devices, and in several processes.

Every process runs the same program on the same data, and holds the same state. They share out
the arithmetic. Only the first one touches the work directory, so they need no common disk.
"""

import contextlib
import json
import os
import pickle
import re
import socket
import zlib
from collections.abc import Callable
from typing import Any, TypeVar

import jax
import numpy as np
from jax._src import distributed  # no public function exchanges values before the devices exist
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from sentiment.errors import SentimentError
from sentiment.runtime import devices

AXIS = "devices"
# In each process. Cores share one memory, in which more copies of the weights would crowd.
_MOST_CPU_COPIES = 4
_PATIENCE = 300_000  # milliseconds
_Result = TypeVar("_Result")

# Only `join` sets it. In another's program the processes may each have data of their own.
_is_joined = False


def join() -> None:
    """Connect to the other processes of this run. For entry points, before JAX is used."""
    global _is_joined
    # JAX would catch SIGTERM, and neither stop nor tell us.
    jax.config.update("jax_enable_preemption_service", False)
    try:
        jax.distributed.initialize(**_cluster())
    except (KeyError, ValueError, RuntimeError) as error:
        raise SentimentError(
            f"Cannot join the other processes ({type(error).__name__}: {error}).\nOutside a TPU "
            "pod or Slurm, set JAX_COORDINATOR_ADDRESS, JAX_NUM_PROCESSES and JAX_PROCESS_ID."
        ) from None
    _use_equally_many_cores()
    _is_joined = True


def _use_equally_many_cores() -> None:
    """XLA compiles for its number of threads, and programs that differ wait for each other forever.

    That number is fixed when the devices are made, so it is agreed through the coordinator.
    """
    state: Any = distributed.global_state
    own = [devices.core_count(), jax.config.jax_num_cpu_devices]
    state.client.key_value_set(f"cores/{state.process_id}", json.dumps(own))
    given = [
        json.loads(state.client.blocking_key_value_get(f"cores/{i}", _PATIENCE))
        for i in range(state.num_processes)
    ]
    cores, cpu_devices = np.min(given, axis=0).tolist()
    os.environ["NPROC"] = str(cores)
    jax.config.update("jax_num_cpu_devices", cpu_devices)


def _cluster() -> dict[str, Any]:
    if not (address := os.environ.get("JAX_COORDINATOR_ADDRESS")):
        return {}
    return {
        "num_processes": int(os.environ["JAX_NUM_PROCESSES"]),
        "process_id": int(os.environ["JAX_PROCESS_ID"]),
        # By default it would listen on every interface, and ask a cloud's metadata server.
        "coordinator_bind_address": os.environ.get("JAX_COORDINATOR_BIND_ADDRESS")
        or _listening(address),
        "cluster_detection_method": "deactivate",
    }


def _listening(address: str) -> str:
    """Many systems give a machine's own name a loopback address, which no other host can reach."""
    name, _, port = address.rpartition(":")
    with contextlib.suppress(OSError):
        if not re.fullmatch(r"localhost\b.*|[\d.]+", name) and socket.gethostbyname(
            name
        ).startswith("127."):
            return f"0.0.0.0:{port}"
    return address


def count() -> int:
    return jax.process_count() if _is_joined else 1


def is_first() -> bool:
    return count() == 1 or jax.process_index() == 0


def mesh(most: int | None = None) -> Mesh:
    """All devices, or about `most` of them. Every process has its share, and at least one."""
    processes = range(count()) if count() > 1 else [jax.process_index()]
    each = -(-(most or jax.device_count()) // count())
    return Mesh([x for i in processes for x in jax.local_devices(i)[:each]], (AXIS,))


def mesh_for_copies(most: int) -> Mesh:
    """For work in which each device holds all of a model's weights."""
    return mesh(min(most, _MOST_CPU_COPIES * count()) if jax.default_backend() == "cpu" else most)


def placed(tree: Any, on: Mesh, spec: PartitionSpec | None = None) -> Any:
    """Arrays that every process holds whole, on the mesh: split by `spec`, or else copied."""
    sharding = NamedSharding(on, spec or PartitionSpec())

    def place(x: Any) -> jax.Array:
        if isinstance(x, jax.Array) and x.sharding.is_equivalent_to(sharding, x.ndim):
            return x
        whole = np.asarray(x)
        if count() == 1:
            return jax.device_put(whole, sharding)
        return jax.make_array_from_callback(whole.shape, sharding, lambda part: whole[part])

    return jax.tree.map(place, tree)


def gathered(array: jax.Array) -> np.ndarray:
    """The whole of a sharded array, in every process."""
    if array.is_fully_addressable or array.is_fully_replicated:
        return np.asarray(array)
    return multihost_utils.process_allgather(array, tiled=True)


def largest(*values: int) -> list[int]:
    """Of each value, the largest that any process gives."""
    if count() == 1:
        return list(values)
    return multihost_utils.process_allgather(np.array(values, np.int32)).max(axis=0).tolist()


def check_same(value: object, what: str) -> None:
    """Processes with different inputs would mix their shares into one wrong result."""
    if count() > 1:
        digest = zlib.crc32(ascii(value).encode()) // 2
        highest, negated_lowest = largest(digest, -digest)
        if highest != -negated_lowest:
            raise SentimentError(
                f"The hosts differ in {what}. Give each the same command and files."
            )


def on_first(work: Callable[[], _Result]) -> _Result:
    """The first process does the work. All wait, and get its result or its error."""
    if count() == 1:
        return work()
    message = b""
    if is_first():
        try:
            message = pickle.dumps((work(), None))
        except (SentimentError, OSError) as failure:
            message = pickle.dumps((None, failure))
    (size,) = largest(len(message))
    words = np.frombuffer(message.ljust(size + -size % 4, b"\0"), np.uint32)
    result, error = pickle.loads(multihost_utils.broadcast_one_to_all(words).tobytes())
    if error:
        raise error
    return result
