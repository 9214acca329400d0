"""Matrix products whose factors are rounded to bfloat16, and whose sums stay in float32."""

import functools
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array


@functools.cache
def is_fast() -> bool:
    """A processor without instructions for it is slower in bfloat16."""
    if jax.default_backend() != "cpu":
        return True
    processor = Path("/proc/cpuinfo")
    return processor.exists() and "avx512_bf16" in processor.read_text()


def matmul(a: Array, b: Array) -> Array:
    return jnp.dot(
        a.astype(jnp.bfloat16), b.astype(jnp.bfloat16), preferred_element_type=jnp.float32
    )


def dot_general(x: Array, kernel: Array, *_: Any, **__: Any) -> Array:
    """For `flax.linen.Dense`."""
    return matmul(x, kernel)


def with_rounded_kernels(params: Any) -> Any:
    """Rounded once where that is fast, and not again for every batch."""

    def rounded(path: tuple, x: Any) -> Any:
        return x.astype(jnp.bfloat16) if path[-1].key == "kernel" else x

    return jax.tree.map_with_path(rounded, params) if is_fast() else params
