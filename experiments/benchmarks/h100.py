"""Compiles for an H100 without one, and counts what the compiled program would do."""

import functools
import math
import re
from collections.abc import Sequence
from importlib import metadata
from typing import Any, NamedTuple

import jax
from jax.experimental import topologies
from jax.sharding import SingleDeviceSharding

BYTES_A_SECOND = 3_352_320_000_000
SECONDS_A_LAUNCH = 2e-6  # a usual figure for kernels that follow one another; not measured here
_CARD = f"""
platform_name: "CUDA" device_description_str: "NVIDIA H100" dnn_version_info {{major: 9 minor: 10}}
gpu_device_info {{
  cuda_compute_capability {{major: 9}} core_count: 132 fpus_per_core: 128 clock_rate_ghz: 1.98
  threads_per_block_limit: 1024 threads_per_warp: 32 threads_per_core_limit: 2048
  shared_memory_per_block: 49152 shared_memory_per_block_optin: 232448
  shared_memory_per_core: 233472 registers_per_core_limit: 65536 registers_per_block_limit: 65536
  block_dim_limit_x: 2147483647 block_dim_limit_y: 65535 block_dim_limit_z: 65535
  thread_dim_limit_x: 1024 thread_dim_limit_y: 1024 thread_dim_limit_z: 64
  memory_bandwidth: {BYTES_A_SECOND} l2_cache_size: 52428800 device_memory_size: 84942979072
}}"""


@functools.cache
def device() -> Any:
    jax.config.update("jax_enable_compilation_cache", False)  # it could not load these again
    jax.devices()  # loads the plugins
    return topologies.get_topology_desc(
        "h100", "cuda", target_config=_CARD, topology="1x1x1"
    ).devices[0]


def compiled(function: Any, static: Sequence[Any], *arguments: Any) -> Any:
    sharding = SingleDeviceSharding(device())
    shapes = jax.tree.map(
        lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=sharding),
        jax.eval_shape(lambda: arguments),
    )
    toolkit = metadata.distribution("nvidia-cuda-nvcc").locate_file("nvidia/cu13")
    return function.lower(*static, *shapes).compile({"xla_gpu_cuda_data_dir": str(toolkit)})


class Work(NamedTuple):
    kernels: int
    bytes: int

    @property
    def seconds(self) -> float:
        """If nothing but memory and launches cost time, and no cache saved any."""
        return self.bytes / BYTES_A_SECOND + self.kernels * SECONDS_A_LAUNCH


_COMPUTATION = re.compile(r"^(ENTRY )?(%\S+) [^\n]*\{\n(.*?)^\}", re.MULTILINE | re.DOTALL)
_INSTRUCTION = re.compile(r"^ +(?:ROOT )?(%\S+) = (.*?) ([a-z-]+)\(([^)]*)\)(.*)", re.MULTILINE)
_CALLED = re.compile(r"(?:body|calls|to_apply|false_computation|branch_computations)=\{?(%[\w.-]+)")
_IN_PLACE = {"dynamic-update-slice": 1, "scatter": -1}  # which operand is the update
_FREE = {"parameter", "constant", "get-tuple-element", "tuple", "bitcast", "opt-barrier"}


def work(program: str, unknown_trips: Sequence[int] = ()) -> Work:
    """Each kernel reads its operands and writes its results once. Of a slice, only that counts.

    `unknown_trips` are for nested loops whose length depends on the data, outermost first.
    """
    found = _COMPUTATION.findall(program)
    bodies = {name: _INSTRUCTION.findall(text) for _, name, text in found}

    def total(name: str, trips: Sequence[int]) -> Work:
        sizes, kernels, moved = {x[0]: _size(x[1]) for x in bodies[name]}, 0, 0
        for own, _, kind, operands, rest in bodies[name]:
            called = _CALLED.findall(rest)
            if kind in ("while", "call", "conditional"):
                known = re.search(r'known_trip_count":\{"n":"(\d+)', rest)
                times, *later = (
                    [int(known[1]), *trips] if known else trips if kind == "while" else [1, *trips]
                )
                inner = total(called[0], later)
                kernels, moved = kernels + times * inner.kernels, moved + times * inner.bytes
            elif kind not in _FREE:
                whole = sizes[own] + sum(sizes[x] for x in re.findall(r"%[\w.-]+", operands))
                kernels, moved = (
                    kernels + 1,
                    moved + whole - _unread(bodies[called[0]] if kind == "fusion" else []),
                )
        return Work(kernels, moved)

    return total(next(name for is_entry, name, _ in found if is_entry), unknown_trips)


def _unread(fusion: Sequence[tuple[str, ...]]) -> int:
    """The bytes of a fused kernel's operands that it slices past, or leaves in place."""
    sizes, spared = {x[0]: _size(x[1]) for x in fusion}, 0
    given = {x[0]: re.findall(r"%[\w.-]+", x[3]) for x in fusion}

    def needed(name: str) -> int:
        users = [x for x in fusion if name in given[x[0]]]
        parts = (
            needed(own)
            if kind in ("bitcast", "slice", "dynamic-slice", "gather") and given[own][0] == name
            else 0
            if kind in _IN_PLACE and given[own][0] == name
            else sizes[name]
            for own, _, kind, *_ in users
        )
        return min(sizes[name], sum(parts)) if users else sizes[name]

    for own, _, kind, *_ in fusion:
        if kind == "parameter":
            spared += sizes[own] - needed(own)
        elif kind in _IN_PLACE:
            spared += sizes[own] - sizes[given[own][_IN_PLACE[kind]]]
    return spared


def _size(shapes: str) -> int:
    found = re.findall(r"[a-z]+?(\d*)\[([\d,]*)\]", shapes)
    return sum(
        int(bits or 8) // 8 * math.prod(map(int, filter(None, sides.split(","))))
        for bits, sides in found
    )
